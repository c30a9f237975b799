module_LTLIBRARIES += modules/libio.la
modules_libio_la_LDFLAGS = $(MODULE_LINKING)
modules_libio_la_LIBADD = $(MODULE_LIBS)
modules_libio_la_SOURCES = \
	modules/io/calls.c modules/io/calls.h \
	modules/io/descriptors.c modules/io/descriptors.h \
	modules/io/disks.c modules/io/disks.h \
	modules/io/errors.c modules/io/errors.h \
	modules/io/files.c modules/io/files.h \
	modules/io/io.c modules/io/run.h \
	modules/io/requests.c modules/io/requests.h

check_PROGRAMS += tests/modules/test-disks tests/modules/test-files

# The benchmark's trace for io, locks and spans.
EXTRA_PROGRAMS += tests/bench/make-server
check_DATA += tests/bench/make-server$(EXEEXT)
CLEANFILES += tests/bench/make-server$(EXEEXT)
tests_bench_make_server_LDADD = tests/support/libwriter.la $(GLIB_LIBS)
