/* From samples to the stacks that lttv_on_stack() delivers. */
#ifndef SYMBOLS_STACKS_H
#define SYMBOLS_STACKS_H

#include "call-frames.h"
#include "locations.h"

typedef struct Subscriber Subscriber;

enum { BEFORE_FILTER = LTTV_PRIORITY_FILTER - 1 };

/** The state of the module. */
typedef struct {
	LttvSymbolizer interface;
	const char *kallsyms_path;
	bool omits_inlined;
	Locator locator;

	LttvState *state;
	Subscriber *subscribers;
	LttvAccumulator *sampled;  // of Sampled, by the id of the type
	LttvAccumulator *counters; // the last value, by trace and counter
	GArray *increases;	   // of uint64_t: of each counter of the current sample
	LttValues *values;
	LttvAccumulator *rules; // of Rules *, by table and file offset
} Symbols;

/** A type of event that is sampled. */
typedef struct {
	const LttEventType *type;
	const char *event, *profile;
	const LttField *timebase; // names the event of each sample, or NULL
	bool has_counters;
	bool has_stack_copies;
	const Architecture *architecture; // NULL if they cannot be unwound
} Sampled;

/** A list of locations that is reused. */
typedef struct {
	const LttvLocation **at;
	size_t length, capacity;
} Frames;

struct Subscriber {
	Subscriber *next;
	Symbols *symbols;
	LttvStackFlags flags;
	Detail detail;
	LttvStackFunc func;
	void *data;

	Frames frames;		   // of the current stack
	struct Walks *walks;	   // NULL unless a trace has stack copies
	LttvAccumulator *deferred; // the stacks that wait for their user part, by thread
	bool may_be_deferred;
	size_t deferred_bytes;
	Frames joined;		      // of such a stack and its user part
	LttvAccumulator *switch_outs; // by thread
	const char *off_cpu, *kernel; // LTTV_OFF_CPU and LTT_KERNEL_IMAGE, interned
	bool has_off_cpu;

	uint64_t endings[N_UNWIND_RESULTS]; // stacks, by how their unwinding ended
	const char *first_file[N_UNWIND_RESULTS];
	uint64_t n_stacks;
};

static inline void frames_add(Frames *frames, const LttvLocation *location)
{
	if (LTT_UNLIKELY(frames->length == frames->capacity)) {
		frames->capacity = MAX(2 * frames->capacity, 16);
		frames->at = g_renew(const LttvLocation *, frames->at, frames->capacity);
	}
	frames->at[frames->length++] = location;
}

static inline void frames_append(Frames *frames, const LttvLocation *const *locations, size_t n)
{
	for (size_t i = 0; i < n; i++)
		frames_add(frames, locations[i]);
}

/** Appends @location and the functions that it is inlined into. */
static inline void frames_add_inlined(Frames *frames, const LttvLocation *location)
{
	for (; location; location = location->outer)
		frames_add(frames, location);
}

/** Appends the functions at @frame to @frames: those that are inlined, and the one around them. */
G_ALWAYS_INLINE static inline void add_functions(const Subscriber *subscriber, Frames *frames,
						 const LttvThread *thread, const LttvFrame *frame,
						 bool is_in_call)
{
	Locator *locator = &subscriber->symbols->locator;
	const LttvLocation *location =
		locate(locator, thread, frame, subscriber->detail | (is_in_call ? IN_CALL : 0));
	if (locator->has_inlined)
		frames_add_inlined(frames, location);
	else // which saves a cache miss
		frames_add(frames, location);
}

/* events.c */

const Sampled *sampled_of(Symbols *symbols, const LttEventType *type);
/** Names the event of @stack after the timebase of its sample. */
void name_by_timebase(const Symbols *symbols, const Sampled *sampled, const LttEvent *event,
		      LttvStack *stack);
/** A hook for every sample that has counters. It sets the increases. */
void follow_counters(void *symbols, const LttEvent *event);

/* stacks.c */

void stacks_subscribe(LttvSymbolizer *interface, LttvStackFlags flags, LttvStackFunc func, void *data);
void stacks_bind(Symbols *symbols, const LttEventType *type);
void stacks_finish(const Symbols *symbols);
void stacks_clear(Symbols *symbols);

/** The data of a sample's hook. */
typedef struct {
	Subscriber *subscriber;
	const Sampled *sampled;
} Binding;

/** Fills @stack, whose frames are the subscriber's. Returns: the cookie of its deferred user stack, or 0. */
uint64_t read_stack(const Binding *binding, const LttEvent *event, LttvStack *stack);

void note_ending(Subscriber *subscriber, UnwindResult ending, const char *file);

/* deferred.c */

void deferred_start(Subscriber *subscriber);
void deferred_bind(Subscriber *subscriber, const LttEventType *type);
/** Returns: 0 unless the user stack of the sample is deferred. */
uint64_t deferred_cookie(const LttEvent *event);
/** Copies @stack, and delivers it when the user stack of @cookie has come. */
void defer(Subscriber *subscriber, const LttvStack *stack, uint64_t cookie);

static inline void deliver(Subscriber *subscriber, const LttvStack *stack, uint64_t cookie)
{
	if (LTT_UNLIKELY(cookie))
		defer(subscriber, stack, cookie);
	else
		subscriber->func(subscriber->data, stack);
}

/* off-cpu.c */

void off_cpu_start(Subscriber *subscriber);
void off_cpu_bind(Binding *binding);
void off_cpu_finish(const Subscriber *subscriber);

#endif
