module_LTLIBRARIES += modules/libtextDump.la
modules_libtextDump_la_LDFLAGS = $(MODULE_LINKING)
modules_libtextDump_la_LIBADD = $(MODULE_LIBS)
modules_libtextDump_la_SOURCES = \
	modules/textDump/conversion.c modules/textDump/conversion.h \
	modules/textDump/dump.h \
	modules/textDump/lines.c \
	modules/textDump/piece.h \
	modules/textDump/plan.c \
	modules/textDump/statistics.c modules/textDump/statistics.h \
	modules/textDump/textDump.c \
	modules/textDump/tree.c modules/textDump/tree.h \
	modules/textDump/values.c

check_PROGRAMS += tests/modules/textDump/test-statistics
