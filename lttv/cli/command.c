#include "config.h"

#include <lttv/cli/arguments.h>
#include <lttv/cli/help.h>

#define AT(member) offsetof(LttvCommandOptions, member)

const LttvOption *const lttv_command_options = LTTV_OPTIONS(
	{ "module", LTTV_OPTION_LIST, AT(modules), "Load a module; the default is info", 'm', "NAME",
	  "-m stats" },
	{ "modules-path", LTTV_OPTION_LIST, AT(directories), "Search DIR for modules first", 'L', "DIR",
	  "-L ." },
	{ "table", LTTV_OPTION_TEXT, AT(table), "Write only this table", 0, "NAME", "--table threads" },
	{ "top", LTTV_OPTION_INT, AT(top), "Show N rows of each table in text; 0 for all", 0, "N",
	  "--top 5" },
	{ "order-by", LTTV_OPTION_TEXT, AT(order), "Sort tables by these columns; + ascends, - descends", 0,
	  "COLUMNS", "--order-by p99_ns" },
	{ "sort", LTTV_OPTION_TEXT, AT(order), .help = NULL }, // the same, unless a module has a --sort
	{ "compare", LTTV_OPTION_LIST, AT(compare), "Show the changes from a trace or a --save file", 0,
	  "BASE", "--compare before.dat" },
	{ "per-second", LTTV_OPTION_FLAG, AT(per_second), "Compare rates instead of totals" },
	{ "fail-if", LTTV_OPTION_LIST, AT(fail_if), "Exit with status 4 if a row meets RULE", 0, "RULE",
	  "--fail-if 'syscalls[read].p99_ns > +10%'" },
	{ "each", LTTV_OPTION_FLAG, AT(each), "Analyse each trace separately, and combine the tables" },
	{ "save", LTTV_OPTION_TEXT, AT(save), "Save the tables; - is standard output", 0, "PATH",
	  "--save monday.lttv" },
	{ "combine", LTTV_OPTION_FLAG, AT(combine), "Combine saved tables, given in place of traces" },
	{ "quiet", LTTV_OPTION_FLAG, AT(quiet), "Print no warnings and no progress", .letter = 'q' },
	{ "verbose", LTTV_OPTION_FLAG, AT(verbose), "Name each trace's format, and list all damage",
	  .letter = 'v' },
	{ "debug", LTTV_OPTION_FLAG, AT(debug), "Also name each module and stream", .letter = 'd' },
	{ "list-modules", LTTV_OPTION_FLAG, AT(list_modules), .help = "List the available modules" },
	{ "version", LTTV_OPTION_FLAG, AT(version), .help = "Print the version" },
	{ "help", LTTV_OPTION_FLAG, AT(help), "Print this help, with the options of the named modules",
	  .letter = 'h' },
	// Scripts for the original LTTV may still pass it.
	{ "memory", LTTV_OPTION_FLAG, AT(ignored), .letter = 'M' });

/* Modules of the original LTTV whose work the program now does itself. */
static const char *const obsolete_modules[] = {
	"batchAnalysis", "module", "option", "filter", "print", NULL
};

static LttvRun *new_run(void)
{
	LttvRun *run = lttv_run_new();
	run->setup.has_renderer = true;
	lttv_options_declare(run->plan->options, LTTV_CORE, lttv_builtin_find(LTTV_CORE),
			     lttv_command_options);
	return run;
}

static const char *value_if(const GArray *arguments, unsigned index, const char *name)
{
	const LttvGivenOption *argument = &g_array_index(arguments, LttvGivenOption, index);
	const char *given = argument->name;
	if (g_str_has_prefix(given, LTTV_CORE "."))
		given += strlen(LTTV_CORE ".");
	return strcmp(given, name) == 0 ? argument->value : NULL;
}

static bool add_filter_module(LttvRun *run, GError **error)
{
	if (lttv_loader_load(run->plan->loader, "textFilter", error)) {
		lttv_plan_declare_modules(run->plan);
		return true;
	}
	if (error)
		(*error)->code = LTTV_ERROR_FAILED; // not a usage error: the user did not ask for it
	g_prefix_error(error, "every run needs textFilter: ");
	return false;
}

static bool add_modules(LttvRun *run, const GArray *arguments, GError **error)
{
	for (unsigned i = 0; i < arguments->len; i++)
		if (value_if(arguments, i, "modules-path"))
			lttv_run_add_module_path(run, value_if(arguments, i, "modules-path"));
	if (!add_filter_module(run, error))
		return false;
	unsigned n_implied = run->plan->n_declared;
	for (unsigned i = 0; i < arguments->len; i++) {
		const char *name = value_if(arguments, i, "module");
		if (name && !g_strv_contains(obsolete_modules, name) &&
		    !lttv_run_add_module(run, name, error))
			return false;
	}
	return run->plan->n_declared > n_implied || lttv_run_add_module(run, "info", error);
}

/* Adds the modules that the command line names, as it reads with the options of @known. */
static bool scan_for_modules(LttvRun *run, const LttvPlan *known, int argc, char **argv, GError **error)
{
	g_autoptr(GArray) arguments =
		lttv_arguments_parse(known->options, argc, argv, known->n_declared > 0, error);
	return arguments && add_modules(run, arguments, error);
}

/* The options of a module may come before its -m, and only they decide whether -lm is two options or one with
 * the argument "m". So a first scan finds the modules that are plainly named, and a second, which knows their
 * options, finds all. */
static bool find_modules(LttvRun *run, int argc, char **argv, GError **error)
{
	g_autoptr(LttvRun) trial = new_run();
	scan_for_modules(trial, trial->plan, argc, argv, NULL); // the second scan reports real errors
	return scan_for_modules(run, trial->plan, argc, argv, error);
}

static bool set_options(LttvCommand *command, int argc, char **argv, GError **error)
{
	const LttvOptions *options = command->run->plan->options;
	g_autoptr(GArray) arguments = lttv_arguments_parse(options, argc, argv, false, error);
	if (!arguments)
		return false;
	for (unsigned i = 0; i < arguments->len; i++) {
		const LttvGivenOption *argument = &g_array_index(arguments, LttvGivenOption, i);
		if (argument->is_unknown)
			return lttv_fail_on_option(command, argument->name, error);
		if (!lttv_run_set_option(command->run, argument->name, argument->value, error))
			return false;
	}
	return lttv_options_apply(options, lttv_command_options, &command->given, error);
}

static bool check_table_options(const LttvCommand *command, GError **error)
{
	static const char *const of_combine[] = {
		"combine", "trace",   "output",	    "format",  "table",	  "top",    "order-by",
		"sort",	   "compare", "per-second", "fail-if", "save",	  "module", "modules-path",
		"jobs",	   "strict",  "fatal",	    "quiet",   "verbose", "debug",  NULL
	};
	const LttvCommandOptions *given = &command->given;
	const LttvSetting *setting;
	for (unsigned i = 0; (setting = lttv_options_at(command->run->plan->options, i)); i++) {
		const char *name = setting->option->name;
		if (!lttv_setting_is_given(setting))
			continue;
		bool may_be_for_base = given->compare && !setting->is_core;
		if (given->combine && !may_be_for_base &&
		    !(setting->is_core && g_strv_contains(of_combine, name)))
			return lttv_fail(error, LTTV_ERROR_USAGE,
					 "--combine reads no trace, so --%s does not apply", name);
		if (setting->is_core && given->top < 0 && strcmp(name, "top") == 0)
			return lttv_fail(error, LTTV_ERROR_USAGE,
					 "--top takes a number of rows, or 0 for all");
	}
	if (given->save && !*given->save)
		return lttv_fail(error, LTTV_ERROR_USAGE, "--save: the file name is missing");
	return !given->save || strcmp(given->save, "-") == 0 ||
	       lttv_plan_check_output(command->run->plan, given->save, error);
}

static bool parse_rules(LttvCommand *command, GError **error)
{
	const LttvCommandOptions *given = &command->given;
	for (const char *const *text = given->fail_if; text && *text; text++) {
		LttvRule *rule = lttv_rule_parse(*text, error);
		if (!rule)
			return false;
		g_ptr_array_add(command->rules, rule);
		if (rule->is_change && !given->compare)
			return lttv_fail(
				error, LTTV_ERROR_USAGE,
				"--fail-if '%s': a value with a sign is a change, which needs --compare",
				*text);
	}
	return given->compare || !given->per_second ||
	       lttv_fail(error, LTTV_ERROR_USAGE, "--per-second needs --compare");
}

static void connect_console(LttvCommand *command)
{
	const LttvCommandOptions *given = &command->given;
	LttvMessageLevel level = given->debug	  ? LTTV_MESSAGE_DEBUG
				 : given->verbose ? LTTV_MESSAGE_INFO
				 : given->quiet	  ? LTTV_MESSAGE_ERROR
						  : LTTV_MESSAGE_WARNING;
	lttv_run_on_message(command->run, level, lttv_console_print, command->console);
	command->console->wants_progress &= level > LTTV_MESSAGE_ERROR;
}

LttvCommand *lttv_command_parse(int argc, char **argv, LttvConsole *console, GError **error)
{
	g_autoptr(LttvCommand) command = g_new(LttvCommand, 1);
	*command = (LttvCommand){ .run = new_run(),
				  .given.top = -1,
				  .rules = g_ptr_array_new_with_free_func((GDestroyNotify)lttv_rule_free),
				  .console = console };
	if (!find_modules(command->run, argc, argv, error) || !set_options(command, argc, argv, error) ||
	    !lttv_answer_questions(command, error) || !check_table_options(command, error) ||
	    !parse_rules(command, error))
		return NULL;
	connect_console(command);
	command->run->setup.side = command->given.compare ? LTTV_SIDE_NEW : LTTV_SIDE_NONE;
	return g_steal_pointer(&command);
}

void lttv_command_free(LttvCommand *command)
{
	g_ptr_array_unref(command->rules);
	lttv_run_free(command->run);
	g_free(command);
}
