ltt_libinside_la_SOURCES += \
	ltt/formats/shared/text/ahead.c \
	ltt/formats/shared/text/ahead.h \
	ltt/formats/shared/text/graph.c \
	ltt/formats/shared/text/header.c \
	ltt/formats/shared/text/header.h \
	ltt/formats/shared/text/known.c \
	ltt/formats/shared/text/known.h \
	ltt/formats/shared/text/lines.c \
	ltt/formats/shared/text/lines.h \
	ltt/formats/shared/text/outline.c \
	ltt/formats/shared/text/outline.h \
	ltt/formats/shared/text/parser.c \
	ltt/formats/shared/text/parser.h \
	ltt/formats/shared/text/pattern.c \
	ltt/formats/shared/text/pattern.h \
	ltt/formats/shared/text/payload.c \
	ltt/formats/shared/text/span.h \
	ltt/formats/shared/text/stream.c \
	ltt/formats/shared/text/types.c \
	ltt/formats/shared/text/types.h \
	ltt/formats/text/text.c \
	ltt/formats/text/unwrap.c \
	ltt/formats/text/unwrap.h

check_PROGRAMS += tests/ltt/formats/test-text tests/cli/test-archives

EXTRA_PROGRAMS += tests/bench/make-text
tests_bench_make_text_LDADD = $(GLIB_LIBS)
CLEANFILES += tests/bench/make-text$(EXEEXT)
