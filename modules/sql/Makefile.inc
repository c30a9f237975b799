if HAVE_SQLITE
module_LTLIBRARIES += modules/libsql.la
check_PROGRAMS += tests/cli/test-sql
endif
modules_libsql_la_LDFLAGS = $(MODULE_LINKING)
modules_libsql_la_LIBADD = $(MODULE_LIBS) $(SQLITE_LIBS)
modules_libsql_la_SOURCES = \
	modules/sql/catalog.c modules/sql/catalog.h \
	modules/sql/columns.c modules/sql/columns.h \
	modules/sql/database.c modules/sql/database.h \
	modules/sql/events.c \
	modules/sql/functions.c modules/sql/functions.h \
	modules/sql/groups.c modules/sql/groups.h \
	modules/sql/json.c modules/sql/json.h \
	modules/sql/query.c modules/sql/query.h \
	modules/sql/results.c modules/sql/results.h \
	modules/sql/rows.c modules/sql/rows.h \
	modules/sql/samples.c \
	modules/sql/sources.h \
	modules/sql/sql.c \
	modules/sql/stored.c modules/sql/stored.h \
	modules/sql/threads.c \
	modules/sql/tracks.c \
	modules/sql/virtual.c modules/sql/virtual.h
lttvinclude_HEADERS += lttv/sql.h

check_LTLIBRARIES += tests/cli/modules/libasker.la
tests_cli_modules_libasker_la_SOURCES = tests/cli/modules/asker.c
tests_cli_modules_libasker_la_LDFLAGS = $(TEST_MODULE_LINKING)
tests_cli_modules_libasker_la_LIBADD = $(MODULE_LIBS)
