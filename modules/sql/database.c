#include "config.h"

#include "database.h"
#include "virtual.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

enum { COPY_CHUNK = 1 << 16, TABLES_AT_ONCE = 64 };

#define APPLICATION_ID "0x4c545456" // "LTTV"
#define BEGIN                                                                                          \
	"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA application_id = " APPLICATION_ID \
	"; PRAGMA user_version = " G_STRINGIFY(                                                        \
		DATABASE_VERSION) "; BEGIN;"                                                           \
				  "CREATE TEMP TABLE \"\" AS SELECT * FROM main.sqlite_master"

/* CREATE TABLE scans the whole schema, which would be quadratic in the number of event types. So the entries
 * of finished tables are set aside until the end, in a table whose empty name is no other's. */
#define SET_SCHEMA_ASIDE                                                                       \
	"PRAGMA writable_schema = ON; INSERT INTO temp.\"\" SELECT * FROM main.sqlite_master;" \
	"DELETE FROM main.sqlite_master; PRAGMA writable_schema = RESET;"
#define COMMIT                                                                                        \
	SET_SCHEMA_ASIDE "PRAGMA writable_schema = ON; INSERT INTO main.sqlite_master SELECT * FROM " \
			 "temp.\"\"; COMMIT"

/* SQLite needs a name to open a file, but without a journal not for longer. No signal may come in between. */
static int open_nameless(sqlite3 **db, GError **error)
{
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	g_autofree char *path = NULL;
	int fd = g_file_open_tmp("lttv-XXXXXX", &path, error);
	if (fd >= 0) {
		sqlite3_open_v2(path, db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
		unlink(path);
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return fd;
}

static bool fail(const char *cause, GError **error)
{
	return lttv_fail(error, LTTV_ERROR_FAILED, "the database in %s: %s", g_get_tmp_dir(), cause);
}

static bool fill(sqlite3 *db, const Catalog *catalog, GError **error)
{
	virtual_watch_run(db, catalog);
	int status = sqlite3_exec(db, BEGIN, NULL, NULL, NULL);
	for (guint i = 0, n_copied = 0; status == SQLITE_OK && i < catalog->tables->len; i++) {
		Table *table = catalog->tables->pdata[i];
		if (table->columns->len == 0)
			continue;
		status = virtual_copy(db, catalog, table, type_name);
		if (status == SQLITE_OK && ++n_copied % TABLES_AT_ONCE == 0)
			status = sqlite3_exec(db, SET_SCHEMA_ASIDE, NULL, NULL, NULL);
	}
	if (status == SQLITE_OK)
		status = sqlite3_exec(db, COMMIT, NULL, NULL, NULL);
	return status == SQLITE_OK || fail(sqlite3_errmsg(db), error);
}

static bool copy_file(int fd, LttvOutput *out, GError **error)
{
	for (off_t offset = 0;;) {
		ssize_t got = pread(fd, lttv_output_reserve(out, COPY_CHUNK), COPY_CHUNK, offset);
		if (got <= 0)
			return got == 0 || fail(g_strerror(errno), error);
		out->at += got;
		offset += got;
	}
}

bool database_write(const Catalog *catalog, LttvOutput *out, GError **error)
{
	sqlite3 *db = NULL;
	int fd = open_nameless(&db, error);
	if (fd < 0)
		return false;
	bool is_written = fill(db, catalog, error) && copy_file(fd, out, error);
	sqlite3_close(db);
	close(fd);
	return is_written;
}
