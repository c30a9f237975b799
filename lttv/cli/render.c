#include "config.h"

#include <lttv/cli/columns.h>
#include <lttv/cli/gate.h>
#include <lttv/cli/render.h>
#include <lttv/tables/units.h>
#include <lttv/tables/write.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define DEFAULT_TOP 20

static bool fail_on_csv(const GPtrArray *tables, GError **error)
{
	g_autoptr(GString) names = g_string_new(NULL);
	for (unsigned i = 0; i < tables->len; i++)
		g_string_append_printf(names, "%s%s", i ? ", " : "",
				       ((const LttvTable *)tables->pdata[i])->spec.name);
	return lttv_fail(error, LTTV_ERROR_USAGE, "CSV holds one table: use --table with one of %s",
			 g_strdelimit(names->str, "\n", ' '));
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
static GPtrArray *choose(const LttvSession *session, const LttvResults *results, const LttvTarget *target,
			 const char *name)
{
	GPtrArray *chosen = g_ptr_array_new();
	for (unsigned i = 0; i < results->tables->len; i++) {
		LttvTable *table = results->tables->pdata[i];
		if (table->origin.is_printed && (!name || strcmp(table->spec.name, name) == 0) &&
		    (!target || target_of(session, table->origin.module) == target))
			g_ptr_array_add(chosen, table);
	}
	return chosen;
}

bool lttv_render_check(const LttvCommand *command, const LttvResults *results, GError **error)
{
	const LttvSession *session = command->run->session;
	const LttvCommandOptions *given = &command->given;
	if (given->table && !lttv_results_find(results, given->table))
		return lttv_fail_on_table(results, given->table, error);
	for (unsigned i = 0; i < command->rules->len; i++)
		if (!lttv_gate_check(command->rules->pdata[i], results, given->compare, error))
			return false;
	if (given->order && !lttv_order_check(results, given->table, given->order, given->compare, error))
		return false;
	LTTV_FOR_EACH_CONTEXT(context, session) {
		g_autoptr(GPtrArray) tables = choose(session, results, context->target, given->table);
		if (context->target && session->plan->format == LTTV_FORMAT_CSV && tables->len > 1)
			return fail_on_csv(tables, error);
	}
	return true;
}

static void write_json(const GPtrArray *tables, LttvOutput *out)
{
	lttv_output_string(out, "{");
	for (unsigned i = 0; i < tables->len; i++) {
		LttvTable *table = g_ptr_array_index(tables, i);
		lttv_output_string(out, i ? ",\n\"" : "\"");
		lttv_output_escaped(out, table->spec.name, strlen(table->spec.name), LTTV_ESCAPE_JSON);
		lttv_output_string(out, "\":");
		lttv_table_write_json(table, out);
	}
	lttv_output_string(out, "}\n");
}

static size_t rows_to_show(const LttvTable *table, int64_t top)
{
	if (top < 0)
		return table->spec.is_whole ? SIZE_MAX : DEFAULT_TOP;
	return top ? (size_t)top : SIZE_MAX;
}

/* A table that streams is not run to its end just to be counted. */
static void mention(GString *details, const LttvTable *table)
{
	size_t n_rows = lttv_table_n_rows(table);
	g_autofree char *count = lttv_format_cell(lttv_uint(n_rows), LTTV_UNIT_COUNT);
	g_string_append_printf(details, "%s%s (%s%s row%s%s)", details->len ? ", " : "", table->spec.name,
			       table->fetch ? "at least " : "", count, n_rows == 1 ? "" : "s",
			       table->why_not_compared ? ", not compared" : "");
}

static LttvPage page_of(LttvTarget *target)
{
	LttvPage page = { &target->buffer.out };
	struct winsize size;
	if (ioctl(target->buffer.fd, TIOCGWINSZ, &size) < 0)
		return page;
	const char *no_color = g_getenv("NO_COLOR");
	page.width = size.ws_col;
	page.has_color = !(no_color && *no_color) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
	return page;
}

/* Among several tables, empty ones are omitted, unless that leaves none. */
static void write_text(const GPtrArray *tables, int64_t top, LttvTarget *target)
{
	LttvPage page = page_of(target);
	g_autoptr(GString) details = g_string_new(NULL);
	bool has_written = false;
	for (unsigned i = 0; i < tables->len; i++) {
		LttvTable *table = g_ptr_array_index(tables, i);
		size_t n_rows = lttv_table_n_rows(table);
		bool is_last_chance = !has_written && i + 1 == tables->len;
		bool is_detail = (table->spec.is_detail && !table->prose) || table->why_not_compared;
		if (is_last_chance || (!is_detail && (n_rows || table->notes->len || table->prose))) {
			lttv_output_string(page.out, has_written ? "\n" : "");
			lttv_table_write_text(table, rows_to_show(table, top), &page);
			has_written = true;
		} else if (n_rows) {
			mention(details, table);
		}
	}
	if (details->len) {
		lttv_output_string(page.out, "\n");
		lttv_page_print(&page, 0, "More with --table: %s", details->str);
	}
}

static bool is_first_for_its_target(const LttvContext *context)
{
	for (const LttvContext *other = context->session->contexts; other < context; other++)
		if (other->writes == LTTV_WRITES_TABLES && other->target == context->target)
			return false;
	return context->writes == LTTV_WRITES_TABLES && context->target;
}

void lttv_render(const LttvCommand *command, const LttvResults *results)
{
	const LttvSession *session = command->run->session;
	if (command->given.order)
		lttv_order_apply(results, command->given.order);
	LTTV_FOR_EACH_CONTEXT(context, session) {
		g_autoptr(GPtrArray) tables = choose(session, results, context->target, command->given.table);
		if (!is_first_for_its_target(context) || !tables->len)
			continue;
		if (session->plan->format == LTTV_FORMAT_JSON)
			write_json(tables, lttv_output(context));
		else if (session->plan->format == LTTV_FORMAT_CSV)
			lttv_table_write_csv(tables->pdata[0], lttv_output(context));
		else
			write_text(tables, command->given.top, context->target);
	}
}
