/* The head of a packet: its header and its context. */
#ifndef LTT_CTF_PACKET_H
#define LTT_CTF_PACKET_H

#include "walk.h"

#define CTF_PACKET_MAGIC UINT32_C(0xc1fc1fc1)

typedef struct {
	const CtfStreamLayout *stream;
	CtfRoles roles;
	uint64_t head_bits, content_bits;
	uint64_t size; // bytes; may lie beyond the end of the file
	bool is_sized; // else it takes the rest of the file
	int32_t cpu;
	bool has_absurd_cpu;
} CtfPacket;

/** Where a packet is expected, and what its head is read with. */
typedef struct {
	const CtfLayout *layout;
	const LttFile *file;
	uint64_t offset;
	uint64_t clock;	 // the stream's so far, which a narrow time continues
	uint64_t *slots; // as many as the layout's n_packet_slots
} CtfPacketSite;

/** @bytes are the @size that the caller has of the file at the site. More are read if they are needed. */
bool ctf_packet_read(CtfPacket *packet, const CtfPacketSite *site, const uint8_t *bytes, size_t size,
		     GError **error);

/** Returns the offset of the first good packet at or after the site, or the size of the file. */
uint64_t ctf_packet_find(CtfPacketSite site);

/** Whether the file has only zeros from @offset on. */
bool ctf_is_padding(const LttFile *file, uint64_t offset);

static inline bool ctf_packet_has(const CtfPacket *packet, CtfRole role)
{
	return packet->roles.mask[role] != 0;
}

#endif
