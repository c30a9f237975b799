tests_support_libsuite_la_SOURCES = tests/support/suite.c tests/support/suite.h \
	tests/support/examples.c tests/support/examples.h \
	tests/support/rows.c tests/support/rows.h \
	tests/support/cli.c tests/support/cli.h \
	tests/support/dat-reading.c tests/support/dat-reading.h
tests_support_libsuite_la_CPPFLAGS = $(AM_CPPFLAGS) \
	-DTEST_BUILD_DIR='"$(abs_builddir)"' -DTEST_SOURCE_DIR='"$(abs_srcdir)"'
tests_support_libsuite_la_LIBADD = tests/support/libwriter.la
tests_support_libsuite_la_SOURCES += tests/support/ctf-writer.c tests/support/ctf-writer.h
tests_support_libsuite_la_SOURCES += tests/support/story.c tests/support/story.h
tests_support_libsuite_la_SOURCES += tests/support/plot.c tests/support/plot.h

check_LTLIBRARIES += tests/support/libwriter.la
tests_support_libwriter_la_LIBADD = $(ZLIB_LIBS) $(ZSTD_LIBS)
tests_support_libwriter_la_SOURCES = \
	tests/support/dat-writer.c tests/support/dat-writer.h \
	tests/support/perf-writer.c tests/support/perf-writer.h \
	tests/support/proto-writer.c tests/support/proto-writer.h \
	tests/support/script.c tests/support/script.h \
	tests/support/script-output.c tests/support/script-private.h \
	tests/support/spellings.c tests/support/spellings.h \
	tests/support/sink.c tests/support/sink.h \
	tests/support/sink-ctf.c tests/support/sink-dat.c tests/support/sink-perfetto.c \
	tests/support/shape.c tests/support/shape.h \
	tests/support/simulator.c tests/support/simulator.h \
	tests/support/workload.c tests/support/workload.h \
	tests/support/writer.c tests/support/writer.h tests/support/writer-private.h \
	tests/support/writer-ltt0.c tests/support/writer-ltt2.c tests/support/writer-xml.c

EXTRA_PROGRAMS += tests/support/make-trace
check_DATA += tests/support/make-trace$(EXEEXT)
CLEANFILES += tests/support/make-trace$(EXEEXT)
tests_support_make_trace_LDADD = tests/support/libwriter.la $(GLIB_LIBS)

check_PROGRAMS += tests/support/test-script

# Writes doc/sample anew.
sample: tests/support/make-trace$(EXEEXT)
	rm -rf $(srcdir)/doc/sample
	tests/support/make-trace $$(cat $(srcdir)/tests/support/sample-options) $(srcdir)/doc/sample

.PHONY: sample
EXTRA_DIST += doc/sample tests/support/sample-options

EXTRA_PROGRAMS += tests/bench/make-shape
check_DATA += tests/bench/make-shape$(EXEEXT)
CLEANFILES += tests/bench/make-shape$(EXEEXT)
tests_bench_make_shape_LDADD = tests/support/libwriter.la $(GLIB_LIBS)

# Tests of state that run on scripts in every format, and the modules that they load.
check_PROGRAMS += tests/modules/test-facts tests/modules/test-state
check_PROGRAMS += tests/modules/test-partial-recordings
check_LTLIBRARIES += tests/modules/libfacts.la tests/modules/libruns.la
tests_modules_libfacts_la_SOURCES = tests/modules/facts.c
tests_modules_libfacts_la_LDFLAGS = $(TEST_MODULE_LINKING)
tests_modules_libfacts_la_LIBADD = $(MODULE_LIBS)
tests_modules_libruns_la_SOURCES = tests/modules/runs.c
tests_modules_libruns_la_LDFLAGS = $(TEST_MODULE_LINKING)
tests_modules_libruns_la_LIBADD = $(MODULE_LIBS)
