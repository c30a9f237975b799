#include "config.h"

#include <lttv/run/clocks.h>
#include <lttv/cli/help.h>
#include <lttv/output/target.h>
#include <sched.h>

#define AT(member) offsetof(LttvArguments, member)

enum { USUAL_MOST_JOBS = 8, MOST_JOBS = 1024 };

const LttvOption *const lttv_own_options = LTTV_OPTIONS(
	{ "module", LTTV_OPTION_LIST, AT(modules), "Load a module; with none, info runs", 'm', "NAME",
	  "-m stats" },
	{ "modules-path", LTTV_OPTION_LIST, AT(folders), "Look for modules in DIR first", 'L', "DIR",
	  "-L ." },
	{ "trace", LTTV_OPTION_LIST, AT(traces), "Add a trace of any format; - is standard input", 't',
	  "PATH", "-t trace.dat" },
	{ "output", LTTV_OPTION_LIST, AT(outputs), "Write to FILE, which appears whole or not at all", 'o',
	  "[MODULE=]FILE", "-o stats=stats.txt" },
	{ "format", LTTV_OPTION_TEXT, AT(format), "Write text, json or csv", 0, "FORMAT", "--format json" },
	{ "table", LTTV_OPTION_TEXT, AT(table), "Write only this table", 0, "NAME", "--table threads" },
	{ "top", LTTV_OPTION_INT, AT(top), "Show N rows of each table in text; 0 for all", 0, "N",
	  "--top 5" },
	{ "each", LTTV_OPTION_FLAG, AT(each), "Analyse each trace by itself, and add up the tables" },
	{ "save", LTTV_OPTION_TEXT, AT(save), "Save the tables for --combine; - is standard output", 0,
	  "PATH", "--save monday.lttv" },
	{ "combine", LTTV_OPTION_FLAG, AT(combine), "Add up saved tables, given in place of traces" },
	{ "begin", LTTV_OPTION_TEXT, AT(begin), "Begin at this second, or +so long after the start", 0,
	  "TIME", "--begin +1.5s" },
	{ "end", LTTV_OPTION_TEXT, AT(end), "End just before this time", 0, "TIME", "--end 26.9" },
	{ "clock", LTTV_OPTION_TEXT, AT(clock), "Put all traces on the monotonic or realtime clock", 0,
	  "NAME", "--clock monotonic" },
	{ "offset", LTTV_OPTION_LIST, AT(offsets), "Shift trace N, the first being 0", 0, "N=DURATION",
	  "--offset 1=-2.5ms" },
	{ "jobs", LTTV_OPTION_INT, AT(jobs), "Use N threads; the output stays the same", 0, "N", "--jobs 1" },
	{ "strict", LTTV_OPTION_FLAG, AT(strict), .help = "Stop at the first damage" },
	{ "quiet", LTTV_OPTION_FLAG, AT(quiet), "No warnings and no progress", .letter = 'q' },
	{ "verbose", LTTV_OPTION_FLAG, AT(verbose), "Say what is read, and list all damage", .letter = 'v' },
	{ "debug", LTTV_OPTION_FLAG, AT(debug), "Also name each module and stream", .letter = 'd' },
	{ "list-modules", LTTV_OPTION_FLAG, AT(list_modules), .help = "List the modules that can be loaded" },
	{ "version", LTTV_OPTION_FLAG, AT(version), .help = "Print the version" },
	{ "help", LTTV_OPTION_FLAG, AT(help), "Print this, with the options of the modules named",
	  .letter = 'h' },
	// The original's, which scripts may still give.
	{ "fatal", LTTV_OPTION_FLAG, AT(strict), .help = NULL },
	{ "memory", LTTV_OPTION_FLAG, AT(ignored), .letter = 'M' });

/* Modules of the original whose work the program now does itself. */
static const char *const built_in[] = { "batchAnalysis", "module", "option", "filter", "print", NULL };

static const char *const format_names[] = { "text", "json", "csv", NULL };

static bool load_modules(LttvLoader *loader, const LttvArguments *given, GError **error)
{
	for (const char *const *folder = given->folders; folder && *folder; folder++)
		lttv_loader_add_folder(loader, *folder);
	if (!lttv_loader_load(loader, "textFilter", error)) {
		// Not a wrong name: the user did not ask for it.
		if (error)
			(*error)->code = LTTV_ERROR_FAILED;
		g_prefix_error(error, "every run needs textFilter: ");
		return false;
	}
	guint n_implied = loader->modules->len;
	for (const char *const *name = given->modules; name && *name; name++) {
		if (g_strv_contains(built_in, *name))
			continue;
		LttvLoaded *module = lttv_loader_load(loader, *name, error);
		if (!module)
			return false;
		module->is_named = true;
	}
	if (loader->modules->len > n_implied)
		return true;
	LttvLoaded *info = lttv_loader_load(loader, "info", error);
	if (info)
		info->is_named = true;
	return info;
}

static bool declare_options(LttvOptions *options, const LttvLoader *loader, GError **error)
{
	for (guint i = 0; i < loader->modules->len; i++) {
		const LttvLoaded *module = loader->modules->pdata[i];
		if (!lttv_options_declare(options, module->descriptor.options, error))
			return false;
	}
	// Ours come last, so that no module takes their letters.
	return lttv_options_declare(options, lttv_own_options, error);
}

/* Loads the modules that the command names, as it reads with the options of those in @known. */
static bool scan_for_modules(LttvLoader *loader, const LttvLoader *known, int argc, char **argv,
			     GError **error)
{
	g_autoptr(LttvOptions) options = lttv_options_new();
	options->skips_unknown_letters = known->modules->len > 0;
	LttvArguments given = { 0 };
	return declare_options(options, known, error) &&
	       lttv_options_parse(options, argc, argv, "trace", error) &&
	       lttv_options_apply(options, lttv_own_options, &given, error) &&
	       load_modules(loader, &given, error);
}

/* The options of a module may come before its -m, and only they tell whether -lm is two options or one with
 * the argument "m". So a first scan finds the modules that are plainly named, and a second, which knows their
 * options, finds all. */
static bool find_modules(LttvLoader *loader, int argc, char **argv, GError **error)
{
	g_autoptr(LttvLoader) plain = lttv_loader_new();
	scan_for_modules(plain, plain, argc, argv, NULL); // a real mistake is met again
	return scan_for_modules(loader, plain, argc, argv, error);
}

static bool read_options(LttvCommand *command, int argc, char **argv, GError **error)
{
	if (!declare_options(command->options, command->loader, error) ||
	    !lttv_options_parse(command->options, argc, argv, "trace", error))
		return false;
	if (command->options->unknown->len > 0)
		return lttv_fail_on_option(command, command->options->unknown->pdata[0], error);
	return lttv_options_apply(command->options, lttv_own_options, &command->given, error);
}

static bool read_moment(const char *option, const char *text, LttvMoment *moment, GError **error)
{
	return !text || lttv_moment_parse(text, moment) ||
	       lttv_fail(error, LTTV_ERROR_USAGE,
			 "--%s takes seconds on the trace's clock (26.5) or a time from its start (+20ms), "
			 "not '%s'",
			 option, text);
}

static bool read_window(LttvCommand *command, GError **error)
{
	const LttvArguments *given = &command->given;
	command->begin.ns = INT64_MIN;
	command->end.ns = INT64_MAX;
	if (!read_moment("begin", given->begin, &command->begin, error) ||
	    !read_moment("end", given->end, &command->end, error))
		return false;
	if (given->begin && given->end && command->begin.is_relative == command->end.is_relative &&
	    command->begin.ns > command->end.ns)
		return lttv_fail(error, LTTV_ERROR_USAGE, "--end %s lies before --begin %s", given->end,
				 given->begin);
	return true;
}

static bool read_format(LttvCommand *command, GError **error)
{
	const char *name = command->given.format ? command->given.format : "text";
	for (size_t i = 0; format_names[i]; i++) {
		if (g_ascii_strcasecmp(name, format_names[i]) == 0) {
			command->format = (LttvFormat)i;
			return true;
		}
	}
	g_autofree char *hint = lttv_suggest(name, "", format_names);
	return lttv_fail(error, LTTV_ERROR_USAGE, "--format takes text, json or csv, not '%s'%s", name, hint);
}

/* The length of MODULE in "MODULE=FILE"; 0 for a plain file. */
static size_t module_prefix(const char *output)
{
	size_t length = strspn(output, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
	return output[length] == '=' ? length : 0;
}

static const char *file_of(const char *output)
{
	return module_prefix(output) ? strchr(output, '=') + 1 : output;
}

const char *lttv_command_output(const LttvCommand *command, const char *module)
{
	const char *own = NULL, *shared = NULL;
	for (const char *const *output = command->given.outputs; output && *output; output++) {
		size_t length = module_prefix(*output);
		if (length == 0)
			shared = *output;
		else if (length == strlen(module) && g_str_has_prefix(*output, module))
			own = file_of(*output);
	}
	const char *path = own ? own : shared;
	return g_strcmp0(path, "-") == 0 ? NULL : path;
}

bool lttv_command_check_output(const LttvCommand *command, const char *path, GError **error)
{
	for (guint i = 0; i < command->options->settings->len; i++) {
		const LttvSetting *setting = &g_array_index(command->options->settings, LttvSetting, i);
		bool is_input = g_strcmp0(setting->option->argument, "FILE") == 0 ||
				strcmp(setting->option->name, "trace") == 0;
		for (char **input = (char **)setting->values->pdata; is_input && *input; input++)
			if (lttv_path_replaces(path, *input))
				return lttv_fail(
					error, LTTV_ERROR_USAGE,
					"%s: an output never replaces an input, and this is, or lies in, %s",
					path, *input);
	}
	return true;
}

static bool check_outputs(const LttvCommand *command, GError **error)
{
	for (const char *const *output = command->given.outputs; output && *output; output++) {
		g_autofree char *module = g_strndup(*output, module_prefix(*output));
		if (*module && !lttv_loader_find(command->loader, module))
			return lttv_fail(error, LTTV_ERROR_USAGE,
					 "-o %s: no module %s is loaded; for a file of that name say ./%s",
					 *output, module, *output);
		if (!*file_of(*output))
			return lttv_fail(error, LTTV_ERROR_USAGE, "-o %s: the name of the file is missing",
					 *output);
		if (!lttv_command_check_output(command, file_of(*output), error))
			return false;
	}
	return true;
}

static bool check_table_options(const LttvCommand *command, GError **error)
{
	static const char *const of_combine[] = { "combine", "trace", "output",	 "format",	 "table",
						  "top",     "save",  "module",	 "modules-path", "jobs",
						  "strict",  "quiet", "verbose", "debug",	 NULL };
	const LttvArguments *given = &command->given;
	for (guint i = 0; i < command->options->settings->len; i++) {
		const LttvSetting *setting = &g_array_index(command->options->settings, LttvSetting, i);
		const char *name = setting->option->name;
		if (!setting->values->pdata[0])
			continue;
		if (given->combine && !g_strv_contains(of_combine, name))
			return lttv_fail(error, LTTV_ERROR_USAGE,
					 "--combine reads no trace, so --%s does not apply", name);
		if (given->top < 0 && strcmp(name, "top") == 0)
			return lttv_fail(error, LTTV_ERROR_USAGE,
					 "--top takes a number of rows, or 0 for all");
	}
	if (given->save && !*given->save)
		return lttv_fail(error, LTTV_ERROR_USAGE, "--save: the name of the file is missing");
	return !given->save || strcmp(given->save, "-") == 0 ||
	       lttv_command_check_output(command, given->save, error);
}

static int64_t usual_jobs(void)
{
	cpu_set_t allowed;
	int cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
								       : (int)g_get_num_processors();
	return MIN(cpus, USUAL_MOST_JOBS);
}

static bool check_options(LttvCommand *command, GError **error)
{
	const LttvArguments *given = &command->given;
	command->verbosity = given->debug     ? LTTV_DEBUG
			     : given->verbose ? LTTV_VERBOSE
			     : given->quiet   ? LTTV_QUIET
					      : LTTV_NORMAL;
	if (given->jobs < 1 || given->jobs > MOST_JOBS)
		return lttv_fail(error, LTTV_ERROR_USAGE, "--jobs takes a number from 1 to %d", MOST_JOBS);
	return read_format(command, error) && read_window(command, error) &&
	       lttv_clocks_check(given, error) && check_outputs(command, error) &&
	       check_table_options(command, error);
}

LttvCommand *lttv_command_parse(int argc, char **argv, GError **error)
{
	g_autoptr(LttvCommand) command = g_new0(LttvCommand, 1);
	command->loader = lttv_loader_new();
	command->options = lttv_options_new();
	command->given.jobs = usual_jobs();
	command->given.top = -1;
	if (!find_modules(command->loader, argc, argv, error) || !read_options(command, argc, argv, error) ||
	    !lttv_answer_questions(command, error) || !check_options(command, error))
		return NULL;
	return g_steal_pointer(&command);
}

void lttv_command_free(LttvCommand *command)
{
	lttv_options_free(command->options);
	lttv_loader_free(command->loader);
	g_free(command);
}
