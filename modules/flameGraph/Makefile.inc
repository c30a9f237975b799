module_LTLIBRARIES += modules/libflameGraph.la
modules_libflameGraph_la_SOURCES = \
	modules/flameGraph/flameGraph.c \
	modules/flameGraph/stacks.c modules/flameGraph/stacks.h \
	modules/flameGraph/svg.c
modules_libflameGraph_la_LIBADD = $(MODULE_LIBS)
modules_libflameGraph_la_LDFLAGS = $(MODULE_LINKING)

check_PROGRAMS += tests/modules/test-flameGraph
