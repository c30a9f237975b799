/* Consecutive rows of a source, as columns in Arrow's memory layout. */
#ifndef PYTHON_BATCH_H
#define PYTHON_BATCH_H

#include "source.h"

/** The distinct strings of one column in one batch. They are valid UTF-8. */
typedef struct {
	GString *bytes;
	GArray *offsets; // of int64_t: where each string begins, and where the last one ends
} Dictionary;

typedef struct {
	uint8_t *validity; // a bit for each row, set unless it is null; NULL if the source's column has no
			   // nulls
	void *values;	   // int64_t, uint64_t or double; for text, int32_t indexes. A null is 0
	int64_t n_nulls;
	Dictionary dictionary; // for text
} Vector;

/** A consumer may take any pointer, and leave NULL. */
typedef struct {
	size_t n_rows, n_vectors;
	Vector vectors[];
} Batch;

static inline size_t value_size(LttvCellKind type)
{
	return type == LTTV_CELL_TEXT ? sizeof(int32_t) : sizeof(int64_t);
}

/**
 * batch_read:
 * Reads up to @max_rows, and fewer if the rows are large.
 * Returns: (transfer full) (nullable): the batch, which has no rows at the end. NULL on failure.
 */
Batch *batch_read(Reader *reader, size_t max_rows, GError **error);
void batch_free(Batch *batch);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Batch, batch_free)

#endif
