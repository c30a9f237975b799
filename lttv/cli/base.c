#include "config.h"

#include <lttv/cli/base.h>
#include <lttv/cli/many.h>
#include <lttv/cli/read.h>
#include <lttv/tables/compare.h>
#include <lttv/tables/saved.h>
#include <lttv/tables/units.h>

/* Totals are misleading once one span exceeds the other by this factor. */
#define MAX_SPAN_RATIO 1.2

bool lttv_base_check(const LttvCommand *command, GError **error)
{
	LTTV_FOR_EACH_CONTEXT(context, command->run->session)
		if (context->writes != LTTV_WRITES_TABLES && context->writes != LTTV_WRITES_NOTHING &&
		    !context->can_compare)
			return lttv_fail(error, LTTV_ERROR_USAGE,
					 "the output of %s cannot be used with --compare",
					 context->module->name);
	return true;
}

/* Looking into a pipe would consume it, and only standard input can bring a trace through one. */
static bool is_saved(const char *path)
{
	if (strcmp(path, "-") == 0 || !g_file_test(path, G_FILE_TEST_EXISTS) ||
	    g_file_test(path, G_FILE_TEST_IS_DIR))
		return false;
	return !g_file_test(path, G_FILE_TEST_IS_REGULAR) || lttv_saved_probe(path);
}

/* The run's own results are kept, since modules may want the tables in them that are not printed. */
static LttvResults *read_merged(const LttvCommand *command, const char *const *traces, GError **error)
{
	LttvSessionSetup setup = command->run->setup;
	setup.traces = traces;
	setup.side = LTTV_SIDE_BASE;
	setup.messenger.subject = traces[1] ? "the base" : traces[0];
	g_autoptr(LttvRun) run = lttv_run_fork(command->run, &setup);
	return lttv_read(command, run, error) ? lttv_run_results(run) : NULL;
}

static LttvResults *read_traces(const LttvCommand *command, const char *const *traces, GError **error)
{
	if (*traces && !command->given.each && !command->given.combine)
		return read_merged(command, traces, error);
	g_autoptr(LttvResults) total = lttv_results_new();
	return !*traces || lttv_each(command, traces, LTTV_SIDE_BASE, total, error) ? g_steal_pointer(&total)
										    : NULL;
}

/* Returns: (transfer full): those of @paths that are saved files, or else those that are not. */
static GStrv select_paths(const char *const *paths, bool saved)
{
	g_autoptr(GStrvBuilder) selected = g_strv_builder_new();
	for (; *paths; paths++)
		if (is_saved(*paths) == saved)
			g_strv_builder_add(selected, *paths);
	return g_strv_builder_end(selected);
}

LttvResults *lttv_base_read(const LttvCommand *command, GError **error)
{
	g_auto(GStrv) files = select_paths(command->given.compare, true);
	g_auto(GStrv) traces = select_paths(command->given.compare, false);
	g_autoptr(LttvResults) base = read_traces(command, (const char *const *)traces, error);
	if (!base || (*files && !lttv_combine(command, (const char *const *)files, base, error)))
		return NULL;
	return g_steal_pointer(&base);
}

bool lttv_base_compare(const LttvCommand *command, LttvResults *results, const LttvResults *base,
		       GError **error)
{
	if (!lttv_results_compare(results, base, command->given.per_second, error))
		return false;
	double shorter = (double)MIN(results->span_ns, base->span_ns),
	       longer = (double)MAX(results->span_ns, base->span_ns);
	if (command->given.per_second || results->subject.clock_unit || shorter == 0 ||
	    longer <= shorter * MAX_SPAN_RATIO || !lttv_results_table(results, 0))
		return true;
	g_autofree char *base_span = lttv_format_cell(lttv_uint(base->span_ns), LTTV_UNIT_DURATION);
	g_autofree char *span = lttv_format_cell(lttv_uint(results->span_ns), LTTV_UNIT_DURATION);
	lttv_say(lttv_command_messenger(command), LTTV_MESSAGE_WARNING,
		 "the spans differ: %s in the base, %s now; --per-second compares rates instead of totals",
		 base_span, span);
	return true;
}
