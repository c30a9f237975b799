/* Perfetto: ftrace's events, and beside them process trees and track events. */
#include "modules/state/rules/marks.h"
#include "ftrace.h"

/** The fields of a track event that have no role. */
typedef struct {
	const LttField *category, *track, *track_name, *value, *double_value;
} TrackFields;

static void prepare_track_event(Binding *binding)
{
	const LttEventType *type = binding->type;
	TrackFields *fields = binding->own = lttv_alloc(binding->trace->state->context, sizeof *fields);
	*fields =
		(TrackFields){ ltt_event_type_field(type, "category"), ltt_event_type_field(type, "track"),
			       ltt_event_type_field(type, "track_name"), ltt_event_type_field(type, "value"),
			       ltt_event_type_field(type, "double_value") };
}

static MarkText text_of(const LttEvent *event, const LttField *field)
{
	LttValue value;
	return field && ltt_event_value(event, field, &value) ? (MarkText){ value.text, value.length }
							      : (MarkText){ "", 0 };
}

static void apply_track_event(const Binding *binding, const LttEvent *event, MarkKind kind)
{
	const TrackFields *fields = binding->own;
	Trace *trace = binding->trace;
	Cpu *cpu = event_cpu(trace, event);
	Thread *thread = event_thread(trace, cpu, event);
	if (!wants_marks(trace))
		return;
	LttValue track, real;
	bool is_async = fields->track && ltt_event_value(event, fields->track, &track);
	bool is_real = fields->double_value && ltt_event_value(event, fields->double_value, &real);
	MarkText name = text_of(event, binding->fields[ROLE_NAME]);
	Mark mark = { .kind = kind,
		      .name = name,
		      .category = text_of(event, fields->category),
		      .track_name = kind == MARK_COUNTER ? name : text_of(event, fields->track_name),
		      .tid = event->tid,
		      .pid = event->pid,
		      .is_async = is_async,
		      .track = is_async ? track.u : 0,
		      .value = is_real ? real.f : (double)ltt_event_int(event, fields->value) };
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

/* The reader gives what the tracer first found out about a thread before all events, even before its fork. */
static Thread *described_thread(const Binding *binding, const LttEvent *event)
{
	Thread *thread = event_thread(binding->trace, event_cpu(binding->trace, event), event);
	thread->is_foretold |= event->time == LTT_NO_TIME;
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
	LttValue ppid;
	if (leader && !leader->seen.name) // that of the process is only a stand-in for the thread's own
		rename_from(binding, ROLE_NAME, event, leader);
	if (leader && ltt_event_value(event, binding->fields[ROLE_OTHER_TID], &ppid))
		leader->seen.ppid = (int32_t)ppid.i;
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
				   FTRACE_DIALECT };
