/* From the command line to the exit status. */
#include "config.h"

#include <lttv/cli/base.h>
#include <lttv/cli/gate.h>
#include <lttv/cli/many.h>
#include <lttv/cli/program.h>
#include <lttv/cli/read.h>
#include <lttv/cli/render.h>
#include <lttv/run/outputs.h>
#include <lttv/tables/saved.h>
#include <signal.h>
#include <unistd.h>

enum { EXIT_DAMAGED = 3, EXIT_RULE_MET = 4 };

static const char *saved_path(const LttvCommand *command)
{
	return strcmp(command->given.save, "-") == 0 ? NULL : command->given.save;
}

/* With --save, the tables are printed only if an option asks for that. */
static bool wants_tables(const LttvCommand *command)
{
	const LttvCommandOptions *given = &command->given;
	const LttvRunOptions *of_run = &command->run->plan->given;
	return !given->save || of_run->outputs || of_run->format || given->table || given->top >= 0 ||
	       given->order || (given->compare && saved_path(command));
}

static bool check_saving(const LttvCommand *command, GError **error)
{
	bool has_tables = false;
	LTTV_FOR_EACH_CONTEXT(context, command->run->session) {
		has_tables |= lttv_prints_tables(context);
		bool prints = lttv_prints_tables(context) ? wants_tables(command) : lttv_has_output(context);
		if (command->given.save && prints &&
		    lttv_is_same_output(saved_path(command), lttv_output_path(context)))
			return lttv_fail(error, LTTV_ERROR_USAGE,
					 "--save and %s cannot share one output: give each a file of its own",
					 context->module->name);
	}
	if (!has_tables && (command->given.save || command->given.combine))
		return lttv_fail(error, LTTV_ERROR_USAGE, "--%s is for tables, and these modules print none",
				 command->given.save ? "save" : "combine");
	return true;
}

static bool check_inputs(const LttvCommand *command, GError **error)
{
	if (!command->run->setup.traces)
		return lttv_fail(error, LTTV_ERROR_USAGE,
				 command->given.combine
					 ? "--combine needs the files that --save wrote"
					 : "no trace given: try lttv -m textDump -t TRACE, or lttv -h");
	return (!command->given.each || lttv_each_check(command, error)) &&
	       (!command->given.compare || lttv_base_check(command, error));
}

/* Lines that may reach the terminal, even through a pager, would be mixed up with the progress line. */
static void keep_progress_apart(const LttvCommand *command)
{
	LTTV_FOR_EACH_CONTEXT(context, command->run->session) {
		int fd = context->writes == LTTV_WRITES_LINES ? context->target->buffer.fd : -1;
		if (fd >= 0 && (isatty(fd) || lseek(fd, 0, SEEK_CUR) < 0))
			command->console->wants_progress = false;
	}
}

/* Opens all files before any reading, so that a bad path costs no time. */
static bool open_files(const LttvCommand *command, LttvTarget **saved, GError **error)
{
	LttvRun *run = command->run;
	bool has_many = command->given.each || command->given.combine;
	if (has_many ? !lttv_run_open_outputs(run, error) : !lttv_read_start(command, run, error))
		return false;
	keep_progress_apart(command);
	if (!command->given.save)
		return true;
	*saved = lttv_target_open(saved_path(command), error);
	if (*saved)
		g_ptr_array_add(run->targets, *saved);
	return *saved;
}

/* Under --each and --combine the command's own run reads nothing, and its results hold the total. */
static bool gather_results(const LttvCommand *command, GError **error)
{
	LttvRun *run = command->run;
	if (command->given.combine)
		return lttv_combine(command, run->setup.traces, run->session->results, error);
	if (command->given.each)
		return lttv_each(command, run->setup.traces, run->setup.side, run->session->results, error);
	return lttv_read(command, run, error);
}

static bool read_base(const LttvCommand *command, GError **error)
{
	if (!command->given.compare)
		return true;
	command->run->setup.base = lttv_base_read(command, error);
	return command->run->setup.base;
}

static int exit_status(const LttvVerdict *verdict, const LttvResults *results, const LttvResults *base)
{
	if (verdict->is_inconclusive)
		return LTTV_ERROR_FAILED;
	if (verdict->is_met)
		return EXIT_RULE_MET;
	return results->n_damaged > 0 || (base && base->n_damaged > 0) ? EXIT_DAMAGED : 0;
}

/* The rules are tested before the tables are printed, which may consume them, and reported after. */
static bool present(const LttvCommand *command, LttvResults *results, int *status, GError **error)
{
	const LttvResults *base = command->run->setup.base;
	if (!lttv_render_check(command, results, error) ||
	    (base && !lttv_base_compare(command, results, base, error)))
		return false;
	g_autoptr(GPtrArray) messages = g_ptr_array_new_with_free_func(g_free);
	LttvVerdict verdict = { messages };
	for (unsigned i = 0; i < command->rules->len; i++)
		lttv_gate_evaluate(command->rules->pdata[i], results, &verdict);
	if (wants_tables(command))
		lttv_render(command, results);
	if (!lttv_results_check(results, error))
		return false;

	// A closed pipe is no failure, but must not hide the verdict.
	g_autoptr(GError) failure = NULL;
	lttv_outputs_commit(command->run->targets, &failure);
	for (unsigned i = 0; i < messages->len; i++)
		lttv_say(lttv_command_messenger(command), LTTV_MESSAGE_ERROR, "%s",
			 (char *)messages->pdata[i]);
	*status = exit_status(&verdict, results, base);
	if (!failure || (messages->len > 0 && g_error_matches(failure, LTTV_ERROR, LTTV_ERROR_DONE)))
		return true;
	g_propagate_error(error, g_steal_pointer(&failure));
	return false;
}

static bool analyse(const LttvCommand *command, int *status, GError **error)
{
	LttvTarget *saved = NULL;
	if (!lttv_run_configure(command->run, error) || !check_saving(command, error) ||
	    !check_inputs(command, error) || !read_base(command, error) ||
	    !open_files(command, &saved, error) || !gather_results(command, error))
		return false;
	LttvResults *results = command->run->session->results;
	if (saved)
		lttv_saved_write(results, &saved->buffer.out);
	return present(command, results, status, error);
}

static int execute(const LttvCommand *command)
{
	g_autoptr(GError) error = NULL;
	int status;
	if (analyse(command, &status, &error))
		return status;
	if (!error)
		error = g_error_new(LTTV_ERROR, LTTV_ERROR_FAILED, "a module failed and gave no reason");
	bool is_file_lost = command->run->targets && lttv_outputs_abandon(command->run->targets);
	if ((is_file_lost || command->rules->len > 0) &&
	    g_error_matches(error, LTTV_ERROR, LTTV_ERROR_DONE)) {
		lttv_say(lttv_command_messenger(command), LTTV_MESSAGE_ERROR, "the run ended early, so %s",
			 is_file_lost ? "no file is written" : "--fail-if cannot pass");
		return LTTV_ERROR_FAILED;
	}
	return lttv_console_print_error(command->console, error);
}

int lttv_main(int argc, char **argv)
{
	// Each write checks for failure instead.
	(void)signal(SIGPIPE, SIG_IGN);
	(void)signal(SIGXFSZ, SIG_IGN);

	g_auto(LttvConsole) console;
	lttv_console_init(&console);
	g_autoptr(GError) error = NULL;
	g_autoptr(LttvCommand) command = lttv_command_parse(argc, argv, &console, &error);
	return command ? execute(command) : lttv_console_print_error(&console, error);
}
