/* A table of results or of `sql`, with one type for each column. It never changes, so any number of threads
 * may read it at once. */
#ifndef PYTHON_SOURCE_H
#define PYTHON_SOURCE_H

#include "job.h"

typedef struct {
	char *name;
	LttvUnit unit;
	LttvCellKind type; // holds every value of the column; NULL if there is none and no type was declared
	bool has_nulls;
	size_t column; // in the table of results, whose histograms have no field
} Field;

/** It is reference-counted. */
typedef struct {
	Job *job;
	char *sql_table;

	LttvResults *results;
	LttvTable *table;

	uint64_t n_rows;
	size_t n_fields;
	Field *fields;
} Source;

/** These read all rows once, to find the types. Returns: (transfer full) (nullable) */
Source *source_from_sql(Job *job, const char *table, GError **error);
Source *source_from_results(LttvResults *results, LttvTable *table);

Source *source_ref(Source *source);
void source_unref(Source *source);

/** One pass over a source, to which it holds a reference. */
typedef struct {
	Source *source;
	LttvSqlCursor *cursor;
	uint64_t n_read;
	LttvCell cells[];
} Reader;

Reader *reader_new(Source *source, GError **error);
void reader_free(Reader *reader);

/** Returns: (nullable): a cell for each field, valid until the next call. NULL at the end or on failure. */
const LttvCell *reader_next(Reader *reader, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reader, reader_free)

#endif
