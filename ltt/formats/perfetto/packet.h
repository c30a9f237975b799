/* One TracePacket: its envelope, and whether it is valid. */
#ifndef PERFETTO_PACKET_H
#define PERFETTO_PACKET_H

#include "schema.h"
#include "wire.h"

typedef struct {
	uint32_t kind;	 // the tag of the payload, or 0 if it is none that is read
	uint32_t unread; // the number of a payload that is not read and may hold data, or 0
	LttProto payload;
	LttProto interned, defaults; // `at` is NULL where absent
	uint64_t timestamp;
	uint32_t clock, sequence, flags, machine;
	int32_t writer; // the pid that wrote it, in the root namespace, or 0
	bool has_timestamp, follows_drop;
} PerfettoPacket;

/** Fails if the fields of the packet itself are invalid. */
bool perfetto_packet_parse(LttProto bytes, PerfettoPacket *packet);

/** Returns: (nullable): what to call the packets whose payload has @number. */
const char *perfetto_packet_name(uint32_t number);

/** Checks the messages inside a packet that are read; but a bundle is checked as it is decoded. */
bool perfetto_packet_is_valid(LttProto bytes);

/** Whether @bytes, found by a guess, are a packet and not some other message. Takes constant time. */
bool perfetto_packet_is_plausible(LttProto bytes);

#endif
