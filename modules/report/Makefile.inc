module_LTLIBRARIES += modules/libreport.la
modules_libreport_la_SOURCES = modules/report/neighbours.c modules/report/report.c modules/report/report.h
modules_libreport_la_LIBADD = $(MODULE_LIBS)
modules_libreport_la_LDFLAGS = $(MODULE_LINKING)

check_PROGRAMS += tests/modules/test-report
EXTRA_PROGRAMS += tests/modules/hot
check_DATA += tests/modules/hot$(EXEEXT)
CLEANFILES += tests/modules/hot$(EXEEXT)
tests_modules_hot_LDADD =
tests_modules_hot_LDFLAGS = -Wl,--build-id=0x1111111111111111111111111111111111111111

EXTRA_DIST += doc/sample-perf.data doc/sample-kallsyms
