/* The data matrix: the merged events of a reader's traces, as parallel columns. */
#ifndef LTT_MATRIX_H
#define LTT_MATRIX_H

#include <ltt/reader.h>

G_BEGIN_DECLS
#pragma GCC visibility push(default)

typedef enum {
	LTT_MATRIX_EVENT = 1 << 0,
	LTT_MATRIX_CPU = 1 << 1,
	LTT_MATRIX_TID = 1 << 2,
	LTT_MATRIX_OFFSET = 1 << 3,
	LTT_MATRIX_TIME = 1 << 4,
	LTT_MATRIX_STREAM = 1 << 5,
	LTT_MATRIX_ALL = (1 << 6) - 1,
} LttMatrixColumns;

/** A column that was not asked for is NULL. Only the library makes one; it may gain members at the end. */
typedef struct {
	size_t n_rows;
	uint32_t *event;  // for ltt_reader_type()
	int32_t *cpu;	  // or LTT_UNKNOWN
	int32_t *tid;	  // as the record gives it, or LTT_UNKNOWN
	uint64_t *offset; // with the stream, what ltt_reader_fetch() needs to give the whole event again
	int64_t *time;	  // or LTT_NO_TIME
	uint32_t *stream;
} LttMatrix;

/**
 * ltt_matrix_load:
 * Reads the events that @reader has not yet given: all of them, after opening or a seek to %LTT_NO_TIME.
 * @columns: those of #LttMatrixColumns that are wanted, or-ed.
 * Returns: (transfer full) (nullable): the matrix. If memory runs out, all of it is freed and the error is
 * %LTT_ERROR_LIMIT.
 */
LttMatrix *ltt_matrix_load(LttReader *reader, unsigned columns, GError **error);
void ltt_matrix_free(LttMatrix *matrix);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LttMatrix, ltt_matrix_free)

#pragma GCC visibility pop
G_END_DECLS
#endif
