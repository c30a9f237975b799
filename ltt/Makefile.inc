lttincludedir = $(includedir)/ltt
lttinclude_HEADERS = ltt/event.h ltt/limits.h ltt/matrix.h ltt/reader.h ltt/symbols.h

pkgconfig_DATA = ltt.pc
ltt.pc: ltt/ltt.pc.in Makefile
	$(write_pc) $(srcdir)/ltt/ltt.pc.in >$@
CLEANFILES += $(pkgconfig_DATA)
EXTRA_DIST += ltt/ltt.pc.in

# The tests link this one, where they can reach what the shared library hides.
noinst_LTLIBRARIES += ltt/libinside.la
ltt_libinside_la_SOURCES = \
	ltt/reader/batch.c ltt/reader/batch.h \
	ltt/formats/shared/blocks.c ltt/formats/shared/blocks.h \
	ltt/formats/shared/decoded-runs.c ltt/formats/shared/decoded-runs.h \
	ltt/formats/shared/runs.c ltt/formats/shared/runs.h \
	ltt/formats/shared/sorter.c ltt/formats/shared/sorter.h \
	ltt/io/archive.c ltt/io/archive.h \
	ltt/io/clock.h \
	ltt/io/cursor.h \
	ltt/types/event.c \
	ltt/io/file.c ltt/io/file.h \
	ltt/reader/format.h \
	ltt/formats/formats.c \
	ltt/reader/hold.h \
	ltt/io/decompress.c ltt/io/decompress.h \
	ltt/formats/shared/ftrace/addresses.c ltt/formats/shared/ftrace/addresses.h \
	ltt/formats/shared/ftrace/events.c ltt/formats/shared/ftrace/events.h \
	ltt/formats/shared/ftrace/fields.c \
	ltt/formats/shared/ftrace/format.c ltt/formats/shared/ftrace/format.h \
	ltt/formats/shared/ftrace/print.c \
	ltt/formats/shared/ftrace/printk.c ltt/formats/shared/ftrace/printk.h \
	ltt/formats/shared/ftrace/rule.c ltt/formats/shared/ftrace/rule.h \
	ltt/types/layout.c \
	ltt/reader/matrix.c \
	ltt/reader/merge.c ltt/reader/merge.h \
	ltt/reader/open.c \
	ltt/reader/probe.c ltt/reader/probe.h \
	ltt/io/protobuf.h \
	ltt/reader/reader.c \
	ltt/io/scan.c \
	ltt/io/scan.h \
	ltt/reader/skipped.c ltt/reader/skipped.h ltt/reader/symbols.c \
	ltt/reader/task.c ltt/reader/task.h \
	ltt/reader/trace.c ltt/reader/trace.h \
	ltt/formats/shared/tracefiles.c ltt/formats/shared/tracefiles.h \
	ltt/types/type.c ltt/types/type.h
ltt_libinside_la_LIBADD = $(GLIB_LIBS) $(ZLIB_LIBS) $(ZSTD_LIBS) $(TRACEEVENT_LIBS) $(ARCHIVE_LIBS)

lib_LTLIBRARIES += ltt/libltt.la
ltt_libltt_la_SOURCES =
ltt_libltt_la_LIBADD = ltt/libinside.la
ltt_libltt_la_LDFLAGS = $(LIBRARY_LINKING) -Wl,--version-script=$(srcdir)/ltt/libltt.map
EXTRA_ltt_libltt_la_DEPENDENCIES = ltt/libltt.map
EXTRA_DIST += ltt/libltt.map

include ltt/formats/ltt0/Makefile.inc
include ltt/formats/ltt2/Makefile.inc
include ltt/formats/ctf/Makefile.inc
include ltt/formats/tracedat/Makefile.inc
include ltt/formats/perf/Makefile.inc
include ltt/formats/perfetto/Makefile.inc
include ltt/formats/text/Makefile.inc
include ltt/formats/json/Makefile.inc
