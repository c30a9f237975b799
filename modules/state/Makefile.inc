module_LTLIBRARIES += modules/libstate.la
modules_libstate_la_LDFLAGS = $(MODULE_LINKING)
modules_libstate_la_LIBADD = $(MODULE_LIBS)
modules_libstate_la_SOURCES = \
	modules/state/rules/atrace.c \
	modules/state/dialects/dialect.c modules/state/dialects/dialect.h \
	modules/state/dialects/ctf.c \
	modules/state/dialects/dialects.c \
	modules/state/dialects/ftrace.c modules/state/dialects/ftrace.h \
	modules/state/dialects/json.c \
	modules/state/dialects/ltt.c \
	modules/state/dialects/text.c \
	modules/state/dialects/perfetto.c \
	modules/state/dialects/syscalls.c modules/state/dialects/syscall-tables.h \
	modules/state/dialects/perf.c \
	modules/state/dialects/perf-mappings.c \
	modules/state/dialects/samples.c modules/state/dialects/samples.h \
	modules/state/model/address-space.c modules/state/model/address-space.h \
	modules/state/delivery/intervals.c modules/state/delivery/intervals.h \
	modules/state/delivery/tracks.c modules/state/delivery/tracks.h \
	modules/state/rules/binder.c modules/state/rules/drivers.c \
	modules/state/system/blocked.c modules/state/system/counters.c modules/state/system/frames.c \
	modules/state/system/power.c modules/state/system/system.c modules/state/system/system.h \
	modules/state/rules/details.c modules/state/rules/details.h \
	modules/state/rules/functions.c \
	modules/state/rules/lifecycle.c \
	modules/state/rules/marks.c modules/state/rules/marks.h \
	modules/state/model/mappings.c modules/state/model/mappings.h \
	modules/state/model/model.h \
	modules/state/rules/modes.c \
	modules/state/rules/context.c modules/state/rules/context.h \
	modules/state/rules/gaps.c modules/state/rules/gaps.h \
	modules/state/rules/wakeups.c \
	modules/state/model/cpus.c modules/state/model/cpu.h \
	modules/state/model/submode.h modules/state/model/thread.h \
	modules/state/delivery/end.c modules/state/delivery/end.h \
	modules/state/delivery/off-cpu.c modules/state/delivery/off-cpu.h \
	modules/state/delivery/runs.c modules/state/delivery/runs.h \
	modules/state/delivery/subscribers.h \
	modules/state/rules/syscalls.c \
	modules/state/delivery/interface.c modules/state/delivery/interface.h \
	modules/state/rules/samples.c \
	modules/state/rules/scheduler.c \
	modules/state/state.c \
	modules/state/model/submodes.c \
	modules/state/model/threads.c
EXTRA_DIST += build-aux/make-syscall-tables
