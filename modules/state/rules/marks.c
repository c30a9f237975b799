#include "marks.h"

#include <ltt/limits.h>

typedef struct {
	Opening opening;
	Thread *thread;
	int32_t cpu, tid, pid;
	size_t texts; // where its name, category and track name begin in those of its track
} Region;

/** A stack of open regions. It is listed while it has any. */
typedef struct {
	const Thread *owner; // whose own it is; else NULL, and the next two tell it
	int32_t pid;
	uint64_t id;

	uint64_t rank; // in the order of listing
	GArray *regions;
	GString *texts;
	size_t n_ignored; // past the limit, so that their ends are ignored too
} Track;

struct Marks {
	GHashTable *tracks;
	GPtrArray *spare; // tracks, so that a region allocates nothing
	GString *texts;	  // of a counter
	uint64_t n_listed;
	size_t open_size;
	bool has_warned;
};

static guint hash_track(const void *key)
{
	const Track *track = key;
	return g_direct_hash(track->owner) ^ g_int64_hash(&track->id) ^ (guint)track->pid * 31;
}

static gboolean tracks_equal(const void *a, const void *b)
{
	const Track *one = a, *other = b;
	return one->owner == other->owner && one->pid == other->pid && one->id == other->id;
}

static void track_free(void *data)
{
	Track *track = data;
	g_array_unref(track->regions);
	g_string_free(track->texts, true);
	g_free(track);
}

static Marks *marks_of(Trace *trace)
{
	if (!trace->marks) {
		trace->marks = g_new(Marks, 1);
		*trace->marks = (Marks){ .tracks = g_hash_table_new(hash_track, tracks_equal),
					 .spare = g_ptr_array_new_with_free_func(track_free),
					 .texts = g_string_new(NULL) };
	}
	return trace->marks;
}

static Track *list_track(Marks *marks, Track track)
{
	GPtrArray *spare = marks->spare;
	Track *room = spare->len > 0 ? g_ptr_array_steal_index_fast(spare, spare->len - 1) : g_new0(Track, 1);
	track.regions = room->regions ? room->regions : g_array_new(false, false, sizeof(Region));
	track.texts = room->texts ? room->texts : g_string_new(NULL);
	track.rank = marks->n_listed++;
	*room = track;
	g_hash_table_add(marks->tracks, room);
	return room;
}

static void push_texts(GString *texts, const Mark *mark)
{
	const MarkText all[] = { mark->name, mark->category, mark->track_name };
	for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
		if (all[i].length > 0)
			g_string_append_len(texts, all[i].at, (gssize)strnlen(all[i].at, all[i].length));
		g_string_append_c(texts, '\0');
	}
}

static void take_texts(LttvMark *mark, const char *texts)
{
	mark->name = texts;
	mark->category = mark->name + strlen(mark->name) + 1;
	mark->track_name = mark->category + strlen(mark->category) + 1;
}

static void end_region(Trace *trace, Track *track, int64_t time, bool is_cut, bool is_instant)
{
	Marks *marks = trace->marks;
	guint depth = track->regions->len - 1;
	Region region = g_array_index(track->regions, Region, depth);
	LttvMark mark = { .tid = region.tid,
			  .pid = track->owner ? track->owner->seen.pid : region.pid,
			  .is_async = !track->owner,
			  .track = track->id,
			  .depth = depth,
			  .is_instant = is_instant };
	take_texts(&mark, track->texts->str + region.texts);
	if (time != LTT_NO_TIME)
		emit_interval(trace,
			      &(LttvInterval){ .kind = LTTV_INTERVAL_REGION,
					       .cpu = region.cpu,
					       .end = time,
					       .cut_at_end = is_cut,
					       .thread = &region.thread->seen,
					       .mark = &mark },
			      region.opening);
	marks->open_size -= sizeof region + track->texts->len - region.texts;
	g_string_truncate(track->texts, region.texts);
	g_array_set_size(track->regions, depth);
	if (depth == 0) {
		g_hash_table_remove(marks->tracks, track);
		g_ptr_array_add(marks->spare, track);
	}
	thread_release(trace, region.thread);
}

static void begin_region(Marks *marks, Track *track, Region region, const Mark *mark)
{
	region.texts = track->texts->len;
	region.thread->references++;
	push_texts(track->texts, mark);
	g_array_append_val(track->regions, region);
	marks->open_size += sizeof region + track->texts->len - region.texts;
}

static void ignore_region(Trace *trace, Track *track)
{
	if (track)
		track->n_ignored++;
	if (!trace->marks->has_warned)
		lttv_warn(trace->state->context,
			  "%s: open slices pass the limit of %d MiB, and further ones are left out",
			  trace->trace->path, LTT_MAX_OPEN_REGIONS >> 20);
	trace->marks->has_warned = true;
}

static void emit_counter(Trace *trace, const LttEvent *event, const Thread *thread, const Mark *mark)
{
	GString *texts = g_string_truncate(trace->marks->texts, 0);
	LttvMark counter = { .tid = mark->tid,
			     .pid = mark->pid,
			     .is_async = true,
			     .track = mark->track,
			     .value = mark->value };
	push_texts(texts, mark);
	take_texts(&counter, texts->str);
	hand_out_fact(trace, &(LttvFact){ .kind = LTTV_FACT_COUNTER,
					  .event = event,
					  .thread = &thread->seen,
					  .mark = &counter });
}

void apply_mark(Trace *trace, const Cpu *cpu, const LttEvent *event, Thread *thread, const Mark *mark)
{
	if (event->time == LTT_NO_TIME)
		return;
	Marks *marks = marks_of(trace);
	if (mark->kind == MARK_COUNTER)
		emit_counter(trace, event, thread, mark);
	if (mark->kind == MARK_COUNTER || !wants_interval(trace, LTTV_INTERVAL_REGION))
		return;
	Track key =
		mark->is_async ? (Track){ .pid = mark->pid, .id = mark->track } : (Track){ .owner = thread };
	Track *track = g_hash_table_lookup(marks->tracks, &key);
	if (mark->kind == MARK_END) {
		if (track && track->n_ignored > 0)
			track->n_ignored--;
		else if (track)
			end_region(trace, track, cpu->now, false, false);
	} else if (mark->kind == MARK_BEGIN && marks->open_size > LTT_MAX_OPEN_REGIONS) {
		ignore_region(trace, track);
	} else {
		track = track ? track : list_track(marks, key);
		Region region = {
			opening_at(trace, cpu, event, thread), thread, cpu->number, mark->tid, mark->pid, 0
		};
		begin_region(marks, track, region, mark);
		if (mark->kind == MARK_INSTANT)
			end_region(trace, track, cpu->now, false, true);
	}
}

static int compare_tracks(const void *a, const void *b)
{
	const Track *one = a, *other = b;
	return (one->rank > other->rank) - (one->rank < other->rank);
}

void trace_end_regions(Trace *trace, int64_t end)
{
	Marks *marks = trace->marks;
	if (!marks)
		return;
	g_autoptr(GList) tracks = g_list_sort(g_hash_table_get_keys(marks->tracks), compare_tracks);
	for (const GList *link = tracks; link; link = link->next)
		for (Track *track = link->data; track->regions->len > 0;)
			end_region(trace, track, end, true, false);
	g_hash_table_unref(marks->tracks);
	g_ptr_array_unref(marks->spare);
	g_string_free(marks->texts, true);
	g_clear_pointer(&trace->marks, g_free);
}
