module_LTLIBRARIES += modules/libperfetto.la
modules_libperfetto_la_LDFLAGS = $(MODULE_LINKING)
modules_libperfetto_la_LIBADD = $(MODULE_LIBS)
modules_libperfetto_la_SOURCES = \
	modules/perfetto/encode.h \
	modules/perfetto/export.h \
	modules/perfetto/perfetto.c \
	modules/perfetto/sched.c \
	modules/perfetto/tracks.c
