/* The markers of Android's atrace, which any program can write to the
 * kernel's trace_marker: "B|tgid|name". */
#include "marks.h"

static MarkText split(MarkText *rest, const char *bar)
{
	MarkText part = { rest->at, bar ? (size_t)(bar - rest->at) : rest->length };
	size_t used = part.length + (bar != NULL);
	*rest = (MarkText){ rest->at + used, rest->length - used };
	return part;
}

static MarkText take_first(MarkText *rest)
{
	return split(rest, memchr(rest->at, '|', rest->length));
}

/* A name may hold bars, so a cookie is what follows the last. */
static MarkText take_all_but_last(MarkText *rest)
{
	size_t after = rest->length;
	while (after > 0 && rest->at[after - 1] != '|')
		after--;
	return after > 0 ? split(rest, rest->at + after - 1) : (MarkText){ rest->at, 0 };
}

static bool parse_number(MarkText text, double *number)
{
	char digits[64] = "", *end;
	if (text.length == 0 || text.length >= sizeof digits)
		return false;
	memcpy(digits, text.at, text.length);
	*number = g_ascii_strtod(digits, &end);
	return end == digits + text.length;
}

static bool parse_pid(MarkText text, int32_t *pid)
{
	enum { MOST_DIGITS = 9 };
	*pid = 0;
	for (size_t i = 0; i < text.length; i++) {
		if (i == MOST_DIGITS || !g_ascii_isdigit(text.at[i]))
			return false;
		*pid = *pid * 10 + (text.at[i] - '0');
	}
	return text.length > 0;
}

/* @rest follows the tgid. */
static bool parse_arguments(char letter, MarkText rest, Mark *mark)
{
	static const MarkText none = { "", 0 };
	MarkText track = letter == 'N' || letter == 'G' || letter == 'H' ? take_first(&rest) : none;
	switch (letter) {
	case 'B':
	case 'I':
	case 'N':
		mark->kind = letter == 'B' ? MARK_BEGIN : MARK_INSTANT;
		mark->name = rest;
		if (letter == 'N')
			mark_put_on_track(mark, track, none);
		return true;
	case 'C':
		mark->kind = MARK_COUNTER;
		mark->name = take_first(&rest);
		mark_put_on_track(mark, mark->name, none);
		return parse_number(take_first(&rest), &mark->value);
	case 'S':
	case 'F':
	case 'G':
	case 'H':
		mark->kind = letter == 'S' || letter == 'G' ? MARK_BEGIN : MARK_END;
		mark->name = take_all_but_last(&rest);
		mark_put_on_track(mark, letter == 'S' || letter == 'F' ? mark->name : track, rest);
		return mark->track_name.length > 0 && rest.length > 0;
	default:
		return false;
	}
}

static bool parse_marker(MarkText text, Mark *mark)
{
	while (text.length > 0 && (text.at[text.length - 1] == '\n' || text.at[text.length - 1] == '\0'))
		text.length--;
	MarkText letter = take_first(&text);
	if (letter.length != 1)
		return false;
	if (*letter.at == 'E') {
		mark->kind = MARK_END;
		return true;
	}
	return parse_pid(take_first(&text), &mark->pid) && parse_arguments(*letter.at, text, mark);
}

void apply_marker(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Trace *trace = binding->trace;
	Cpu *cpu = event_cpu(trace, event);
	Thread *thread = event_thread(trace, cpu, event);
	Mark mark = { .tid = lttv_event_tid(event, &thread->base) };
	LttValue text;
	if ((thread->base.pid != LTT_UNKNOWN && !wants_marks(trace)) ||
	    !read_text(binding, binding->fields[ROLE_NAME], event, &text) ||
	    !parse_marker((MarkText){ text.text, text.length }, &mark))
		return;
	// Only what lies on the thread's own stack must name the thread's own process.
	if (thread->base.pid == LTT_UNKNOWN && mark.pid > 0 && !mark.is_async)
		thread->base.pid = mark.pid;
	if (wants_marks(trace))
		apply_mark(trace, cpu, event, thread, &mark);
}
