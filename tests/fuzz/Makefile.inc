FUZZ_TARGETS = tests/fuzz/targets.c tests/fuzz/targets.h tests/fuzz/pack.c tests/fuzz/pack.h
FUZZ_LIBS = tests/support/libsuite.la $(MODULE_LIBS) $(CHECK_LIBS)

check_PROGRAMS += tests/fuzz/test-findings
tests_fuzz_test_findings_SOURCES = tests/fuzz/test-findings.c $(FUZZ_TARGETS)
tests_fuzz_test_findings_LDADD = $(FUZZ_LIBS)

EXTRA_PROGRAMS += tests/fuzz/fuzz tests/fuzz/make-seeds
tests_fuzz_fuzz_SOURCES = tests/fuzz/fuzz.c $(FUZZ_TARGETS)
tests_fuzz_fuzz_LDADD = $(FUZZ_LIBS)
tests_fuzz_fuzz_LDFLAGS = -fsanitize=fuzzer -export-dynamic
tests_fuzz_make_seeds_SOURCES = tests/fuzz/make-seeds.c tests/fuzz/pack.c
CLEANFILES += tests/fuzz/fuzz$(EXEEXT) tests/fuzz/make-seeds$(EXEEXT)

# make fuzz FUZZ_FLAGS='-s 60 ctf filter'; see tests/fuzz/run -h.
fuzz:
	$(srcdir)/build-aux/install-packages fuzz >/dev/null
	$(srcdir)/tests/fuzz/run -b $(builddir) $(FUZZ_FLAGS)

.PHONY: fuzz
EXTRA_DIST += tests/fuzz/run tests/fuzz/filters tests/fuzz/findings
