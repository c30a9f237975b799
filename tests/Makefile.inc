# A test program is one check suite; its source defines add_tests(). Each part lists its own, beside its sources.
check_PROGRAMS =
check_LTLIBRARIES = tests/support/libsuite.la
TESTS = $(check_PROGRAMS)

# What tests need built besides, and must not be run as tests.
check_DATA =
EXTRA_PROGRAMS =

include tests/support/Makefile.inc

# What a program links unless it says otherwise: tests/NAME needs no line but the one in check_PROGRAMS.
LDADD = tests/support/libsuite.la ltt/libinside.la $(CHECK_LIBS) $(GLIB_LIBS)

check_PROGRAMS += tests/ltt/test-clock
check_PROGRAMS += tests/ltt/test-round-trip tests/ltt/test-ltt-types
include tests/cli/Makefile.inc
include tests/fuzz/Makefile.inc

# One after the other: "all" starts a second make, which would build the same files at the same time.
bench-tools: all
	$(MAKE) $(AM_MAKEFLAGS) tests/support/make-trace$(EXEEXT) tests/bench/make-pftrace$(EXEEXT) \
		tests/bench/make-shape$(EXEEXT) tests/bench/make-profile$(EXEEXT) tests/bench/make-server$(EXEEXT) \
		tests/bench/make-text$(EXEEXT)
	$(srcdir)/build-aux/install-packages bench >/dev/null

# make bench BENCH_FLAGS='--recordings DIRECTORY'; see tests/bench/run --help.
bench: bench-tools
	$(srcdir)/tests/bench/run $(builddir) $(BENCH_FLAGS)

abi-check: $(lib_LTLIBRARIES)
	$(srcdir)/tests/abi/run check $(lttinclude_HEADERS) $(lttvinclude_HEADERS)

abi-baseline: $(lib_LTLIBRARIES)
	$(srcdir)/tests/abi/run write $(lttinclude_HEADERS) $(lttvinclude_HEADERS)

EXTRA_DIST += tests/abi tests/cases/check-slices

# make bench-scale BENCH_FLAGS='--only files'; see tests/bench/scale --help.
bench-scale: bench-tools
	$(srcdir)/tests/bench/scale $(builddir) $(BENCH_FLAGS)

# make tidy FILES='ltt/reader/merge.c ...'
TIDY_JOBS = 1
tidy:
	echo $(FILES) | tr ' ' '\n' | xargs -P $(TIDY_JOBS) -I % $(srcdir)/build-aux/tidy $(srcdir)/% -std=gnu11 $(DEFS) -I. \
		$(tests_support_libsuite_la_CPPFLAGS) $(PYTHON_CFLAGS) $(CPPFLAGS)

.PHONY: abi-baseline abi-check bench bench-scale bench-tools tidy

EXTRA_DIST += tests/bench/common.py tests/bench/cuts tests/bench/scale tests/bench/to-pandas
EXTRA_DIST += tests/bench/record-ust tests/bench/ust-provider.h tests/bench/ust-workload.c
EXTRA_DIST += tests/threads/run tests/threads/glib-locks.c
EXTRA_DIST += tests/bench/run tests/bench/jobs.ini runlttv runtests \
	build-aux/check build-aux/install-packages build-aux/packages build-aux/prepare build-aux/tidy
EXTRA_DIST += doc/testing.md
