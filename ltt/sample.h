/* The parts of a profiler's sample that are too large to be fields, or are read too often to be decoded. */
#ifndef LTT_SAMPLE_H
#define LTT_SAMPLE_H

#include <ltt/event.h>

G_BEGIN_DECLS
#pragma GCC visibility push(default)

/* From LTT_CHAIN_FIRST_MARKER up, a value in a call chain says whose addresses follow. */
#define LTT_CHAIN_FIRST_MARKER ((uint64_t)-4095)
#define LTT_CHAIN_KERNEL ((uint64_t)-128)
#define LTT_CHAIN_USER ((uint64_t)-512)
/** The next value is no address, but the cookie of a later event that has the user stack. */
#define LTT_CHAIN_DEFERRED ((uint64_t)-640)

typedef struct {
	uint64_t from, to, flags;
} LttBranch;

/** A counter that was read with the sample. */
typedef struct {
	uint64_t value;		  // since it was enabled
	uint64_t id;		  // an event has a counter for each CPU or thread
	const LttEventType *type; // the event that it counts, or NULL
} LttCounter;

/** Valid as long as its event. Numbers are in the host's byte order. These structures keep their sizes. */
typedef struct LttSampleData {
	const uint64_t *callchain; // innermost first
	size_t depth;
	const LttBranch *calls; // the calls that have not returned (LBR), innermost first
	size_t n_calls;
	const LttCounter *counters;
	size_t n_counters;

	const uint64_t *registers; // of user space: one for each bit of the mask, by perf's numbering
	uint64_t register_mask;	   // 0 if there are none
	bool is_32_bit;
	const uint64_t *stack; // a copy of the user stack, from the stack pointer up
	size_t stack_words;
} LttSampleData;

/** May be called on any thread. Returns: false, with @data empty, if @event has no such parts. */
bool ltt_event_sample(const LttEvent *event, LttSampleData *data);

#pragma GCC visibility pop
G_END_DECLS
#endif
