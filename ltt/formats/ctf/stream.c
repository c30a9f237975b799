#include "config.h"

#include "packet.h"
#include "stream.h"

enum { LEAST_MARK_SPACING = 256 << 10, MOST_MARKS = 1024, HOLE = 256 };

/** All that reading needs to go on between two packets. */
typedef struct {
	guint file;
	uint64_t base;	  // the size of the files before it
	uint64_t offset;  // where the next packet should begin
	uint64_t settled; // where the last one's events ended; after damage the search begins here
	uint64_t clock;
	int64_t reach; // no event so far is later, by what the packets say

	bool has_previous;
	bool follows_damage;
	bool may_repeat; // its file may begin with packets that the one before had
	uint64_t previous_begin, previous_number, previous_discarded;
} Place;

typedef struct {
	const CtfLayout *layout;
	const LttFile **files;
	guint n_files;
	uint64_t size;
	GArray *marks; // of Place: those that seeking has passed, far apart

	Place place;
	bool is_in_packet;
	CtfPacket packet; // at the place's offset
	uint64_t at;	  // bits into it
	uint64_t *packet_slots;
	size_t wanted; // bytes to read, if an event needs more than a batch's budget
} Stream;

static const LttFile *file_of(const Stream *stream)
{
	return stream->files[stream->place.file];
}

static CtfPacketSite site_of(const Stream *stream)
{
	return (CtfPacketSite){ stream->layout, file_of(stream), stream->place.offset, stream->place.clock,
				stream->packet_slots };
}

/* Packets. */

/* Moves past the files that are used up. Returns false after the last. */
static bool has_more(Stream *stream)
{
	Place *place = &stream->place;
	while (place->file < stream->n_files && place->offset >= file_of(stream)->size) {
		place->base += stream->files[place->file++]->size;
		place->offset = place->settled = 0;
		place->may_repeat = place->has_previous && ctf_metadata_is_lttng(stream->layout->metadata);
	}
	return place->file < stream->n_files;
}

static int64_t time_of(const CtfPacket *packet, uint64_t cycles)
{
	return packet->stream->clock ? ctf_clock_ns(packet->stream->clock, cycles) : LTT_NO_TIME;
}

static int64_t begin_of(const CtfPacket *packet)
{
	return time_of(packet, packet->roles.value[CTF_ROLE_CLOCK]);
}

/* A packet that was never closed has the end 0. */
static int64_t end_of(const CtfPacket *packet)
{
	const CtfRoles *roles = &packet->roles;
	uint64_t end = ltt_count_advance(roles->value[CTF_ROLE_CLOCK], roles->value[CTF_ROLE_END_CLOCK],
					 roles->mask[CTF_ROLE_END_CLOCK]);
	return MAX(begin_of(packet), time_of(packet, end));
}

/* How far a running count has gone on. One that is wide enough never to wrap in a packet can only have gone
 * back. */
static uint64_t increase(const CtfPacket *packet, CtfRole role, uint64_t previous)
{
	uint64_t mask = packet->roles.mask[role], step = (packet->roles.value[role] - previous) & mask;
	return mask >= UINT32_MAX && step > mask / 2 ? 0 : step;
}

static void report_losses(const Stream *stream, LttBatch *batch)
{
	const Place *place = &stream->place;
	const CtfPacket *packet = &stream->packet;
	if (place->has_previous && !place->follows_damage &&
	    increase(packet, CTF_ROLE_PACKET_NUMBER, place->previous_number) > 1)
		ltt_batch_loss(batch, begin_of(packet), packet->cpu, 0);
	// What the first packet counts may have been lost long before the trace begins.
	uint64_t discarded = increase(packet, CTF_ROLE_DISCARDED, place->previous_discarded);
	if (discarded > 0)
		ltt_batch_loss(batch, end_of(packet), packet->cpu, place->has_previous ? discarded : 0);
}

/* Takes in the packet's head, and returns false if it is a repeat: snapshots of one buffer overlap. */
static bool enter_packet(Stream *stream, LttBatch *batch)
{
	Place *place = &stream->place;
	const uint64_t *value = stream->packet.roles.value;
	place->may_repeat = place->may_repeat && ctf_packet_has(&stream->packet, CTF_ROLE_PACKET_NUMBER) &&
			    value[CTF_ROLE_PACKET_NUMBER] <= place->previous_number &&
			    value[CTF_ROLE_CLOCK] <= place->previous_begin;
	if (place->may_repeat)
		return false;
	if (batch)
		report_losses(stream, batch);
	place->has_previous = true;
	place->follows_damage = false;
	place->clock = place->previous_begin = value[CTF_ROLE_CLOCK];
	place->previous_number = value[CTF_ROLE_PACKET_NUMBER];
	place->previous_discarded = value[CTF_ROLE_DISCARDED];
	return true;
}

static void leave_packet(Stream *stream, uint64_t settled_bits)
{
	stream->is_in_packet = false;
	stream->place.settled = stream->place.offset + MAX(settled_bits / 8, 1);
	stream->place.offset += stream->packet.size;
}

/* A wrong size in the last good packet may have led past others, so the search begins where
 * its events ended. */
static void find_next_packet(Stream *stream)
{
	CtfPacketSite site = site_of(stream);
	site.offset = stream->place.settled;
	stream->place.offset = ctf_packet_find(site);
	stream->place.settled = stream->place.offset + 1;
	stream->place.follows_damage = true;
}

static void report(const Stream *stream, LttBatch *batch, uint64_t offset, const char *cause)
{
	g_autoptr(GError) error =
		g_error_new(LTT_ERROR, LTT_ERROR_INVALID, "offset %" PRIu64 ": %s", offset, cause);
	ltt_batch_damage_error(batch, file_of(stream)->path, error);
}

static bool is_truncated(const Stream *stream)
{
	return stream->packet.size > file_of(stream)->size - stream->place.offset;
}

static void report_truncation(const Stream *stream, LttBatch *batch, uint64_t offset)
{
	g_autofree char *cause = g_strdup_printf(
		"truncated: the packet at %" PRIu64 " has %" PRIu64 " of its %" PRIu64 " bytes",
		stream->place.offset, file_of(stream)->size - stream->place.offset, stream->packet.size);
	report(stream, batch, offset, cause);
}

/* Ends the packet where its events have got to; @fault is NULL if they are all read or the file ends. */
static bool end_packet(Stream *stream, LttBatch *batch, const char *fault)
{
	uint64_t offset = stream->place.offset + stream->at / 8;
	bool is_damaged = is_truncated(stream) || fault,
	     is_end_known = !is_truncated(stream) && stream->packet.is_sized;
	if (fault)
		report(stream, batch, offset, fault);
	else if (is_damaged)
		report_truncation(stream, batch, offset);
	leave_packet(stream, stream->at);
	if (is_damaged && !is_end_known)
		find_next_packet(stream);
	return !is_damaged;
}

static bool begin_packet(Stream *stream, LttBatch *batch)
{
	size_t skipped = stream->place.offset - batch->offset;
	CtfPacketSite site = site_of(stream);
	g_autoptr(GError) error = NULL;
	if (ctf_packet_read(&stream->packet, &site, batch->bytes + skipped, batch->size - skipped, &error)) {
		if (stream->packet.has_absurd_cpu)
			report(stream, batch, site.offset,
			       "a packet's CPU passes the limit of " G_STRINGIFY(
				       LTT_MAX_CPUS) " CPUs; its events have none");
		stream->is_in_packet = true;
		stream->at =
			enter_packet(stream, batch) ? stream->packet.head_bits : stream->packet.content_bits;
		return true;
	}
	find_next_packet(stream);
	if (site.offset == 0 || stream->place.offset < site.file->size ||
	    !ctf_is_padding(site.file, site.offset))
		ltt_batch_damage_error(batch, site.file->path, error);
	return false;
}

/* Events. */

/** An event's header, as read. */
typedef struct {
	uint64_t id, clock;
	uint64_t end; // beyond the walk's on failure
} Header;

static G_GNUC_NO_INLINE Header walk_header(CtfWalk *walk, const CtfStreamLayout *layout, uint64_t start,
					   uint64_t clock)
{
	uint64_t *value = walk->roles->value;
	value[CTF_ROLE_EVENT_CLASS] = layout->implied_id;
	value[CTF_ROLE_CLOCK] = clock;
	walk->at = start;
	if (!ctf_walk(walk, layout->header))
		walk->at = MAX(walk->at, walk->end + 1);
	return (Header){ value[CTF_ROLE_EVENT_CLASS], value[CTF_ROLE_CLOCK], walk->at };
}

static inline uint64_t extract(const CtfExtract *field, const uint8_t *header, bool swap)
{
	return ltt_load_u64(header + field->offset, swap) >> field->shift & field->mask;
}

static inline Header read_header(CtfWalk *walk, const CtfStreamLayout *layout, uint64_t start, uint64_t clock)
{
	const CtfShortHeader *plan = &layout->short_header;
	uint64_t time_start = start; // where the header would begin if it had no padding
	if (plan->time_align_mask)
		time_start +=
			(walk->origin - start - (uint64_t)plan->time.offset * 8) & plan->time_align_mask;
	uint64_t end = time_start + plan->size;
	if (LTT_LIKELY(plan->size > 0 && end <= walk->end)) {
		uint64_t id = extract(&plan->id, walk->data + start / 8, plan->swap);
		uint64_t time = extract(&plan->time, walk->data + time_start / 8, plan->swap);
		if (LTT_LIKELY(id <= plan->last_id))
			return (Header){ id, ltt_count_advance(clock, time, plan->time.mask), end };
	}
	return walk_header(walk, layout, start, clock);
}

static inline const CtfEventLayout *find_event(const CtfStreamLayout *layout, uint64_t id, GError **error)
{
	const CtfEventLayout *event =
		id < layout->n_small_ids ? g_atomic_pointer_get(&layout->by_small_id[id]) : NULL;
	return LTT_LIKELY(event) ? event : ctf_layout_find_event(layout, id, error);
}

/* Passes a plan. @start is where its first field lies. */
static inline uint64_t pass_plan(CtfWalk *walk, const CtfPlan *plan, uint64_t at, uint64_t *start)
{
	*start = plan->align_mask ? ctf_align(at, walk->origin, plan->align_mask) : at;
	at = *start + plan->skip;
	return plan->n_steps ? ctf_take_steps(walk, plan, at) : at;
}

static inline int32_t task_id(CtfTaskId id, const uint8_t *context, const uint64_t *slots)
{
	if (id.offset != CTF_VARIES)
		return (int32_t)ltt_load_u32(context + id.offset, false);
	return id.slot != CTF_NO_SLOT ? (int32_t)slots[id.slot] : LTT_UNKNOWN;
}

/* An event whose id is declared twice is skipped. Reading goes on after it if all agree on its @end. */
static G_GNUC_NO_INLINE bool skip_ambiguous(LttBatch *batch, const CtfWalk *walk, const CtfEventLayout *event,
					    uint64_t id, uint64_t start, uint64_t clock, uint64_t end,
					    GError **error)
{
	ltt_batch_skip(batch, "ambiguous event id", (int64_t)id);
	for (const CtfEventLayout *rival = event->rival; rival; rival = rival->rival) {
		CtfWalk trial = *walk;
		uint64_t first, at = walk_header(&trial, event->stream, start, clock).end;
		at = pass_plan(&trial, &rival->context, at, &first);
		if (pass_plan(&trial, &rival->payload, at, &first) != end)
			return ltt_fail(error, LTT_ERROR_INVALID,
					"events of different sizes have the id %" PRIu64
					"; the rest of the packet is skipped",
					id);
	}
	return true;
}

/* Adds the event at @start and moves past it. Fails with @error set, or as a walk does. */
static inline bool add_event(LttBatch *batch, CtfWalk *walk, const CtfPacket *packet, uint64_t *start,
			     uint64_t *clock, GError **error)
{
	const CtfStreamLayout *layout = packet->stream;
	Header header = read_header(walk, layout, *start, *clock);
	const CtfEventLayout *event = header.end <= walk->end ? find_event(layout, header.id, error) : NULL;
	if (LTT_UNLIKELY(!event))
		return false;
	if (LTT_UNLIKELY(event->needs_header))
		walk_header(walk, layout, *start, *clock);
	uint64_t context, payload, end = pass_plan(walk, &event->context, header.end, &context);
	end = pass_plan(walk, &event->payload, end, &payload);
	if (LTT_UNLIKELY(end > walk->end || end == *start)) {
		walk->fault = end == *start ? "an event has no size" : walk->fault;
		walk->at = end;
		return false;
	}
	if (LTT_UNLIKELY(event->rival)) {
		if (!skip_ambiguous(batch, walk, event, header.id, *start, *clock, end, error))
			return false;
		*start = end;
		*clock = header.clock;
		return true;
	}
	int64_t time = layout->clock ? ctf_clock_ns(layout->clock, header.clock) : LTT_NO_TIME;
	uint64_t position = (walk->notes->position + *start / 8) | *start % 8 << CTF_POSITION_BIT_SHIFT;
	LttEvent *added = ltt_batch_add(batch, event->type, time, packet->cpu, position,
					walk->data + payload / 8, (uint32_t)((end + 7) / 8 - payload / 8));
	if (event->names_task) {
		added->tid = task_id(event->tid, walk->data + context / 8, walk->slots);
		added->pid = task_id(event->pid, walk->data + context / 8, walk->slots);
		int32_t cpu = task_id(event->cpu, walk->data + context / 8, walk->slots);
		if (packet->cpu == LTT_UNKNOWN && (uint32_t)cpu < LTT_MAX_CPUS)
			added->cpu = cpu;
	}
	*start = end;
	*clock = header.clock;
	return true;
}

/* Zeros, as a crash leaves them, would pass for events of id 0 at which the clock wraps. Without a running
 * clock in the header they may be just that. */
static G_GNUC_NO_INLINE bool is_hole(const Stream *stream, CtfWalk *walk, uint64_t start, uint64_t clock)
{
	if (clock == 0 || !stream->packet.stream->header)
		return false;
	uint64_t at = start - walk->origin;
	size_t size = MIN(HOLE, (stream->packet.content_bits - at) / 8),
	       there = MIN(size, (walk->end - start) / 8);
	if (!ctf_is_zeros(walk->data + start / 8, there))
		return false;
	CtfRoles roles = { 0 };
	CtfWalk trial = *walk;
	trial.roles = &roles;
	walk_header(&trial, stream->packet.stream, start, clock);
	uint8_t bytes[HOLE];
	return roles.mask[CTF_ROLE_CLOCK] >= UINT16_MAX &&
	       ltt_file_read(file_of(stream), stream->place.offset + at / 8, bytes, size, NULL) &&
	       ctf_is_zeros(bytes, size);
}

/* Adds events until the walk's end or a full batch, and leaves the stream at the first that it
 * did not add. */
static G_GNUC_NO_INLINE bool add_events(Stream *stream, LttBatch *batch, CtfWalk *walk, GError **error)
{
	const CtfNode *header = stream->packet.stream->header;
	uint32_t align_mask = header ? header->align_mask : 0;
	uint64_t start = walk->origin + stream->at, clock = stream->place.clock;
	bool ok = true;
	while (ok && (start = ctf_align(start, walk->origin, align_mask)) < walk->end &&
	       !ltt_batch_is_full(batch)) {
		if (LTT_UNLIKELY(ltt_load_u64(walk->data + start / 8, false) == 0) &&
		    is_hole(stream, walk, start, clock)) {
			walk->fault = "zeros in the place of an event";
			ok = false;
		} else {
			ok = add_event(batch, walk, &stream->packet, &start, &clock, error);
		}
	}
	stream->at = start - walk->origin;
	stream->place.clock = clock;
	return ok;
}

/* A packet without a size may end in a part of a byte, or in the unused zeros of a buffer. */
static bool is_at_padding(const Stream *stream)
{
	return !stream->packet.is_sized &&
	       (stream->packet.content_bits - stream->at < 8 ||
		ctf_is_padding(file_of(stream), stream->place.offset + stream->at / 8));
}

/* Deals with an event that lies partly beyond the batch's bytes, and needs @needed bits of the packet. */
static bool read_more(Stream *stream, LttBatch *batch, uint64_t needed)
{
	bool has_file_end = batch->offset + batch->size == file_of(stream)->size;
	if (needed > stream->packet.content_bits)
		return end_packet(stream, batch,
				  is_at_padding(stream)	    ? NULL
				  : stream->packet.is_sized ? "an event runs past the end of its packet"
							    : "truncated: the file ends inside an event");
	if (has_file_end)
		return end_packet(stream, batch, NULL);
	if (stream->place.offset + stream->at / 8 > batch->offset)
		return false;
	if (batch->size >= LTT_MAX_RECORD || (needed - stream->at) / 8 > LTT_MAX_RECORD)
		return end_packet(stream, batch, "an event is larger than the limit of 64 MB");
	stream->wanted = MIN(batch->size * 4, LTT_MAX_RECORD);
	return false;
}

/* Reads the packet as far as the batch's bytes go. Returns whether the batch can go on to another. */
static bool read_packet(Stream *stream, LttBatch *batch)
{
	CtfNotes *notes = batch->context;
	uint64_t origin = (stream->place.offset - batch->offset) * 8;
	g_array_append_val(notes->packets, origin);
	g_array_append_vals(notes->packets, stream->packet_slots, notes->n_slots);

	CtfRoles roles = { 0 };
	CtfSlots slots = { 0 };
	memcpy(slots, stream->packet_slots, notes->n_slots * sizeof *slots);
	CtfWalk walk = {
		batch->bytes,	    .end = MIN(origin + stream->packet.content_bits, batch->size * 8),
		.origin = origin,   .slots = slots,
		.roles = &roles,    .notes = notes,
		.fills_notes = true
	};
	g_autoptr(GError) error = NULL;
	if (add_events(stream, batch, &walk, &error)) {
		bool is_at_file_end = stream->place.offset + stream->at / 8 >= file_of(stream)->size;
		return (stream->at >= stream->packet.content_bits || is_at_file_end) &&
		       end_packet(stream, batch, NULL);
	}
	if (!error && !walk.fault)
		return read_more(stream, batch, walk.at - origin);
	return end_packet(stream, batch, is_at_padding(stream) ? NULL : error ? error->message : walk.fault);
}

static void free_notes(void *data)
{
	CtfNotes *notes = data;
	g_array_unref(notes->packets);
	g_clear_pointer(&notes->strings, g_hash_table_unref);
	g_free(notes);
}

static void begin_notes(const Stream *stream, LttBatch *batch)
{
	CtfNotes *notes = batch->context = g_new(CtfNotes, 1);
	*notes = (CtfNotes){ stream->place.base + batch->offset, stream->layout->n_packet_slots,
			     g_array_new(false, false, sizeof(uint64_t)), NULL };
	g_autoptr(GBytes) owner = g_bytes_new_with_free_func(notes, sizeof *notes, free_notes, notes);
	ltt_batch_keep(batch, owner);
}

static bool stream_next(void *state, LttBatch *batch)
{
	Stream *stream = state;
	if (!has_more(stream))
		return false;
	const LttFile *file = file_of(stream);
	uint64_t offset = stream->place.offset + (stream->is_in_packet ? stream->at / 8 : 0);
	size_t size = MIN(MAX(batch->budget, stream->wanted), file->size - offset);
	stream->wanted = 0;
	if (ltt_batch_read(batch, file, offset, size) < size) {
		report(stream, batch, offset + batch->size, "the file can no longer be read from here on");
		stream->is_in_packet = false;
		stream->place.offset = file->size;
		return has_more(stream);
	}
	begin_notes(stream, batch);
	while ((stream->is_in_packet || begin_packet(stream, batch)) && read_packet(stream, batch))
		if (stream->place.offset >= offset + size || ltt_batch_is_full(batch))
			break;
	batch->progress = stream->place.base + offset;
	return has_more(stream);
}

/* Seeking. */

static uint64_t position_of(const Place *place)
{
	return place->base + place->offset;
}

static void mark(Stream *stream, const Place *place)
{
	const Place *last = &g_array_index(stream->marks, Place, stream->marks->len - 1);
	if (position_of(place) >= position_of(last) + MAX(LEAST_MARK_SPACING, stream->size / MOST_MARKS))
		g_array_append_val(stream->marks, *place);
}

/*
 * Goes to the last packet that begins before both @time and @position, by the packets' heads alone. Some
 * tracers put an event after its packet's end and others after the next one's begin, but none after both.
 */
static void skip_packets(Stream *stream, int64_t time, uint64_t position)
{
	const Place *marks = &g_array_index(stream->marks, Place, 0);
	guint n = stream->marks->len - 1;
	while (n > 0 && (marks[n].reach >= time || position_of(&marks[n]) > position))
		n--;
	Place best = stream->place = marks[n], *place = &stream->place;
	const CtfPacket *packet = &stream->packet;
	while (has_more(stream)) {
		CtfPacketSite site = site_of(stream);
		if (!ctf_packet_read(&stream->packet, &site, (const uint8_t *)"", 0, NULL) ||
		    is_truncated(stream) ||
		    (packet->stream->clock && packet->roles.mask[CTF_ROLE_CLOCK] != UINT64_MAX))
			break; // only its events record the time from here on
		place->reach = MAX(place->reach, begin_of(packet));
		if (place->reach >= time || position_of(place) > position)
			break;
		best = *place;
		mark(stream, place);
		enter_packet(stream, NULL);
		place->reach = MAX(place->reach, end_of(packet));
		leave_packet(stream, packet->content_bits);
	}
	stream->place = best;
	stream->is_in_packet = false;
	stream->wanted = 0;
}

static void stream_seek(void *state, int64_t time)
{
	skip_packets(state, time, UINT64_MAX);
}

static void stream_locate(void *state, uint64_t position)
{
	skip_packets(state, INT64_MAX, position & CTF_POSITION_BYTES);
}

bool ctf_stream_add(const CtfLayout *layout, const char *name, const LttFile *const *files, guint n_files,
		    GError **error)
{
	static const LttStreamOps ops = { stream_next, stream_seek, stream_locate };
	LttTrace *trace = layout->compiler->trace;
	Stream *stream = ltt_trace_alloc(trace, sizeof *stream);
	*stream = (Stream){ layout, .n_files = n_files, .place.reach = LTT_NO_TIME };
	stream->files = ltt_trace_own(trace, g_memdup2(files, n_files * sizeof(LttFile *)), g_free);
	stream->packet_slots = ltt_trace_alloc(trace, layout->n_packet_slots * sizeof(uint64_t));
	stream->marks =
		ltt_trace_own(trace, g_array_new(false, false, sizeof(Place)), (GDestroyNotify)g_array_unref);
	g_array_append_val(stream->marks, stream->place);
	for (guint i = 0; i < n_files; i++)
		stream->size += files[i]->size;
	return ltt_trace_add_stream(trace, name, files[0]->path, stream->size, &ops, stream, error);
}
