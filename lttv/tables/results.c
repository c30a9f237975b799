#include "config.h"

#include <lttv/tables/results.h>

#define MIXED_UNITS "the unit of each trace's clock"

static void source_free(void *data)
{
	LttvSource *source = data;
	g_array_unref(source->windows);
	g_free(source->identity);
	g_free(source);
}

LttvResults *lttv_results_new(void)
{
	LttvResults *results = g_atomic_rc_box_new0(LttvResults);
	results->tables = g_ptr_array_new_with_free_func((GDestroyNotify)lttv_table_free);
	results->sources = g_ptr_array_new_with_free_func(source_free);
	results->latest = g_hash_table_new(g_str_hash, g_str_equal);
	return results;
}

static void results_clear(void *data)
{
	LttvResults *results = data;
	g_hash_table_unref(results->latest);
	g_ptr_array_unref(results->sources);
	g_ptr_array_unref(results->tables);
	g_free(results->subject.clock_unit);
}

LttvResults *lttv_results_ref(LttvResults *results)
{
	return results ? g_atomic_rc_box_acquire(results) : NULL;
}

void lttv_results_unref(LttvResults *results)
{
	if (results)
		g_atomic_rc_box_release_full(results, results_clear);
}

uint64_t lttv_results_n_damaged(const LttvResults *results)
{
	return results->n_damaged;
}

LttvSource *lttv_results_add_source(LttvResults *results, const char *identity, const char *clock_unit)
{
	LttvTableSubject *subject = &results->subject;
	if (g_strcmp0(subject->clock_unit, clock_unit) != 0) {
		g_free(subject->clock_unit);
		subject->clock_unit = g_strdup(subject->n_traces ? MIXED_UNITS : clock_unit);
	}
	LttvSource *source = g_new(LttvSource, 1);
	*source = (LttvSource){ g_strdup(identity), g_array_new(false, false, sizeof(LttvWindow)) };
	g_hash_table_insert(results->latest, source->identity, GSIZE_TO_POINTER(subject->n_traces++));
	g_ptr_array_add(results->sources, source);
	return source;
}

void lttv_results_add_traces(LttvResults *results, const LttReader *reader, LttvWindow window)
{
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(reader, i)); i++) {
		const char *host = ltt_trace_property(trace, "host");
		g_autofree char *identity = g_strconcat(host ? host : "", ":", trace->absolute_path, NULL);
		LttvSource *source =
			lttv_results_add_source(results, identity, ltt_trace_property(trace, "clock_unit"));
		g_array_append_val(source->windows, window);
	}
}

static LttvTable *table_at(const LttvResults *results, unsigned index)
{
	return index < results->tables->len ? g_ptr_array_index(results->tables, index) : NULL;
}

LttvTable *lttv_results_find(const LttvResults *results, const char *name)
{
	LttvTable *table;
	for (unsigned i = 0; (table = table_at(results, i)); i++)
		if (table->origin.is_printed && strcmp(table->spec.name, name) == 0)
			break;
	return table;
}

LttvTable *lttv_results_table(const LttvResults *results, size_t index)
{
	LttvTable *table;
	for (unsigned i = 0; (table = table_at(results, i)); i++)
		if (table->origin.is_printed && index-- == 0)
			break;
	return table;
}

/* Modules that know nothing of each other may choose the same name. One then gets its module as a prefix. */
static void resolve_name(const LttvResults *results, LttvTable *table)
{
	LttvTable *holder = lttv_results_find(results, table->spec.name);
	if (!holder)
		return;
	LttvTable *loser = holder->origin.is_new && table->origin.is_third_party ? holder : table;
	const char *name = loser->spec.name;
	while (lttv_results_find(results, name)) {
		g_autofree char *prefixed = g_strconcat(loser->origin.module, ".", name, NULL);
		name = lttv_table_keep(loser, prefixed);
	}
	loser->spec.name = name;
}

LttvTable *lttv_results_add_table(LttvResults *results, LttvTableOrigin origin, const LttvTableSpec *spec)
{
	GError *mistake = NULL;
	LttvTable *table = lttv_table_create(spec, &results->subject, &mistake);
	if (!table) {
		const LttvTableSpec stand_in = { sizeof stand_in, "", LTTV_COLUMNS({ "" }) };
		table = lttv_table_create(&stand_in, &results->subject, NULL);
		table->mistake = mistake;
	}
	table->origin = origin;
	table->origin.module = lttv_table_keep(table, origin.module);
	if (origin.is_printed)
		resolve_name(results, table);
	g_ptr_array_add(results->tables, table);
	return table;
}

bool lttv_results_check(const LttvResults *results, GError **error)
{
	const LttvTable *table;
	for (unsigned i = 0; (table = table_at(results, i)); i++) {
		if (table->mistake)
			return lttv_fail(error, LTTV_ERROR_FAILED, "module %s: %s", table->origin.module,
					 table->mistake->message);
		if (table->fetch_failure) {
			g_propagate_error(error, g_error_copy(table->fetch_failure));
			return false;
		}
	}
	return true;
}

LttvTable *lttv_results_find_own(const LttvResults *results, const char *module, const char *name)
{
	LttvTable *table;
	for (unsigned i = 0; (table = table_at(results, i)); i++)
		if (g_strcmp0(table->origin.module, module) == 0 && strcmp(table->own_name, name) == 0)
			break;
	return table;
}

LttvTable *lttv_results_module_table(const LttvResults *results, const char *module, size_t index)
{
	LttvTable *table;
	for (unsigned i = 0; (table = table_at(results, i)); i++)
		if (g_strcmp0(table->origin.module, module) == 0 && index-- == 0)
			break;
	return table;
}
