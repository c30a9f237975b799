lttvincludedir = $(includedir)/lttv
lttvinclude_HEADERS = lttv/digits.h lttv/histogram.h lttv/module.h lttv/output.h lttv/state.h lttv/table.h

pkgconfig_DATA += lttv.pc
lttv.pc: lttv/lttv.pc.in Makefile
	$(write_pc) $(srcdir)/lttv/lttv.pc.in >$@
EXTRA_DIST += lttv/lttv.pc.in

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = lttv/cli/completion/lttv

lib_LTLIBRARIES += lttv/liblttv.la
lttv_liblttv_la_SOURCES = \
	lttv/output/buffer.c lttv/output/buffer.h \
	lttv/tables/cell.c lttv/tables/cell.h \
	lttv/run/clocks.c lttv/run/clocks.h \
	lttv/cli/command.c lttv/cli/command.h \
	lttv/run/context.c \
	lttv/run/damage.c lttv/run/damage.h \
	lttv/output/digits.c \
	lttv/run/dispatch.c \
	lttv/output/escape.c \
	lttv/cli/help.c lttv/cli/help.h \
	lttv/tables/histogram.c lttv/tables/distribution.h \
	lttv/run/hooks.h \
	lttv/run/jobs.c lttv/run/jobs.h \
	lttv/run/loader.c lttv/run/loader.h \
	lttv/cli/many.c lttv/cli/many.h \
	lttv/cli/console.c lttv/cli/console.h \
	lttv/run/moment.c lttv/run/moment.h \
	lttv/run/nearest.c \
	lttv/run/options.c lttv/run/options.h \
	lttv/run/outputs.c lttv/run/outputs.h \
	lttv/cli/program.c lttv/cli/program.h \
	lttv/cli/render.c lttv/cli/render.h \
	lttv/tables/results.c lttv/tables/results.h \
	lttv/tables/saved-read.c lttv/tables/saved-write.c lttv/tables/saved.h \
	lttv/run/session.c lttv/run/session.h \
	lttv/tables/table.c lttv/tables/table-data.c lttv/tables/table-text.c lttv/tables/table-private.h \
	lttv/output/target.c lttv/output/target.h \
	lttv/tables/units.c lttv/tables/units.h
lttv_liblttv_la_LIBADD = ltt/libltt.la $(GMODULE_LIBS) $(GLIB_LIBS) $(POPT_LIBS) -lm
lttv_liblttv_la_LDFLAGS = $(LIBRARY_LINKING) -Wl,--version-script=$(srcdir)/lttv/liblttv.map \
	-Wl,-rpath,'$$ORIGIN'
EXTRA_lttv_liblttv_la_DEPENDENCIES = lttv/liblttv.map
EXTRA_DIST += lttv/liblttv.map

bin_PROGRAMS += lttv/lttv
lttv_lttv_SOURCES = lttv/cli/main.c
lttv_lttv_LDADD = lttv/liblttv.la
lttv_lttv_LDFLAGS = -Wl,-rpath,'$$ORIGIN'/"$$($(way_from)'$(bindir)' '$(libdir)')"

# So that the program finds its modules in the build tree as it does once installed.
all-local: lttv/liblttv.la
	@test -h lttv/.libs/lttv-modules || $(LN_S) ../../modules/.libs lttv/.libs/lttv-modules

check_PROGRAMS += tests/cli/test-many tests/cli/test-tables
EXTRA_DIST += tests/cli/saved-1.txt

check_PROGRAMS += tests/lttv/test-floats
tests_lttv_test_floats_LDADD = tests/support/libsuite.la lttv/liblttv.la $(CHECK_LIBS) $(GLIB_LIBS)
check_PROGRAMS += tests/lttv/test-digits
tests_lttv_test_digits_LDADD = tests/support/libsuite.la lttv/liblttv.la $(CHECK_LIBS) $(GLIB_LIBS) -lm
