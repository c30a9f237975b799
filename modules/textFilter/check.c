/* Judging an event: the only part of the filter that runs for each. */
#include "check.h"
#include <fnmatch.h>
#include <math.h>

/* What a test finds before its negation, which leaves an absent value failing. */
typedef enum { MISMATCH, MATCH, ABSENT } Outcome;

static Outcome outcome(bool matches)
{
	return matches ? MATCH : MISMATCH;
}

bool test_matches(const Test *test, const char *text)
{
	if (test->op == OP_GLOB)
		return fnmatch(test->text->str, text, 0) == 0;
	return strcmp(test->text->str, text) == 0;
}

static Outcome compare_name(const Check *check, const char *name)
{
	if (!name)
		return ABSENT;
	Memo *memo = check->memo;
	size_t slot = ((uintptr_t)name * UINT64_C(0x9e3779b97f4a7c15) >> 32) % G_N_ELEMENTS(memo->names);
	if (LTT_UNLIKELY(memo->names[slot] != name)) {
		memo->names[slot] = name;
		memo->matches[slot] = test_matches(check->test, name);
	}
	return outcome(memo->matches[slot]);
}

static Outcome compare_text(const Test *test, const char *text, size_t length, Scratch *scratch)
{
	if (test->op == OP_EQUAL)
		return outcome(length == test->text->len &&
			       (!length || !memcmp(text, test->text->str, length)));
	if (test->op != OP_GLOB)
		return ABSENT;
	g_string_append_len(g_string_truncate(scratch->terminated, 0), text, (gssize)length);
	return outcome(test_matches(test, scratch->terminated->str));
}

/* Bytes are text up to the first NUL, unless the value holds one itself. */
static Outcome compare_bytes(const Test *test, const LttValue *whole, Scratch *scratch)
{
	GString *bytes = g_string_truncate(scratch->bytes, 0);
	bool is_text = strlen(test->text->str) == test->text->len;
	LTT_FOR_EACH_PART(byte, whole) {
		if (is_text && byte->u == 0)
			break;
		g_string_append_c(bytes, (char)byte->u);
	}
	return compare_text(test, bytes->str, bytes->len, scratch);
}

static Outcome compare_integer(const Check *check, Wide value)
{
	return outcome(check->range.low <= value && value <= check->range.high);
}

static Outcome compare_real(const Test *test, const LttValue *value)
{
	// What a float prints as is equal to it only when read as a float.
	double wanted = value->field->bits == 32 ? (float)test->real : test->real;
	switch (test->op) {
	case OP_LESS:
		return outcome(value->f < wanted);
	case OP_AT_MOST:
		return outcome(value->f <= wanted);
	case OP_MORE:
		return outcome(value->f > wanted);
	case OP_AT_LEAST:
		return outcome(value->f >= wanted);
	default:
		return outcome(value->f == wanted || (isnan(value->f) && isnan(wanted)));
	}
}

static Outcome compare_value(const Check *check, const LttValue *value, Scratch *scratch)
{
	const LttField *field = value->field;
	if (field->kind <= LTT_KIND_ENUM && check->has_range)
		return compare_integer(check, field->is_signed ? (Wide)value->i : (Wide)value->u);
	switch (field->kind) {
	case LTT_KIND_ENUM: {
		const char *label = ltt_field_label(field, value->i);
		return label ? compare_name(check, label) : MISMATCH;
	}
	case LTT_KIND_FLOAT:
		return check->test->is_real ? compare_real(check->test, value) : ABSENT;
	case LTT_KIND_STRING:
		return compare_text(check->test, value->text, value->length, scratch);
	case LTT_KIND_VARIANT:
		return value->length > 0 ? compare_value(check, value + 1, scratch) : ABSENT;
	default:
		return field_is_bytes(field) ? compare_bytes(check->test, value, scratch) : ABSENT;
	}
}

static Outcome compare_field(const Check *check, const Case *c)
{
	LttValue value;
	return ltt_event_value(c->event, check->field, &value) ? compare_value(check, &value, c->scratch)
							       : ABSENT;
}

static Outcome compare_decoded_field(const Check *check, const Case *c)
{
	const LttValue *value = ltt_event_decode(c->event, check->scope, c->scratch->values);
	const LttValue *end = value + value->extent;
	while (value < end && value->field != check->field)
		value++;
	if (value == end)
		return ABSENT;
	if (check->test->element == NO_ELEMENT)
		return compare_value(check, value, c->scratch);
	uint32_t index = 0;
	LTT_FOR_EACH_PART(element, value) {
		if (index++ == check->test->element)
			return compare_value(check, element, c->scratch);
	}
	return ABSENT;
}

static const LttvThread *thread_of(Case *c)
{
	if (!c->thread)
		c->thread = lttv_state_thread(c->state);
	return c->thread;
}

static Outcome compare_id(const Check *check, int32_t id)
{
	return id == LTT_UNKNOWN ? ABSENT : compare_integer(check, id);
}

static Outcome compare_time(const Check *check, int64_t time)
{
	return time == LTT_NO_TIME ? ABSENT : compare_integer(check, time);
}

static Outcome compare_thread_number(const Check *check, const Case *c, const LttvThread *thread)
{
	switch (check->test->subject) {
	case SUBJECT_TID:
		if (!c->is_interval)
			return compare_id(check, lttv_event_tid(c->event, thread));
		return thread->is_assumed ? ABSENT : compare_id(check, thread->tid);
	case SUBJECT_PID:
		if (!c->is_interval)
			return compare_id(check, lttv_event_pid(c->event, thread));
		return thread->is_assumed ? ABSENT : compare_id(check, thread->pid);
	case SUBJECT_TARGET_PID:
		return compare_integer(check, c->program->target ? ltt_event_int(c->event, c->program->target)
								 : thread->tid);
	case SUBJECT_STATE_TGID:
		return compare_integer(check, MAX(thread->pid, 0));
	case SUBJECT_STATE_PPID:
		return compare_integer(check, MAX(thread->ppid, 0));
	case SUBJECT_STATE_CPU:
		return compare_integer(check, MAX(thread->cpu, 0));
	case SUBJECT_CREATION_TIME:
		return compare_time(check, thread->creation_time);
	case SUBJECT_INSERTION_TIME:
		return compare_time(check, thread->insertion_time);
	default:
		return compare_integer(check, thread->tid);
	}
}

static Outcome compare_number(const Check *check, Case *c)
{
	switch (check->test->subject) {
	case SUBJECT_TIME:
	case SUBJECT_TSC: // its range is one of times
		return compare_time(check, c->event->time);
	case SUBJECT_CPU:
		return compare_id(check, c->cpu);
	case SUBJECT_STATE_CPU:
		if (c->cpu != LTT_UNKNOWN || !c->event)
			return compare_id(check, c->cpu);
		return compare_thread_number(check, c, thread_of(c));
	default:
		return compare_thread_number(check, c, thread_of(c));
	}
}

/* The kernel keeps 15 bytes of a name, so a trace may also record the full name of a process. One that is
 * just its main thread's name does not count: that would select the other threads too. */
static Outcome compare_comm(const Check *check, const Case *c, const LttvThread *thread)
{
	if (c->is_interval ? thread->is_assumed : lttv_event_tid(c->event, thread) == LTT_UNKNOWN)
		return ABSENT;
	Outcome own = compare_name(check, thread->name);
	const char *full_name = own == MATCH ? NULL : lttv_state_process_name(c->state, thread);
	if (compare_name(check, full_name) != MATCH)
		return own;
	const LttvThread *main_thread = lttv_state_find_thread(c->state, thread->trace, thread->pid);
	return main_thread && g_strcmp0(main_thread->name, full_name) != 0 ? MATCH : own;
}

static Outcome compare_thread_name(const Check *check, const Case *c, const LttvThread *thread)
{
	switch (check->test->subject) {
	case SUBJECT_COMM:
		return compare_comm(check, c, thread);
	case SUBJECT_BRAND:
		return compare_name(check, thread->brand ? thread->brand : c->program->no_brand);
	case SUBJECT_MODE:
		return compare_name(check, lttv_mode_name(thread->mode));
	case SUBJECT_SUBMODE:
		return outcome(compare_name(check, thread->submode->name) == MATCH ||
			       compare_name(check, thread->submode->symbol) == MATCH);
	case SUBJECT_STATUS:
		return compare_name(check, lttv_status_name(thread->status));
	default:
		return compare_name(check, thread->name ? thread->name : c->program->no_name);
	}
}

static bool holds(const Check *check, Outcome found)
{
	return found == (check->test->is_negated ? MISMATCH : MATCH);
}

static bool has_part_with(const Check *check, Case *c, bool result)
{
	for (uint32_t i = 0; i < check->n_parts; i++)
		if (check_passes(check->parts[i], c) == result)
			return true;
	return false;
}

static bool odd_number_pass(const Check *check, Case *c)
{
	bool is_odd = false;
	for (uint32_t i = 0; i < check->n_parts; i++)
		is_odd ^= check_passes(check->parts[i], c);
	return is_odd;
}

bool check_passes(const Check *check, Case *c)
{
	switch (check->kind) {
	case CHECK_ANY:
		return has_part_with(check, c, true);
	case CHECK_ODD:
		return odd_number_pass(check, c);
	case CHECK_ALL:
		return !has_part_with(check, c, false);
	case CHECK_NOT:
		return !check_passes(check->parts[0], c);
	case CHECK_NUMBER:
		return holds(check, compare_number(check, c));
	case CHECK_NAME:
		return holds(check, compare_thread_name(check, c, thread_of(c)));
	case CHECK_STREAM:
		return check->streams[ltt_event_stream(c->event)->index];
	case CHECK_FIELD:
		return holds(check, compare_field(check, c));
	case CHECK_DECODED_FIELD:
		return holds(check, compare_decoded_field(check, c));
	default:
		return check->kind == CHECK_ALWAYS;
	}
}
