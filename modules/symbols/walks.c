/* All threads walk the stacks of the coming samples. The main thread takes part, so state does not change
 * meanwhile. A walk only reads the caches of unwind rules and locations, since libdw is not thread-safe, and
 * ends where one has no answer. unwind.c completes it, so the result does not depend on where it ended. */
#include "config.h"

#include "unwind.h"

enum { ROUND = 256, MOST_MAPPINGS = 12 };

/** A sample that is yet to come. */
typedef struct {
	const LttEventType *type; // with the position, it identifies the event after its memory is reused
	uint64_t position;
	const LttEvent *event;
	const LttvThread *thread; // or NULL
	const Architecture *architecture;
} Coming;

/** A walk, and the mappings that it relies on. */
typedef struct {
	unsigned n_mappings;
	Walk walk;
	LttvMapping mappings[MOST_MAPPINGS];
} Attempt;

struct Walks {
	const Subscriber *subscriber;
	Coming samples[ROUND];
	Attempt attempts[ROUND];
	size_t n, current;
};

Walks *walks_new(const Subscriber *subscriber)
{
	Walks *walks = lttv_alloc(subscriber->symbols->locator.context, sizeof *walks);
	walks->subscriber = subscriber;
	return walks;
}

static const LttvMapping *rely_on_mapping(Attempt *attempt, LttvState *state, const LttvThread *thread,
					  uint64_t address)
{
	LttvMapping *copy = attempt->mappings;
	for (; copy < attempt->mappings + attempt->n_mappings; copy++)
		if (address - copy->start < copy->end - copy->start)
			return copy;
	const LttvMapping *mapping = lttv_state_mapping_at(state, thread, address);
	if (!mapping || attempt->n_mappings == MOST_MAPPINGS)
		return NULL;
	attempt->n_mappings++;
	*copy = *mapping;
	return copy;
}

static bool take_step(const Subscriber *subscriber, const LttvThread *thread, Attempt *attempt)
{
	const Symbols *symbols = subscriber->symbols;
	Walk *walk = &attempt->walk;
	bool is_in_call = walk->machine.is_in_call;
	LttvFrame frame = { machine_address(&walk->machine), .space = LTTV_SPACE_USER };
	frame.mapping = rely_on_mapping(attempt, symbols->state, thread, frame.address);
	const Table *table = frame.mapping ? known_file_table(&symbols->locator, frame.mapping) : NULL;
	if (!table || frame.address == 0 || walk->machine.is_stuck)
		return false;
	const Rules *rules = known_rules(symbols, table, instruction_offset(&frame, is_in_call));
	const LttvLocation *location = walk->locations[walk->depth] = known_location(
		&symbols->locator, table, &frame, subscriber->detail | (is_in_call ? IN_CALL : 0));
	if (!rules || (!location && walk->depth > 0) || follow_rules(rules, &walk->machine) != UNWIND_STEPPED)
		return false;
	walk->last = frame.mapping;
	return ++walk->depth < WALK_DEPTH;
}

static void walk_sample(void *data, size_t index)
{
	Walks *walks = data;
	const Coming *sample = &walks->samples[index];
	Attempt *attempt = &walks->attempts[index];
	attempt->walk.depth = attempt->n_mappings = 0;
	LttSampleData parts;
	if (!sample->thread || !ltt_event_sample(sample->event, &parts) || !parts.register_mask)
		return;
	machine_start(&attempt->walk.machine, sample->architecture, &parts);
	while (take_step(walks->subscriber, sample->thread, attempt))
		continue;
}

static void walk_round(Walks *walks, const LttEvent *first)
{
	const Symbols *symbols = walks->subscriber->symbols;
	const LttEvent *const *events;
	size_t n_events = lttv_events_ahead(symbols->locator.context, first, &events);
	walks->n = walks->current = 0;
	for (size_t i = 0; i < n_events && walks->n < ROUND; i++) {
		const LttEvent *event = events[i];
		const Sampled *sampled = lttv_accumulator_find(symbols->sampled, LTTV_KEY(event->type->id));
		if (sampled && sampled->has_stack_copies && sampled->architecture)
			walks->samples[walks->n++] =
				(Coming){ event->type, event->position, event,
					  lttv_state_find_thread(symbols->state, event->type->trace,
								 event->tid),
					  sampled->architecture };
	}
	lttv_parallel_for(symbols->locator.context, walks->n, walk_sample, walks);
}

static bool skip_to(Walks *walks, const LttEvent *event)
{
	for (; walks->current < walks->n; walks->current++) {
		const Coming *sample = &walks->samples[walks->current];
		if (sample->position == event->position && sample->type == event->type)
			return true;
	}
	return false;
}

/* The process may have mapped other code since the walk. */
static bool still_holds(const Attempt *attempt, LttvState *state, const LttvThread *thread)
{
	for (const LttvMapping *then = attempt->mappings; then < attempt->mappings + attempt->n_mappings;
	     then++) {
		const LttvMapping *now = lttv_state_mapping_at(state, thread, then->start);
		if (!now || now->start != then->start || now->end != then->end ||
		    now->offset != then->offset || now->file != then->file)
			return false;
	}
	return true;
}

const Walk *walk_of(Walks *walks, const LttvSample *sample)
{
	if (!skip_to(walks, sample->event))
		walk_round(walks, sample->event); // which it begins
	const Attempt *attempt = &walks->attempts[walks->current];
	return attempt->walk.depth > 0 &&
			       still_holds(attempt, walks->subscriber->symbols->state, sample->thread)
		       ? &attempt->walk
		       : NULL;
}
