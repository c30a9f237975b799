/* Options as the user gave them, kept apart from any state so that each session can have its own copy. */
#ifndef LTTV_OPTIONS_H
#define LTTV_OPTIONS_H

#include <lttv/module.h>

/** Options of the same name, of several modules, share one. */
typedef struct {
	const LttvOption *option; // the first that was declared
	char letter;		  // 0 if a later option took it
	GPtrArray *values;	  // one text for each use, "" for a flag, and a NULL
} LttvSetting;

typedef struct {
	GArray *settings;
	GPtrArray *unknown;	    // the options that nobody declared, as typed
	bool skips_unknown_letters; // as if they were flags, so that the rest of their word is read
} LttvOptions;

LttvOptions *lttv_options_new(void);
void lttv_options_free(LttvOptions *options);

/** A letter goes to the option declared last. Fails if a name is a flag in one place and not in another. */
bool lttv_options_declare(LttvOptions *options, const LttvOption *declared, GError **error);

/** Unknown options are only noted. Operands are added to the values of @operand_name, in their order. */
bool lttv_options_parse(LttvOptions *options, int argc, char **argv, const char *operand_name,
			GError **error);

/** Sets the members of @state for those of @declared that were given. They point into @options. */
bool lttv_options_apply(const LttvOptions *options, const LttvOption *declared, void *state, GError **error);

/** Appends the options that were given, but for those named in @left_out, quoted for a shell. */
void lttv_options_spell(const LttvOptions *options, const char *const *left_out, GString *line);

/** Returns: (transfer none) (nullable) */
LttvSetting *lttv_options_find(const LttvOptions *options, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LttvOptions, lttv_options_free)

#endif
