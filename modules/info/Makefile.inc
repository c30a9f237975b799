module_LTLIBRARIES += modules/libinfo.la
modules_libinfo_la_SOURCES = modules/info/info.c
modules_libinfo_la_LDFLAGS = $(MODULE_LINKING)
modules_libinfo_la_LIBADD = $(MODULE_LIBS)

check_PROGRAMS += tests/modules/test-info
