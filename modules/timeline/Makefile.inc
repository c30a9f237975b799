module_LTLIBRARIES += modules/libtimeline.la
modules_libtimeline_la_LDFLAGS = $(MODULE_LINKING)
modules_libtimeline_la_LIBADD = $(MODULE_LIBS)
modules_libtimeline_la_SOURCES = \
	modules/timeline/chart.c modules/timeline/chart.h \
	modules/timeline/document.c \
	modules/timeline/graph.c modules/timeline/graph.h \
	modules/timeline/items.c \
	modules/timeline/lane.c modules/timeline/lane.h \
	modules/timeline/names.c modules/timeline/names.h \
	modules/timeline/path.c \
	modules/timeline/tables.c \
	modules/timeline/threads.c \
	modules/timeline/timeline.c modules/timeline/timeline.h
nodist_modules_libtimeline_la_SOURCES = modules/timeline/page.c

# The scripts share one scope, and run in this order.
timeline_page = \
	$(srcdir)/modules/timeline/page/page.html \
	$(srcdir)/modules/timeline/page/page.css \
	$(srcdir)/modules/timeline/page/model.js \
	$(srcdir)/modules/timeline/page/text.js \
	$(srcdir)/modules/timeline/page/view.js \
	$(srcdir)/modules/timeline/page/layout.js \
	$(srcdir)/modules/timeline/page/search.js \
	$(srcdir)/modules/timeline/page/lanes.js \
	$(srcdir)/modules/timeline/page/graph.js \
	$(srcdir)/modules/timeline/page/chart.js \
	$(srcdir)/modules/timeline/page/details.js \
	$(srcdir)/modules/timeline/page/choice.js \
	$(srcdir)/modules/timeline/page/path.js \
	$(srcdir)/modules/timeline/page/panels.js \
	$(srcdir)/modules/timeline/page/tables.js \
	$(srcdir)/modules/timeline/page/address.js \
	$(srcdir)/modules/timeline/page/input.js

modules/timeline/page.c: $(srcdir)/modules/timeline/embed $(timeline_page)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(srcdir)/modules/timeline/embed $(timeline_page) >$@.new && mv $@.new $@

CLEANFILES += modules/timeline/page.c
EXTRA_DIST += modules/timeline/embed $(timeline_page) modules/timeline/page/.npmrc \
	modules/timeline/page/eslint.config.mjs modules/timeline/page/package.json modules/timeline/page/package-lock.json

check_PROGRAMS += tests/timeline/test-lane tests/timeline/test-timeline
# Flags of its own keep these objects apart from those of the module.
tests_timeline_test_lane_CFLAGS = $(AM_CFLAGS)
tests_timeline_test_lane_SOURCES = tests/timeline/test-lane.c modules/timeline/lane.c
tests_timeline_test_lane_LDADD = tests/support/libsuite.la $(MODULE_LIBS) $(CHECK_LIBS)
EXTRA_DIST += tests/timeline/browser.py tests/timeline/firefox.py tests/timeline/use-page.py
