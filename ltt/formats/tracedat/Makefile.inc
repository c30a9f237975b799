ltt_libinside_la_SOURCES += \
	ltt/formats/tracedat/chunk.c ltt/formats/tracedat/chunk.h \
	ltt/formats/tracedat/machine.c \
	ltt/formats/tracedat/options.c \
	ltt/formats/tracedat/page.c ltt/formats/tracedat/page.h \
	ltt/formats/tracedat/salvage.c \
	ltt/formats/tracedat/stream.c \
	ltt/formats/tracedat/time.c ltt/formats/tracedat/time.h \
	ltt/formats/tracedat/tracedat.c ltt/formats/tracedat/tracedat.h \
	ltt/formats/tracedat/types.c \
	ltt/formats/tracedat/v6.c \
	ltt/formats/tracedat/v7.c

if HAVE_TRACEEVENT
check_PROGRAMS += tests/cli/test-ftrace tests/ltt/formats/test-tracedat tests/ltt/test-kernel-events
endif

EXTRA_DIST += doc/sample.dat
