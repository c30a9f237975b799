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
	ltt/batch.c ltt/batch.h \
	ltt/blocks.c ltt/blocks.h \
	ltt/clock.h \
	ltt/cursor.h \
	ltt/event.c \
	ltt/file.c ltt/file.h \
	ltt/format.h \
	ltt/formats/formats.c \
	ltt/hold.h \
	ltt/inflate.c ltt/inflate.h \
	ltt/kernel-addresses.c ltt/kernel-addresses.h \
	ltt/kernel-events.c ltt/kernel-events.h \
	ltt/kernel-fields.c \
	ltt/kernel-format.c ltt/kernel-format.h \
	ltt/kernel-print.c \
	ltt/kernel-printk.c ltt/kernel-printk.h \
	ltt/kernel-rule.c ltt/kernel-rule.h \
	ltt/layout.c \
	ltt/matrix.c \
	ltt/merge.c ltt/merge.h \
	ltt/probe.c \
	ltt/protobuf.h \
	ltt/reader.c \
	ltt/scan.c \
	ltt/scan.h \
	ltt/symbols.c \
	ltt/task.c ltt/task.h \
	ltt/trace.c ltt/trace.h \
	ltt/tracefiles.c ltt/tracefiles.h \
	ltt/type.c ltt/type.h
ltt_libinside_la_LIBADD = $(GLIB_LIBS) $(ZLIB_LIBS) $(ZSTD_LIBS) $(TRACEEVENT_LIBS)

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
