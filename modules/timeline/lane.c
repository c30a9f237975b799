#include "lane.h"

/* A number is written in base 30, lowest digit first. Its last digit has characters of its own, and none
 * needs escaping in JSON or in a script. */
enum { BASE = 30, INNER_ZERO = '=', LAST_ZERO = ']', NUMBER_ROOM = 14 };
enum { SPAN_ROOM = 6 * NUMBER_ROOM, STEP_ROOM = (1 + N_ACTIVITIES) * NUMBER_ROOM };
enum { FEWEST_STEPS = 2, WHOLE_STEP = 10000 };

static char *put_number(char *at, uint64_t value)
{
	for (; value >= BASE; value /= BASE)
		*at++ = (char)(INNER_ZERO + value % BASE);
	*at++ = (char)(LAST_ZERO + value);
	return at;
}

static uint64_t take_number(const char **at)
{
	uint64_t value = 0, weight = 1;
	for (; **at < LAST_ZERO; weight *= BASE)
		value += weight * (uint64_t)(*(*at)++ - INNER_ZERO);
	return value + weight * (uint64_t)(*(*at)++ - LAST_ZERO);
}

static char *put_span(char *at, const Span *span, int64_t previous_end)
{
	at = put_number(at, (uint64_t)(span->begin - previous_end));
	at = put_number(at, (uint64_t)(span->end - span->begin));
	at = put_number(at, span->activity + N_ACTIVITIES * span->flags);
	at = put_number(at, span->detail);
	at = put_number(at, (uint32_t)span->number + 1U);
	return put_number(at, span->name);
}

/* Reads only what steps keep. */
static Span take_span(const char **at, int64_t previous_end)
{
	Span span = { .begin = previous_end + (int64_t)take_number(at) };
	span.end = span.begin + (int64_t)take_number(at);
	span.activity = (Activity)(take_number(at) % N_ACTIVITIES);
	for (int skipped = 0; skipped < 3; skipped++)
		take_number(at);
	return span;
}

static void widen_steps(Lane *lane)
{
	for (uint32_t i = 1; i < lane->length; i++) {
		for (int activity = 0; activity < N_ACTIVITIES; activity++)
			lane->steps[i / 2].ns[activity] += lane->steps[i].ns[activity];
		lane->steps[i] = (Step){ 0 };
	}
	lane->length = (lane->length + 1) / 2;
	lane->step_bits++;
}

static void add_to_steps(Lane *lane, const Span *span)
{
	// A moment counts as a nanosecond, so that it stays visible.
	uint64_t first = (uint64_t)(span->begin - lane->begin);
	uint64_t last = (uint64_t)(span->end - lane->begin) - (span->end > span->begin);
	while (last >> lane->step_bits >= lane->capacity)
		widen_steps(lane);
	for (;;) {
		uint64_t until = MIN(last, first | ((UINT64_C(1) << lane->step_bits) - 1));
		lane->steps[first >> lane->step_bits].ns[span->activity] += (float)(until - first + 1);
		if (until == last)
			break;
		first = until + 1;
	}
	lane->length = (uint32_t)(last >> lane->step_bits) + 1;
}

static size_t add_to_code(Lane *lane, const Span *span)
{
	uint32_t growth = 0;
	if (lane->capacity - lane->length < SPAN_ROOM) {
		growth = SPAN_ROOM + lane->capacity / 8;
		lane->capacity += growth;
		lane->code = g_realloc(lane->code, lane->capacity);
	}
	lane->length = (uint32_t)(put_span(lane->code + lane->length, span, lane->end) - lane->code);
	return growth;
}

size_t lane_add(Lane *lane, Span span)
{
	if (lane->length == 0)
		lane->begin = lane->end = span.begin;
	span.begin = MAX(span.begin, lane->end);
	span.end = MAX(span.end, span.begin);
	size_t growth = 0;
	if (lane->steps)
		add_to_steps(lane, &span);
	else
		growth = add_to_code(lane, &span);
	lane->end = span.end;
	return growth;
}

size_t lane_size(const Lane *lane)
{
	return lane->capacity * (lane->steps ? sizeof(Step) : 1);
}

static void summarise(Lane *lane)
{
	g_autofree char *code = g_steal_pointer(&lane->code);
	const char *end = code + lane->length;
	lane->capacity = MAX(lane->capacity / 2 / sizeof(Step), FEWEST_STEPS);
	lane->steps = g_new0(Step, lane->capacity);
	lane->length = 0;
	Span span = { .end = lane->begin };
	for (const char *at = code; at < end;) {
		span = take_span(&at, span.end);
		add_to_steps(lane, &span);
	}
}

void lane_shrink(Lane *lane)
{
	if (!lane->steps) {
		summarise(lane);
		return;
	}
	lane->capacity = MAX(lane->capacity / 2, FEWEST_STEPS);
	while (lane->length > lane->capacity)
		widen_steps(lane);
	lane->steps = g_renew(Step, lane->steps, lane->capacity);
}

void lane_clear(Lane *lane)
{
	g_free(lane->code);
	g_free(lane->steps);
	*lane = (Lane){ 0 };
}

/* A mask of the activities that occur, and the share of each, which is never rounded to nothing. */
static char *put_step(char *at, const Step *step, double width)
{
	unsigned mask = 0;
	for (int activity = 0; activity < N_ACTIVITIES; activity++)
		mask |= (unsigned)(step->ns[activity] > 0) << activity;
	at = put_number(at, mask);
	for (int activity = 0; activity < N_ACTIVITIES; activity++) {
		double share = step->ns[activity] / width * WHOLE_STEP;
		if (share > 0)
			at = put_number(at, (uint64_t)CLAMP(share + 0.5, 1, WHOLE_STEP));
	}
	return at;
}

void lane_write(const Lane *lane, int64_t origin, LttvOutput *out)
{
	uint64_t step = lane->steps ? UINT64_C(1) << lane->step_bits : 0;
	lttv_output_string(out, "{\"begin\":");
	lttv_output_uint(out, lane->length ? (uint64_t)(lane->begin - origin) : 0);
	lttv_output_string(out, ",\"end\":");
	lttv_output_uint(out, lane->length ? (uint64_t)(lane->end - origin) : 0);
	lttv_output_string(out, ",\"step\":");
	lttv_output_uint(out, step);
	lttv_output_string(out, ",\"code\":\"");
	if (lane->code)
		lttv_output_bytes(out, lane->code, lane->length);
	for (uint32_t i = 0; lane->steps && i < lane->length; i++)
		out->at = put_step(lttv_output_reserve(out, STEP_ROOM), &lane->steps[i], (double)step);
	lttv_output_string(out, "\"}");
}
