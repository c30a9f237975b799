ltt_libinside_la_SOURCES += ltt/formats/json/json.c ltt/formats/json/json.h
if HAVE_YAJL
ltt_libinside_la_SOURCES += \
	ltt/formats/json/array.c \
	ltt/formats/json/chunk.c \
	ltt/formats/json/chunk.h \
	ltt/formats/json/document.c \
	ltt/formats/json/element.c \
	ltt/formats/json/element.h \
	ltt/formats/json/number.c \
	ltt/formats/json/stream.c \
	ltt/formats/json/threads.c \
	ltt/formats/json/types.c
ltt_libinside_la_LIBADD += $(YAJL_LIBS)
check_PROGRAMS += tests/ltt/formats/test-json
endif
