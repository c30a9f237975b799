module_LTLIBRARIES += modules/liblatency.la
modules_liblatency_la_LDFLAGS = $(MODULE_LINKING)
modules_liblatency_la_LIBADD = $(MODULE_LIBS)
modules_liblatency_la_SOURCES = \
	modules/latency/history.c modules/latency/history.h \
	modules/latency/latency.c

check_PROGRAMS += tests/cli/test-latency
