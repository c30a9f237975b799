lttvincludedir = $(includedir)/lttv
lttvinclude_HEADERS = lttv/digits.h lttv/histogram.h lttv/module.h lttv/output.h lttv/state.h lttv/table.h

pkgconfig_DATA += lttv.pc
lttv.pc: lttv/lttv.pc.in Makefile
	$(write_pc) $(srcdir)/lttv/lttv.pc.in >$@
EXTRA_DIST += lttv/lttv.pc.in

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = lttv/completion/lttv

lib_LTLIBRARIES += lttv/liblttv.la
lttv_liblttv_la_SOURCES = \
	lttv/buffer.c lttv/buffer.h \
	lttv/cell.c lttv/cell.h \
	lttv/clocks.c lttv/clocks.h \
	lttv/command.c lttv/command.h \
	lttv/context.c \
	lttv/damage.c lttv/damage.h \
	lttv/digits.c \
	lttv/dispatch.c \
	lttv/escape.c \
	lttv/help.c lttv/help.h \
	lttv/histogram.c lttv/distribution.h \
	lttv/hooks.h \
	lttv/jobs.c lttv/jobs.h \
	lttv/loader.c lttv/loader.h \
	lttv/many.c lttv/many.h \
	lttv/messages.c lttv/messages.h \
	lttv/moment.c lttv/moment.h \
	lttv/nearest.c \
	lttv/options.c lttv/options.h \
	lttv/outputs.c lttv/outputs.h \
	lttv/program.c lttv/program.h \
	lttv/render.c lttv/render.h \
	lttv/results.c lttv/results.h \
	lttv/saved-read.c lttv/saved-write.c lttv/saved.h \
	lttv/session.c lttv/session.h \
	lttv/table.c lttv/table-data.c lttv/table-text.c lttv/table-private.h \
	lttv/target.c lttv/target.h \
	lttv/units.c lttv/units.h
lttv_liblttv_la_LIBADD = ltt/libltt.la $(GMODULE_LIBS) $(GLIB_LIBS) $(POPT_LIBS) -lm
lttv_liblttv_la_LDFLAGS = $(LIBRARY_LINKING) -Wl,--version-script=$(srcdir)/lttv/liblttv.map \
	-Wl,-rpath,'$$ORIGIN'
EXTRA_lttv_liblttv_la_DEPENDENCIES = lttv/liblttv.map
EXTRA_DIST += lttv/liblttv.map

bin_PROGRAMS += lttv/lttv
lttv_lttv_SOURCES = lttv/main.c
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
