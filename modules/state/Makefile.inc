module_LTLIBRARIES += modules/libstate.la
modules_libstate_la_LDFLAGS = $(MODULE_LINKING)
modules_libstate_la_LIBADD = $(MODULE_LIBS)
modules_libstate_la_SOURCES = \
	modules/state/rules/atrace.c \
	modules/state/dialects/dialect.c modules/state/dialects/dialect.h \
	modules/state/dialects/ctf.c \
	modules/state/dialects/dialects.c \
	modules/state/dialects/ftrace.c modules/state/dialects/ftrace.h \
	modules/state/dialects/ltt.c \
	modules/state/dialects/perfetto.c \
	modules/state/dialects/syscalls.c modules/state/dialects/syscall-tables.h \
	modules/state/dialects/perf.c \
	modules/state/delivery/intervals.c modules/state/delivery/intervals.h \
	modules/state/rules/lifecycle.c \
	modules/state/rules/marks.c modules/state/rules/marks.h \
	modules/state/model/mappings.c modules/state/model/mappings.h \
	modules/state/model/model.h \
	modules/state/rules/modes.c \
	modules/state/rules/samples.c \
	modules/state/rules/scheduler.c \
	modules/state/state.c \
	modules/state/model/submodes.c \
	modules/state/model/threads.c
EXTRA_DIST += build-aux/make-syscall-tables
