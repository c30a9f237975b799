module_LTLIBRARIES += modules/libmatrix.la
modules_libmatrix_la_SOURCES = \
	modules/matrix/column.c modules/matrix/column.h \
	modules/matrix/matrix.c \
	modules/matrix/npz.c modules/matrix/npz.h \
	modules/matrix/selector.c modules/matrix/selector.h
modules_libmatrix_la_LDFLAGS = $(MODULE_LINKING)
modules_libmatrix_la_LIBADD = $(MODULE_LIBS) $(ZLIB_LIBS)

if HAVE_ZLIB
check_PROGRAMS += tests/modules/test-matrix
endif
EXTRA_DIST += tests/modules/matrix-against-dump.py
