ltt_libinside_la_SOURCES += \
	ltt/formats/ltt2/ltt2.c \
	ltt/formats/ltt2/marker.c ltt/formats/ltt2/marker.h \
	ltt/formats/ltt2/tracefile.c ltt/formats/ltt2/tracefile.h
