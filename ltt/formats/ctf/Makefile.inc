ltt_libinside_la_SOURCES += \
	ltt/formats/ctf/ctf.c \
	ltt/formats/ctf/layout.c ltt/formats/ctf/layout.h \
	ltt/formats/ctf/metadata.c ltt/formats/ctf/metadata.h \
	ltt/formats/ctf/node.c \
	ltt/formats/ctf/packet.c ltt/formats/ctf/packet.h \
	ltt/formats/ctf/plan.c \
	ltt/formats/ctf/stream.c ltt/formats/ctf/stream.h \
	ltt/formats/ctf/tsdl.c ltt/formats/ctf/tsdl.h \
	ltt/formats/ctf/tsdl-token.c \
	ltt/formats/ctf/tsdl-type.c \
	ltt/formats/ctf/walk.c ltt/formats/ctf/walk.h

if HAVE_JSON
ltt_libinside_la_SOURCES += ltt/formats/ctf/json.c
ltt_libinside_la_LIBADD += $(JSON_LIBS)
endif

check_PROGRAMS += tests/ltt/formats/test-ctf-metadata tests/ltt/formats/test-ctf-streams tests/cli/test-ctf-state
EXTRA_DIST += tests/samples/ctf
