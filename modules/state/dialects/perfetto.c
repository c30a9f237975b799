/* Perfetto: ftrace's events, and beside them process trees and track events. */
#include "../rules/marks.h"
#include "ftrace.h"

#include <lttv/rules.h>

/** The fields of a track event that have no role. Its details come first. */
enum { CATEGORY = N_DETAIL_KINDS, TRACK, TRACK_NAME, VALUE, DOUBLE_VALUE, CPU, N_TRACK_FIELDS };

static void prepare_track_event(Binding *binding)
{
	// clang-format off
	static const char *const names[N_TRACK_FIELDS] = {
		[DETAIL_ARGUMENT] = "?args", [DETAIL_FLOW] = "?flows", [DETAIL_ENDING_FLOW] = "?ending_flows",
		[CATEGORY] = "?category", [TRACK] = "?track", [TRACK_NAME] = "?track_name", [VALUE] = "?value",
		[DOUBLE_VALUE] = "?double_value", [CPU] = "?cpu",
	};
	// clang-format on
	binding->own = lttv_alloc(binding->trace->state->context, sizeof(const LttField *[N_TRACK_FIELDS]));
	lttv_match_fields(binding->type, names, N_TRACK_FIELDS, binding->own);
}

static const GString *details_of(const Binding *binding, const LttEvent *event)
{
	const LttField *const *fields = binding->own;
	GString *packed = mark_details_buffer(binding->trace);
	if (!packed)
		return NULL;
	const LttValue *values = ltt_event_decode(event, event->type->fields, binding->trace->state->values);
	LTT_FOR_EACH_PART(value, values)
		for (DetailKind kind = 0; kind < N_DETAIL_KINDS; kind++)
			if (value->field == fields[kind])
				details_pack_list(packed, kind, value);
	return packed;
}

static bool read_optional(const LttEvent *event, const LttField *field, LttValue *value)
{
	return field && ltt_event_value(event, field, value);
}

static void apply_track_event(const Binding *binding, const LttEvent *event, MarkKind kind)
{
	const LttField *const *fields = binding->own;
	Trace *trace = binding->trace;
	Cpu *cpu = event_cpu(trace, event);
	Thread *thread = event_thread(trace, cpu, event);
	LttValue owner, track, real;
	if (!wants_marks(trace) ||
	    read_optional(event, fields[CPU], &owner)) // system/counters.c takes a CPU's
		return;
	bool has_track = read_optional(event, fields[TRACK], &track);
	bool is_real = read_optional(event, fields[DOUBLE_VALUE], &real);
	MarkText name = mark_text_of(event, binding->fields[ROLE_NAME]);
	Mark mark = { .kind = kind,
		      .name = name,
		      .category = mark_text_of(event, fields[CATEGORY]),
		      .track_name = kind == MARK_COUNTER ? name : mark_text_of(event, fields[TRACK_NAME]),
		      .details = kind == MARK_COUNTER ? NULL : details_of(binding, event),
		      .tid = event->tid,
		      .pid = event->pid,
		      .is_async = has_track,
		      .track = has_track ? track.u : 0,
		      .value = is_real ? real.f : (double)ltt_event_int(event, fields[VALUE]) };
	apply_mark(trace, cpu, event, thread, &mark);
}

static void apply_begin(void *data, const LttEvent *event)
{
	apply_track_event(data, event, MARK_BEGIN);
}

static void apply_end(void *data, const LttEvent *event)
{
	apply_track_event(data, event, MARK_END);
}

static void apply_instant(void *data, const LttEvent *event)
{
	apply_track_event(data, event, MARK_INSTANT);
}

static void apply_counter(void *data, const LttEvent *event)
{
	apply_track_event(data, event, MARK_COUNTER);
}

/* A thread never changes its process, so the tid has been reused, though no exit or fork was traced. One that
 * is running is the new thread already. One that has never run may be Chrome's, whose sandboxes repeat tids.
 */
static bool is_of_another_process(const Thread *thread, const LttEvent *event)
{
	return thread && event->tid > 0 && event->pid != LTT_UNKNOWN && thread->base.pid != LTT_UNKNOWN &&
	       thread->base.pid != event->pid && thread->base.cpu != LTT_UNKNOWN &&
	       thread->base.status != LTTV_STATUS_RUN;
}

/* The reader gives what the tracer first found out about a thread before all events, even before its fork. */
static Thread *described_thread(const Binding *binding, const LttEvent *event)
{
	Cpu *cpu = event_cpu(binding->trace, event);
	if (is_of_another_process(thread_find(binding->trace, cpu, event->tid), event))
		thread_add(binding->trace, cpu, event->tid)->base.start = event->time;
	Thread *thread = event_thread(binding->trace, cpu, event);
	thread->is_announced |= event->time == LTT_NO_TIME;
	return event->tid > 0 ? thread : NULL;
}

static void apply_thread(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Thread *thread = described_thread(binding, event);
	if (thread)
		rename_from(binding, ROLE_NAME, event, thread);
}

static void apply_process(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Thread *leader = described_thread(binding, event);
	if (!leader)
		return;
	MarkText name = mark_text_of(event, binding->fields[ROLE_NAME]);
	if (name.length > 0)
		leader->process_name = state_intern(binding->trace->state, name.at, name.length);
	LttValue ppid;
	if (!leader->base.name) // that of the process is only a stand-in for the thread's own
		rename_from(binding, ROLE_NAME, event, leader);
	if (ltt_event_value(event, binding->fields[ROLE_OTHER_TID], &ppid))
		leader->base.ppid = (int32_t)ppid.i;
}

// clang-format off
static const Rule side_band[] = {
	{ "perfetto.thread", apply_thread, .fields = { [ROLE_NAME] = "name" } },
	{ "perfetto.process", apply_process, .fields = { [ROLE_NAME] = "name", [ROLE_OTHER_TID] = "ppid" } },
	{ "perfetto.slice_begin", apply_begin, { [ROLE_NAME] = "name" }, .prepare = prepare_track_event },
	{ "perfetto.slice_end", apply_end, .prepare = prepare_track_event },
	{ "perfetto.instant", apply_instant, { [ROLE_NAME] = "name" }, .prepare = prepare_track_event },
	{ "perfetto.counter", apply_counter, { [ROLE_NAME] = "name" }, .prepare = prepare_track_event },
	{ NULL },
};
// clang-format on

const Dialect dialect_perfetto = { "perfetto", (const Rule *const[]){ side_band, ftrace_rules, NULL },
				   FTRACE_DIALECT, .quirks = { .implies_previous_thread = true } };
