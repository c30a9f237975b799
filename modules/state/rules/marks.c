#include "marks.h"

#include <ltt/limits.h>

enum {
	LONGEST_SEARCH = 256
}; // of a stack for the region that an end closes, so that no input takes quadratic time
static const uint64_t MARKERS_APART = UINT64_C(0x6d61726b) << 32; // plus a thread's id: the id of a track

typedef struct {
	Opening opening;
	Thread *thread;
	int32_t cpu, tid, pid;
	MarkSource source;
	uint32_t level;
	uint64_t address;
	bool has_ended; // while a marker inside it was open
	size_t texts;	// where its name, category, track name and details begin in those of its track
} Region;

/** A stack of open regions. It is listed while it has any. */
typedef struct {
	const Thread *owner; // whose own it is; else NULL, and the next two identify it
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
	GString *packed;
	Details details;
	uint64_t n_listed;
	size_t open_size;
	bool has_warned, has_kernel_functions;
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
					 .texts = g_string_new(NULL),
					 .packed = g_string_new(NULL),
					 .details = details_new() };
	}
	return trace->marks;
}

GString *mark_details_buffer(Trace *trace)
{
	return trace->state->keeps_mark_details ? g_string_truncate(marks_of(trace)->packed, 0) : NULL;
}

static Track *list_track(Marks *marks, Track track)
{
	GPtrArray *spare = marks->spare;
	Track *listed =
		spare->len > 0 ? g_ptr_array_steal_index_fast(spare, spare->len - 1) : g_new0(Track, 1);
	track.regions = listed->regions ? listed->regions : g_array_new(false, false, sizeof(Region));
	track.texts = listed->texts ? listed->texts : g_string_new(NULL);
	track.rank = marks->n_listed++;
	*listed = track;
	g_hash_table_add(marks->tracks, listed);
	return listed;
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

/* Returns what follows them. */
static const char *take_texts(LttvMark *mark, const char *texts)
{
	mark->name = texts;
	mark->category = mark->name + strlen(mark->name) + 1;
	mark->track_name = mark->category + strlen(mark->category) + 1;
	return mark->track_name + strlen(mark->track_name) + 1;
}

static Region *region_at(const Track *track, guint depth)
{
	return &g_array_index(track->regions, Region, depth);
}

static Region *innermost(const Track *track)
{
	return track && track->regions->len > 0 ? region_at(track, track->regions->len - 1) : NULL;
}

/* Of the innermost region. */
static void add_details(Marks *marks, Track *track, const Mark *mark)
{
	if (!mark->details)
		return;
	g_string_append_len(track->texts, mark->details->str, (gssize)mark->details->len);
	marks->open_size += mark->details->len;
}

static LttvMark describe_innermost(Marks *marks, const Track *track, bool is_instant)
{
	const Region *region = innermost(track);
	LttvMark mark = { .tid = region->tid,
			  .pid = track->owner ? track->owner->base.pid : region->pid,
			  .is_async = !track->owner,
			  .track = track->id,
			  .depth = track->regions->len - 1,
			  .is_instant = is_instant };
	const char *details = take_texts(&mark, track->texts->str + region->texts);
	details_unpack(&marks->details, details, (size_t)(track->texts->str + track->texts->len - details),
		       &mark);
	return mark;
}

static void end_region(Trace *trace, Track *track, int64_t time, bool is_cut, bool is_instant)
{
	Marks *marks = trace->marks;
	guint depth = track->regions->len - 1;
	Region region = g_array_index(track->regions, Region, depth);
	LttvMark mark = describe_innermost(marks, track, is_instant);
	if (time != LTT_NO_TIME)
		emit_interval(trace,
			      &(LttvInterval){ .kind = LTTV_INTERVAL_REGION,
					       .cpu = region.cpu,
					       .end = time,
					       .cut_at_end = is_cut,
					       .thread = &region.thread->base,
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
	add_details(marks, track, mark);
}

static void ignore_region(Trace *trace, Track *track)
{
	if (track)
		track->n_ignored++;
	if (!trace->marks->has_warned)
		lttv_warn(trace->state->context,
			  "%s: open slices pass the limit of %d MiB, and further ones are skipped",
			  trace->trace->path, LTT_MAX_OPEN_REGIONS >> 20);
	trace->marks->has_warned = true;
}

static void deliver_mark(Trace *trace, LttvFactKind kind, const LttEvent *event, const Thread *thread,
			 const LttvMark *mark)
{
	deliver_fact(trace,
		     &(LttvFact){ .kind = kind, .event = event, .thread = &thread->base, .mark = mark });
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
	deliver_mark(trace, LTTV_FACT_COUNTER, event, thread, &counter);
}

static void end_regions_from(Trace *trace, Track *track, guint depth, int64_t time, const Mark *mark)
{
	while (track->regions->len > depth + 1)
		end_region(trace, track, time, true, false);
	add_details(trace->marks, track, mark);
	end_region(trace, track, time, false, false);
	while (innermost(track) && innermost(track)->has_ended)
		end_region(trace, track, time, true, false);
}

/* Regions inside the one that ends have lost their own end, and are clipped. But a program's marker is
 * trusted over the kernel's events: a region that ends inside one is clipped instead, once the marker has
 * ended. Returns whether there was one to end. */
static bool apply_end(Trace *trace, Track *track, int64_t time, const Mark *mark)
{
	bool is_inside_marker = false;
	guint n_open = track->regions->len;
	for (guint depth = n_open; depth-- > 0 && n_open - depth <= LONGEST_SEARCH;) {
		Region *region = region_at(track, depth);
		if (region->source != mark->source || region->has_ended ||
		    (mark->address && region->address != mark->address) ||
		    (mark->level && region->level != mark->level)) {
			is_inside_marker |= region->source == SOURCE_MARKER;
			continue;
		}
		if (is_inside_marker)
			region->has_ended = true;
		else
			end_regions_from(trace, track, depth, time, mark);
		return true;
	}
	return false;
}

/* A thread waits for one reply at a time, and is in one function at each level. */
static bool is_superseded(const Region *region, const Mark *mark)
{
	return region && region->source == mark->source &&
	       (mark->source == SOURCE_BINDER_CALL || (mark->level > 0 && region->level >= mark->level));
}

static void end_superseded(Trace *trace, Track *track, int64_t time, const Mark *mark)
{
	while (is_superseded(innermost(track), mark))
		end_region(trace, track, time, true, false);
}

/* A marker is written from inside a system call, so it cannot nest with the kernel's functions. Where those
 * are traced, the thread's markers get a track of their own. */
static Mark place_marker(const Marks *marks, const Thread *thread, const Track *own, Mark mark)
{
	Track apart = { .pid = LTT_UNKNOWN, .id = MARKERS_APART + (uint64_t)thread->base.id };
	const Region *function = innermost(own);
	if (!g_hash_table_contains(marks->tracks, &apart) &&
	    (mark.kind == MARK_END || !function || function->level == 0))
		return mark;
	mark.is_async = true;
	mark.pid = apart.pid;
	mark.track = apart.id;
	mark.track_name = MARK_TEXT("markers");
	return mark;
}

static Track key_of(const Thread *thread, const Mark *mark)
{
	return mark->is_async ? (Track){ .pid = mark->pid, .id = mark->track } : (Track){ .owner = thread };
}

static Track *find_track(const Marks *marks, const Thread *thread, const Mark *mark)
{
	Track key = key_of(thread, mark);
	return g_hash_table_lookup(marks->tracks, &key);
}

static void apply_region(Trace *trace, const Cpu *cpu, const LttEvent *event, Thread *thread,
			 const Mark *mark)
{
	Marks *marks = trace->marks;
	if ((mark->kind == MARK_BEGIN && mark->source != SOURCE_MARKER) || mark->kind == MARK_MAY_END)
		end_superseded(trace, find_track(marks, thread, mark), cpu->now, mark);
	if (mark->kind == MARK_MAY_END)
		return;
	Track *track = find_track(marks, thread, mark);
	if (mark->kind == MARK_END) {
		if (track && track->n_ignored > 0)
			track->n_ignored--;
		else if (!track || !apply_end(trace, track, cpu->now, mark))
			emit_fact(trace, LTTV_FACT_UNMATCHED_END, event, thread, NULL);
	} else if (mark->kind == MARK_BEGIN && marks->open_size > LTT_MAX_OPEN_REGIONS) {
		ignore_region(trace, track);
	} else {
		track = track ? track : list_track(marks, key_of(thread, mark));
		Region region = { .opening = opening_at(trace, cpu, event, thread),
				  .thread = thread,
				  .cpu = cpu->number,
				  .tid = mark->tid,
				  .pid = mark->pid == LTT_UNKNOWN && mark->tid == thread->base.tid
						 ? thread->base.pid
						 : mark->pid,
				  .source = mark->source,
				  .level = mark->level,
				  .address = mark->address };
		begin_region(marks, track, region, mark);
		if (trace->state->facts[LTTV_FACT_REGION_BEGIN]) {
			LttvMark begun = describe_innermost(marks, track, mark->kind == MARK_INSTANT);
			deliver_mark(trace, LTTV_FACT_REGION_BEGIN, event, thread, &begun);
		}
		if (mark->kind == MARK_INSTANT)
			end_region(trace, track, cpu->now, false, true);
	}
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
	marks->has_kernel_functions |= mark->level > 0;
	Mark placed;
	if (marks->has_kernel_functions && mark->source == SOURCE_MARKER && !mark->is_async) {
		placed = place_marker(marks, thread, find_track(marks, thread, mark), *mark);
		mark = &placed;
	}
	apply_region(trace, cpu, event, thread, mark);
}

MarkText mark_text_of(const LttEvent *event, const LttField *field)
{
	LttValue value;
	bool is_text = field && ltt_event_value(event, field, &value) && value.field->kind == LTT_KIND_STRING;
	return is_text ? (MarkText){ value.text, value.length } : MARK_TEXT("");
}

/* FNV-1a. */
static uint64_t hash_text(uint64_t hash, MarkText text)
{
	for (size_t i = 0; i <= text.length; i++)
		hash = (hash ^ (i < text.length ? (uint8_t)text.at[i] : 0)) * 0x100000001b3;
	return hash;
}

void mark_put_on_track(Mark *mark, MarkText name, MarkText cookie)
{
	mark->is_async = true;
	mark->tid = LTT_UNKNOWN;
	mark->track_name = name;
	mark->track = hash_text(hash_text(0xcbf29ce484222325 ^ (uint64_t)mark->pid, name), cookie);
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
	g_string_free(marks->packed, true);
	details_clear(&marks->details);
	g_clear_pointer(&trace->marks, g_free);
}
