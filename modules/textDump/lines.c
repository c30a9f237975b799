/* An event's line, in each style. */
#include "dump.h"

enum {
	REMEMBERED = 16,
	LONGEST_REMEMBERED = 4 * PIECE_BLOCK,
	SECONDS_WIDTH = 6,
	THREAD_WIDTH = 23,
	WHO_ROOM = 256
};

typedef struct {
	Who who;
	size_t length; // 0: none
	char text[LONGEST_REMEMBERED];
} Remembered;

/** What one job writes with. */
typedef struct {
	LttvOutput *out;
	const Dump *dump;
	LttValues *values;
	GString *pretty; // NULL without --pretty
	Remembered remembered[REMEMBERED];
} Writer;

static char *put_name(char *at, const char *name, LttvEscape escape)
{
	return lttv_put_escaped(at, name, strlen(name), escape);
}

static char *put_ltt_who(char *at, const Who *who)
{
	at = lttv_put_int(PUT_LITERAL(at, "), "), who->tid);
	at = lttv_put_int(PUT_LITERAL(at, ", "), MAX(who->pid, 0));
	at = put_name(PUT_LITERAL(at, ", "), who->name, LTTV_ESCAPE_TERMINAL);
	at = put_name(PUT_LITERAL(at, ", "), who->brand, LTTV_ESCAPE_TERMINAL);
	at = lttv_put_int(PUT_LITERAL(at, ", "), MAX(who->ppid, 0));
	at = lttv_put_hex(PUT_LITERAL(at, ", 0x"), who->function, 'A');
	return PUT_LITERAL(at, ", ");
}

static char *put_short_who(char *at, const Who *who)
{
	at = PUT_LITERAL(at, " [");
	if (who->cpu == LTT_UNKNOWN)
		at = PUT_LITERAL(at, "---");
	else
		at = who->cpu < 1000 ? lttv_put_padded(at, (uint32_t)who->cpu, 3)
				     : lttv_put_int(at, who->cpu);
	char *thread = at = PUT_LITERAL(at, "] ");
	if (who->name || who->tid != LTT_UNKNOWN)
		at = put_name(at,
			      who->name	      ? who->name
			      : who->tid == 0 ? "<idle>"
					      : "<...>",
			      LTTV_ESCAPE_QUOTED);
	if (who->tid != LTT_UNKNOWN)
		at = lttv_put_int(PUT_LITERAL(at, "-"), who->tid);
	else if (!who->name)
		at = PUT_LITERAL(at, "-");
	for (long width = g_utf8_strlen(thread, at - thread); width < THREAD_WIDTH; width++)
		*at++ = ' ';
	return PUT_LITERAL(at, " ");
}

static inline char *put_json_id(char *at, int32_t id)
{
	return id == LTT_UNKNOWN ? PUT_LITERAL(at, "null")
				 : lttv_put_int(at, id == RECORDED_MINUS_ONE ? -1 : id);
}

static char *put_json_who(char *at, const Who *who)
{
	at = put_json_id(PUT_LITERAL(at, ",\"pid\":"), who->pid);
	at = put_json_id(PUT_LITERAL(at, ",\"tid\":"), who->tid);
	if (!who->name)
		return PUT_LITERAL(at, ",\"comm\":null");
	return PUT_LITERAL(put_name(PUT_LITERAL(at, ",\"comm\":\""), who->name, LTTV_ESCAPE_JSON), "\"");
}

static void remember(Writer *writer, Remembered *place, const Who *who)
{
	static char *(*const put_who[])(char *, const Who *) = { put_ltt_who, put_short_who, put_json_who };
	size_t names = (who->name ? strlen(who->name) : 0) + (who->brand ? strlen(who->brand) : 0);
	char *start = lttv_output_reserve(writer->out, WHO_ROOM + LTTV_ESCAPE_GROWTH * names);
	writer->out->at = put_who[writer->dump->style](start, who);
	size_t length = (size_t)(writer->out->at - start);
	place->who = *who;
	place->length = length <= LONGEST_REMEMBERED ? length : 0;
	memcpy(place->text, start, place->length);
}

static inline void write_who(Writer *writer, const Who *who)
{
	Remembered *place = &writer->remembered[(uint32_t)(who->cpu * 5 + who->tid) % REMEMBERED];
	if (G_LIKELY(place->length > 0 && memcmp(&place->who, who, sizeof *who) == 0))
		writer->out->at = start_with(writer->out, (Piece){ place->text, place->length }, 0);
	else
		remember(writer, place, who);
}

static inline Piece stream_of(const Writer *writer, const Line *line)
{
	return writer->dump->streams[ltt_event_stream(line->event)->index];
}

static inline const LttValue *decode(const Writer *writer, const Line *line, const LttField *scope)
{
	return ltt_event_decode(line->event, scope, writer->values);
}

static void write_ltt_line(Writer *writer, const Line *line)
{
	LttvOutput *out = writer->out;
	const LttEvent *event = line->event;
	out->at = lttv_put_seconds(start_with(out, line->plan->name, LTTV_NUMBER_ROOM),
				   event->time == LTT_NO_TIME ? 0 : event->time);
	out->at = start_with(out, stream_of(writer, line), LTTV_NUMBER_ROOM);
	if (G_UNLIKELY(event->cpu == LTT_UNKNOWN)) // a userspace tracefile takes the CPU of its thread
		out->at = lttv_put_int(PUT_LITERAL(out->at, "_"), MAX(line->who.cpu, 0));
	write_who(writer, &line->who);
	out->at = start_with(out, writer->dump->modes[line->mode], sizeof " { ");
	if (event->type->fields->n_members > 0) {
		out->at = PUT_LITERAL(out->at, " { ");
		write_parts(out, line, decode(writer, line, event->type->fields));
		lttv_output_string(out, " }");
	}
	if (writer->dump->has_status) {
		lttv_output_string(out, " ");
		lttv_output_string(out, lttv_status_name(line->status));
		lttv_output_string(out, " ");
	}
	lttv_output_string(out, "\n");
}

/* Right-aligned, for times up to eleven days. A wall-clock time is wider, but always as wide. */
static char *put_aligned_time(char *at, int64_t time)
{
	if (time == LTT_NO_TIME)
		return PUT_LITERAL(at, "               -");
	uint64_t seconds = (uint64_t)time / 1000000000;
	memset(at, ' ', SECONDS_WIDTH);
	for (uint64_t limit = 100000; limit > 1 && seconds < limit; limit /= 10)
		at++;
	return lttv_put_seconds(at, time);
}

static void write_short_line(Writer *writer, const Line *line)
{
	LttvOutput *out = writer->out;
	const LttEventType *type = line->event->type;
	out->at = put_aligned_time(lttv_output_reserve(out, SECONDS_WIDTH + LTTV_NUMBER_ROOM),
				   line->event->time);
	out->at = start_with(out, stream_of(writer, line), 0);
	write_who(writer, &line->who);
	out->at = start_with(out, line->plan->name, 1);
	if (writer->pretty && ltt_event_print(line->event, g_string_truncate(writer->pretty, 0))) {
		*out->at++ = ' ';
		lttv_output_escaped(out, writer->pretty->str, writer->pretty->len, LTTV_ESCAPE_TERMINAL);
	} else if (type->fields->n_members > 0) {
		*out->at++ = ' ';
		write_parts(out, line, decode(writer, line, type->fields));
	}
	if (type->context && type->context->n_members > 0) {
		lttv_output_string(out, " {");
		write_parts(out, line, decode(writer, line, type->context));
		lttv_output_string(out, "}");
	}
	lttv_output_string(out, "\n");
}

static void write_json_line(Writer *writer, const Line *line)
{
	LttvOutput *out = writer->out;
	const LttEvent *event = line->event;
	char *at =
		PUT_LITERAL(lttv_output_reserve(out, sizeof "{\"time\":" + LTTV_NUMBER_ROOM), "{\"time\":");
	out->at = event->time == LTT_NO_TIME ? PUT_LITERAL(at, "null") : lttv_put_int(at, event->time);
	out->at = put_json_id(start_with(out, stream_of(writer, line), LTTV_NUMBER_ROOM), event->cpu);
	out->at = start_with(out, line->plan->name, 0);
	write_who(writer, &line->who);
	out->at = start_with(out, writer->dump->modes[line->mode], 0);
	write_parts(out, line, decode(writer, line, event->type->fields));
	if (event->type->context && event->type->context->n_members > 0) {
		lttv_output_string(out, "},\"context\":{");
		write_parts(out, line, decode(writer, line, event->type->context));
	}
	lttv_output_string(out, "}}\n");
}

void write_lines(void *data, const void *items, size_t n_items, LttvOutput *out)
{
	enum { AHEAD = 8 };
	g_autoptr(LttValues) values = ltt_values_new();
	g_autoptr(GString) pretty = ((const Dump *)data)->is_pretty ? g_string_new(NULL) : NULL;
	Writer writer = { .out = out, .dump = data, .values = values, .pretty = pretty };
	const Line *lines = items;
	for (size_t i = 0; i < n_items; i++) {
		__builtin_prefetch(lines[MIN(i + AHEAD, n_items - 1)].event);
		if (writer.dump->style == STYLE_LTT)
			write_ltt_line(&writer, &lines[i]);
		else if (writer.dump->style == STYLE_SHORT)
			write_short_line(&writer, &lines[i]);
		else
			write_json_line(&writer, &lines[i]);
	}
}
