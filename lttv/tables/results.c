#include "config.h"

#include <ltt/limits.h>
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
	LttvResults *results = g_new0(LttvResults, 1);
	results->tables = g_ptr_array_new_with_free_func((GDestroyNotify)lttv_table_free);
	results->sources = g_ptr_array_new_with_free_func(source_free);
	results->latest = g_hash_table_new(g_str_hash, g_str_equal);
	return results;
}

void lttv_results_free(LttvResults *results)
{
	g_hash_table_unref(results->latest);
	g_ptr_array_unref(results->sources);
	g_ptr_array_unref(results->tables);
	g_free(results->subject.clock_unit);
	g_free(results);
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
		if (table->is_printed && strcmp(table->spec.name, name) == 0)
			break;
	return table;
}

LttvTable *lttv_results_add_table(LttvResults *results, const char *module, bool is_printed,
				  const LttvTableSpec *spec)
{
	g_autoptr(GError) error = NULL;
	LttvTable *table = lttv_table_create(spec, &results->subject, &error);
	if (!table)
		g_error("module %s: %s", module, error->message);
	// Modules that know nothing of each other may choose the same name.
	while (is_printed && lttv_results_find(results, table->spec.name)) {
		g_autofree char *name = g_strconcat(module, ".", table->spec.name, NULL);
		table->spec.name = g_string_chunk_insert(table->strings, name);
	}
	table->module = module;
	table->is_printed = is_printed;
	g_ptr_array_add(results->tables, table);
	return table;
}

LttvTable *lttv_results_module_table(const LttvResults *results, const char *module, size_t index)
{
	LttvTable *table;
	for (unsigned i = 0; (table = table_at(results, i)); i++)
		if (g_strcmp0(table->module, module) == 0 && index-- == 0)
			break;
	return table;
}

static bool overlap(const LttvSource *a, const LttvSource *b)
{
	for (unsigned i = 0; i < a->windows->len; i++) {
		for (unsigned j = 0; j < b->windows->len; j++) {
			LttvWindow left = g_array_index(a->windows, LttvWindow, i),
				   right = g_array_index(b->windows, LttvWindow, j);
			if (MAX(left.begin, right.begin) < MIN(left.end, right.end))
				return true;
		}
	}
	return false;
}

/* Returns the number that @source has among those of @into. */
static size_t combine_source(LttvResults *into, const LttvSource *source, const char *clock_unit)
{
	void *found = NULL;
	bool is_known = g_hash_table_lookup_extended(into->latest, source->identity, NULL, &found);
	size_t number = GPOINTER_TO_SIZE(found);
	if (!is_known || overlap(g_ptr_array_index(into->sources, number), source)) {
		number = into->sources->len;
		lttv_results_add_source(into, source->identity, clock_unit);
	}
	LttvSource *same = g_ptr_array_index(into->sources, number);
	g_array_append_vals(same->windows, source->windows->data, source->windows->len);
	return number;
}

static void combine_table(LttvTable *into, const LttvTable *from, const size_t *numbers)
{
	g_autofree LttvCell *cells = g_new(LttvCell, from->n_slots);
	for (size_t row = 0; row < from->rows->len; row++) {
		for (uint32_t slot = 0; slot < from->n_slots; slot++) {
			LttvCell cell = lttv_table_row(from, row)->cells[slot];
			if (from->given[slot]->unit == LTTV_UNIT_TRACE && lttv_cell_is_integer(cell) &&
			    cell.u < from->subject->n_traces)
				cell.u = numbers[cell.u];
			cells[slot] = cell;
		}
		lttv_table_put(into, cells);
	}
	for (unsigned i = 0; i < from->notes->len; i++)
		lttv_table_note(into, "%s", (const char *)g_ptr_array_index(from->notes, i));
}

bool lttv_results_combine(LttvResults *into, const LttvResults *from, GError **error)
{
	const LttvTable *table;
	unsigned n_tables = into->tables->len;
	for (unsigned i = 0; (table = table_at(from, i)); i++) {
		const LttvTable *same = table->is_printed ? lttv_results_find(into, table->spec.name) : NULL;
		if (!same && ++n_tables > LTTV_MAX_TABLES)
			return lttv_fail(error, LTTV_ERROR_FAILED, "more than the limit of %d tables",
					 LTTV_MAX_TABLES);
		if (same && !lttv_table_is_like(same, table))
			return lttv_fail(error, LTTV_ERROR_FAILED,
					 "table '%s' has other columns than it had before", table->spec.name);
	}

	into->n_flawed += from->n_flawed;
	g_autofree size_t *numbers = g_new(size_t, from->sources->len);
	for (unsigned i = 0; i < from->sources->len; i++)
		numbers[i] =
			combine_source(into, g_ptr_array_index(from->sources, i), from->subject.clock_unit);
	for (unsigned i = 0; (table = table_at(from, i)); i++) {
		if (!table->is_printed)
			continue;
		LttvTable *same = lttv_results_find(into, table->spec.name);
		combine_table(same ? same : lttv_results_add_table(into, table->module, true, &table->spec),
			      table, numbers);
	}
	return true;
}
