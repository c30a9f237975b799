module_LTLIBRARIES += modules/libperfetto.la
modules_libperfetto_la_LDFLAGS = $(MODULE_LINKING)
modules_libperfetto_la_LIBADD = $(MODULE_LIBS)
modules_libperfetto_la_SOURCES = \
	modules/perfetto/arguments.c \
	modules/perfetto/encode.h \
	modules/perfetto/events.c \
	modules/perfetto/export.h \
	modules/perfetto/ftrace.c modules/perfetto/ftrace.h \
	modules/perfetto/items.c \
	modules/perfetto/perfetto.c \
	modules/perfetto/samples.c \
	modules/perfetto/sched.c \
	modules/perfetto/threads.c \
	modules/perfetto/tracks.c modules/perfetto/tracks.h

check_PROGRAMS += tests/cli/test-perfetto
check_LTLIBRARIES += tests/cli/modules/libmarks.la
tests_cli_modules_libmarks_la_SOURCES = tests/cli/modules/marks.c
tests_cli_modules_libmarks_la_LDFLAGS = $(TEST_MODULE_LINKING)
tests_cli_modules_libmarks_la_LIBADD = $(MODULE_LIBS)
