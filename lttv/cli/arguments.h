/* Splitting argv into options and their values. */
#ifndef LTTV_ARGUMENTS_H
#define LTTV_ARGUMENTS_H

#include <lttv/run/options.h>

typedef struct {
	char *name;  // for lttv_run_set_option(); of an unknown option, the word as typed
	char *value; // NULL for a flag
	bool is_unknown;
} LttvGivenOption;

/**
 * lttv_arguments_parse:
 * An operand is a value of "trace".
 * @skips_unknown_letters: treats them as flags, so that the rest of their word is read.
 * Returns: (transfer full) (nullable): an array of #LttvGivenOption.
 */
GArray *lttv_arguments_parse(const LttvOptions *options, int argc, char **argv, bool skips_unknown_letters,
			     GError **error);

#endif
