ltt_libinside_la_SOURCES += \
	ltt/formats/perf/attrs.c \
	ltt/formats/perf/features.c \
	ltt/formats/perf/images.c \
	ltt/formats/perf/index.c \
	ltt/formats/perf/order.c \
	ltt/formats/perf/perf.c ltt/formats/perf/perf.h \
	ltt/formats/perf/records.h \
	ltt/formats/perf/sample.c ltt/formats/perf/sample.h \
	ltt/formats/perf/sample-type.c \
	ltt/formats/perf/side-band.c \
	ltt/formats/perf/simpleperf.c \
	ltt/types/sample.c
lttinclude_HEADERS += ltt/sample.h

check_PROGRAMS += tests/ltt/formats/test-perf tests/ltt/test-symbols
