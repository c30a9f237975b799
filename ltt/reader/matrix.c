#include "config.h"

#include <ltt/io/cursor.h>
#include <ltt/matrix.h>

enum { FIRST_ROWS = 1024 };

/* Returns the column, as it was if it is not wanted or cannot be resized. */
static void *resize_column(void *column, bool is_wanted, size_t n_rows, size_t width, bool *ok)
{
	void *resized = is_wanted && *ok ? g_try_realloc_n(column, MAX(n_rows, 1), width) : NULL;
	*ok &= resized || !is_wanted;
	return resized ? resized : column;
}

static bool resize(LttMatrix *m, unsigned columns, size_t n_rows)
{
	bool ok = true;
	m->event = resize_column(m->event, columns & LTT_MATRIX_EVENT, n_rows, sizeof *m->event, &ok);
	m->cpu = resize_column(m->cpu, columns & LTT_MATRIX_CPU, n_rows, sizeof *m->cpu, &ok);
	m->tid = resize_column(m->tid, columns & LTT_MATRIX_TID, n_rows, sizeof *m->tid, &ok);
	m->offset = resize_column(m->offset, columns & LTT_MATRIX_OFFSET, n_rows, sizeof *m->offset, &ok);
	m->time = resize_column(m->time, columns & LTT_MATRIX_TIME, n_rows, sizeof *m->time, &ok);
	m->stream = resize_column(m->stream, columns & LTT_MATRIX_STREAM, n_rows, sizeof *m->stream, &ok);
	return ok;
}

static void add_row(LttMatrix *matrix, const LttEvent *event)
{
	size_t row = matrix->n_rows++;
	if (matrix->event)
		matrix->event[row] = event->type->id;
	if (matrix->cpu)
		matrix->cpu[row] = event->cpu;
	if (matrix->tid)
		matrix->tid[row] = event->tid;
	if (matrix->offset)
		matrix->offset[row] = event->position;
	if (matrix->time)
		matrix->time[row] = event->time;
	if (matrix->stream)
		matrix->stream[row] = ltt_event_stream(event)->index;
}

static bool fill(LttMatrix *matrix, LttReader *reader, unsigned columns)
{
	size_t capacity = 0;
	const LttEvent *const *events;
	for (size_t n; (n = ltt_reader_next(reader, &events)) > 0;) {
		if (matrix->n_rows + n > capacity) {
			capacity = MAX(FIRST_ROWS, (matrix->n_rows + n) / 2 * 3);
			if (!resize(matrix, columns, capacity))
				return false;
		}
		for (size_t i = 0; i < n; i++)
			add_row(matrix, events[i]);
	}
	return resize(matrix, columns, matrix->n_rows);
}

LttMatrix *ltt_matrix_load(LttReader *reader, unsigned columns, GError **error)
{
	LttMatrix *matrix = g_try_new0(LttMatrix, 1);
	if (matrix && fill(matrix, reader, columns))
		return matrix;
	size_t n_rows = matrix ? matrix->n_rows : 0;
	ltt_matrix_free(matrix); // first, as the message needs memory too
	g_set_error(error, LTT_ERROR, LTT_ERROR_LIMIT, "no memory for a matrix of more than %zu events",
		    n_rows);
	return NULL;
}

void ltt_matrix_free(LttMatrix *matrix)
{
	if (!matrix)
		return;
	g_free(matrix->event);
	g_free(matrix->cpu);
	g_free(matrix->tid);
	g_free(matrix->offset);
	g_free(matrix->time);
	g_free(matrix->stream);
	g_free(matrix);
}
