/* From the command line to the exit status. */
#include "config.h"

#include <lttv/cli/many.h>
#include <lttv/run/outputs.h>
#include <lttv/cli/program.h>
#include <lttv/cli/render.h>
#include <lttv/tables/saved.h>
#include <signal.h>

enum { EXIT_DAMAGED = 3 };

typedef struct {
	const LttvCommand *command;
	LttvMessages *messages;
	GPtrArray *targets;
	LttvTarget *saved; // among them, or NULL
	bool is_damaged;
} Program;

static bool open_outputs(Program *program, LttvSession *session, GError **error)
{
	program->targets = lttv_outputs_open(session, error);
	if (!program->targets || !program->command->given.save)
		return program->targets;
	program->saved = lttv_outputs_open_saved(program->command, program->targets, error);
	return program->saved;
}

static bool gather_results(Program *program, LttvSession *session, GError **error)
{
	const LttvArguments *given = &program->command->given;
	if (given->combine)
		return open_outputs(program, session, error) && lttv_combine(session, error);
	if (given->each)
		return lttv_each_check(session, error) && open_outputs(program, session, error) &&
		       lttv_each(session, error);
	return lttv_session_open(session, given->traces, error) && open_outputs(program, session, error) &&
	       lttv_session_run(session, error);
}

static bool analyse(Program *program, GError **error)
{
	const LttvArguments *given = &program->command->given;
	g_autoptr(LttvSession) session =
		lttv_session_new(program->command, program->messages, (unsigned)given->jobs, error);
	if (!session || !lttv_outputs_check(session, error))
		return false;
	if (!given->traces)
		return lttv_fail(error, LTTV_ERROR_USAGE,
				 given->combine
					 ? "--combine needs the files that --save wrote"
					 : "no trace is given: try lttv -m textDump -t TRACE, or lttv -h");
	if (!gather_results(program, session, error) ||
	    (lttv_outputs_want_tables(program->command) && !lttv_render(session, error)))
		return false;
	if (program->saved)
		lttv_saved_write(session->results, &program->saved->buffer.out);
	program->is_damaged = session->is_damaged;
	return true;
}

static int run(Program *program)
{
	g_autoptr(GError) error = NULL;
	if (analyse(program, &error) && lttv_outputs_commit(program->targets, &error))
		return program->is_damaged ? EXIT_DAMAGED : 0;
	if (!error)
		error = g_error_new(LTTV_ERROR, LTTV_ERROR_FAILED, "a module failed and gave no reason");
	bool is_file_lost = program->targets && lttv_outputs_abandon(program->targets);
	if (is_file_lost && g_error_matches(error, LTTV_ERROR, LTTV_ERROR_DONE)) {
		lttv_say(program->messages, LTTV_QUIET, "the run ended early, so no file is written");
		return LTTV_ERROR_FAILED;
	}
	return lttv_say_error(program->messages, error);
}

int lttv_main(int argc, char **argv)
{
	// A write that fails is met where it is made.
	(void)signal(SIGPIPE, SIG_IGN);
	(void)signal(SIGXFSZ, SIG_IGN);

	g_autoptr(GError) error = NULL;
	g_autoptr(LttvCommand) command = lttv_command_parse(argc, argv, &error);
	g_auto(LttvMessages) messages;
	lttv_messages_init(&messages, command ? command->verbosity : LTTV_NORMAL);
	if (!command)
		return lttv_say_error(&messages, error);

	Program program = { .command = command, .messages = &messages };
	int status = run(&program);
	g_clear_pointer(&program.targets, g_ptr_array_unref);
	return status;
}
