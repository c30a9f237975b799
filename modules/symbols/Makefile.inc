lttvinclude_HEADERS += lttv/symbolizer.h

module_LTLIBRARIES += modules/libsymbols.la
modules_libsymbols_la_SOURCES = \
	modules/symbols/elf.c \
	modules/symbols/sources.c modules/symbols/sources.h \
	modules/symbols/symbols.c
modules_libsymbols_la_LIBADD = $(MODULE_LIBS) $(ELF_LIBS)
modules_libsymbols_la_LDFLAGS = $(MODULE_LINKING) $(DEMANGLE_LIBS)
