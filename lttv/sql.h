/* What the module `sql` offers to the modules that need it: any number of queries after one pass. */
#ifndef LTTV_SQL_H
#define LTTV_SQL_H

#include <lttv/track.h>

G_BEGIN_DECLS

typedef struct LttvSql LttvSql;
typedef struct LttvSqlCursor LttvSqlCursor;

/** Private: use the functions below. */
struct LttvSql {
	void (*keep)(LttvSql *, const char *);
	const char *(*table)(LttvSql *, size_t);
	LttvSqlCursor *(*open)(LttvSql *, const char *, GError **);
	const char *(*store)(LttvSql *, const char *, GError **);
	LttvSqlCursor *(*scan)(LttvSql *, const char *, GError **);
};

/** The rows of one query. Cursors are independent: each may be on a thread of its own. */
struct LttvSqlCursor {
	size_t n_columns;
	/**
	 * Their names differ. The type of an expression is %LTTV_CELL_NULL; any cell may be of another type.
	 * In a column of %LTTV_CELL_UINT, an %LTTV_CELL_INT holds the bits of an unsigned value.
	 */
	const LttvTrackColumn *columns;
	const LttvCell *(*next)(LttvSqlCursor *, GError **); // private
	void (*close)(LttvSqlCursor *);			     // private
};

/**
 * lttv_sql_keep:
 * In the configure() of a module that needs "sql": has the run keep what @query reads, or every table if it
 * is NULL. A mistake in @query fails the run.
 * Returns: (transfer none): the module, for use from finish() on and until the run is freed.
 */
static inline LttvSql *lttv_sql_keep(const LttvContext *context, const char *query)
{
	LttvSql *sql = (LttvSql *)lttv_find_module(context, "sql");
	sql->keep(sql, query);
	return sql;
}

/** Returns: (transfer none) (nullable): the name of the kept table @index, or NULL past the last. */
static inline const char *lttv_sql_table(LttvSql *sql, size_t index)
{
	return sql->table(sql, index);
}

/** Returns: (transfer full) (nullable): the rows of @query. Close it before the run is freed. */
static inline LttvSqlCursor *lttv_sql_open(LttvSql *sql, const char *query, GError **error)
{
	return sql->open(sql, query, error);
}

/**
 * lttv_sql_scan:
 * Like opening "SELECT * FROM @table", which must have been kept, but several times as fast.
 */
static inline LttvSqlCursor *lttv_sql_scan(LttvSql *sql, const char *table, GError **error)
{
	return sql->scan(sql, table, error);
}

/**
 * lttv_sql_store:
 * Runs @query once, for a caller that reads its rows repeatedly. No cursor may be open.
 * Returns: (transfer none) (nullable): the name of a new kept table that holds the rows.
 */
static inline const char *lttv_sql_store(LttvSql *sql, const char *query, GError **error)
{
	return sql->store(sql, query, error);
}

/** Returns: (transfer none) (nullable): a row, valid until the next call. NULL at the end or on failure. */
static inline const LttvCell *lttv_sql_next(LttvSqlCursor *cursor, GError **error)
{
	return cursor->next(cursor, error);
}

static inline void lttv_sql_close(LttvSqlCursor *cursor)
{
	cursor->close(cursor);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LttvSqlCursor, lttv_sql_close)

G_END_DECLS
#endif
