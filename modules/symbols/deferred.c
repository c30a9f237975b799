/* With --call-graph fp,defer a sample has only its kernel frames and a cookie. The kernel writes the user
 * stack once, when the thread returns to user space, and until then its samples wait here. */
#include "config.h"

#include "stacks.h"

#include <ltt/limits.h>

/** The stacks of one thread. */
typedef struct {
	uint64_t cookie;
	GArray *stacks; // of LttvStack
	Frames frames;	// theirs, one stack after another
	size_t n_samples;
} Waiting;

/** The data of the hook for the user stacks. */
typedef struct {
	Subscriber *subscriber;
	const LttField *cookie, *callchain;
} Record;

static size_t size_of(size_t n_stacks, size_t n_frames)
{
	return n_stacks * sizeof(LttvStack) + n_frames * sizeof(void *);
}

static void waiting_clear(void *data)
{
	Waiting *waiting = data;
	g_array_unref(waiting->stacks);
	g_free(waiting->frames.at);
}

static void add_user_part(Subscriber *subscriber, Frames *frames, const LttvStack *stack,
			  const LttValue *chain)
{
	// A sample in user space has its own address already.
	bool is_first = true, has_first = frames->at[0]->space == LTTV_SPACE_USER;
	LTT_FOR_EACH_PART(address, chain) {
		if (address->u >= LTT_CHAIN_FIRST_MARKER)
			continue;
		LttvFrame frame = { address->u,
				    lttv_state_mapping_at(subscriber->symbols->state, stack->thread,
							  address->u),
				    LTTV_SPACE_USER };
		if (!(is_first && has_first && address->u == stack->address))
			add_functions(subscriber, frames, stack->thread, &frame, !is_first);
		is_first = false;
	}
}

/* @chain is NULL if the user stack is lost. */
static void release(Subscriber *subscriber, Waiting *waiting, const LttValue *chain)
{
	Frames *whole = &subscriber->joined;
	const LttvLocation *const *own = waiting->frames.at;
	for (guint i = 0; i < waiting->stacks->len; i++) {
		LttvStack stack = g_array_index(waiting->stacks, LttvStack, i);
		whole->length = 0;
		frames_append(whole, own, stack.depth);
		own += stack.depth;
		if (chain)
			add_user_part(subscriber, whole, &stack, chain);
		stack.frames = whole->at;
		stack.depth = whole->length;
		subscriber->func(subscriber->data, &stack);
	}
	for (; !chain && waiting->n_samples > 0; waiting->n_samples--)
		note_ending(subscriber, UNWIND_NO_USER_STACK, NULL);
	subscriber->deferred_bytes -= size_of(waiting->stacks->len, waiting->frames.length);
	g_array_set_size(waiting->stacks, 0);
	waiting->frames.length = waiting->n_samples = 0;
}

uint64_t deferred_cookie(const LttEvent *event)
{
	LttSampleData data;
	ltt_event_sample(event, &data);
	return data.depth >= 2 && data.callchain[data.depth - 2] == LTT_CHAIN_DEFERRED
		       ? data.callchain[data.depth - 1]
		       : 0;
}

void defer(Subscriber *subscriber, const LttvStack *stack, uint64_t cookie)
{
	Waiting *waiting = lttv_accumulator_get(subscriber->deferred, LTTV_KEY((uintptr_t)stack->thread));
	if (!waiting->stacks)
		waiting->stacks = g_array_new(false, false, sizeof(LttvStack));
	if (waiting->cookie != cookie || subscriber->deferred_bytes > LTT_MAX_DEFERRED_STACKS)
		release(subscriber, waiting, NULL);
	waiting->cookie = cookie;
	// The members of a group, and the parts of a time off CPU, are one sample.
	guint n = waiting->stacks->len;
	waiting->n_samples +=
		stack->samples &&
		(n == 0 || g_array_index(waiting->stacks, LttvStack, n - 1).time != stack->time);
	g_array_append_vals(waiting->stacks, stack, 1);
	frames_append(&waiting->frames, stack->frames, stack->depth);
	subscriber->deferred_bytes += size_of(1, stack->depth);
}

static void take_user_stack(void *data, const LttEvent *event)
{
	const Record *record = data;
	Subscriber *subscriber = record->subscriber;
	Symbols *symbols = subscriber->symbols;
	Waiting *waiting = lttv_accumulator_find(subscriber->deferred,
						 LTTV_KEY((uintptr_t)lttv_state_thread(symbols->state)));
	if (!waiting || waiting->cookie != (uint64_t)ltt_event_int(event, record->cookie))
		return;
	const LttValue *fields = ltt_event_decode(event, event->type->fields, symbols->values);
	LTT_FOR_EACH_PART(value, fields)
		if (value->field == record->callchain)
			release(subscriber, waiting, value);
}

static void forget_thread(void *data, const LttvFact *fact)
{
	Subscriber *subscriber = data;
	Waiting *waiting = lttv_accumulator_find(subscriber->deferred, LTTV_KEY((uintptr_t)fact->thread));
	if (!waiting)
		return;
	release(subscriber, waiting, NULL);
	lttv_accumulator_remove(subscriber->deferred, waiting);
}

void deferred_start(Subscriber *subscriber)
{
	Symbols *symbols = subscriber->symbols;
	subscriber->deferred =
		lttv_accumulator_new(symbols->locator.context, 1, sizeof(Waiting), waiting_clear);
	lttv_state_on_fact(symbols->state, LTTV_FACT_FORGET, forget_thread, subscriber);
}

/* A filter that keeps the sample need not keep this record. */
void deferred_bind(Subscriber *subscriber, const LttEventType *type)
{
	if (strcmp(type->name, "perf.callchain_deferred") != 0)
		return;
	LttvContext *context = subscriber->symbols->locator.context;
	subscriber->may_be_deferred = true;
	Record *record = lttv_alloc(context, sizeof *record);
	*record = (Record){ subscriber, ltt_event_type_field(type, "cookie"),
			    ltt_event_type_field(type, "callchain") };
	lttv_add_hook(context, type, BEFORE_FILTER, take_user_stack, record);
}
