/* Walking over the bits of a packet, with or without decoding them. */
#ifndef LTT_CTF_WALK_H
#define LTT_CTF_WALK_H

#include "layout.h"

/** Space for the slots of any event. */
typedef uint64_t CtfSlots[LTT_MAX_CTF_SLOTS + 1];

/** The last value read for each role. */
typedef struct {
	uint64_t value[CTF_N_ROLES];
	uint64_t mask[CTF_N_ROLES]; // of the bits that the field has; 0 if there was none
} CtfRoles;

/** What decoding needs of a batch besides its bytes. */
typedef struct {
	uint64_t position;   // of its first byte
	uint32_t n_slots;    // of a packet
	GArray *packets;     // of uint64_t: for each, its origin and then its slots
	GHashTable *strings; // UTF-8 for the strings that have wider units, by their address; or NULL
} CtfNotes;

/** An event's position is that of its first byte. The rare one that begins inside a byte has the bit up here.
 */
#define CTF_POSITION_BIT_SHIFT 60
#define CTF_POSITION_BYTES ((UINT64_C(1) << CTF_POSITION_BIT_SHIFT) - 1)

/** Places count in bits from @data. A call that fails sets @fault, or leaves @at beyond @end. */
typedef struct {
	const uint8_t *data; // with LTT_BATCH_SLACK
	uint64_t at, end;
	uint64_t origin; // of the packet, modulo 2^64
	uint64_t *slots;
	CtfRoles *roles;   // for a packet's head or an event's header
	LttValues *values; // NULL to step over the fields
	CtfNotes *notes;
	bool fills_notes;
	const char *fault;
} CtfWalk;

extern const LttDecoder ctf_decoder;

/** @node may be NULL. */
bool ctf_walk(CtfWalk *walk, const CtfNode *node);

static inline uint64_t ctf_align(uint64_t at, uint64_t origin, uint32_t mask)
{
	return at + ((origin - at) & mask);
}

/** Of a number of 1 to 64 bits. */
static inline uint64_t ctf_mask(unsigned bits)
{
	return UINT64_MAX >> ((64 - bits) & 63);
}

/** The bits of a number of fixed size. */
static inline uint64_t ctf_load_bits(const uint8_t *data, uint64_t at, const CtfNode *node)
{
	const uint8_t *bytes = data + at / 8;
	unsigned skipped = at % 8;
	if (node->is_big_endian) {
		uint64_t word = ltt_load_u64(bytes, !LTT_HOST_IS_BIG_ENDIAN) << skipped;
		return (word | (uint64_t)bytes[8] >> (8 - skipped)) >> (64 - node->size);
	}
	uint64_t word = ltt_load_u64(bytes, LTT_HOST_IS_BIG_ENDIAN) >> skipped;
	if (LTT_UNLIKELY(skipped + node->size > 64))
		word |= (uint64_t)bytes[8] << (64 - skipped);
	return word & ctf_mask(node->size);
}

static inline uint64_t ctf_extend_sign(uint64_t bits, unsigned size)
{
	unsigned spare = (64 - size) & 63;
	return (uint64_t)((int64_t)(bits << spare) >> spare);
}

/** The value of a plain integer. */
static inline uint64_t ctf_load_integer(const uint8_t *data, uint64_t at, const CtfNode *node)
{
	uint64_t bits = ctf_load_bits(data, at, node);
	return node->is_signed ? ctf_extend_sign(bits, node->size) : bits;
}

/** Returns the place after the string of bytes at @at, which is beyond @end if it has no NUL. */
static inline uint64_t ctf_pass_string(const uint8_t *data, uint64_t at, uint64_t end)
{
	const uint8_t *nul = at < end ? memchr(data + at / 8, 0, end / 8 - at / 8) : NULL;
	return nul ? (uint64_t)(nul + 1 - data) * 8 : MAX(at, end) + 8;
}

/** Takes the steps of @plan from @at. Returns the place after them, which is beyond the end on failure. */
uint64_t ctf_take_steps(CtfWalk *walk, const CtfPlan *plan, uint64_t at);

#endif
