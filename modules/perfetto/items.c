/* The items of lttv's tracks, as slices and counters. */
#include "tracks.h"

enum { MOST_HELD = 64 << 10, MOST_LANES = 1 << 16, MOST_ROWS = 256, MOST_COLUMNS = 64 };

typedef struct {
	Export *export;
	const LttvTrack *track;
	const LttvTrackSpec *spec;
	uint64_t rank;	    // among the tracks of its kind
	uint64_t arguments; // a bit for each column to write
} Source;

/* Returns 0 if @item has no thread or process to appear under. */
static Uuid parent_of(const Source *source, const LttvItem *item)
{
	note_content(source->export, item->trace);
	switch (lttv_track_place(source->track, item)) {
	case LTTV_PLACE_THREAD:
		return item->thread && item->thread->tid == item->tid
			       ? thread_track(source->export, item->thread)
			       : owner_track(source->export, item);
	case LTTV_PLACE_PROCESS:
		return process_track(source->export, item->pid);
	default:
		return 0;
	}
}

static int32_t cpu_of(const Source *source, const LttvItem *item)
{
	if (source->spec->place == LTTV_PLACE_LANE)
		return LTT_UNKNOWN;
	return item->cpu == LTT_UNKNOWN && item->thread && !item->lane ? item->thread->cpu : item->cpu;
}

static const char *lane_of(const LttvItem *item)
{
	return item->lane && *item->lane ? item->lane : NULL;
}

static uint64_t lane_id_of(const Source *source, const LttvItem *item)
{
	uint64_t id = item->lane_id;
	if (id == 0 && lane_of(item))
		id = g_str_hash(item->lane);
	if (item->lane_id == 0 && item->name && source->spec->kind == LTTV_TRACK_COUNTER)
		id = mix(id, g_str_hash(item->name));
	return mix(id, item->trace->index + (source->rank << 32));
}

static const char *name_of(const Source *source, const LttvItem *item)
{
	return item->name ? item->name : source->spec->name;
}

static void put_mark(GString *packet, const LttvMark *mark)
{
	for (uint32_t i = 0; i < mark->n_args; i++)
		put_cell(packet, mark->args[i].name, mark->args[i].value);
	for (uint32_t i = 0; i < mark->n_flows; i++)
		put_fixed64(packet, EVENT_FLOW, mark->flows[i]);
	for (uint32_t i = 0; i < mark->n_ending_flows; i++)
		put_fixed64(packet, EVENT_ENDING_FLOW, mark->ending_flows[i]);
}

/* A slice that is still open when the trace or window ends gets no end, and Perfetto draws it so. */
static bool has_end(const LttvItem *item)
{
	int64_t first, last;
	if (item->end_clip != LTTV_CLIP_TRACE)
		return !item->is_instant && !item->end_clip;
	ltt_trace_traced_span(item->trace, &first, &last);
	return item->end < last;
}

static size_t begin_item(const Source *source, Uuid track, const LttvItem *item)
{
	static const char *const clips[2][2] = { { NULL, "end" }, { "begin", "begin and end" } };
	GString *packet = source->export->packet;
	size_t event = begin_track_event(source->export, track, item->is_instant ? TYPE_INSTANT : TYPE_BEGIN,
					 item->begin, name_of(source, item));
	put_string(packet, EVENT_CATEGORY, item->category);
	put_cell(packet, "clipped", lttv_text(clips[item->begin_clip != 0][item->end_clip != 0]));
	if (item->mark)
		put_mark(packet, item->mark);
	for (size_t i = 0; item->cells && i < MOST_COLUMNS && source->spec->columns[i].name; i++)
		if (source->arguments >> i & 1)
			put_cell(packet, source->spec->columns[i].name,
				 lttv_track_cell(source->track, item, i));
	return event;
}

static void add_counter(void *data, const LttvItem *item)
{
	const Source *source = data;
	Export *export = source->export;
	if (ftrace_add_power(export, item)) {
		note_content(export, item->trace);
		return;
	}
	const char *name = name_of(source, item), *lane = lane_of(item);
	Label label = { g_strcmp0(lane, name) == 0 ? NULL : lane, name, cpu_of(source, item) };
	Uuid track =
		named_track(export, parent_of(source, item), FOR_COUNTER, lane_id_of(source, item), label);
	size_t event = begin_track_event(export, track, TYPE_COUNTER, item->begin, NULL);
	put_double(export->packet, EVENT_VALUE, item->value);
	end_message(export->packet, event);
	write_packet(export);
}

/* Each mode has a track of its own: a region may begin in one system call and end in another. */
static void add_call(void *data, const LttvItem *call)
{
	static const char *const names[LTTV_N_MODES] = { [LTTV_MODE_SYSCALL] = "system calls",
							 [LTTV_MODE_TRAP] = "traps",
							 [LTTV_MODE_IRQ] = "IRQs",
							 [LTTV_MODE_SOFTIRQ] = "soft IRQs" };
	const Source *source = data;
	Export *export = source->export;
	note_content(export, call->trace);
	LttvMode mode = call->submode->mode;
	Uuid parent =
		mode == LTTV_MODE_IRQ || mode == LTTV_MODE_SOFTIRQ ? 0 : thread_track(export, call->thread);
	Uuid track = named_track(export, parent, mode, call->trace->index,
				 (Label){ NULL, names[mode], call->cpu });
	end_message(export->packet, begin_item(source, track, call));
	write_packet(export);
	write_track_event(export, track, TYPE_END, call->end, NULL);
}

/* Slices on one Perfetto track must nest, so a lane of intervals that overlap takes several tracks of one
 * name, its rows. The UI shows those as one. */
typedef struct {
	int64_t begin, end;
	uint64_t id;
} Row;

/* A row gets a new id whenever it starts anew, so forgetting one costs only a track more. */
static uint64_t free_row(Export *export, Uuid lane, const LttvItem *item)
{
	GArray *rows = g_hash_table_lookup(export->rows, &lane);
	if (!rows) {
		if (g_hash_table_size(export->rows) == MOST_LANES)
			g_hash_table_remove_all(export->rows);
		rows = g_array_new(false, false, sizeof(Row));
		g_hash_table_insert(export->rows, g_memdup2(&lane, sizeof lane), rows);
	}
	int64_t end = item->is_instant || has_end(item) ? item->end : INT64_MAX;
	for (guint i = 0; i < rows->len; i++) {
		Row *row = &g_array_index(rows, Row, i);
		if (item->begin >= row->end || end < row->begin) {
			*row = (Row){ MIN(row->begin, item->begin), MAX(row->end, end), row->id };
			return row->id;
		}
	}
	Row row = { item->begin, end, ++export->n_rows };
	g_array_append_val(g_array_set_size(rows, rows->len % MOST_ROWS), row);
	return row.id;
}

static void add_interval(void *data, const LttvItem *item)
{
	const Source *source = data;
	Export *export = source->export;
	const char *lane = lane_of(item), *name = source->spec->name;
	Label label = { lane ? name : NULL, lane ? lane : name, cpu_of(source, item) };
	Uuid parent = parent_of(source, item);
	Uuid key = mix(mix(parent, lane_id_of(source, item)), parent ? 0 : (uint64_t)label.cpu);
	Uuid track = named_track(export, parent, FOR_INTERVALS, free_row(export, key, item), label);
	end_message(export->packet, begin_item(source, track, item));
	write_packet(export);
	if (has_end(item))
		write_track_event(export, track, TYPE_END, item->end, NULL);
}

/*
 * A nested item comes after those inside it, but must begin before them in the file, or equal times would
 * swap their names. So the packets of inner items are held until the outermost ends, or they grow too many.
 */
typedef struct {
	Uuid track;
	GString *packets;
	GArray *starts; // of Start, by rising depth
} Held;

typedef struct {
	uint32_t depth;
	size_t offset; // of the first packet at that depth, since the last item that was shallower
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

/* Returns where the packets of the items inside one at @depth begin. */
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
	end_packet(export, MAIN_SEQUENCE);
	g_string_insert_len(held->packets, (gssize)offset, export->packet->str, (gssize) export->packet->len);
}

static gboolean release(void *track G_GNUC_UNUSED, void *value, void *data)
{
	const Held *held = value;
	lttv_output_bytes(((const Export *)data)->out, held->packets->str, held->packets->len);
	return true;
}

static void add_nested(void *data, const LttvItem *item)
{
	const Source *source = data;
	Export *export = source->export;
	Uuid track = parent_of(source, item);
	if (!track || item->lane) {
		Label label = { NULL, lane_of(item) ? item->lane : name_of(source, item),
				cpu_of(source, item) };
		track = named_track(export, track, FOR_REGIONS, lane_id_of(source, item), label);
	}
	Held *held = find_held(export, track);
	size_t event = begin_item(source, track, item);
	hold_event(export, held, enclose(held, item->depth), event);
	if (has_end(item))
		hold_event(export, held, held->packets->len,
			   begin_track_event(export, track, TYPE_END, item->end, NULL));
	if (item->depth == 0 || held->packets->len > MOST_HELD) {
		release(NULL, held, export);
		g_hash_table_remove(export->held, &track);
	}
}

/* System calls and interrupts are so many that they keep only their result. */
static uint64_t choose_arguments(const LttvTrackSpec *spec)
{
	uint64_t chosen = 0;
	for (size_t i = 0; i < MOST_COLUMNS && spec->columns[i].name; i++)
		if (!spec->columns[i].member &&
		    (spec->audience == LTTV_AUDIENCE_ALL || g_str_equal(spec->columns[i].name, "result")))
			chosen |= UINT64_C(1) << i;
	return chosen;
}

void items_offer(void *data, LttvTrack *track)
{
	static const LttvItemFunc by_kind[] = { [LTTV_TRACK_INTERVALS] = add_interval,
						[LTTV_TRACK_NESTED] = add_nested,
						[LTTV_TRACK_COUNTER] = add_counter };
	Export *export = data;
	const LttvTrackSpec *spec = lttv_track_spec(track);
	Source *source = lttv_alloc(export->context, sizeof *source);
	*source = (Source){ export, track, spec, export->n_tracks[spec->kind]++, choose_arguments(spec) };
	if (g_str_equal(spec->name, "sched"))
		lttv_track_accept(track, sched_add_run, export);
	else if (g_str_equal(spec->name, "blocked_reason"))
		lttv_track_accept(track, ftrace_add_blocked_reason, export);
	else if (g_str_equal(spec->name, "syscall") || g_str_equal(spec->name, "irq"))
		lttv_track_accept(track, add_call, source);
	else if (spec->audience == LTTV_AUDIENCE_ALL)
		lttv_track_accept(track, by_kind[spec->kind], source);
}

void items_start(Export *export)
{
	lttv_state_keep_mark_details(export->state);
	export->held = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, held_free);
	export->rows =
		g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, (GDestroyNotify)g_array_unref);
}

void items_finish(Export *export)
{
	g_hash_table_foreach_remove(export->held, release, export);
}
