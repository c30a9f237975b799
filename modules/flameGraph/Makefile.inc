module_LTLIBRARIES += modules/libflameGraph.la
modules_libflameGraph_la_SOURCES = \
	modules/flameGraph/compare.c \
	modules/flameGraph/flameGraph.c \
	modules/flameGraph/graph.h \
	modules/flameGraph/regions.c \
	modules/flameGraph/svg.c \
	modules/flameGraph/tally.c modules/flameGraph/tally.h \
	modules/flameGraph/tree.c modules/flameGraph/tree.h
nodist_modules_libflameGraph_la_SOURCES = modules/flameGraph/page.c
modules_libflameGraph_la_LIBADD = $(MODULE_LIBS)
modules_libflameGraph_la_LDFLAGS = $(MODULE_LINKING)

flame_graph_page = $(srcdir)/modules/flameGraph/page/page.css $(srcdir)/modules/flameGraph/page/page.js

modules/flameGraph/page.c: $(srcdir)/modules/flameGraph/embed $(flame_graph_page)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(srcdir)/modules/flameGraph/embed $(flame_graph_page) >$@.new && mv $@.new $@

CLEANFILES += modules/flameGraph/page.c
EXTRA_DIST += modules/flameGraph/embed $(flame_graph_page)

check_PROGRAMS += tests/modules/test-flameGraph
EXTRA_DIST += tests/timeline/use-flame-graph.py
