module_LTLIBRARIES += modules/libstats.la
modules_libstats_la_SOURCES = modules/stats/stats.c modules/stats/stats.h modules/stats/system.c modules/stats/tables.c
modules_libstats_la_LDFLAGS = $(MODULE_LINKING)
modules_libstats_la_LIBADD = $(MODULE_LIBS)

check_PROGRAMS += tests/modules/test-stats
