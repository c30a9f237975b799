ltt_libinside_la_SOURCES += \
	ltt/formats/ltt0/checksum.c \
	ltt/formats/ltt0/eventdefs.c ltt/formats/ltt0/eventdefs.h \
	ltt/formats/ltt0/facility.c ltt/formats/ltt0/facility.h \
	ltt/formats/ltt0/ltt0.c \
	ltt/formats/ltt0/tracefile.c ltt/formats/ltt0/tracefile.h
