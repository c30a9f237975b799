module_LTLIBRARIES += modules/libspans.la
modules_libspans_la_LDFLAGS = $(MODULE_LINKING)
modules_libspans_la_LIBADD = $(MODULE_LIBS) -lm
modules_libspans_la_SOURCES = \
	modules/spans/fields.c modules/spans/fields.h \
	modules/spans/groups.c modules/spans/groups.h \
	modules/spans/nesting.c modules/spans/nesting.h \
	modules/spans/pairs.c modules/spans/pairs.h \
	modules/spans/spans.c \
	modules/spans/summary.c modules/spans/summary.h \
	modules/spans/values.c modules/spans/values.h

check_PROGRAMS += tests/modules/test-spans
EXTRA_DIST += tests/modules/projection.h
