#include "config.h"

#include "packet.h"

enum { USUAL_HEAD = 256, SCAN_STEP = LTT_MAX_CTF_PACKET_HEAD };

static bool set_sizes(CtfPacket *packet, uint64_t left, GError **error)
{
	const uint64_t *value = packet->roles.value;
	bool has_total = ctf_packet_has(packet, CTF_ROLE_PACKET_BITS);
	bool has_content = ctf_packet_has(packet, CTF_ROLE_CONTENT_BITS);
	uint64_t total = has_total     ? value[CTF_ROLE_PACKET_BITS]
			 : has_content ? value[CTF_ROLE_CONTENT_BITS]
				       : left * 8;
	packet->content_bits = has_content ? value[CTF_ROLE_CONTENT_BITS] : total;
	packet->size = total / 8 + (total % 8 != 0);
	packet->is_sized = has_total || has_content;
	if (packet->content_bits < packet->head_bits || packet->content_bits > total || packet->size == 0 ||
	    packet->size > CTF_POSITION_BYTES / 2 || (has_total && total % 8 != 0))
		return ltt_fail(error, LTT_ERROR_INVALID,
				"a packet of %" PRIu64 " bits cannot have %" PRIu64 " bits of content", total,
				packet->content_bits);
	return true;
}

static bool fail_walk(const CtfWalk *walk, GError **error)
{
	return walk->fault ? ltt_fail(error, LTT_ERROR_INVALID, "%s", walk->fault)
			   : ltt_fail(error, LTT_ERROR_TRUNCATED, "the head of a packet is truncated");
}

static bool parse(CtfPacket *packet, const CtfPacketSite *site, const uint8_t *bytes, size_t size,
		  GError **error)
{
	const CtfLayout *layout = site->layout;
	*packet = (CtfPacket){ .roles.value = { [CTF_ROLE_CLOCK] = site->clock,
						[CTF_ROLE_STREAM_CLASS] = layout->implied_id } };
	const uint64_t *value = packet->roles.value;
	memset(site->slots, 0, layout->n_packet_slots * sizeof(uint64_t));
	CtfWalk walk = { bytes, .end = MIN(size, LTT_MAX_CTF_PACKET_HEAD) * 8, .slots = site->slots,
			 .roles = &packet->roles };
	bool has_header = ctf_walk(&walk, layout->packet_header);
	if (ctf_packet_has(packet, CTF_ROLE_MAGIC) && (uint32_t)value[CTF_ROLE_MAGIC] != CTF_PACKET_MAGIC)
		return ltt_fail(error, LTT_ERROR_INVALID,
				"no packet begins here: the magic number is 0x%08" PRIx64,
				value[CTF_ROLE_MAGIC]);
	if (!has_header)
		return fail_walk(&walk, error);
	packet->stream = g_hash_table_lookup(layout->streams, &value[CTF_ROLE_STREAM_CLASS]);
	if (!packet->stream)
		return ltt_fail(error, LTT_ERROR_INVALID, "the metadata has no stream of id %" PRIu64,
				value[CTF_ROLE_STREAM_CLASS]);
	if (!ctf_walk(&walk, packet->stream->packet_context))
		return fail_walk(&walk, error);
	packet->head_bits = walk.at;
	// DPDK gives all ones to a thread that is bound to no CPU.
	bool has_cpu = ctf_packet_has(packet, CTF_ROLE_CPU);
	packet->has_absurd_cpu = has_cpu && value[CTF_ROLE_CPU] >= LTT_MAX_CPUS &&
				 (~value[CTF_ROLE_CPU] & packet->roles.mask[CTF_ROLE_CPU]) != 0;
	packet->cpu =
		has_cpu && value[CTF_ROLE_CPU] < LTT_MAX_CPUS ? (int32_t)value[CTF_ROLE_CPU] : LTT_UNKNOWN;
	return set_sizes(packet, site->file->size - site->offset, error);
}

bool ctf_packet_read(CtfPacket *packet, const CtfPacketSite *site, const uint8_t *bytes, size_t size,
		     GError **error)
{
	size_t most = MIN(site->file->size - site->offset, LTT_MAX_CTF_PACKET_HEAD);
	g_autofree uint8_t *more = NULL;
	for (;;) {
		g_autoptr(GError) fault = NULL;
		if (parse(packet, site, bytes, size, &fault))
			return true;
		if (fault->code != LTT_ERROR_TRUNCATED || size >= most)
			return ltt_fail(error, fault->code, "offset %" PRIu64 ": %s", site->offset,
					fault->message);
		size = MIN(size < USUAL_HEAD ? USUAL_HEAD : size * 16, most);
		bytes = more = g_realloc(more, size + LTT_BATCH_SLACK);
		if (!ltt_file_read(site->file, site->offset, more, size, error))
			return false;
	}
}

uint64_t ctf_packet_find(CtfPacketSite site)
{
	if (!site.layout->has_magic)
		return site.file->size;
	uint32_t magic = site.layout->magic_is_big_endian ? GUINT32_TO_BE(CTF_PACKET_MAGIC)
							  : GUINT32_TO_LE(CTF_PACKET_MAGIC);
	// The second half of the window is there for the heads that begin in the first.
	g_autofree uint8_t *window = g_malloc(2 * SCAN_STEP + LTT_BATCH_SLACK);
	for (uint64_t start = site.offset; start < site.file->size; start += SCAN_STEP) {
		size_t size = ltt_file_read_some(site.file, start, window,
						 MIN(2 * (uint64_t)SCAN_STEP, site.file->size - start), NULL);
		for (size_t at = 0; at < MIN(size, SCAN_STEP); at++) {
			const uint8_t *found = memmem(window + at, size - at, &magic, sizeof magic);
			at = found ? (size_t)(found - window) : SCAN_STEP;
			site.offset = start + at;
			CtfPacket packet;
			if (at < SCAN_STEP && parse(&packet, &site, found, size - at, NULL))
				return site.offset;
		}
	}
	return site.file->size;
}

bool ctf_is_padding(const LttFile *file, uint64_t offset)
{
	uint8_t bytes[4096];
	for (; offset < file->size; offset += sizeof bytes) {
		size_t size = MIN(sizeof bytes, file->size - offset);
		if (!ltt_file_read(file, offset, bytes, size, NULL) || !ctf_is_zeros(bytes, size))
			return false;
	}
	return true;
}
