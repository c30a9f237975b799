if HAVE_SQLITE
module_LTLIBRARIES += modules/libsql.la
check_PROGRAMS += tests/cli/test-sql
endif
modules_libsql_la_LDFLAGS = $(MODULE_LINKING)
modules_libsql_la_LIBADD = $(MODULE_LIBS) $(SQLITE_LIBS)
modules_libsql_la_SOURCES = \
	modules/sql/database.c modules/sql/database.h \
	modules/sql/events.c modules/sql/events.h \
	modules/sql/model.c modules/sql/model.h \
	modules/sql/query.c modules/sql/query.h \
	modules/sql/sql.c
