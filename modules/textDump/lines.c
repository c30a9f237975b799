/* An event's line, in each style. */
#include "dump.h"

enum {
	REMEMBERED = 128,
	LONGEST_REMEMBERED = 7 * PIECE_BLOCK,
	THREAD_WIDTH = 23,
	FIXED_ROOM = 256, // for all of a line's numbers, marks and padding before its fields
	NS_PER_SECOND = 1000000000,
};

/** What a line says of its stream and thread. */
typedef struct {
	const LttStream *stream; // NULL: nothing is remembered
	Who who;
	size_t length;
	char text[LONGEST_REMEMBERED];
} Remembered;

/** The text of a context, which mostly says the same in each event of a thread. */
typedef struct {
	const Plan *plan; // NULL: nothing is remembered
	size_t length;
	uint8_t bytes[LONGEST_PLAIN_CONTEXT];
	char text[LONGEST_REMEMBERED];
} RememberedContext;

/** What one job writes with. */
typedef struct {
	LttvOutput *out;
	const Dump *dump;
	LttValues *values;
	GString *pretty; // NULL without --pretty
	GString *scratch;

	int64_t second; // in ns: the last whole second that a line had, and its text
	size_t second_length;
	char second_text[PIECE_BLOCK + LTTV_NUMBER_ROOM];

	Remembered *remembered;
	RememberedContext *contexts;
} Writer;

static char *put_name(char *at, const char *name, LttvEscape escape)
{
	return name ? lttv_put_escaped(at, name, strlen(name), escape) : at;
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

static inline Piece stream_piece(const Writer *writer, const LttStream *stream)
{
	return writer->dump->streams[stream->index];
}

static G_GNUC_NO_INLINE Piece remember(Writer *writer, Remembered *place, const Line *line,
				       const LttStream *stream)
{
	const Who *who = &line->who;
	size_t names = (who->name ? strlen(who->name) : 0) + (who->brand ? strlen(who->brand) : 0);
	Piece of_stream = stream_piece(writer, stream);
	char *start =
		g_string_set_size(writer->scratch, of_stream.length + LTTV_ESCAPE_GROWTH * names + FIXED_ROOM)
			->str;
	char *at = writer->dump->style == STYLE_JSON ? start : put_piece(start, of_stream);
	if (writer->dump->style == STYLE_LTT) {
		if (line->event->cpu == LTT_UNKNOWN) // a userspace tracefile takes the CPU of its thread
			at = lttv_put_int(PUT_LITERAL(at, "_"), MAX(who->cpu, 0));
		at = put_ltt_who(at, who);
	} else {
		at = writer->dump->style == STYLE_SHORT ? put_short_who(at, who) : put_json_who(at, who);
	}
	size_t length = (size_t)(at - start);
	if (length <= LONGEST_REMEMBERED) {
		place->stream = stream;
		place->who = *who;
		place->length = length;
		memcpy(place->text, start, length);
	}
	return (Piece){ start, length };
}

/* In JSON it has the thread alone, as the event's name comes between. */
static inline Piece who_piece(Writer *writer, const Line *line, const LttStream *stream)
{
	Remembered *place = &writer->remembered[(stream->index * 37 + (uint32_t)line->who.tid) % REMEMBERED];
	if (LTT_LIKELY(place->stream == stream && memcmp(&place->who, &line->who, sizeof(Who)) == 0))
		return (Piece){ place->text, place->length };
	return remember(writer, place, line, stream);
}

/* Right-aligned in the short style, for times up to eleven days. A wall-clock time is wider, but always as
 * wide. */
static G_GNUC_NO_INLINE char *put_new_time(Writer *writer, char *at, int64_t time)
{
	Style style = writer->dump->style;
	if (time == LTT_NO_TIME)
		return style == STYLE_JSON  ? PUT_LITERAL(at, "null")
		       : style == STYLE_LTT ? PUT_LITERAL(at, "0.000000000")
					    : PUT_LITERAL(at, "               -");
	char *end = at;
	for (int64_t limit = 100000;
	     style == STYLE_SHORT && limit > 1 && time >= 0 && time / NS_PER_SECOND < limit; limit /= 10)
		*end++ = ' ';
	end = style == STYLE_JSON ? lttv_put_int(end, time) : lttv_put_seconds(end, time);
	if (time >= (style == STYLE_JSON ? NS_PER_SECOND : 0)) {
		writer->second = time - time % NS_PER_SECOND;
		writer->second_length = (size_t)(end - at) - 9;
		memcpy(writer->second_text, at, writer->second_length);
	}
	return end;
}

static inline char *put_time(Writer *writer, char *at, int64_t time)
{
	uint64_t fraction = (uint64_t)time - (uint64_t)writer->second;
	if (LTT_UNLIKELY(fraction >= NS_PER_SECOND || writer->second_length == 0 || time < 0))
		return put_new_time(writer, at, time);
	memcpy(at, writer->second_text, PIECE_BLOCK);
	return lttv_put_nine(at + writer->second_length, (uint32_t)fraction);
}

static inline void write_scope(const Writer *writer, const Line *line, const LttField *scope)
{
	write_parts(writer->out, line, ltt_event_decode(line->event, scope, writer->values));
}

static inline void write_fields(const Writer *writer, const Line *line)
{
	if (line->event->size >= line->plan->flat.least_size)
		write_flat_fields(writer->out, line);
	else
		write_scope(writer, line, line->event->type->fields);
}

static void write_context(const Writer *writer, const Line *line)
{
	LttvOutput *out = writer->out;
	const LttEvent *event = line->event;
	const PlainContext *plain = &line->plan->context;
	if (plain->least_size > event->size) {
		write_scope(writer, line, event->type->context);
		return;
	}
	const uint8_t *bytes = event->data + plain->offset;
	RememberedContext *place =
		&writer->contexts[(event->type->id * 37 + (uint32_t)line->who.tid) % REMEMBERED];
	if (LTT_LIKELY(place->plan == line->plan && memcmp(place->bytes, bytes, plain->size) == 0)) {
		out->at = start_with(out, (Piece){ place->text, place->length }, 0);
		return;
	}
	const char *text = lttv_output_reserve(out, plain->space);
	write_scope(writer, line, event->type->context);
	size_t length = (size_t)(out->at - text);
	if (length <= LONGEST_REMEMBERED) {
		place->plan = line->plan;
		place->length = length;
		memcpy(place->bytes, bytes, plain->size);
		memcpy(place->text, text, length);
	}
}

static void write_ltt_line(Writer *writer, const Line *line)
{
	LttvOutput *out = writer->out;
	const LttEvent *event = line->event;
	Piece who = who_piece(writer, line, ltt_event_stream(event));
	char *at = put_time(writer, start_with(out, line->plan->name, who.length + FIXED_ROOM), event->time);
	at = put_piece(put_piece(at, who), writer->dump->modes[line->mode]);
	if (event->type->fields->n_members > 0) {
		out->at = PUT_LITERAL(at, " { ");
		write_fields(writer, line);
		at = PUT_LITERAL(lttv_output_reserve(out, FIXED_ROOM), " }");
	}
	if (LTT_UNLIKELY(writer->dump->has_status))
		at = PUT_LITERAL(
			put_name(PUT_LITERAL(at, " "), lttv_status_name(line->status), LTTV_ESCAPE_TERMINAL),
			" ");
	out->at = PUT_LITERAL(at, "\n");
}

static void write_short_line(Writer *writer, const Line *line)
{
	LttvOutput *out = writer->out;
	const LttEvent *event = line->event;
	const LttEventType *type = event->type;
	Piece who = who_piece(writer, line, ltt_event_stream(event)), name = line->plan->name;
	char *at = put_time(writer, lttv_output_reserve(out, who.length + name.length + FIXED_ROOM),
			    event->time);
	out->at = put_piece(put_piece(at, who), name);
	if (writer->pretty && ltt_event_print(event, g_string_truncate(writer->pretty, 0))) {
		*out->at++ = ' ';
		lttv_output_escaped(out, writer->pretty->str, writer->pretty->len, LTTV_ESCAPE_TERMINAL);
	} else if (type->fields->n_members > 0) {
		*out->at++ = ' ';
		write_fields(writer, line);
	}
	if (type->context && type->context->n_members > 0) {
		lttv_output_string(out, " {");
		write_context(writer, line);
		lttv_output_string(out, "}");
	}
	lttv_output_string(out, "\n");
}

static void write_json_line(Writer *writer, const Line *line)
{
	LttvOutput *out = writer->out;
	const LttEvent *event = line->event;
	const LttStream *stream = ltt_event_stream(event);
	Piece who = who_piece(writer, line, stream), of_stream = stream_piece(writer, stream),
	      name = line->plan->name;
	char *at = lttv_output_reserve(out, of_stream.length + name.length + who.length + FIXED_ROOM);
	at = put_time(writer, PUT_LITERAL(at, "{\"time\":"), event->time);
	at = put_piece(put_json_id(put_piece(at, of_stream), event->cpu), name);
	out->at = put_piece(put_piece(at, who), writer->dump->modes[line->mode]);
	write_fields(writer, line);
	if (event->type->context && event->type->context->n_members > 0) {
		lttv_output_string(out, "},\"context\":{");
		write_context(writer, line);
	}
	lttv_output_string(out, "}}\n");
}

G_ALWAYS_INLINE static inline void write_each(Writer *writer, const Line *lines, size_t n,
					      void (*write_line)(Writer *, const Line *))
{
	enum { AHEAD = 6 }; // the events were last seen by another core
	for (size_t i = 0; i < n; i++) {
		if (i + 2 * (size_t)AHEAD < n) {
			__builtin_prefetch(lines[i + 2 * (size_t)AHEAD].event);
			__builtin_prefetch(lines[i + AHEAD].event->data);
		}
		write_line(writer, &lines[i]);
	}
}

void write_lines(void *data, const void *items, size_t n_items, LttvOutput *out)
{
	const Dump *dump = data;
	g_autoptr(LttValues) values = ltt_values_new();
	g_autoptr(GString) pretty = dump->is_pretty ? g_string_new(NULL) : NULL;
	g_autoptr(GString) scratch = g_string_new(NULL);
	Remembered remembered[REMEMBERED];
	RememberedContext contexts[REMEMBERED];
	for (size_t i = 0; i < REMEMBERED; i++) {
		remembered[i].stream = NULL;
		contexts[i].plan = NULL;
	}
	Writer writer = {
		out, dump, values, pretty, scratch, .remembered = remembered, .contexts = contexts
	};
	if (dump->style == STYLE_LTT)
		write_each(&writer, items, n_items, write_ltt_line);
	else if (dump->style == STYLE_SHORT)
		write_each(&writer, items, n_items, write_short_line);
	else
		write_each(&writer, items, n_items, write_json_line);
}
