#include "source.h"

/* A column's values are summed up as one bit for each kind of cell, shifted by this if its top bit is set. */
enum { TOP_BIT = 8 };
enum {
	SAW_NULL = 1 << LTTV_CELL_NULL,
	SAW_NEGATIVE = 1 << (LTTV_CELL_INT + TOP_BIT),
	SAW_HUGE = 1 << (LTTV_CELL_UINT + TOP_BIT),
	SAW_REAL = 1 << LTTV_CELL_REAL | 1 << (LTTV_CELL_REAL + TOP_BIT),
	SAW_TEXT = 1 << LTTV_CELL_TEXT | 1 << (LTTV_CELL_TEXT + TOP_BIT),
};

static LttvCellKind common_type(unsigned seen, LttvCellKind declared)
{
	if ((seen & ~SAW_NULL) == 0)
		return declared;
	if (seen & SAW_TEXT)
		return LTTV_CELL_TEXT;
	if (seen & SAW_REAL)
		return LTTV_CELL_REAL;
	if (declared == LTTV_CELL_UINT)
		return LTTV_CELL_UINT;
	if (seen & SAW_HUGE)
		return seen & SAW_NEGATIVE ? LTTV_CELL_TEXT : LTTV_CELL_UINT;
	return declared == LTTV_CELL_REAL ? LTTV_CELL_REAL : LTTV_CELL_INT;
}

/* A stream's schema comes before its rows, but any cell may be of any kind. */
static bool survey(Source *source, GError **error)
{
	g_autoptr(Reader) reader = reader_new(source, error);
	if (!reader)
		return false;
	g_autofree unsigned *seen = g_new0(unsigned, source->n_fields + 1);
	GError *failure = NULL;
	for (const LttvCell *row; (row = reader_next(reader, &failure));)
		for (size_t i = 0; i < source->n_fields; i++)
			seen[i] |= 1U << (row[i].kind + (row[i].kind && row[i].i < 0 ? TOP_BIT : 0));
	if (failure) {
		g_propagate_error(error, failure);
		return false;
	}
	source->n_rows = reader->n_read;
	for (size_t i = 0; i < source->n_fields; i++) {
		source->fields[i].type = common_type(seen[i], source->fields[i].type);
		source->fields[i].has_nulls = seen[i] & SAW_NULL;
	}
	return true;
}

static void add_field(Source *source, const char *name, Field field)
{
	field.name = g_utf8_make_valid(name, -1);
	source->fields = g_renew(Field, source->fields, source->n_fields + 1);
	source->fields[source->n_fields++] = field;
}

Source *source_from_sql(Job *job, const char *table, GError **error)
{
	g_autoptr(LttvSqlCursor) cursor = lttv_sql_scan(job->sql, table, error);
	if (!cursor)
		return NULL;
	g_autoptr(Source) source = g_atomic_rc_box_new0(Source);
	source->job = job_ref(job);
	source->sql_table = g_strdup(table);
	for (size_t i = 0; i < cursor->n_columns; i++) {
		const LttvTrackColumn *column = &cursor->columns[i];
		add_field(source, column->name, (Field){ .unit = column->unit, .type = column->type });
	}
	return survey(source, error) ? g_steal_pointer(&source) : NULL;
}

/* Counts and durations are signed, so that subtracting them in a data frame cannot wrap. */
static LttvCellKind declared_type(const LttvColumn *column)
{
	if (column->role == LTTV_COLUMN_SHARE || column->role == LTTV_COLUMN_RATIO ||
	    column->unit == LTTV_UNIT_PERCENT)
		return column->unit == LTTV_UNIT_DURATION ? LTTV_CELL_INT : LTTV_CELL_REAL;
	if (column->unit == LTTV_UNIT_ADDRESS)
		return LTTV_CELL_UINT;
	return column->unit == LTTV_UNIT_NONE ? LTTV_CELL_NULL : LTTV_CELL_INT;
}

Source *source_from_results(LttvResults *results, LttvTable *table)
{
	Source *source = g_atomic_rc_box_new0(Source);
	source->results = lttv_results_ref(results);
	source->table = table;
	source->n_rows = lttv_table_finish(table);
	const LttvColumn *columns = lttv_table_spec(table)->columns;
	for (size_t i = 0; columns[i].name; i++)
		if (columns[i].role != LTTV_COLUMN_HISTOGRAM)
			add_field(source, columns[i].name,
				  (Field){ .unit = columns[i].unit,
					   .type = declared_type(&columns[i]),
					   .column = i });
	survey(source, NULL);
	return source;
}

Source *source_ref(Source *source)
{
	return g_atomic_rc_box_acquire(source);
}

static void source_clear(void *data)
{
	Source *source = data;
	for (size_t i = 0; i < source->n_fields; i++)
		g_free(source->fields[i].name);
	g_free(source->fields);
	g_free(source->sql_table);
	g_clear_pointer(&source->job, job_unref);
	g_clear_pointer(&source->results, lttv_results_unref);
}

void source_unref(Source *source)
{
	g_atomic_rc_box_release_full(source, source_clear);
}

Reader *reader_new(Source *source, GError **error)
{
	LttvSqlCursor *cursor = NULL;
	if (source->job && !(cursor = lttv_sql_scan(source->job->sql, source->sql_table, error)))
		return NULL;
	Reader *reader = g_malloc0(sizeof *reader + source->n_fields * sizeof(LttvCell));
	reader->source = source_ref(source);
	reader->cursor = cursor;
	return reader;
}

void reader_free(Reader *reader)
{
	g_clear_pointer(&reader->cursor, lttv_sql_close);
	source_unref(reader->source);
	g_free(reader);
}

const LttvCell *reader_next(Reader *reader, GError **error)
{
	if (reader->cursor) {
		const LttvCell *row = lttv_sql_next(reader->cursor, error);
		reader->n_read += row != NULL;
		return row;
	}
	const Source *source = reader->source;
	if (reader->n_read == source->n_rows)
		return NULL;
	for (size_t i = 0; i < source->n_fields; i++)
		reader->cells[i] = lttv_table_cell(source->table, reader->n_read, source->fields[i].column);
	reader->n_read++;
	return reader->cells;
}
