/* Calls, regions, counters and single events, as track events. */
#include "export.h"

enum { PACKET_TRACK_EVENT = 11, PACKET_TRACK = 60 };
enum {
	TRACK_UUID = 1,
	TRACK_NAME = 2,
	TRACK_PROCESS = 3,
	TRACK_THREAD = 4,
	TRACK_PARENT = 5,
	TRACK_COUNTER = 8
};
enum { OWNER_PID = 1, THREAD_TID = 2, THREAD_NAME = 5 };
enum {
	EVENT_ARGUMENT = 4,
	EVENT_TYPE = 9,
	EVENT_TRACK = 11,
	EVENT_CATEGORY = 22,
	EVENT_NAME = 23,
	EVENT_VALUE = 44
};
enum {
	ARGUMENT_UINT = 3,
	ARGUMENT_INT,
	ARGUMENT_DOUBLE,
	ARGUMENT_STRING,
	ARGUMENT_NAME = 10,
	ARGUMENT_ENTRY,
	ARGUMENT_ELEMENT
};
enum { MOST_DESCRIBED = 1 << 16, MOST_HELD = 64 << 10 };

typedef enum { TYPE_BEGIN = 1, TYPE_END, TYPE_INSTANT, TYPE_COUNTER } Type;

/** What a track is for. The values below are the modes. */
typedef enum {
	FOR_THREAD = LTTV_N_MODES,
	FOR_PROCESS,
	FOR_REGIONS,
	FOR_COUNTER,
	FOR_EVENTS,
	FOR_BOUNDS
} Purpose;

typedef uint64_t Uuid;

static Uuid mix(Uuid uuid, uint64_t more)
{
	uuid = (uuid + more) * 0x9e3779b97f4a7c15;
	return uuid ^ uuid >> 29;
}

/* Describing a track twice does no harm, so the set may be emptied. */
static bool is_new(const Export *export, Uuid uuid)
{
	if (g_hash_table_contains(export->described, &uuid))
		return false;
	if (g_hash_table_size(export->described) == MOST_DESCRIBED)
		g_hash_table_remove_all(export->described);
	return g_hash_table_add(export->described, g_memdup2(&uuid, sizeof uuid));
}

static size_t begin_track(const Export *export, Uuid uuid)
{
	size_t track = begin_message(begin_packet(export), PACKET_TRACK);
	put_int(export->packet, TRACK_UUID, (int64_t)uuid);
	return track;
}

static void write_track(const Export *export, size_t track)
{
	end_message(export->packet, track);
	write_packet(export);
}

/* @thread is NULL for a process. */
static Uuid owner_track(const Export *export, Uuid uuid, int32_t pid, const LttvThread *thread)
{
	if (!is_new(export, uuid))
		return uuid;
	GString *packet = export->packet;
	size_t track = begin_track(export, uuid),
	       owner = begin_message(packet, thread ? TRACK_THREAD : TRACK_PROCESS);
	put_int(packet, OWNER_PID, pid);
	if (thread) {
		put_int(packet, THREAD_TID, thread->tid);
		put_string(packet, THREAD_NAME, thread->name);
	}
	end_message(packet, owner);
	write_track(export, track);
	return uuid;
}

/* Returns 0, for no parent, if the thread is idle or not known. */
static Uuid thread_track(const Export *export, const LttvThread *thread)
{
	if (thread->tid <= 0)
		return 0;
	show_thread(export, thread);
	Uuid uuid = mix(mix(FOR_THREAD, (uint64_t)thread->tid << 8), (uint64_t)thread->start);
	return owner_track(export, uuid, thread->pid > 0 ? thread->pid : thread->tid, thread);
}

static Uuid process_track(const Export *export, int32_t pid)
{
	if (pid <= 0)
		return 0;
	g_hash_table_add(export->shown_pids, GINT_TO_POINTER(pid));
	return owner_track(export, mix(FOR_PROCESS, (uint64_t)pid << 8), pid, NULL);
}

/* A track with no parent is named after @cpu, if that is known. */
static Uuid named_track(const Export *export, Uuid parent, unsigned purpose, uint64_t id, const char *name,
			int32_t cpu)
{
	cpu = parent ? LTT_UNKNOWN : cpu;
	Uuid uuid = mix(mix(mix(parent, purpose + 1), id), (uint64_t)cpu);
	if (!is_new(export, uuid))
		return uuid;
	g_autofree char *of_cpu = cpu == LTT_UNKNOWN ? NULL : g_strdup_printf("CPU %d: %s", cpu, name);
	size_t track = begin_track(export, uuid);
	put_string(export->packet, TRACK_NAME, of_cpu ? of_cpu : name);
	if (parent)
		put_int(export->packet, TRACK_PARENT, (int64_t)parent);
	if (purpose == FOR_COUNTER)
		end_message(export->packet, begin_message(export->packet, TRACK_COUNTER));
	write_track(export, track);
	return uuid;
}

static Uuid mark_track(const Export *export, const LttvThread *thread, const LttvMark *mark, Purpose purpose)
{
	Uuid parent =
		mark->tid != LTT_UNKNOWN ? thread_track(export, thread) : process_track(export, mark->pid);
	if (parent && !mark->is_async)
		return parent;
	return named_track(export, parent, purpose, mix(mark->track, thread->trace->index),
			   *mark->track_name ? mark->track_name : mark->name,
			   mark->is_async ? LTT_UNKNOWN : thread->cpu);
}

static size_t begin_track_event(const Export *export, Uuid track, Type type, int64_t time, const char *name)
{
	GString *packet = begin_packet(export);
	put_int(packet, PACKET_TIMESTAMP, time);
	size_t event = begin_message(packet, PACKET_TRACK_EVENT);
	put_int(packet, EVENT_TYPE, type);
	put_int(packet, EVENT_TRACK, (int64_t)track);
	put_string(packet, EVENT_NAME, name);
	return event;
}

static void write_track_event(const Export *export, Uuid track, Type type, int64_t time, const char *name)
{
	end_message(export->packet, begin_track_event(export, track, type, time, name));
	write_packet(export);
}

/* Each mode has a track of its own: a region may begin in one system call and end in another. */
static void on_call(void *data, const LttvInterval *call)
{
	static const char *const names[LTTV_N_MODES] = { [LTTV_MODE_SYSCALL] = "system calls",
							 [LTTV_MODE_TRAP] = "traps",
							 [LTTV_MODE_IRQ] = "IRQs",
							 [LTTV_MODE_SOFTIRQ] = "soft IRQs" };
	const Export *export = data;
	LttvMode mode = call->submode->mode;
	Uuid parent =
		mode == LTTV_MODE_IRQ || mode == LTTV_MODE_SOFTIRQ ? 0 : thread_track(export, call->thread);
	Uuid track = named_track(export, parent, mode, call->thread->trace->index, names[mode], call->cpu);
	write_track_event(export, track, TYPE_BEGIN, call->begin, call->submode->name);
	write_track_event(export, track, TYPE_END, call->end, NULL);
}

static void on_counter(void *data, const LttvFact *fact)
{
	const Export *export = data;
	Uuid track = mark_track(export, fact->thread, fact->mark, FOR_COUNTER);
	size_t event = begin_track_event(export, track, TYPE_COUNTER, fact->event->time, NULL);
	put_double(export->packet, EVENT_VALUE, fact->mark->value);
	end_message(export->packet, event);
	write_packet(export);
}

/*
 * A region is told after those inside it, but must begin before them in the file, or equal times would swap
 * their names. So the packets of inner regions are held until the outermost ends, or they grow too many.
 */
typedef struct {
	Uuid track;
	GString *packets;
	GArray *starts; // of Start, by rising depth
} Held;

typedef struct {
	uint32_t depth;
	size_t offset; // of the first packet at that depth, since the last region that was shallower
} Start;

static void held_free(void *data)
{
	Held *held = data;
	g_string_free(held->packets, true);
	g_array_unref(held->starts);
	g_free(held);
}

static Held *find_held(const Export *export, Uuid track)
{
	Held *held = g_hash_table_lookup(export->held, &track);
	if (!held) {
		held = g_new(Held, 1);
		*held = (Held){ track, g_string_new(NULL), g_array_new(false, false, sizeof(Start)) };
		g_hash_table_insert(export->held, &held->track, held);
	}
	return held;
}

/* Returns where the packets of the regions inside one at @depth begin. */
static size_t enclose(Held *held, uint32_t depth)
{
	GArray *starts = held->starts;
	Start start = { depth, held->packets->len };
	guint n = starts->len;
	for (; n > 0 && g_array_index(starts, Start, n - 1).depth > depth; n--)
		start.offset = g_array_index(starts, Start, n - 1).offset;
	g_array_set_size(starts, n);
	if (n == 0 || g_array_index(starts, Start, n - 1).depth < depth)
		g_array_append_val(starts, start);
	return start.offset;
}

static void hold_event(const Export *export, Held *held, size_t offset, size_t event)
{
	end_message(export->packet, event);
	end_packet(export);
	g_string_insert_len(held->packets, (gssize)offset, export->packet->str, (gssize) export->packet->len);
}

static gboolean release(void *track G_GNUC_UNUSED, void *value, void *data)
{
	const Held *held = value;
	lttv_output_bytes(((const Export *)data)->out, held->packets->str, held->packets->len);
	return true;
}

static void on_region(void *data, const LttvInterval *region)
{
	Export *export = data;
	const LttvMark *mark = region->mark;
	Uuid track = mark_track(export, region->thread, mark, FOR_REGIONS);
	Held *held = find_held(export, track);
	size_t event = begin_track_event(export, track, mark->is_instant ? TYPE_INSTANT : TYPE_BEGIN,
					 region->begin, mark->name);
	put_string(export->packet, EVENT_CATEGORY, mark->category);
	hold_event(export, held, enclose(held, mark->depth), event);
	if (!mark->is_instant && !region->cut_at_end)
		hold_event(export, held, held->packets->len,
			   begin_track_event(export, track, TYPE_END, region->end, NULL));
	if (mark->depth == 0 || held->packets->len > MOST_HELD) {
		release(NULL, held, export);
		g_hash_table_remove(export->held, &track);
	}
}

static void put_value(GString *out, unsigned field, const LttValue *value)
{
	size_t argument = begin_message(out, field);
	put_string(out, ARGUMENT_NAME, value->field->name);
	while (value->field->kind == LTT_KIND_VARIANT && value->length > 0)
		value++;
	LttKind kind = value->field->kind;
	const char *label = kind == LTT_KIND_ENUM ? ltt_field_label(value->field, value->i) : NULL;
	if (label)
		put_string(out, ARGUMENT_STRING, label);
	else if (kind <= LTT_KIND_ENUM)
		put_int(out, value->field->is_signed ? ARGUMENT_INT : ARGUMENT_UINT, value->i);
	else if (kind == LTT_KIND_FLOAT)
		put_double(out, ARGUMENT_DOUBLE, value->f);
	else if (kind == LTT_KIND_STRING)
		put_text(out, ARGUMENT_STRING, value->text, value->length);
	LTT_FOR_EACH_PART(part, value)
		put_value(out, kind == LTT_KIND_STRUCT ? ARGUMENT_ENTRY : ARGUMENT_ELEMENT, part);
	end_message(out, argument);
}

void tracks_write_event(void *data, const LttEvent *event)
{
	const Export *export = data;
	if (event->time == LTT_NO_TIME)
		return;
	Uuid parent = thread_track(export, lttv_state_thread(export->state));
	Uuid track = named_track(export, parent, FOR_EVENTS, 0, "events", event->cpu);
	size_t start = begin_track_event(export, track, TYPE_INSTANT, event->time, event->type->name);
	const LttValue *fields = ltt_event_decode(event, event->type->fields, export->values);
	LTT_FOR_EACH_PART(field, fields)
		put_value(export->packet, EVENT_ARGUMENT, field);
	end_message(export->packet, start);
	write_packet(export);
}

void tracks_start(Export *export)
{
	export->described = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	export->held = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, held_free);
	export->values = ltt_values_new();
	lttv_state_on_interval(export->state, LTTV_INTERVAL_CALL, on_call, export);
	lttv_state_on_interval(export->state, LTTV_INTERVAL_REGION, on_region, export);
	lttv_state_on_fact(export->state, LTTV_FACT_COUNTER, on_counter, export);
}

/* What is left open is drawn up to the last event, so two instants keep the span of the trace or window. */
void tracks_finish(Export *export)
{
	g_hash_table_foreach_remove(export->held, release, export);
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(lttv_reader(export->context), i)); i++) {
		int64_t begin = MAX(ltt_trace_first_time(trace), export->window_begin);
		int64_t end = MIN(ltt_trace_last_time(trace), export->window_end);
		if (ltt_trace_first_time(trace) == LTT_NO_TIME || begin > end)
			continue;
		g_autofree char *name = g_path_get_basename(trace->path);
		Uuid track = named_track(export, 0, FOR_BOUNDS, i, name, LTT_UNKNOWN);
		write_track_event(export, track, TYPE_INSTANT, begin, "begin");
		write_track_event(export, track, TYPE_INSTANT, end, "end");
	}
}
