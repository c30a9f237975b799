/* What a trace is and what it holds: the thing to read before writing a filter. */
#include <lttv/table.h>

typedef struct {
	uint64_t events;
	int64_t first, last; // LTT_NO_TIME until an event has a time
} Extent;

typedef struct {
	GArray *streams; // of Extent: two for each, the second for its side band
	GArray *counts;	 // of uint64_t, by the id of a type
	LttvTable *traces, *properties, *stream_table, *types, *contexts, *unused, *skipped;
} Info;

static const Extent no_extent = { 0, LTT_NO_TIME, LTT_NO_TIME };

static inline void extend(Extent *extent, Extent more)
{
	extent->events += more.events;
	extent->last = MAX(extent->last, more.last);
	if (more.first != LTT_NO_TIME && (extent->first == LTT_NO_TIME || more.first < extent->first))
		extent->first = more.first;
}

static inline Extent *extent_of(Info *info, const LttStream *stream, bool of_side_band)
{
	uint32_t index = 2 * stream->index + of_side_band;
	while (LTT_UNLIKELY(index >= info->streams->len))
		g_array_append_val(info->streams, no_extent);
	return &g_array_index(info->streams, Extent, index);
}

static void info_event(void *state, const LttEvent *event)
{
	Info *info = state;
	g_array_index(info->counts, uint64_t, event->type->id)++;
	extend(extent_of(info, ltt_event_stream(event), event->type->is_side_band),
	       (Extent){ 1, event->time, event->time });
}

static void info_bind(void *state, LttvContext *context G_GNUC_UNUSED, const LttEventType *type)
{
	Info *info = state;
	g_array_set_size(info->counts, MAX(info->counts->len, type->id + 1));
}

static void describe_members(GString *text, const LttField *whole, const char *separator);

static void describe(GString *text, const LttField *field)
{
	switch (field->kind) {
	case LTT_KIND_INTEGER:
		g_string_append_printf(text, "%c%u", field->is_signed ? 'i' : 'u', field->bits);
		break;
	case LTT_KIND_ENUM:
		g_string_append(text, "enum");
		break;
	case LTT_KIND_FLOAT:
		g_string_append_printf(text, "f%u", field->bits);
		break;
	case LTT_KIND_STRING:
		g_string_append(text, "text");
		break;
	case LTT_KIND_ARRAY:
		describe(text, field->members[0]);
		g_string_append_printf(text, "[%u]", field->length);
		break;
	case LTT_KIND_SEQUENCE:
		describe(text, field->members[0]);
		g_string_append(text, "[]");
		break;
	case LTT_KIND_STRUCT:
	case LTT_KIND_VARIANT:
		g_string_append_c(text, '{');
		describe_members(text, field, field->kind == LTT_KIND_STRUCT ? " " : " | ");
		g_string_append_c(text, '}');
		break;
	}
}

static void describe_members(GString *text, const LttField *whole, const char *separator)
{
	for (uint32_t i = 0; i < whole->n_members; i++) {
		const LttField *member = whole->members[i];
		g_string_append_printf(text, "%s%s:", i ? separator : "", member->name ? member->name : "");
		describe(text, member);
	}
}

/* The cell is valid until @text is used again. */
static LttvCell describe_scope(GString *text, const LttField *scope)
{
	g_string_truncate(text, 0);
	describe_members(text, scope, " ");
	return lttv_text(text->str);
}

static void add_types(Info *info, const LttReader *reader)
{
	g_autoptr(GString) text = g_string_new(NULL);
	for (uint32_t id = 0; id < info->counts->len; id++) {
		const LttEventType *type = ltt_reader_type(reader, id);
		uint64_t count = g_array_index(info->counts, uint64_t, id);
		if (count)
			LTTV_ROW(info->types, lttv_uint(count), lttv_text(type->name),
				 describe_scope(text, type->fields));
		else
			LTTV_ROW(info->unused, lttv_text(type->name), describe_scope(text, type->fields));
		if (count && type->context && type->context->n_members)
			LTTV_ROW(info->contexts, lttv_uint(count), describe_scope(text, type->context));
	}
}

// clang-format off
#define TRACE { "trace", LTTV_COLUMN_KEY, LTTV_UNIT_TRACE }
#define COUNT { "count", LTTV_COLUMN_SUM, LTTV_UNIT_COUNT }
#define EXTENT_COLUMNS                                                                                \
	{ "bytes", LTTV_COLUMN_MAX, LTTV_UNIT_BYTES, LTTV_SHOW_IF_USED, .heading = "size" },          \
	{ "events", LTTV_COLUMN_SUM, LTTV_UNIT_COUNT },                                               \
	{ "first_ns", LTTV_COLUMN_MIN, LTTV_UNIT_TIME },                                              \
	{ "last_ns", LTTV_COLUMN_MAX, LTTV_UNIT_TIME },                                               \
	{ "span_ns", LTTV_COLUMN_DIFFERENCE, LTTV_UNIT_DURATION, .of = "last_ns", .per = "first_ns" }
// clang-format on
#define EXTENT_CELLS(bytes, extent) \
	lttv_uint(bytes), lttv_uint((extent).events), lttv_time((extent).first), lttv_time((extent).last)

static void add_trace(Info *info, const LttReader *reader, const LttTrace *trace)
{
	LttvCell index = lttv_uint(trace->index);
	const char *name;
	for (uint32_t i = 0; (name = ltt_trace_property_name(trace, i)); i++)
		LTTV_ROW(info->properties, index, lttv_text(name),
			 lttv_text(ltt_trace_property(trace, name)));

	uint64_t count;
	for (uint32_t i = 0; (name = ltt_trace_skipped(trace, i, &count)); i++)
		LTTV_ROW(info->skipped, lttv_uint(count), lttv_text(name));

	Extent whole = no_extent;
	uint64_t bytes = 0;
	const LttStream *stream;
	for (uint32_t i = 0; (stream = ltt_reader_stream(reader, i)); i++) {
		if (stream->trace != trace)
			continue;
		Extent extent = *extent_of(info, stream, false), side_band = *extent_of(info, stream, true);
		if (!extent.events) // a program's own slices and counters may be all that it has
			extent = (Extent){ 0, side_band.first, side_band.last };
		LTTV_ROW(info->stream_table, index, lttv_text(stream->name),
			 EXTENT_CELLS(stream->size, extent));
		extend(&whole, extent);
		bytes += stream->size;
	}
	LTTV_ROW(info->traces, index, lttv_text(trace->format), EXTENT_CELLS(bytes, whole),
		 lttv_text(trace->path));
}

static bool info_start(void *state, LttvContext *context, GError **error G_GNUC_UNUSED)
{
	Info *info = state;
	info->streams = g_array_new(false, false, sizeof(Extent));
	info->counts = g_array_new(false, true, sizeof(uint64_t));
	info->traces =
		LTTV_TABLE(context, "traces", LTTV_COLUMNS(TRACE, { "format" }, EXTENT_COLUMNS, { "path" }),
			   .sort = "trace");
	info->properties =
		LTTV_TABLE(context, "properties",
			   LTTV_COLUMNS(TRACE, { "name", LTTV_COLUMN_KEY }, { "value" }), .is_whole = true);
	info->stream_table = LTTV_TABLE(context, "streams",
					LTTV_COLUMNS(TRACE, { "stream", LTTV_COLUMN_KEY }, EXTENT_COLUMNS));
	info->types = LTTV_TABLE(
		context, "event_types",
		LTTV_COLUMNS(COUNT, { "event", LTTV_COLUMN_KEY }, { "fields", LTTV_COLUMN_KEY }),
		.title = "a filter reads a field as event.field.NAME", .sort = "-count", .is_whole = true);
	info->contexts =
		LTTV_TABLE(context, "contexts", LTTV_COLUMNS(COUNT, { "fields", LTTV_COLUMN_KEY }),
			   .title = "fields that events carry besides their payload", .sort = "-count");
	info->unused = LTTV_TABLE(context, "unused_types",
				  LTTV_COLUMNS({ "event", LTTV_COLUMN_KEY }, { "fields", LTTV_COLUMN_KEY }),
				  .title = "described, but with no events", .sort = "event", .is_whole = true,
				  .is_detail = true);
	info->skipped = LTTV_TABLE(context, "skipped", LTTV_COLUMNS(COUNT, { "kind", LTTV_COLUMN_KEY }),
				   .title = "packets and records that were not read", .sort = "-count",
				   .is_whole = true);
	return true;
}

static bool info_finish(void *state, LttvContext *context, GError **error G_GNUC_UNUSED)
{
	const LttReader *reader = lttv_reader(context);
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(reader, i)); i++)
		add_trace(state, reader, trace);
	add_types(state, reader);
	return true;
}

static void info_clear(void *state)
{
	Info *info = state;
	g_clear_pointer(&info->streams, g_array_unref);
	g_clear_pointer(&info->counts, g_array_unref);
}

LTTV_MODULE(info,
	    .summary = "Describe a trace: its format, clock, span, streams, event types and their fields",
	    .state_size = sizeof(Info), .start = info_start, .bind = info_bind, .event = info_event,
	    .finish = info_finish, .clear = info_clear);
