lttvinclude_HEADERS += lttv/symbolizer.h
lttv_liblttv_la_SOURCES += lttv/run/symbolizer.c

module_LTLIBRARIES += modules/libsymbols.la
modules_libsymbols_la_SOURCES = \
	modules/symbols/call-frames.c modules/symbols/call-frames.h \
	modules/symbols/debug-info.c \
	modules/symbols/deferred.c \
	modules/symbols/elf-file.c modules/symbols/elf-file.h \
	modules/symbols/events.c \
	modules/symbols/expression.c \
	modules/symbols/jit-map.c \
	modules/symbols/locations.c modules/symbols/locations.h \
	modules/symbols/off-cpu.c \
	modules/symbols/plt.c \
	modules/symbols/program.c modules/symbols/program.h \
	modules/symbols/sources.c modules/symbols/sources.h \
	modules/symbols/stacks.c modules/symbols/stacks.h \
	modules/symbols/symbols.c \
	modules/symbols/tables.c \
	modules/symbols/unwind.c modules/symbols/unwind.h \
	modules/symbols/walks.c
modules_libsymbols_la_LIBADD = $(MODULE_LIBS) $(DW_LIBS) $(ELF_LIBS) $(ZLIB_LIBS)
modules_libsymbols_la_LDFLAGS = $(MODULE_LINKING) $(DEMANGLE_LIBS)

check_PROGRAMS += tests/modules/test-stacks tests/modules/test-symbol-files tests/modules/test-unwinding
EXTRA_DIST += tests/modules/profiles.h tests/modules/workload.c tests/bench/record-dwarf

check_PROGRAMS += tests/modules/test-address-space
# Flags of its own keep these objects apart from those of the module.
tests_modules_test_address_space_CFLAGS = $(AM_CFLAGS)
tests_modules_test_address_space_SOURCES = tests/modules/test-address-space.c modules/state/model/address-space.c

EXTRA_PROGRAMS += tests/bench/make-profile
check_DATA += tests/bench/make-profile$(EXEEXT)
CLEANFILES += tests/bench/make-profile$(EXEEXT)
tests_bench_make_profile_LDADD = tests/support/libwriter.la $(GLIB_LIBS)
