#include "config.h"

#include <ltt/formats/tracedat/page.h>

/* In the commit word of a page. */
#define COMMIT_SIZE ((UINT64_C(1) << 27) - 1)
#define COMMIT_HAS_COUNT (UINT64_C(1) << 30)
#define COMMIT_FOLLOWS_LOSS (UINT64_C(1) << 31)

/* The first word of a record has a type and a delta. Types 1 to 28 are events of that many words. */
enum { TYPE_BITS = 5, DELTA_BITS = 27, STAMP_BITS = 59 };
enum { RECORD_LONG_EVENT = 0, RECORD_PADDING = 29, RECORD_TIME_EXTEND = 30, RECORD_TIME_STAMP = 31 };

typedef struct {
	const Dat *dat;
	const DatCpu *cpu;
	LttBatch *batch;
	uint64_t position; // of the batch's first byte
	struct {
		uint32_t count, first_id;
		const uint8_t *first;
	} unknown; // events without a format: a corrupt one may have millions, so they are reported once a
		   // batch
	DatPageOutline outline;
} Pages;

static uint64_t file_offset(const Pages *pages, const uint8_t *at)
{
	uint64_t position = pages->position + (uint64_t)(at - pages->batch->bytes);
	return pages->cpu->data.is_compressed ? position >> DAT_CHUNK_BITS : position;
}

static inline void add_event(Pages *pages, const uint8_t *record, const uint8_t *payload, uint32_t size,
			     uint64_t time, bool swap)
{
	const Dat *dat = pages->dat;
	uint32_t id = ltt_load_u16(payload, swap);
	const LttEventType *type = id < dat->n_types ? g_atomic_pointer_get(&dat->types[id].type) : NULL;
	if (LTT_UNLIKELY(!type) && !(type = ltt_dat_add_late_type(dat, id))) {
		ltt_batch_skip(pages->batch, "event ID", id);
		if (pages->unknown.count++ == 0) {
			pages->unknown.first = record;
			pages->unknown.first_id = id;
		}
		return;
	}
	uint32_t pid_offset = dat->types[id].pid_offset;
	LttEvent *event =
		ltt_batch_add(pages->batch, type, (int64_t)time, (int32_t)pages->cpu->cpu,
			      pages->position + (uint64_t)(record - pages->batch->bytes), payload, size);
	if (LTT_LIKELY(pid_offset <= size - 4))
		event->tid = (int32_t)ltt_load_u32(payload + pid_offset, swap);
}

static inline void outline_event(Pages *pages, G_GNUC_UNUSED const uint8_t *record,
				 G_GNUC_UNUSED const uint8_t *payload, G_GNUC_UNUSED uint32_t size,
				 uint64_t time, G_GNUC_UNUSED bool swap)
{
	pages->outline.n_events++;
	pages->outline.end = time;
}

typedef void (*TakeEvent)(Pages *pages, const uint8_t *record, const uint8_t *payload, uint32_t size,
			  uint64_t time, bool swap);

/* Returns: where it stopped, which is @end unless a record is corrupt. Loads may run into the batch's slack.
 * It is inlined so that each byte order has a loop of its own. */
G_ALWAYS_INLINE static inline const uint8_t *read_records(Pages *pages, const uint8_t *at, const uint8_t *end,
							  uint64_t time, bool swap, TakeEvent take)
{
	bool is_big_endian = swap != LTT_HOST_IS_BIG_ENDIAN;
	while (at < end) {
		uint32_t head = ltt_load_u32(at, swap);
		uint32_t type = is_big_endian ? head >> DELTA_BITS : head & ((1U << TYPE_BITS) - 1);
		uint32_t delta = is_big_endian ? head & ((1U << DELTA_BITS) - 1) : head >> TYPE_BITS;
		size_t left = (size_t)(end - at), size = 4 + (size_t)type * 4;
		if (LTT_LIKELY(type != RECORD_LONG_EVENT && type < RECORD_PADDING)) {
			if (LTT_UNLIKELY(size > left))
				return at;
			time += delta;
			take(pages, at, at + 4, type * 4, time, swap);
			at += size;
			continue;
		}
		if (type == RECORD_PADDING && delta == 0)
			return end;
		uint64_t word = ltt_load_u32(at + 4, swap);
		size = type >= RECORD_TIME_EXTEND ? 8 : ltt_align_up(4 + word, 4);
		if (size > left || (type == RECORD_LONG_EVENT && word < 8))
			return at;
		if (type == RECORD_TIME_STAMP)
			time = time >> STAMP_BITS << STAMP_BITS;
		time += delta + (type >= RECORD_TIME_EXTEND ? word << DELTA_BITS : 0);
		if (type == RECORD_LONG_EVENT)
			take(pages, at, at + 8, (uint32_t)word - 4, time, swap);
		at += size;
	}
	return end;
}

static void read_page(Pages *pages, const uint8_t *page, size_t size)
{
	const LttKernelEvents *kernel = pages->dat->kernel;
	const DatCpu *cpu = pages->cpu;
	uint64_t time = ltt_load_u64(page, kernel->swap);
	uint64_t commit = ltt_load_uint(page + 8, kernel->long_size, kernel->swap);
	size_t header_size = 8 + kernel->long_size, used = header_size + (commit & COMMIT_SIZE);
	if (used > size) {
		ltt_batch_damage(pages->batch, file_offset(pages, page),
				 "a page of %zu bytes claims to hold %zu; it is skipped", size, used);
		return;
	}
	if (time == 0 && commit == 0 && cpu->data.size != cpu->page_size)
		ltt_batch_damage(pages->batch, file_offset(pages, page), "a page is all zeros");
	if (commit & COMMIT_FOLLOWS_LOSS) {
		bool has_count = (commit & COMMIT_HAS_COUNT) && used + kernel->long_size <= size;
		ltt_batch_loss(pages->batch, ltt_dat_time_convert(&pages->dat->time, cpu->cpu, time),
			       (int32_t)cpu->cpu,
			       has_count ? ltt_load_uint(page + used, kernel->long_size, kernel->swap) : 0);
	}
	const uint8_t *records = page + header_size, *end = page + used;
	const uint8_t *stop = kernel->swap ? read_records(pages, records, end, time, true, add_event)
					   : read_records(pages, records, end, time, false, add_event);
	if (stop != end)
		ltt_batch_damage(pages->batch, file_offset(pages, stop),
				 "a record has an impossible size; the rest of its page is skipped");
}

void ltt_dat_read_pages(const Dat *dat, const DatCpu *cpu, LttBatch *batch, uint64_t position)
{
	Pages pages = { .dat = dat, .cpu = cpu, .batch = batch, .position = position };
	for (size_t at = 0; at < batch->size; at += cpu->page_size)
		read_page(&pages, batch->bytes + at, MIN(cpu->page_size, batch->size - at));
	if (pages.unknown.count > 0)
		ltt_batch_damage(batch, file_offset(&pages, pages.unknown.first),
				 "no format has the ID %" PRIu32 "; events without one are skipped",
				 pages.unknown.first_id);
	if (!ltt_dat_time_is_raw(&dat->time))
		for (LttEvent *event = batch->events; event != batch->events + batch->n_events; event++)
			event->time = ltt_dat_time_convert(&dat->time, cpu->cpu, (uint64_t)event->time);
	ltt_dat_add_texts(dat, batch);
}

/* The bytes of records that a page claims. */
static size_t committed_size(const LttKernelEvents *kernel, const uint8_t *page)
{
	return ltt_load_uint(page + 8, kernel->long_size, kernel->swap) & COMMIT_SIZE;
}

bool ltt_dat_outline_page(const Dat *dat, const uint8_t *page, size_t size, DatPageOutline *outline)
{
	const LttKernelEvents *kernel = dat->kernel;
	uint64_t time = ltt_load_u64(page, kernel->swap);
	size_t header_size = 8 + kernel->long_size;
	size_t used = header_size + committed_size(kernel, page);
	Pages pages = { .outline = { time, time } };
	if (used > size || used == header_size ||
	    read_records(&pages, page + header_size, page + used, time, kernel->swap, outline_event) !=
		    page + used)
		return false;
	*outline = pages.outline;
	return true;
}

bool ltt_dat_page_is_before(const Dat *dat, const DatCpu *cpu, const uint8_t *header, int64_t time)
{
	const LttKernelEvents *kernel = dat->kernel;
	uint64_t used = committed_size(kernel, header);
	return used > 0 && used < cpu->page_size &&
	       ltt_dat_time_convert(&dat->time, cpu->cpu, ltt_load_u64(header, kernel->swap)) < time;
}
