module_LTLIBRARIES += modules/libstate.la
modules_libstate_la_LDFLAGS = $(MODULE_LINKING)
modules_libstate_la_LIBADD = $(MODULE_LIBS)
modules_libstate_la_SOURCES = \
	modules/state/atrace.c \
	modules/state/dialect.c modules/state/dialect.h \
	modules/state/dialects/ctf.c \
	modules/state/dialects/dialects.c \
	modules/state/dialects/ftrace.c modules/state/dialects/ftrace.h \
	modules/state/dialects/ltt.c \
	modules/state/dialects/perfetto.c \
	modules/state/dialects/syscalls.c modules/state/dialects/syscall-tables.h \
	modules/state/dialects/perf.c \
	modules/state/intervals.c modules/state/intervals.h \
	modules/state/lifecycle.c \
	modules/state/marks.c modules/state/marks.h \
	modules/state/mappings.c modules/state/mappings.h \
	modules/state/model.h \
	modules/state/modes.c \
	modules/state/samples.c \
	modules/state/scheduler.c \
	modules/state/state.c \
	modules/state/submodes.c \
	modules/state/threads.c
EXTRA_DIST += build-aux/make-syscall-tables
