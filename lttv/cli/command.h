/* The command line, understood: the modules loaded and every option checked. It does not change after that.
 */
#ifndef LTTV_COMMAND_H
#define LTTV_COMMAND_H

#include <lttv/run/loader.h>
#include <lttv/cli/console.h>
#include <lttv/run/moment.h>
#include <lttv/run/options.h>

/** The program's own options, as given. */
typedef struct {
	const char *const *modules, *const *folders, *const *traces, *const *outputs;
	const char *begin, *end, *format, *table, *save;
	const char *clock, *const *offsets;
	int64_t jobs;
	int64_t top; // negative if it is not given
	bool each, combine, strict, help, version, list_modules, verbose, debug, quiet, ignored;
} LttvArguments;

typedef struct {
	LttvLoader *loader;
	LttvOptions *options;
	LttvArguments given;
	LttvMoment begin, end;
	LttvFormat format;
	LttvVerbosity verbosity;
} LttvCommand;

extern const LttvOption *const lttv_own_options;

/** --help and the like end in an %LTTV_ERROR_DONE. */
LttvCommand *lttv_command_parse(int argc, char **argv, GError **error);
void lttv_command_free(LttvCommand *command);

/** Returns: (transfer none) (nullable): the file that -o gives @module; NULL for standard output. */
const char *lttv_command_output(const LttvCommand *command, const char *module);

/** Fails if writing @path would replace a trace or another input. */
bool lttv_command_check_output(const LttvCommand *command, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LttvCommand, lttv_command_free)

#endif
