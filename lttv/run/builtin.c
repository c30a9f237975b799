#include "config.h"

#include <glib.h>
#include <lttv/run/builtin.h>

/* Add a row for each new module, and never a name to a row. */
static const LttvBuiltin builtins[] = {
	{ LTTV_CORE,
	  "module modules-path trace output format table top each save combine begin end clock offset jobs "
	  "strict quiet verbose debug list-modules version help fatal memory",
	  "" },
	{ "criticalPath", NULL, "", .captures = "tid pid comm" },
	{ "flameGraph", "folded", "" },
	{ "info", "", "traces properties streams event_types contexts unused_types" },
	{ "io", NULL, "" },
	{ "latency", "", "latency worst" },
	{ "locks", NULL, "" },
	{ "matrix", "field", "" },
	{ "perfetto", "with-events", "" },
	{ "report", "sort children", "sampled report" },
	{ "spans", NULL, "" },
	{ "sql", "query schema", "query schema" },
	{ "state", "", "" },
	{ "stats", "", "summary cpus modes threads processes commands syscalls irqs softirqs traps events" },
	{ "symbols", "symfs kallsyms no-demangle", "" },
	{ "textDump", "style field_names process_state pretty stats path_output cpu_stats process_stats",
	  "" },
	{ "textFilter", "expression filename list tid pid comm cpu", "" },
	{ "timeline", "", "" },
};

const LttvBuiltin *lttv_builtin_find(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(builtins); i++)
		if (strcmp(builtins[i].name, name) == 0)
			return &builtins[i];
	return NULL;
}

static bool lists(const char *words, const char *word)
{
	g_auto(GStrv) all = g_strsplit(words, " ", -1);
	return g_strv_contains((const char *const *)all, word);
}

bool lttv_builtin_option_is_new(const LttvBuiltin *builtin, const char *name)
{
	return builtin && builtin->options && !lists(builtin->options, name);
}

bool lttv_builtin_captures(const LttvBuiltin *builtin, const char *name)
{
	return builtin && builtin->captures && lists(builtin->captures, name);
}

bool lttv_builtin_table_is_new(const LttvBuiltin *builtin, const char *name)
{
	return builtin && !lists(builtin->tables, name);
}
