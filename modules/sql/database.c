#include "config.h"

#include "database.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

enum { APPLICATION_ID = 0x4c545456 /* "LTTV" */, CACHE_KIB = 16384, COPY_CHUNK = 1 << 16 };

static bool is_word_character(char c)
{
	return g_ascii_isalnum(c) || c == '_' || c == '$' || (uint8_t)c >= 0x80;
}

/* Reads a quoted name, in which a doubled quote stands for one. Returns what follows it. */
static const char *take_quoted(const char *at, GString *word)
{
	char close = (char)(*at == '[' ? ']' : *at);
	for (at++; *at && (*at != close || (close != ']' && at[1] == close)); at += *at == close ? 2 : 1)
		g_string_append_c(word, *at);
	return *at ? at + 1 : at;
}

static const char *skip_past(const char *at, const char *end)
{
	const char *found = strstr(at, end);
	return found ? found + strlen(end) : at + strlen(at);
}

/* SQLite could tell the tables of a query only once they exist, and some types are not known before their
 * events. */
static GHashTable *words_of(const char *query)
{
	GHashTable *words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (const char *at = query; *at;) {
		g_autoptr(GString) word = g_string_new(NULL);
		if (g_str_has_prefix(at, "--") || g_str_has_prefix(at, "/*"))
			at = skip_past(at + 2, *at == '-' ? "\n" : "*/");
		else if (strchr("\"'`[", *at))
			at = take_quoted(at, word);
		else if (!is_word_character(*at))
			at++;
		else
			while (is_word_character(*at))
				g_string_append_c(word, *at++);
		g_hash_table_add(words, g_ascii_strdown(word->str, -1));
	}
	return words;
}

static void finalize(void *statement)
{
	sqlite3_finalize(statement);
}

/* SQLite needs a name to open a file, but without a journal not for longer. No signal may come in between. */
static bool open_nameless(Database *database, GError **error)
{
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	g_autofree char *path = NULL;
	int status = SQLITE_OK;
	database->fd = g_file_open_tmp("lttv-XXXXXX", &path, error);
	if (path) {
		status = sqlite3_open_v2(path, &database->handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
					 NULL);
		unlink(path);
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (status != SQLITE_OK)
		g_set_error(error, LTTV_ERROR, LTTV_ERROR_FAILED, "%s: %s", path, sqlite3_errstr(status));
	return path && status == SQLITE_OK;
}

Database *database_new(LttvContext *context, const char *query, GError **error)
{
	g_autoptr(Database) database = g_new(Database, 1);
	*database = (Database){ .context = context,
				.words = query ? words_of(query) : NULL,
				.statements = g_ptr_array_new_with_free_func(finalize) };
	if (!open_nameless(database, error))
		return NULL;
	// Else a misspelt name in double quotes would pass for a text.
	sqlite3_db_config(database->handle, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
	database_run(database,
		     "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -%d; PRAGMA "
		     "temp_store = FILE;"
		     "PRAGMA application_id = %d; PRAGMA user_version = %d; BEGIN",
		     CACHE_KIB, APPLICATION_ID, DATABASE_VERSION);
	return g_steal_pointer(&database);
}

void database_free(Database *database)
{
	g_ptr_array_unref(database->statements);
	sqlite3_close(database->handle);
	if (database->fd >= 0)
		close(database->fd);
	g_clear_pointer(&database->words, g_hash_table_unref);
	g_free(database);
}

bool database_wants(const Database *database, const char *table)
{
	g_autofree char *word = g_ascii_strdown(table, -1);
	return !database->words || g_hash_table_contains(database->words, word);
}

static void fail(Database *database)
{
	database->has_failed = true;
	lttv_abort(database->context, g_error_new(LTTV_ERROR, LTTV_ERROR_FAILED, "the database in %s: %s",
						  g_get_tmp_dir(), sqlite3_errmsg(database->handle)));
}

void database_run(Database *database, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *sql = sqlite3_vmprintf(format, arguments);
	va_end(arguments);
	if (!database->has_failed && sqlite3_exec(database->handle, sql, NULL, NULL, NULL) != SQLITE_OK)
		fail(database);
	sqlite3_free(sql);
}

sqlite3_stmt *database_prepare(Database *database, const char *sql)
{
	sqlite3_stmt *statement = NULL;
	if (!database->has_failed && sqlite3_prepare_v3(database->handle, sql, -1, SQLITE_PREPARE_PERSISTENT,
							&statement, NULL) != SQLITE_OK)
		fail(database);
	g_ptr_array_add(database->statements, statement);
	return statement;
}

static void bind_cell(sqlite3_stmt *statement, int place, const LttvCell *cell)
{
	if (cell->kind == LTTV_CELL_INT || cell->kind == LTTV_CELL_UINT)
		sqlite3_bind_int64(statement, place, cell->i);
	else if (cell->kind == LTTV_CELL_REAL)
		sqlite3_bind_double(statement, place, cell->f);
	else if (cell->kind != LTTV_CELL_TEXT)
		sqlite3_bind_null(statement, place);
	else if (g_utf8_validate_len(cell->text, cell->length,
				     NULL)) // Python and DuckDB refuse any other text
		sqlite3_bind_text(statement, place, cell->text ? cell->text : "", (int)cell->length,
				  SQLITE_STATIC);
	else
		sqlite3_bind_text(statement, place, g_utf8_make_valid(cell->text, cell->length), -1, g_free);
}

void database_insert(Database *database, sqlite3_stmt *insert, const LttvCell *cells, size_t n_cells)
{
	if (database->has_failed)
		return;
	for (size_t i = 0; i < n_cells; i++)
		bind_cell(insert, (int)i + 1, &cells[i]);
	if (sqlite3_step(insert) != SQLITE_DONE)
		fail(database);
	sqlite3_reset(insert);
}

bool database_copy(const Database *database, LttvOutput *out, GError **error)
{
	for (off_t offset = 0;;) {
		ssize_t got = pread(database->fd, lttv_output_reserve(out, COPY_CHUNK), COPY_CHUNK, offset);
		if (got <= 0)
			return got == 0 || lttv_fail(error, LTTV_ERROR_FAILED, "the database in %s: %s",
						     g_get_tmp_dir(), g_strerror(errno));
		out->at += got;
		offset += got;
	}
}
