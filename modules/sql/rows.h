/* Rows of cells, packed one after another and read back in that order. The rows of one store share a memory
 * budget, past which they are spilled to a temporary file. */
#ifndef SQL_ROWS_H
#define SQL_ROWS_H

#include <lttv/table.h>

typedef struct Store Store;
typedef struct Rows Rows;
typedef struct Scan Scan;

/** If spilling fails, rows are lost, and it aborts the run of @context unless that is NULL. */
Store *store_new(LttvContext *context);
void store_free(Store *store);
bool store_has_failed(const Store *store);

Rows *rows_new(Store *store);
void rows_free(Rows *rows);
uint64_t rows_count(const Rows *rows);

/** Begins a row. Exactly @n_cells must be put before the next row of any #Rows of the store. */
void rows_begin(Rows *rows, size_t n_cells);
/** A string is made valid UTF-8: Python and DuckDB refuse any other. */
void rows_put(Rows *rows, LttvCell cell);
/** Adds a whole row. */
void rows_add(Rows *rows, const LttvCell *cells, size_t n_cells);
/** Puts the text that *@name will be when the row is read. */
void rows_put_late(Rows *rows, const char *const *name);

/** Reads @rows, to which no more may be added. Rows with fewer than @n_cells are padded with nulls. */
Scan *scan_new(const Rows *rows, size_t n_cells);
void scan_free(Scan *scan);
/** Returns: (nullable): the next row, valid until the next call. NULL at the end or on failure. */
const LttvCell *scan_next(Scan *scan, GError **error);
/** Adds the current row to @rows. */
void scan_copy_row(const Scan *scan, Rows *rows);

#endif
