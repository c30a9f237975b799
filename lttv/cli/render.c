#include "config.h"

#include <lttv/cli/render.h>
#include <lttv/tables/units.h>

#define DEFAULT_TOP 20

static bool fail_on_choice(const GPtrArray *tables, const char *wanted, GError **error)
{
	g_autofree const char **names = g_new0(const char *, tables->len + 1);
	for (unsigned i = 0; i < tables->len; i++)
		names[i] = ((const LttvTable *)tables->pdata[i])->spec.name;
	g_autofree char *list = g_strdelimit(g_strjoinv(", ", (char **)names), "\n", ' ');
	if (!wanted)
		return lttv_fail(error, LTTV_ERROR_USAGE, "CSV holds one table: give --table with one of %s",
				 list);
	g_autofree char *hint = g_strdelimit(lttv_suggest(wanted, "", names), "\n", ' ');
	return lttv_fail(error, LTTV_ERROR_USAGE, "no table '%s' among: %s%s", wanted,
			 tables->len ? list : "(none)", hint);
}

/* Where the tables of @module go. Those that were saved have none, and go where the first would. */
static LttvTarget *target_of(const LttvSession *session, const char *module)
{
	LTTV_FOR_EACH_CONTEXT(context, session)
		if (context->writes == LTTV_WRITES_TABLES && context->target &&
		    (!module || strcmp(module, context->module->name) == 0))
			return context->target;
	return NULL;
}

/* The printed tables that go to @target and are called @name. Either may be NULL, for any. */
static GPtrArray *choose(const LttvSession *session, const LttvTarget *target, const char *name)
{
	GPtrArray *chosen = g_ptr_array_new();
	for (unsigned i = 0; i < session->results->tables->len; i++) {
		LttvTable *table = session->results->tables->pdata[i];
		if (table->is_printed && (!name || strcmp(table->spec.name, name) == 0) &&
		    (!target || target_of(session, table->module) == target))
			g_ptr_array_add(chosen, table);
	}
	return chosen;
}

bool lttv_render_check(const LttvSession *session, GError **error)
{
	const char *wanted = session->command->given.table;
	if (wanted) {
		g_autoptr(GPtrArray) all = choose(session, NULL, NULL);
		return lttv_results_find(session->results, wanted) || fail_on_choice(all, wanted, error);
	}
	LTTV_FOR_EACH_CONTEXT(context, session) {
		g_autoptr(GPtrArray) tables = choose(session, context->target, NULL);
		if (context->target && session->command->format == LTTV_FORMAT_CSV && tables->len > 1)
			return fail_on_choice(tables, NULL, error);
	}
	return true;
}

bool lttv_render_check_early(const LttvSession *session, GError **error)
{
	LTTV_FOR_EACH_CONTEXT(context, session)
		if (lttv_prints_tables(context) && !lttv_module_table(context, context->module->name, 0))
			return true;
	return lttv_render_check(session, error);
}

static void write_json(const GPtrArray *tables, LttvOutput *out)
{
	lttv_output_string(out, "{");
	for (unsigned i = 0; i < tables->len; i++) {
		LttvTable *table = g_ptr_array_index(tables, i);
		lttv_output_string(out, i ? ",\n\"" : "\"");
		lttv_output_escaped(out, table->spec.name, strlen(table->spec.name), LTTV_ESCAPE_JSON);
		lttv_output_string(out, "\":");
		lttv_table_write_json(table, SIZE_MAX, out, LTTV_ESCAPE_JSON);
	}
	lttv_output_string(out, "}\n");
}

static size_t rows_to_show(const LttvTable *table, int64_t top)
{
	if (top < 0)
		return table->spec.is_whole ? SIZE_MAX : DEFAULT_TOP;
	return top ? (size_t)top : SIZE_MAX;
}

static void mention(GString *details, const LttvTable *table, size_t n_rows)
{
	g_string_append(details, details->len ? ", " : "");
	lttv_append_cell(details, lttv_text(table->spec.name), LTTV_UNIT_NONE);
	g_string_append(details, " (");
	lttv_append_cell(details, lttv_uint(n_rows), LTTV_UNIT_COUNT);
	g_string_append(details, n_rows == 1 ? " row)" : " rows)");
}

/* Among several tables, those with nothing to say are left out, unless that leaves none. */
static void write_text(const GPtrArray *tables, int64_t top, LttvOutput *out)
{
	g_autoptr(GString) details = g_string_new(NULL);
	bool has_written = false;
	for (unsigned i = 0; i < tables->len; i++) {
		LttvTable *table = g_ptr_array_index(tables, i);
		size_t n_rows = lttv_table_finish(table);
		bool is_last_chance = !has_written && i + 1 == tables->len;
		if (is_last_chance || (!table->spec.is_detail && (n_rows || table->notes->len))) {
			lttv_output_string(out, has_written ? "\n" : "");
			lttv_table_write_text(table, rows_to_show(table, top), out, LTTV_ESCAPE_TERMINAL);
			has_written = true;
		} else if (n_rows) {
			mention(details, table, n_rows);
		}
	}
	if (details->len)
		lttv_output_printf(out, "\nMore with --table: %s\n", details->str);
}

static bool is_first_for_its_target(const LttvContext *context)
{
	for (const LttvContext *other = context->session->contexts; other < context; other++)
		if (other->writes == LTTV_WRITES_TABLES && other->target == context->target)
			return false;
	return context->writes == LTTV_WRITES_TABLES && context->target;
}

bool lttv_render(const LttvSession *session, GError **error)
{
	if (!lttv_render_check(session, error))
		return false;
	const LttvCommand *command = session->command;
	LTTV_FOR_EACH_CONTEXT(context, session) {
		g_autoptr(GPtrArray) tables = choose(session, context->target, command->given.table);
		if (!is_first_for_its_target(context) || !tables->len)
			continue;
		if (command->format == LTTV_FORMAT_JSON)
			write_json(tables, lttv_output(context));
		else if (command->format == LTTV_FORMAT_CSV)
			lttv_table_write_csv(tables->pdata[0], lttv_output(context));
		else
			write_text(tables, command->given.top, lttv_output(context));
	}
	return true;
}
