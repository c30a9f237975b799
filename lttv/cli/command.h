/* The command line, parsed: a run that is set up, and the options that say what to do with its tables. */
#ifndef LTTV_COMMAND_H
#define LTTV_COMMAND_H

#include <lttv/cli/console.h>
#include <lttv/cli/rule.h>
#include <lttv/run/run-private.h>

/** The values of lttv_command_options. */
typedef struct {
	const char *const *modules, *const *directories;
	const char *const *compare, *const *fail_if;
	const char *table, *order, *save;
	int64_t top; // negative if it is not given
	bool each, combine, per_second, help, version, list_modules, verbose, debug, quiet, ignored;
} LttvCommandOptions;

typedef struct {
	LttvRun *run;
	LttvCommandOptions given;
	GPtrArray *rules; // of LttvRule
	LttvConsole *console;
} LttvCommand;

extern const LttvOption *const lttv_command_options;

/** --help and the like end in an %LTTV_ERROR_DONE. */
LttvCommand *lttv_command_parse(int argc, char **argv, LttvConsole *console, GError **error);
void lttv_command_free(LttvCommand *command);

static inline const LttvMessenger *lttv_command_messenger(const LttvCommand *command)
{
	return &command->run->setup.messenger;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LttvCommand, lttv_command_free)

#endif
