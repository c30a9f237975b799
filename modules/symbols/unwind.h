/* perf record --call-graph dwarf saves the user registers and the top of the stack. This walks that copy. */
#ifndef SYMBOLS_UNWIND_H
#define SYMBOLS_UNWIND_H

#include "stacks.h"

/* unwind.c */

const Architecture *architecture_of(const LttTrace *trace);
void machine_start(Machine *machine, const Architecture *architecture, const LttSampleData *data);

LttvAccumulator *rule_cache_new(LttvContext *context);

/** Appends the user frames of @sample to the subscriber's, which end in its kernel frames or are its own. */
void unwind_user_stack(Subscriber *subscriber, const Architecture *architecture, const LttvSample *sample);

static inline uint64_t machine_address(const Machine *machine)
{
	const Architecture *architecture = machine->architecture;
	return machine->registers[architecture->program_counter] & architecture->address_mask;
}

/** Returns: where the current instruction of @frame is in its file. */
static inline uint64_t instruction_offset(const LttvFrame *frame, bool is_in_call)
{
	return frame->address - is_in_call - frame->mapping->start + frame->mapping->offset;
}

/** Returns: (nullable): the rules at the file @offset, if they are cached. It changes nothing. */
static inline const Rules *known_rules(const Symbols *symbols, const Table *table, uint64_t offset)
{
	Rules *const *rules = lttv_accumulator_find(symbols->rules, LTTV_KEY((uintptr_t)table, offset));
	return rules ? *rules : NULL;
}

/* walks.c */

enum { WALK_DEPTH = 128 };

/** The inner frames of a sample's user stack, as far as they could be found in advance. */
typedef struct {
	Machine machine;			   // in the frame that follows them
	const LttvMapping *last;		   // of the outermost
	unsigned depth;				   // at least 1
	const LttvLocation *locations[WALK_DEPTH]; // of each but the innermost
} Walk;

typedef struct Walks Walks;

Walks *walks_new(const Subscriber *subscriber);

/** In a hook of @sample. Returns: (transfer none) (nullable): its walk, valid until the hook returns. */
const Walk *walk_of(Walks *walks, const LttvSample *sample);

#endif
