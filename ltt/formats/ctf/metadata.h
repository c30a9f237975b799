/* What the metadata of a CTF trace declares, whether in the language of CTF 1.8 or in the JSON of CTF 2. */
#ifndef LTT_CTF_METADATA_H
#define LTT_CTF_METADATA_H

#include <ltt/reader/format.h>

typedef enum {
	CTF_INTEGER,
	CTF_BOOLEAN,
	CTF_VARINT,
	CTF_FLOAT,
	CTF_STRING, // ends at a NUL
	CTF_TEXT,   // a string that takes a given number of bytes
	CTF_ARRAY,
	CTF_STRUCT,
	CTF_VARIANT,
} CtfKind;

typedef enum { CTF_ORDER_OF_TRACE, CTF_LITTLE_ENDIAN, CTF_BIG_ENDIAN } CtfOrder;

/** In the order in which they are read. */
typedef enum {
	CTF_PACKET_HEADER,
	CTF_PACKET_CONTEXT,
	CTF_EVENT_HEADER,
	CTF_COMMON_CONTEXT,
	CTF_OWN_CONTEXT,
	CTF_PAYLOAD,
	CTF_N_SCOPES,
	CTF_RELATIVE = CTF_N_SCOPES,
} CtfScope;

/** What an integer of a packet's head or an event's header means to the reader. */
typedef enum {
	CTF_ROLE_MAGIC,
	CTF_ROLE_STREAM_CLASS,
	CTF_ROLE_STREAM,
	CTF_ROLE_PACKET_BITS,
	CTF_ROLE_CONTENT_BITS,
	CTF_ROLE_CLOCK,
	CTF_ROLE_END_CLOCK,
	CTF_ROLE_DISCARDED,
	CTF_ROLE_PACKET_NUMBER,
	CTF_ROLE_CPU,
	CTF_ROLE_EVENT_CLASS,
	CTF_N_ROLES,
} CtfRole;

/** A place in the metadata's text, from 1. */
typedef struct {
	unsigned line, column;
} CtfPlace;

/** Names the field that holds a length or selects an option. */
typedef struct {
	CtfScope origin;
	GArray *path; // of const char *; NULL stands for the struct around
	CtfPlace place;
} CtfLocation;

typedef struct {
	uint64_t low, high; // the bits of signed ones
	const char *label;  // in an enum
	uint32_t option;    // in a variant
} CtfRange;

typedef struct CtfClass CtfClass;

typedef struct {
	const char *name; // as written
	CtfClass *class;
} CtfMember;

/** A kind of field. Many fields may share one. */
struct CtfClass {
	CtfKind kind;
	CtfOrder order;
	LttDisplay display;
	uint32_t align;		// bits
	uint32_t bits;		// of a number; of a string's code unit
	uint32_t exponent_bits; // of a float
	uint32_t length;	// of an array or text without a location
	uint32_t depth;		// of the classes in it
	unsigned roles;		// a bit for each CtfRole
	bool is_signed;
	bool is_reversed;  // its bits come in the other order than is usual for its byte order
	bool is_character; // an array of these is text
	bool is_optional;  // a variant that may select nothing
	const char *clock; // the name of the clock that it gives the value of
	const CtfLocation *location;
	GArray *members;   // of CtfMember; an array has one, its element
	GArray *ranges;	   // of CtfRange; NULL in a variant that goes by its selector's labels
	LttLabels *labels; // made from the ranges when they are first needed
};

typedef struct {
	const char *name;
	LttRatio ns_per_cycle;
	uint64_t offset_ns, offset_cycles; // less than a second of cycles
	bool counts_ns;
	bool is_from_epoch;
} CtfClock;

typedef struct {
	uint64_t id;
	const char *clock; // in CTF 1.8 the fields name it instead
	CtfClass *packet_context, *header, *context;
	CtfPlace place;
} CtfStreamClass;

typedef struct {
	uint64_t id, stream_id;
	bool names_stream;
	const char *name;
	CtfClass *context, *payload;
	CtfPlace place;
} CtfEventClass;

typedef struct {
	char *path;
	unsigned major; // 1 or 2
	CtfOrder order;
	const char *uuid;
	CtfClass *packet_header;
	GHashTable *environment;
	GArray *clocks, *streams, *events;
	GError *truncation; // why the last declaration is missing

	GPtrArray *blocks, *arrays;
	GStringChunk *strings;
} CtfMetadata;

__extension__ typedef __int128 CtfNumber; // holds any signed or unsigned value of 64 bits

/** Errors name the file, and the line and column or the offset. */
CtfMetadata *ctf_metadata_load(const char *path, GError **error);
void ctf_metadata_free(CtfMetadata *metadata);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CtfMetadata, ctf_metadata_free)

/** Returns "" for what the environment lacks. */
const char *ctf_metadata_get(const CtfMetadata *metadata, const char *name);
bool ctf_metadata_is_lttng(const CtfMetadata *metadata);

static inline bool ctf_is_zeros(const uint8_t *bytes, size_t size)
{
	return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

/* For the two parsers. They fail with %LTT_ERROR_TRUNCATED if the text ends inside a declaration. */

bool ctf_parse_tsdl(CtfMetadata *metadata, const char *text, size_t size, GError **error);
bool ctf_parse_json(CtfMetadata *metadata, const char *text, size_t size, GError **error);

/** Sets an error that begins with the line and column. Returns false. */
bool ctf_fail_at(GError **error, LttError code, CtfPlace place, const char *format, ...) G_GNUC_PRINTF(4, 5);

/* The metadata owns what these return. */
GArray *ctf_array_new(CtfMetadata *metadata, size_t element_size);
CtfLocation *ctf_location_new(CtfMetadata *metadata, CtfPlace place);
CtfClass *ctf_class_new(CtfMetadata *metadata, CtfKind kind, uint32_t align);
CtfClass *ctf_class_copy(CtfMetadata *metadata, const CtfClass *class);

/** An array of @element whose length is still to be set. */
CtfClass *ctf_class_new_array(CtfMetadata *metadata, CtfClass *element);
/** Bytes that are not interpreted; also what stands for a number of more than 64 bits. */
CtfClass *ctf_class_new_blob(CtfMetadata *metadata, uint32_t length);
void ctf_class_add(CtfClass *parent, const char *name, CtfClass *member);

static inline bool ctf_is_alignment(CtfNumber bits)
{
	return bits > 0 && bits <= LTT_MAX_CTF_ALIGNMENT && (bits & (bits - 1)) == 0;
}

/** Fails unless 0 < @frequency < 2^63. */
bool ctf_clock_set(CtfClock *clock, CtfNumber frequency, CtfNumber seconds, CtfNumber cycles);

static inline int64_t ctf_clock_ns(const CtfClock *clock, uint64_t cycles)
{
	cycles += clock->offset_cycles;
	return (int64_t)(clock->offset_ns +
			 (clock->counts_ns ? cycles : ltt_ratio_apply(&clock->ns_per_cycle, cycles)));
}

#endif
