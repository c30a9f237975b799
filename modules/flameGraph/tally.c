#include "config.h"

#include "tally.h"

enum { SLOT_BITS = 15, DELAY = 4, DEEPEST_DELAYED = 256 };

/** The sums of the last stack with one index. With the index, the tag makes a fingerprint of 79 bits. */
typedef struct {
	uint64_t tag;
	Frame *innermost; // NULL if it is unused
	uint64_t weight, samples;
} Slot;

/** A stack that waits while its slot is fetched from memory. */
typedef struct {
	Slot *slot; // NULL if there is none
	uint64_t tag;
	Frame *thread;
	uint64_t weight, samples;
	size_t depth;
	const LttvLocation *locations[DEEPEST_DELAYED];
} Delayed;

struct Tally {
	Slot slots[1 << SLOT_BITS];
	Frames *frames;
	size_t n_added;
	Delayed delayed[DELAY];
};

Tally *tally_new(LttvContext *context, Frames *frames)
{
	Tally *tally = lttv_alloc(context, sizeof *tally);
	tally->frames = frames;
	return tally;
}

static FrameKind kind_of(const LttvLocation *location)
{
	return location->space != LTTV_SPACE_USER ? FRAME_KERNEL
	       : location->outer		  ? FRAME_INLINED
						  : FRAME_USER;
}

static Frame *find_innermost(Frames *frames, Frame *frame, const LttvLocation *const *locations, size_t depth)
{
	while (depth-- > 0)
		frame = frames_find(frames, frame, locations[depth]->label, kind_of(locations[depth]));
	return frame;
}

static void add_sums(const Slot *slot)
{
	if (!slot->innermost)
		return;
	slot->innermost->own_weight += slot->weight;
	slot->innermost->samples += slot->samples;
}

static void add_delayed(Frames *frames, const Delayed *stack)
{
	Slot *slot = stack->slot;
	if (!slot)
		return;
	if (LTT_UNLIKELY(slot->tag != stack->tag || !slot->innermost)) {
		add_sums(slot);
		*slot = (Slot){ stack->tag,
				find_innermost(frames, stack->thread, stack->locations, stack->depth) };
	}
	slot->weight += stack->weight;
	slot->samples += stack->samples;
}

static inline uint64_t mix(uint64_t hash, const void *pointer, uint64_t odd)
{
	return (hash ^ hash >> 32 ^ (uintptr_t)pointer) * odd;
}

void tally_add(Tally *tally, Frame *thread, const LttvStack *stack)
{
	if (LTT_UNLIKELY(stack->depth > DEEPEST_DELAYED)) {
		add_sums(&(Slot){ 0, find_innermost(tally->frames, thread, stack->frames, stack->depth),
				  stack->weight, stack->samples });
		return;
	}
	Delayed *delayed = &tally->delayed[tally->n_added++ % DELAY];
	add_delayed(tally->frames, delayed);
	const uint64_t for_index = UINT64_C(0x9e3779b97f4a7c15), for_tag = UINT64_C(0xd6e8feb86659fd93);
	uint64_t index = mix(0, thread, for_index), tag = mix(0, thread, for_tag);
	for (size_t i = 0; i < stack->depth; i++) {
		const LttvLocation *location = delayed->locations[i] = stack->frames[i];
		index = mix(index, location, for_index);
		tag = mix(tag, location, for_tag);
	}
	delayed->slot = &tally->slots[index >> (64 - SLOT_BITS)];
	__builtin_prefetch(delayed->slot);
	delayed->tag = tag;
	delayed->thread = thread;
	delayed->weight = stack->weight;
	delayed->samples = stack->samples;
	delayed->depth = stack->depth;
}

void tally_finish(Tally *tally)
{
	for (size_t i = 0; i < DELAY; i++)
		add_delayed(tally->frames, &tally->delayed[(tally->n_added + i) % DELAY]);
	for (size_t i = 0; i < G_N_ELEMENTS(tally->slots); i++)
		add_sums(&tally->slots[i]);
}
