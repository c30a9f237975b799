/* An SQLite database in a temporary file that has no name, and the filling of its tables. */
#ifndef SQL_DATABASE_H
#define SQL_DATABASE_H

#include <lttv/table.h>
#include <sqlite3.h>

/** In PRAGMA user_version. It rises only if a table or column changes its meaning. */
#define DATABASE_VERSION 1

typedef struct {
	LttvContext *context;
	sqlite3 *handle;
	int fd;
	bool has_failed;
	GHashTable *words; // of the query, in lower case; NULL if all tables are wanted
	GPtrArray *statements;
} Database;

Database *database_new(LttvContext *context, const char *query, GError **error);
void database_free(Database *database);

/** Whether the query has the word @table. That may be a column or a text, which costs only time. */
bool database_wants(const Database *database, const char *table);

/* When one of these fails, as on a full disk, it ends the run, and they all do nothing more. */

/** @format is for sqlite3_mprintf(): give a name as "%w" and a text as %Q. */
void database_run(Database *database, const char *format, ...);
/** Returns: (transfer none) (nullable) */
sqlite3_stmt *database_prepare(Database *database, const char *sql);
void database_insert(Database *database, sqlite3_stmt *insert, const LttvCell *cells, size_t n_cells);

#define INSERT(database, insert, ...)                                        \
	database_insert(database, insert, (const LttvCell[]){ __VA_ARGS__ }, \
			sizeof((const LttvCell[]){ __VA_ARGS__ }) / sizeof(LttvCell))

/** Writes the database's file to @out, once all is committed. */
bool database_copy(const Database *database, LttvOutput *out, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Database, database_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

#endif
