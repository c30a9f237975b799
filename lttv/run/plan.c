#include "config.h"

#include <lttv/output/target.h>
#include <lttv/run/clocks.h>
#include <lttv/run/plan.h>
#include <sched.h>

#define AT(member) offsetof(LttvRunOptions, member)

enum { MAX_DEFAULT_JOBS = 8, MAX_JOBS = 1024 };

const LttvOption *const lttv_run_options = LTTV_OPTIONS(
	{ "trace", LTTV_OPTION_LIST, AT(traces), "Add a trace of any format; - is standard input", 't',
	  "PATH", "-t trace.dat" },
	{ "output", LTTV_OPTION_LIST, AT(outputs), "Write to FILE, atomically", 'o', "[MODULE=]FILE",
	  "-o stats=stats.txt" },
	{ "format", LTTV_OPTION_TEXT, AT(format), "Write text, json or csv", 0, "FORMAT", "--format json" },
	{ "begin", LTTV_OPTION_TEXT, AT(begin), "Start at this timestamp, or at +TIME into the trace", 0,
	  "TIME", "--begin +1.5s" },
	{ "end", LTTV_OPTION_TEXT, AT(end), "Stop just before this time", 0, "TIME", "--end 26.9" },
	{ "clock", LTTV_OPTION_TEXT, AT(clock), "Convert timestamps to monotonic or realtime", 0, "NAME",
	  "--clock monotonic" },
	{ "offset", LTTV_OPTION_LIST, AT(offsets), "Shift trace N, counting from 0", 0, "N=DURATION",
	  "--offset 1=-2.5ms" },
	{ "arch", LTTV_OPTION_TEXT, AT(arch), "Assume this CPU architecture if a trace names none", 0, "NAME",
	  "--arch aarch64" },
	{ "jobs", LTTV_OPTION_INT, AT(jobs), "Use N threads; the output is the same", 0, "N", "--jobs 1" },
	{ "strict", LTTV_OPTION_FLAG, AT(strict), .help = "Fail at the first corrupt or truncated data" },
	{ "fatal", LTTV_OPTION_FLAG, AT(strict), .help = "The original LTTV's name for --strict" });

static const char *const format_names[] = { "text", "json", "csv", NULL };

LttvPlan *lttv_plan_new(void)
{
	LttvPlan *plan = g_new0(LttvPlan, 1);
	plan->loader = lttv_loader_new();
	plan->options = lttv_options_new();
	lttv_options_declare(plan->options, LTTV_CORE, lttv_builtin_find(LTTV_CORE), lttv_run_options);
	return plan;
}

void lttv_plan_free(LttvPlan *plan)
{
	lttv_options_free(plan->options);
	lttv_loader_free(plan->loader);
	g_free(plan);
}

void lttv_plan_declare_modules(LttvPlan *plan)
{
	while (plan->n_declared < plan->loader->modules->len) {
		const LttvLoaded *module = plan->loader->modules->pdata[plan->n_declared++];
		lttv_options_declare(plan->options, module->descriptor.name, module->builtin,
				     module->descriptor.options);
	}
}

static bool read_moment(const char *option, const char *text, LttvMoment *moment, GError **error)
{
	return !text || lttv_moment_parse(text, moment) ||
	       lttv_fail(error, LTTV_ERROR_USAGE,
			 "--%s takes seconds on the trace's clock (26.5) or a time from its start (+20ms), "
			 "not '%s'",
			 option, text);
}

static bool read_window(LttvPlan *plan, GError **error)
{
	const LttvRunOptions *given = &plan->given;
	plan->begin.ns = INT64_MIN;
	plan->end.ns = INT64_MAX;
	if (!read_moment("begin", given->begin, &plan->begin, error) ||
	    !read_moment("end", given->end, &plan->end, error))
		return false;
	if (given->begin && given->end && plan->begin.is_relative == plan->end.is_relative &&
	    plan->begin.ns > plan->end.ns)
		return lttv_fail(error, LTTV_ERROR_USAGE, "--end %s is before --begin %s", given->end,
				 given->begin);
	return true;
}

static bool read_format(LttvPlan *plan, GError **error)
{
	const char *name = plan->given.format ? plan->given.format : "text";
	for (size_t i = 0; format_names[i]; i++) {
		if (g_ascii_strcasecmp(name, format_names[i]) == 0) {
			plan->format = (LttvFormat)i;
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

const char *lttv_plan_output(const LttvPlan *plan, const char *module)
{
	const char *own = NULL, *shared = NULL;
	for (const char *const *output = plan->given.outputs; output && *output; output++) {
		size_t length = module_prefix(*output);
		if (length == 0)
			shared = *output;
		else if (length == strlen(module) && g_str_has_prefix(*output, module))
			own = file_of(*output);
	}
	const char *path = own ? own : shared;
	return g_strcmp0(path, "-") == 0 ? NULL : path;
}

bool lttv_plan_check_output(const LttvPlan *plan, const char *path, GError **error)
{
	const LttvSetting *setting;
	for (unsigned i = 0; (setting = lttv_options_at(plan->options, i)); i++) {
		bool is_input = g_strcmp0(setting->option->argument, "FILE") == 0 ||
				strcmp(setting->option->name, "trace") == 0 ||
				g_strcmp0(setting->option->argument, "BASE") == 0;
		for (char **input = (char **)setting->values->pdata; is_input && *input; input++)
			if (lttv_path_replaces(path, *input))
				return lttv_fail(error, LTTV_ERROR_USAGE,
						 "%s: an output never replaces an input, and this is %s or a "
						 "file in it",
						 path, *input);
	}
	return true;
}

static bool check_outputs(const LttvPlan *plan, GError **error)
{
	for (const char *const *output = plan->given.outputs; output && *output; output++) {
		g_autofree char *module = g_strndup(*output, module_prefix(*output));
		if (*module && !lttv_loader_find(plan->loader, module))
			return lttv_fail(error, LTTV_ERROR_USAGE,
					 "-o %s: no module %s is loaded; for a file of that name, use ./%s",
					 *output, module, *output);
		if (!*file_of(*output))
			return lttv_fail(error, LTTV_ERROR_USAGE, "-o %s: the file name is missing", *output);
		if (!lttv_plan_check_output(plan, file_of(*output), error))
			return false;
	}
	return true;
}

static int64_t default_jobs(void)
{
	cpu_set_t allowed;
	int cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
								       : (int)g_get_num_processors();
	return MIN(cpus, MAX_DEFAULT_JOBS);
}

bool lttv_plan_check(LttvPlan *plan, GError **error)
{
	plan->given = (LttvRunOptions){ .jobs = default_jobs() };
	if (!lttv_options_apply(plan->options, lttv_run_options, &plan->given, error))
		return false;
	if (plan->given.jobs < 1 || plan->given.jobs > MAX_JOBS)
		return lttv_fail(error, LTTV_ERROR_USAGE, "--jobs takes a number from 1 to %d", MAX_JOBS);
	return read_format(plan, error) && read_window(plan, error) &&
	       lttv_clocks_check(&plan->given, error) && check_outputs(plan, error);
}
