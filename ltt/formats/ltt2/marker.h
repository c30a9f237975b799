/* Markers: the event types of format 2.x, each described by a format string much like printf's. */
#ifndef LTT2_MARKER_H
#define LTT2_MARKER_H

#include <ltt/reader/format.h>

/** How the kernel lays out C types. Sizes are in bytes. */
typedef struct {
	uint8_t int_size, long_size, pointer_size, size_t_size;
	uint8_t alignment; // the most that anything is aligned to; 1 if packed
	bool swap;
} Ltt2Abi;

/** All that a step needs to know of an event type. */
typedef struct {
	LttEventType *type; // NULL for an id that is not described
	uint32_t size;	    // of the payload, or LTT_VARIABLE
	uint8_t alignment;  // of the payload
	bool is_partial;    // part of the format makes no sense, so the payload may hold more than the fields
} Ltt2Marker;

/** Makes the event type, without adding it to the trace. Any @format gives one. */
Ltt2Marker ltt2_marker_new(LttTrace *trace, const char *channel, const char *name, const char *format,
			   const Ltt2Abi *abi);

#endif
