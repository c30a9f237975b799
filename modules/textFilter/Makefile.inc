# The parser needs no trace, so a fuzz target can link it alone.
noinst_LTLIBRARIES += modules/textFilter/libparser.la
modules_textFilter_libparser_la_SOURCES = \
	modules/textFilter/expression.c modules/textFilter/expression.h \
	modules/textFilter/number.c modules/textFilter/number.h \
	modules/textFilter/parse.c \
	modules/textFilter/source.c modules/textFilter/source.h \
	modules/textFilter/subject.c modules/textFilter/subject.h

module_LTLIBRARIES += modules/libtextFilter.la
modules_libtextFilter_la_SOURCES = \
	modules/textFilter/check.c modules/textFilter/check.h \
	modules/textFilter/compile.c modules/textFilter/compile.h \
	modules/textFilter/review.c modules/textFilter/review.h \
	modules/textFilter/textFilter.c
modules_libtextFilter_la_LDFLAGS = $(MODULE_LINKING)
modules_libtextFilter_la_LIBADD = modules/textFilter/libparser.la $(MODULE_LIBS)

check_PROGRAMS += tests/modules/textFilter/test-language tests/modules/textFilter/test-random \
	tests/modules/textFilter/test-intervals tests/cli/test-window
check_PROGRAMS += tests/modules/textFilter/test-process-names
EXTRA_DIST += tests/modules/textFilter/selection.h

# Without -rpath, libtool would make no shared object of what is not installed.
check_LTLIBRARIES += tests/modules/textFilter/libintervals.la tests/modules/textFilter/libtimes.la
tests_modules_textFilter_libintervals_la_SOURCES = tests/modules/textFilter/intervals.c
tests_modules_textFilter_libintervals_la_LDFLAGS = $(MODULE_LINKING) -rpath $(moduledir)
tests_modules_textFilter_libintervals_la_LIBADD = $(MODULE_LIBS)
tests_modules_textFilter_libtimes_la_SOURCES = tests/modules/textFilter/times.c
tests_modules_textFilter_libtimes_la_LDFLAGS = $(MODULE_LINKING) -rpath $(moduledir)
tests_modules_textFilter_libtimes_la_LIBADD = $(MODULE_LIBS)
