module_LTLIBRARIES += modules/libstate.la
modules_libstate_la_LDFLAGS = $(MODULE_LINKING)
modules_libstate_la_LIBADD = $(MODULE_LIBS)
modules_libstate_la_SOURCES = \
	modules/state/dialect.c modules/state/dialect.h \
	modules/state/dialects/dialects.c \
	modules/state/dialects/ltt.c \
	modules/state/intervals.c \
	modules/state/lifecycle.c \
	modules/state/model.h \
	modules/state/modes.c \
	modules/state/scheduler.c \
	modules/state/state.c \
	modules/state/submodes.c \
	modules/state/threads.c
