/* The markers of Android's drivers: atrace's letters, but in tracepoints whose fields differ by vendor. */
#include "marks.h"

#include <lttv/rules.h>

enum { NAME, OLD_NAME, PID, LETTER, IS_BEGIN, FLAGS, VALUE, N_FIELDS };

/* The flags of the event that is named "0". */
enum { FLAG_BEGIN = 1, FLAG_END = 2, FLAG_COUNTER = 4 };

static void prepare(Binding *binding)
{
	static const char *const names[N_FIELDS] = {
		[NAME] = "?name|func_name",
		[OLD_NAME] = "?trace_name",
		[PID] = "?pid",
		[LETTER] = "?type|trace_type",
		[IS_BEGIN] = "?trace_begin",
		[FLAGS] = "?flag",
		[VALUE] = "?value",
	};
	binding->own = lttv_alloc(binding->trace->state->context, sizeof(const LttField *[N_FIELDS]));
	lttv_match_fields(binding->type, names, N_FIELDS, binding->own);
}

static int64_t letter_of(const LttEvent *event, const LttField *const *fields)
{
	int64_t letter = ltt_event_int(event, fields[LETTER]), flags = ltt_event_int(event, fields[FLAGS]);
	LttValue is_begin;
	if (letter == 0 && fields[IS_BEGIN] && ltt_event_value(event, fields[IS_BEGIN], &is_begin))
		return is_begin.i ? 'B' : 'E';
	return flags & FLAG_BEGIN ? 'B' : flags & FLAG_END ? 'E' : flags & FLAG_COUNTER ? 'C' : letter;
}

static void apply_driver_marker(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	const LttField *const *fields = binding->own;
	Trace *trace = binding->trace;
	Cpu *cpu = event_cpu(trace, event);
	Thread *thread = event_thread(trace, cpu, event);
	int64_t letter = wants_marks(trace) ? letter_of(event, fields) : 0;
	if (letter != 'B' && letter != 'E' && letter != 'I' && letter != 'C')
		return;
	Mark mark = { .kind = letter == 'B'   ? MARK_BEGIN
			      : letter == 'E' ? MARK_END
			      : letter == 'I' ? MARK_INSTANT
					      : MARK_COUNTER,
		      .name = mark_text_of(event, fields[NAME]),
		      .tid = lttv_event_tid(event, &thread->base),
		      .pid = fields[PID] ? (int32_t)ltt_event_int(event, fields[PID]) : thread->base.pid };
	if (mark.name.length == 0)
		mark.name = mark_text_of(event, fields[OLD_NAME]);
	if (mark.kind == MARK_COUNTER) {
		mark.value = (double)ltt_event_int(event, fields[VALUE]);
		mark_put_on_track(&mark, mark.name, MARK_TEXT(""));
	}
	apply_mark(trace, cpu, event, thread, &mark);
}

// clang-format off
const Rule driver_rules[] = {
	{ "tracing_mark_write|*_tracing_mark_write", apply_driver_marker, { [ROLE_NAME] = "name|trace_name|func_name" }, .prepare = prepare },
	{ "zero|0", apply_driver_marker, { [ROLE_NAME] = "name", [ROLE_STATE] = "flag" }, .prepare = prepare },
	{ NULL },
};
// clang-format on
