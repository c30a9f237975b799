#include "config.h"

#include "unwind.h"

/* The trace itself names the functions that are inlined at @frame, in the @n frames before it. */
static G_GNUC_NO_INLINE void add_named_inlined(Subscriber *subscriber, const LttvThread *thread,
					       const LttvFrame *frame, size_t n)
{
	Locator *locator = &subscriber->symbols->locator;
	const LttvLocation *location = locate(locator, thread, frame, subscriber->detail & WITH_SYMBOL);
	for (size_t i = 1; i <= n && subscriber->detail & WITH_INLINED; i++) {
		const char *name = shown_name(locator, (frame - i)->mapping->symbol);
		if (name)
			location = intern_location(locator, (LttvLocation){ name, location->dso,
									    .space = location->space,
									    .outer = location });
	}
	frames_add_inlined(&subscriber->frames, location);
}

static void add_callers(const Binding *binding, const LttvSample *sample)
{
	Subscriber *subscriber = binding->subscriber;
	const LttvFrame *chain;
	prefetch_location(&subscriber->symbols->locator,
			  &sample->frame); // the callers' are mostly in the cache
	size_t depth = lttv_state_callchain(subscriber->symbols->state, sample, &chain);
	for (size_t i = 0, n_inlined = 0; i < depth; i++) {
		if (LTT_UNLIKELY(chain[i].mapping && chain[i].mapping->is_inlined)) {
			n_inlined++;
			continue;
		}
		if (LTT_UNLIKELY(n_inlined > 0))
			add_named_inlined(subscriber, sample->thread, &chain[i], n_inlined);
		else // the first user address after the kernel's is where the thread was interrupted
			add_functions(subscriber, &subscriber->frames, sample->thread, &chain[i],
				      i > 0 && chain[i].space == chain[i - 1].space);
		n_inlined = 0;
	}
	bool has_user_callers = depth > 1 && chain[depth - 1].space == LTTV_SPACE_USER;
	if (binding->sampled->has_stack_copies && !has_user_callers)
		unwind_user_stack(subscriber, binding->sampled->architecture, sample);
}

uint64_t read_stack(const Binding *binding, const LttEvent *event, LttvStack *stack)
{
	Subscriber *subscriber = binding->subscriber;
	const LttvSample *sample = lttv_state_sample(subscriber->symbols->state, event);
	const LttvThread *thread = sample->thread;
	bool has_callers = subscriber->flags & LTTV_STACK_CALLERS;
	subscriber->frames.length = 0;
	if (has_callers)
		add_callers(binding, sample);
	else
		add_functions(subscriber, &subscriber->frames, thread, &sample->frame, false);
	subscriber->n_stacks++;

	bool is_known = sample->tid != LTT_UNKNOWN;
	*stack = (LttvStack){ .event = binding->sampled->event,
			      .profile = binding->sampled->profile,
			      .type = event->type,
			      .thread = thread,
			      .comm = is_known ? thread->name : NULL,
			      .tid = sample->tid,
			      .pid = event->pid == LTT_UNKNOWN && is_known ? thread->pid : event->pid,
			      .cpu = sample->cpu,
			      .time = event->time,
			      .address = sample->frame.address,
			      .weight = sample->period,
			      .samples = 1,
			      .depth = subscriber->frames.length,
			      .frames = subscriber->frames.at };
	if (LTT_UNLIKELY(binding->sampled->timebase))
		name_by_timebase(subscriber->symbols, binding->sampled, event, stack);
	return LTT_UNLIKELY(subscriber->may_be_deferred) && has_callers ? deferred_cookie(event) : 0;
}

/* Each counter that was read with the sample weighs its increase, as in perf. */
static void deliver_counters(Subscriber *subscriber, const LttEvent *event, LttvStack stack, uint64_t cookie)
{
	Symbols *symbols = subscriber->symbols;
	LttSampleData parts;
	ltt_event_sample(event, &parts);
	LttvStack leader = stack;
	for (size_t i = 0; i < parts.n_counters; i++) {
		stack.type = parts.counters[i].type;
		stack.weight = g_array_index(symbols->increases, uint64_t, i);
		if (stack.type == event->type) {
			leader.weight = stack.weight;
		} else if (stack.type && stack.weight > 0) {
			const Sampled *member = sampled_of(symbols, stack.type);
			stack.event = member->event;
			stack.profile = member->profile;
			deliver(subscriber, &stack, cookie);
		}
	}
	deliver(subscriber, &leader, cookie);
}

static void take_sample(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Subscriber *subscriber = binding->subscriber;
	LttvStack stack;
	uint64_t cookie = read_stack(binding, event, &stack);
	if (LTT_UNLIKELY(binding->sampled->has_counters) && subscriber->flags & LTTV_STACK_MEMBERS)
		deliver_counters(subscriber, event, stack, cookie);
	else
		deliver(subscriber, &stack, cookie);
}

static Detail detail_of(const Symbols *symbols, LttvStackFlags flags)
{
	if (!(flags & (LTTV_STACK_SYMBOLS | LTTV_STACK_LINES)))
		return 0;
	return WITH_SYMBOL | (flags & LTTV_STACK_LINES ? WITH_LINE : 0) |
	       (flags & LTTV_STACK_CALLERS && !symbols->omits_inlined ? WITH_INLINED : 0);
}

void stacks_subscribe(LttvSymbolizer *interface, LttvStackFlags flags, LttvStackFunc func, void *data)
{
	Symbols *symbols = (Symbols *)interface;
	LttvContext *context = symbols->locator.context;
	if (!symbols->subscribers) {
		symbols->state = lttv_state_get(context);
		symbols->sampled = lttv_accumulator_new(context, 1, sizeof(Sampled), NULL);
		symbols->counters = lttv_accumulator_new(context, 2, sizeof(uint64_t), NULL);
		symbols->rules = rule_cache_new(context);
		symbols->increases = g_array_new(false, false, sizeof(uint64_t));
		symbols->values = ltt_values_new();
	}
	Subscriber *subscriber = lttv_alloc(context, sizeof *subscriber);
	*subscriber =
		(Subscriber){ symbols->subscribers, symbols, flags, detail_of(symbols, flags), func, data };
	symbols->subscribers = subscriber;
	deferred_start(subscriber);
	if (flags & LTTV_STACK_OFF_CPU)
		off_cpu_start(subscriber);
}

void stacks_bind(Symbols *symbols, const LttEventType *type)
{
	LttvContext *context = symbols->locator.context;
	bool is_sample = symbols->subscribers && lttv_state_meaning(symbols->state, type)->is_sample;
	const Sampled *sampled = is_sample ? sampled_of(symbols, type) : NULL;
	if (sampled && sampled->has_counters)
		lttv_add_hook(context, type, BEFORE_FILTER, follow_counters, symbols);
	for (Subscriber *subscriber = symbols->subscribers; subscriber; subscriber = subscriber->next) {
		deferred_bind(subscriber, type);
		if (!sampled)
			continue;
		if (sampled->has_stack_copies && !subscriber->walks)
			subscriber->walks = walks_new(subscriber);
		Binding *binding = lttv_alloc(context, sizeof *binding);
		*binding = (Binding){ subscriber, sampled };
		if (subscriber->flags & LTTV_STACK_OFF_CPU)
			off_cpu_bind(binding);
		else
			lttv_add_hook(context, type, LTTV_PRIORITY_DEFAULT, take_sample, binding);
	}
}

void note_ending(Subscriber *subscriber, UnwindResult ending, const char *file)
{
	if (subscriber->endings[ending]++ == 0)
		subscriber->first_file[ending] = file;
}

static void report_endings(const Subscriber *subscriber)
{
	static const char *const causes[N_UNWIND_RESULTS] = {
		[UNWIND_SHORT_COPY] =
			"the stack is deeper than its copy; record with --call-graph dwarf,65528",
		[UNWIND_NO_FILE] = "the code's file is unknown or missing",
		[UNWIND_NO_RULE] = "the code has no unwind information",
#ifdef HAVE_DW
		[UNWIND_UNSUPPORTED] = "only 64-bit x86 and Arm are unwound; record with --call-graph fp",
#else
		[UNWIND_UNSUPPORTED] = "lttv was built without libdw",
#endif
		[UNWIND_NO_USER_STACK] = "the deferred user stack did not arrive",
	};
	for (UnwindResult ending = 0; ending < N_UNWIND_RESULTS; ending++) {
		uint64_t count = subscriber->endings[ending];
		const char *file = subscriber->first_file[ending];
		if (count == 0 || !causes[ending])
			continue;
		char share[G_ASCII_DTOSTR_BUF_SIZE];
		g_ascii_formatd(share, sizeof share, "%.2f",
				100.0 * (double)count / (double)subscriber->n_stacks);
		lttv_warn(subscriber->symbols->locator.context,
			  "%" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT
			  " stacks (%s%%) lack their outer callers: %s%s%s",
			  count, subscriber->n_stacks, share, causes[ending], file ? ", first in " : "",
			  file ? file : "");
	}
}

/* All subscribers read the same stacks, so one speaks for all. */
static const Subscriber *first_with(const Symbols *symbols, LttvStackFlags flag)
{
	const Subscriber *subscriber = symbols->subscribers;
	while (subscriber && !(subscriber->flags & flag))
		subscriber = subscriber->next;
	return subscriber;
}

void stacks_finish(const Symbols *symbols)
{
	if (first_with(symbols, LTTV_STACK_CALLERS))
		report_endings(first_with(symbols, LTTV_STACK_CALLERS));
	if (first_with(symbols, LTTV_STACK_OFF_CPU))
		off_cpu_finish(first_with(symbols, LTTV_STACK_OFF_CPU));
}

void stacks_clear(Symbols *symbols)
{
	for (Subscriber *subscriber = symbols->subscribers; subscriber; subscriber = subscriber->next) {
		g_free(subscriber->frames.at);
		g_free(subscriber->joined.at);
	}
	g_clear_pointer(&symbols->increases, g_array_unref);
	ltt_values_free(symbols->values);
}
