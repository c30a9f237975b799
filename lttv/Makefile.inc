lttvincludedir = $(includedir)/lttv
lttvinclude_HEADERS = lttv/digits.h lttv/histogram.h lttv/module.h lttv/output.h lttv/state.h lttv/table.h
lttvinclude_HEADERS += lttv/track.h
lttvinclude_HEADERS += lttv/rules.h
lttvinclude_HEADERS += lttv/analysis.h
lttvinclude_HEADERS += lttv/accumulator.h lttv/run.h

pkgconfig_DATA += lttv.pc
lttv.pc: lttv/lttv.pc.in Makefile
	$(write_pc) $(srcdir)/lttv/lttv.pc.in >$@
EXTRA_DIST += lttv/lttv.pc.in

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = lttv/cli/completion/lttv

lib_LTLIBRARIES += lttv/liblttv.la
lttv_liblttv_la_SOURCES = \
	lttv/cli/arguments.c lttv/cli/arguments.h \
	lttv/cli/base.c lttv/cli/base.h \
	lttv/cli/columns.c lttv/cli/columns.h \
	lttv/cli/command.c lttv/cli/command.h \
	lttv/cli/console.c lttv/cli/console.h \
	lttv/cli/gate.c lttv/cli/gate.h \
	lttv/cli/help.c lttv/cli/help.h \
	lttv/cli/many.c lttv/cli/many.h \
	lttv/cli/program.c lttv/cli/program.h \
	lttv/cli/read.c lttv/cli/read.h \
	lttv/cli/render.c lttv/cli/render.h \
	lttv/cli/rule.c lttv/cli/rule.h \
	lttv/output/buffer.c lttv/output/buffer.h \
	lttv/output/digits.c \
	lttv/output/escape.c \
	lttv/output/target.c lttv/output/target.h \
	lttv/run/accumulator.c \
	lttv/run/analysis.c \
	lttv/run/builtin.c lttv/run/builtin.h \
	lttv/run/clocks.c lttv/run/clocks.h \
	lttv/run/context.c \
	lttv/run/damage.c lttv/run/damage.h \
	lttv/run/dispatch.c \
	lttv/run/hooks.h \
	lttv/run/jobs.c lttv/run/jobs.h \
	lttv/run/loader.c lttv/run/loader.h \
	lttv/run/messenger.c lttv/run/messenger.h \
	lttv/run/moment.c lttv/run/moment.h \
	lttv/run/nearest.c \
	lttv/run/options.c lttv/run/options.h \
	lttv/run/outputs.c lttv/run/outputs.h \
	lttv/run/parallel.c \
	lttv/run/plan.c lttv/run/plan.h \
	lttv/run/rules.c \
	lttv/run/run.c \
	lttv/run/run-private.h \
	lttv/run/session.c lttv/run/session.h \
	lttv/run/state.c \
	lttv/run/tracks.c lttv/run/tracks.h \
	lttv/tables/cell.c lttv/tables/cell.h \
	lttv/tables/combine.c \
	lttv/tables/compare.c lttv/tables/compare.h \
	lttv/tables/compare-text.c \
	lttv/tables/derived.c \
	lttv/tables/distribution.h \
	lttv/tables/grid.c lttv/tables/grid.h \
	lttv/tables/histogram.c \
	lttv/tables/notes.c \
	lttv/tables/order.c \
	lttv/tables/regroup.c lttv/tables/regroup.h \
	lttv/tables/results.c lttv/tables/results.h \
	lttv/tables/rows.c \
	lttv/tables/saved.h \
	lttv/tables/saved-read.c \
	lttv/tables/saved-write.c \
	lttv/tables/stream.c \
	lttv/tables/table.c \
	lttv/tables/table-data.c \
	lttv/tables/table-private.h \
	lttv/tables/table-text.c \
	lttv/tables/units.c lttv/tables/units.h \
	lttv/tables/write.h
lttv_liblttv_la_LIBADD = ltt/libltt.la $(GMODULE_LIBS) $(GLIB_LIBS) $(POPT_LIBS) -lm
lttv_liblttv_la_LDFLAGS = $(LIBRARY_LINKING) -Wl,--version-script=$(srcdir)/lttv/liblttv.map
EXTRA_lttv_liblttv_la_DEPENDENCIES = lttv/liblttv.map
EXTRA_DIST += lttv/liblttv.map

bin_PROGRAMS += lttv/lttv
lttv_lttv_SOURCES = lttv/cli/main.c
lttv_lttv_LDADD = lttv/liblttv.la

if RPATH
lttv_liblttv_la_LDFLAGS += -Wl,-rpath,'$$ORIGIN'
lttv_lttv_LDFLAGS = -Wl,-rpath,'$$ORIGIN'/"$$($(way_from)'$(bindir)' '$(libdir)')"
endif

# So that the program finds its modules in the build tree as it does once installed.
all-local: lttv/liblttv.la
	@test -h lttv/.libs/lttv-modules || $(LN_S) ../../modules/.libs lttv/.libs/lttv-modules

check_PROGRAMS += tests/cli/test-many tests/cli/test-tables
check_PROGRAMS += tests/cli/test-compare
EXTRA_DIST += tests/cli/saved-1.txt tests/cli/saved-1-sample.txt

check_PROGRAMS += tests/lttv/test-floats
tests_lttv_test_floats_LDADD = tests/support/libsuite.la lttv/liblttv.la $(CHECK_LIBS) $(GLIB_LIBS)
check_PROGRAMS += tests/lttv/test-digits
tests_lttv_test_digits_LDADD = tests/support/libsuite.la lttv/liblttv.la $(CHECK_LIBS) $(GLIB_LIBS) -lm
check_PROGRAMS += tests/lttv/test-run
tests_lttv_test_run_LDADD = tests/support/libsuite.la lttv/liblttv.la $(CHECK_LIBS) $(GLIB_LIBS) -lm

check_LTLIBRARIES += tests/cli/modules/libnamesake.la
tests_cli_modules_libnamesake_la_SOURCES = tests/cli/modules/namesake.c
tests_cli_modules_libnamesake_la_LDFLAGS = $(TEST_MODULE_LINKING)
