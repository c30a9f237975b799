/* The metadata, compiled for reading: a tree of nodes to decode a scope, and a plan to step over it. */
#ifndef LTT_CTF_LAYOUT_H
#define LTT_CTF_LAYOUT_H

#include "metadata.h"

/** As a size or an offset: it differs from event to event. */
#define CTF_VARIES UINT32_MAX
/** Slot 0 is never used. */
#define CTF_NO_SLOT 0

/** One field. A value that a later field depends on is kept in a numbered slot. Sizes are in bits. */
typedef struct CtfNode {
	CtfKind kind;
	uint32_t align_mask;
	uint32_t size;	 // from its aligned start
	uint32_t length; // of an array or text without a source
	uint16_t slot;	 // where its value goes
	uint16_t source; // the slot of its length or selector
	uint16_t roles;
	bool is_big_endian, is_signed;
	bool is_plain; // an integer whose bits are its value
	bool is_open;  // its members are being compiled
	uint32_t n_members;
	struct CtfNode *members;
	LttField *field; // NULL in a packet's head and an event's header

	const char *name; // as written
	const CtfClass *class;
	const GArray *choices; // of a variant, of CtfRange
	uint32_t offset;       // from the start of its plan
} CtfNode;

typedef enum { CTF_STEP_ALIGN, CTF_STEP_STRING, CTF_STEP_SAVE, CTF_STEP_SEQUENCE, CTF_STEP_WALK } CtfStepKind;

/** Passes what has no fixed size or must be read, and then all the fields up to the next such. */
typedef struct {
	CtfStepKind kind;
	uint32_t then_skip;
	uint32_t stride; // of a sequence
	const CtfNode *node;
} CtfStep;

/** What is known of a position in a packet: it is @rest more than a multiple of @modulus. */
typedef struct {
	uint32_t modulus, rest;
} CtfPhase;

typedef struct {
	uint32_t align_mask; // 0 if it is sure to begin aligned
	uint32_t skip;	     // before the first step
	uint32_t n_steps;
	CtfStep *steps;

	uint32_t n_scopes;
	CtfNode *scopes[2];
	bool stands_alone; // it can be decoded from the event's data, without what comes before
	uint32_t lead;	   // then: the bytes from its start to the event's data
	uint32_t rest;	   // and of its start's phase
} CtfPlan;

typedef struct CtfStreamLayout CtfStreamLayout;

/** A context field that gives the thread, the process or the CPU. */
typedef struct {
	uint32_t offset; // in bytes from the context's start, if it is an int32_t of this machine
	uint32_t slot;	 // else
} CtfTaskId;

typedef struct CtfEventLayout {
	CtfPlan context, payload;
	CtfTaskId tid, pid, cpu;
	bool names_task;
	bool needs_header; // for a length or a selector
	uint32_t n_slots;
	const LttEventType *type;
	const struct CtfEventLayout *rival; // the next one that is declared with the same id
	const CtfStreamLayout *stream;
} CtfEventLayout;

/** Takes an integer out of the 8 bytes that it lies in. */
typedef struct {
	uint64_t mask;
	uint32_t offset; // bytes from the start of the header
	uint32_t shift;
} CtfExtract;

/**
 * An event header that is just an id and a time, read without a walk. For the few events that need more,
 * LTTng has an id that says so.
 */
typedef struct {
	uint32_t size; // bits; 0 if the header is of another shape
	bool swap;
	CtfExtract id, time;
	uint32_t time_align_mask; // if the time is aligned more strictly than the header; it is then the last
	uint64_t last_id;
} CtfShortHeader;

typedef struct CtfLayout CtfLayout;

struct CtfStreamLayout {
	const CtfStreamClass *class;
	CtfLayout *layout;
	const CtfClock *clock; // NULL if events have no time
	CtfNode *packet_context, *header;
	CtfShortHeader short_header;
	uint32_t n_slots;    // up to the end of the header
	uint64_t implied_id; // of events whose header has none

	GHashTable *events;		    // by id
	const CtfEventLayout **by_small_id; // filled atomically
	uint32_t n_small_ids;
};

/** What all the metadata files of one trace share. */
typedef struct {
	LttTrace *trace;
	GMutex lock; // over compiling, which goes on while streams are read
	size_t n_nodes, n_types;
} CtfCompiler;

struct CtfLayout {
	const CtfMetadata *metadata;
	CtfCompiler *compiler;
	CtfNode *packet_header;
	GHashTable *streams;	 // by id
	uint64_t implied_id;	 // of streams whose packets have none
	uint32_t n_packet_slots; // the most that any packet's head takes
	bool has_magic, magic_is_big_endian;
};

/** The trace owns the result. Errors name the metadata file. */
CtfLayout *ctf_layout_new(CtfCompiler *compiler, const CtfMetadata *metadata, GError **error);

/** Compiles the event class if it is needed for the first time. May be called on any thread. */
const CtfEventLayout *ctf_layout_find_event(const CtfStreamLayout *stream, uint64_t id, GError **error);

/** Turns the classes of successive scopes into nodes. */
typedef struct {
	CtfCompiler *compiler;
	const CtfMetadata *metadata;
	CtfNode *scopes[CTF_N_SCOPES];
	uint32_t n_slots;
	CtfScope earliest_source[CTF_N_SCOPES]; // the first scope that each depends on
	const char *clock;			// that the fields with the role of a clock name

	CtfScope scope;
	CtfNode *structs[LTT_MAX_NESTING + 1]; // those that are open
	uint32_t n_structs;
	CtfPlace place;
} CtfBuilder;

/** Sets the builder's @scope. The fields of a context or payload become members of @parent. */
bool ctf_build_scope(CtfBuilder *builder, CtfScope scope, const CtfClass *class, LttField *parent,
		     GError **error);

/** Makes the plans of @event, and places the fields that have a fixed offset. */
void ctf_plan_event(CtfEventLayout *event, CtfBuilder *builder);
CtfShortHeader ctf_plan_header(const CtfNode *header);

#endif
