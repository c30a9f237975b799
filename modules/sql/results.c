#include "results.h"

enum { BATCH_ROWS = 10000 };

struct Answer {
	const char *source;
	LttvSqlCursor *cursor;
	LttvTable *table;
};

/* Returns: whether more rows may follow. */
static bool add_batch(void *data, GError **error)
{
	const Answer *answer = data;
	for (int i = 0; i < BATCH_ROWS; i++) {
		const LttvCell *row = lttv_sql_next(answer->cursor, error);
		if (!row) {
			g_prefix_error(error, "%s: ", answer->source);
			return false;
		}
		lttv_table_add(answer->table, row, answer->cursor->n_columns);
	}
	return true;
}

Answer *answer_new(const Catalog *catalog, const char *name, const char *query, const char *source,
		   GError **error)
{
	LttvSqlCursor *cursor = query_open(catalog, query, error);
	if (!cursor) {
		g_prefix_error(error, "%s: ", source);
		return NULL;
	}
	g_autofree LttvColumn *columns = g_new0(LttvColumn, cursor->n_columns + 1);
	for (size_t i = 0; i < cursor->n_columns; i++) {
		const LttvTrackColumn *column = &cursor->columns[i];
		columns[i] = (LttvColumn){ column->name, .unit = column->unit, .heading = column->name };
	}
	Answer *answer = g_new(Answer, 1);
	*answer = (Answer){ source, cursor,
			    LTTV_TABLE(catalog->context, name, .columns = columns, .is_whole = true) };
	lttv_table_stream(catalog->context, answer->table, add_batch, answer);
	return answer;
}

void answer_free(Answer *answer)
{
	lttv_sql_close(answer->cursor);
	g_free(answer);
}

void schema_list(const Catalog *catalog)
{
	LttvTable *list = LTTV_TABLE(catalog->context, "schema", LTTV_COLUMNS({ "table" }, { "columns" }),
				     .is_whole = true);
	g_autoptr(GString) text = g_string_new(NULL);
	for (guint i = 0; i < catalog->tables->len; i++) {
		const Table *table = catalog->tables->pdata[i];
		g_string_truncate(text, 0);
		for (guint j = 0; j < table->columns->len; j++) {
			const Column *column = table_column(table, j);
			g_string_append_printf(text, "%s%s%s%s", j ? ", " : "", column->name,
					       column->type ? " " : "", type_name(column->type));
		}
		if (table->columns->len > 0)
			LTTV_ROW(list, lttv_text(table->name), lttv_text(text->str));
	}
}
