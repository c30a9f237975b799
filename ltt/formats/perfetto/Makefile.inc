ltt_libinside_la_SOURCES += \
	ltt/formats/perfetto/bundle.c \
	ltt/formats/perfetto/bundle.h \
	ltt/formats/perfetto/clocks.c \
	ltt/formats/perfetto/clocks.h \
	ltt/formats/perfetto/counter-names.h \
	ltt/formats/perfetto/counters.c \
	ltt/formats/perfetto/fast-path.c \
	ltt/formats/perfetto/fast-path.h \
	ltt/formats/perfetto/fields.c \
	ltt/formats/perfetto/frames.c \
	ltt/formats/perfetto/ftrace-events.inc \
	ltt/formats/perfetto/index.c \
	ltt/formats/perfetto/index.h \
	ltt/formats/perfetto/kernel-symbols.c \
	ltt/formats/perfetto/kernel-symbols.h \
	ltt/formats/perfetto/namespaces.c \
	ltt/formats/perfetto/namespaces.h \
	ltt/formats/perfetto/outline.c \
	ltt/formats/perfetto/packet.c \
	ltt/formats/perfetto/packet.h \
	ltt/formats/perfetto/perfetto.c \
	ltt/formats/perfetto/records.c \
	ltt/formats/perfetto/records.h \
	ltt/formats/perfetto/samples.c \
	ltt/formats/perfetto/schema.h \
	ltt/formats/perfetto/sequence.c \
	ltt/formats/perfetto/sequence.h \
	ltt/formats/perfetto/side-band.c \
	ltt/formats/perfetto/side-band.h \
	ltt/formats/perfetto/slots.h \
	ltt/formats/perfetto/stream.c \
	ltt/formats/perfetto/stream.h \
	ltt/formats/perfetto/track-event.c \
	ltt/formats/perfetto/tracks.c \
	ltt/formats/perfetto/tracks.h \
	ltt/formats/perfetto/types.c \
	ltt/formats/perfetto/types.h \
	ltt/formats/perfetto/walk.c \
	ltt/formats/perfetto/walk.h \
	ltt/formats/perfetto/wire.h
EXTRA_DIST += ltt/formats/perfetto/make-ftrace-events

check_PROGRAMS += tests/ltt/test-protobuf tests/ltt/formats/test-perfetto tests/ltt/formats/test-perfetto-fast-path
EXTRA_DIST += tests/samples/perfetto.txt tests/samples/sample.pftrace

EXTRA_PROGRAMS += tests/bench/make-pftrace
check_DATA += tests/bench/make-pftrace$(EXEEXT)
CLEANFILES += tests/bench/make-pftrace$(EXEEXT)
tests_bench_make_pftrace_LDADD = tests/support/libwriter.la $(GLIB_LIBS)

check_PROGRAMS += tests/cli/test-android
check_LTLIBRARIES += tests/cli/modules/libdetails.la
tests_cli_modules_libdetails_la_SOURCES = tests/cli/modules/details.c
tests_cli_modules_libdetails_la_LDFLAGS = $(TEST_MODULE_LINKING)
tests_cli_modules_libdetails_la_LIBADD = $(MODULE_LIBS)
