module_LTLIBRARIES += modules/liblocks.la
modules_liblocks_la_LDFLAGS = $(MODULE_LINKING)
modules_liblocks_la_LIBADD = $(MODULE_LIBS)
modules_liblocks_la_SOURCES = \
	modules/locks/contention.c modules/locks/contention.h \
	modules/locks/futexes.c modules/locks/futexes.h \
	modules/locks/locks.c \
	modules/locks/waits.c modules/locks/waits.h

check_PROGRAMS += tests/modules/test-locks
