module_LTLIBRARIES += modules/libcriticalPath.la
modules_libcriticalPath_la_LDFLAGS = $(MODULE_LINKING)
modules_libcriticalPath_la_LIBADD = $(MODULE_LIBS)
modules_libcriticalPath_la_SOURCES = \
	modules/criticalPath/blame.c modules/criticalPath/blame.h \
	modules/criticalPath/candidates.c modules/criticalPath/candidates.h \
	modules/criticalPath/criticalPath.c \
	modules/criticalPath/history.c modules/criticalPath/history.h \
	modules/criticalPath/report.c modules/criticalPath/report.h \
	modules/criticalPath/store.c modules/criticalPath/store.h \
	modules/criticalPath/targets.c modules/criticalPath/targets.h \
	modules/criticalPath/tree.c modules/criticalPath/tree.h \
	modules/criticalPath/walk.c modules/criticalPath/walk.h

check_PROGRAMS += tests/modules/test-critical-path
EXTRA_DIST += tests/samples/slow-request.c
