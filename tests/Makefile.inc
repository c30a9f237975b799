# A test program is one check suite; its source defines add_tests(). Each part lists its own, beside its sources.
check_PROGRAMS =
check_LTLIBRARIES = tests/support/libsuite.la
TESTS = $(check_PROGRAMS)

tests_support_libsuite_la_SOURCES = tests/support/suite.c tests/support/suite.h

# What a program links unless it says otherwise: tests/NAME needs no line but the one in check_PROGRAMS.
LDADD = tests/support/libsuite.la ltt/libinside.la $(CHECK_LIBS) $(GLIB_LIBS)

check_PROGRAMS += tests/ltt/test-clock
