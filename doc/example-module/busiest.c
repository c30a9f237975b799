/* Prints the most frequent event of a trace, by running the module stats. */
#include <lttv/run.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	g_autoptr(GError) error = NULL;
	g_autoptr(LttvRun) run = lttv_run_new();
	lttv_run_add_trace(run, argv[1]);
	if (!lttv_run_add_module(run, "stats", &error) || !lttv_run_complete(run, &error)) {
		g_printerr("%s\n", error->message);
		return 1;
	}
	g_autoptr(LttvResults) results = lttv_run_results(run);
	LttvTable *events = lttv_results_find(results, "events");
	if (lttv_table_finish(events) > 0) {
		size_t column = (size_t)lttv_table_column(events, "event");
		g_autofree char *name = lttv_format_cell(lttv_table_cell(events, 0, column), LTTV_UNIT_NONE);
		puts(name);
	}
	return 0;
}
