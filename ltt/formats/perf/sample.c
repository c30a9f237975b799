/* Turns a sample record into an event. */
#include "config.h"

#include <ltt/formats/perf/sample.h>

enum { ABI_32_BIT = 1, CACHE_LINE = 64 };

/** The bits of sample_type for what follows the raw bytes. */
static const uint64_t TAIL = ~(uint64_t)(PERF_HAS_BRANCH_STACK - 1) & ~(uint64_t)PERF_HAS_IDENTIFIER;

/** The parts of one record. */
typedef struct {
	LttCursor lists[N_LISTS], raw;
	const uint8_t *extras[G_N_ELEMENTS(extras)];
	unsigned n_extras;
	const uint8_t *ids; // the pid and tid, or NULL
	uint64_t abi;	    // of the user registers
} Parts;

static inline bool take_words(LttCursor *c, uint64_t n, LttCursor *part)
{
	return n <= PERF_LARGEST_RECORD && ltt_cursor_take(c, n * WORD, part, NULL);
}

static inline bool skip_words(LttCursor *c, uint64_t n)
{
	LttCursor part;
	return take_words(c, n, &part);
}

static inline bool read_count(LttCursor *c, uint64_t *n)
{
	return ltt_cursor_uint(c, WORD, n, NULL) && *n <= PERF_LARGEST_RECORD;
}

static unsigned count_bits(uint64_t bits)
{
	return (unsigned)__builtin_popcountll(bits);
}

static uint32_t counter_words(const PerfAttr *attr)
{
	uint64_t times = attr->read_format & PERF_READS_GROUP ? 0 : PERF_READS_ENABLED | PERF_READS_RUNNING;
	return 1 + count_bits(attr->read_format & (times | PERF_READS_ID | PERF_READS_LOST));
}

static bool take_counters(const PerfAttr *attr, LttCursor *c, LttCursor *part)
{
	uint64_t n = 1;
	if (attr->read_format & PERF_READS_GROUP &&
	    !(read_count(c, &n) &&
	      skip_words(c, count_bits(attr->read_format & (PERF_READS_ENABLED | PERF_READS_RUNNING)))))
		return false;
	return take_words(c, n * counter_words(attr), part);
}

static bool take_branches(const PerfAttr *attr, LttCursor *c, LttCursor *part)
{
	uint64_t n;
	return read_count(c, &n) && skip_words(c, (attr->branch_sample_type & PERF_BRANCH_INDEX) != 0) &&
	       take_words(c, n * BRANCH_WORDS, part) &&
	       skip_words(c, attr->branch_sample_type & PERF_BRANCH_COUNTERS ? n : 0);
}

static bool take_registers(LttCursor *c, uint64_t mask, uint64_t *abi, LttCursor *part)
{
	return ltt_cursor_uint(c, WORD, abi, NULL) && take_words(c, *abi ? count_bits(mask) : 0, part);
}

/* The copy has a fixed size, and is followed by the number of its bytes that are valid. */
static bool take_stack(LttCursor *c, LttCursor *part)
{
	uint64_t size, valid = 0;
	if (!read_count(c, &size) || !ltt_cursor_take(c, size, part, NULL) ||
	    (size > 0 && !ltt_cursor_uint(c, WORD, &valid, NULL)))
		return false;
	part->left = MIN(size, valid) / WORD * WORD;
	return true;
}

static bool take_extras(const PerfAttr *attr, size_t first, size_t end, LttCursor *c, Parts *parts)
{
	for (size_t i = first; i < end; i++) {
		if (!(attr->sample_type & extras[i].bits))
			continue;
		parts->extras[parts->n_extras++] = c->data;
		if (!skip_words(c, 1))
			return false;
	}
	return true;
}

/* What follows the raw bytes, and few recordings have. */
static G_GNUC_NO_INLINE bool take_tail(const PerfAttr *attr, LttCursor c, Parts *parts)
{
	uint64_t has = attr->sample_type, abi;
	LttCursor skipped;
	return (!(has & PERF_HAS_BRANCH_STACK) || take_branches(attr, &c, &parts->lists[BRANCHES])) &&
	       (!(has & PERF_HAS_REGS_USER) ||
		take_registers(&c, attr->user_registers, &parts->abi, &parts->lists[REGISTERS])) &&
	       (!(has & PERF_HAS_STACK_USER) || take_stack(&c, &parts->lists[STACK])) &&
	       take_extras(attr, EXTRA_WEIGHT, EXTRA_PHYS_ADDR, &c, parts) &&
	       (!(has & PERF_HAS_REGS_INTR) ||
		take_registers(&c, attr->interrupt_registers, &abi, &skipped)) &&
	       take_extras(attr, EXTRA_PHYS_ADDR, G_N_ELEMENTS(extras), &c, parts);
}

static inline bool take_apart(const PerfRecord *record, const PerfAttr *attr, bool swap, Parts *parts)
{
	LttCursor c = { record->bytes + attr->sample.size, record->size - attr->sample.size, 0, swap };
	uint64_t has = attr->sample_type, n;
	for (List list = 0; list < N_LISTS; list++)
		parts->lists[list].left = 0;
	parts->raw = (LttCursor){ 0 };
	parts->abi = 0;
	parts->extras[0] = record->bytes + attr->sample.addr;
	parts->n_extras = attr->sample.addr != 0;
	return (!(has & PERF_HAS_READ) || take_counters(attr, &c, &parts->lists[COUNTERS])) &&
	       (!(has & PERF_HAS_CALLCHAIN) ||
		(read_count(&c, &n) && take_words(&c, n, &parts->lists[CALLCHAIN]))) &&
	       (!(has & PERF_HAS_RAW) || (ltt_cursor_uint(&c, sizeof(uint32_t), &n, NULL) &&
					  ltt_cursor_take(&c, n, &parts->raw, NULL))) &&
	       (!(has & TAIL) || take_tail(attr, c, parts));
}

/* A BPF program writes the sample when the thread runs again. The record is about whoever ran that program,
 * and the raw bytes say who was off CPU, for how long, and where. */
static G_GNUC_NO_INLINE bool take_off_cpu(Parts *parts, Head *head)
{
	LttCursor c = parts->raw, *chain = &parts->lists[CALLCHAIN];
	uint64_t depth;
	parts->ids = c.data;
	if (!skip_words(&c, 1) || !ltt_cursor_uint(&c, WORD, &head->period, NULL) ||
	    !read_count(&c, &depth) || !take_words(&c, depth, chain))
		return false;
	head->mode = PERF_MODE_USER;
	head->ip = depth > 1 ? ltt_load_u64(chain->data + WORD, c.swap) : 0; // after the marker
	return true;
}

static inline uint8_t *put(uint8_t *at, const void *bytes, size_t size)
{
	return size ? mempcpy(at, bytes, size) : at;
}

static inline uint8_t *put_words(uint8_t *at, const LttCursor *words)
{
	if (words->left == 0)
		return at;
	if (LTT_LIKELY(!words->swap))
		return mempcpy(at, words->data, words->left);
	for (size_t i = 0; i < words->left; i += WORD)
		at = put(at, &(uint64_t){ ltt_load_u64(words->data + i, true) }, WORD);
	return at;
}

static uint8_t *put_counters(uint8_t *at, const Perf *perf, const PerfAttr *attr, const LttCursor *list,
			     const uint8_t *ids)
{
	size_t stride = (size_t)counter_words(attr) * WORD;
	size_t id_at =
		stride - (size_t)count_bits(attr->read_format & (PERF_READS_ID | PERF_READS_LOST)) * WORD;
	for (size_t i = 0; i < list->left; i += stride) {
		LttCounter counter = { .value = ltt_load_u64(list->data + i, list->swap) };
		if (attr->read_format & PERF_READS_ID)
			counter.id = ltt_load_u64(list->data + i + id_at, list->swap);
		const PerfAttr *counted = perf_id_slot(perf, counter.id)->attr;
		counter.type = counted ? counted->type : NULL;
		if (attr->flags & PERF_INHERIT && ids) // since Linux 6.12; the value is then the thread's own
			counter.id ^= (uint64_t)ltt_load_u32(ids + sizeof(uint32_t), list->swap) << 32;
		at = put(at, &counter, sizeof counter);
	}
	return at;
}

/* Aligns the payload, and ends it in the head and the raw bytes. Returns: its start. */
static inline uint8_t *begin_payload(LttBatch *batch, const Head *head, const LttCursor *raw)
{
	size_t padding = -batch->size % WORD, before = (size_t)head->words_before * WORD;
	uint8_t *at = padding + ltt_batch_extend(batch, padding + before + sizeof *head + raw->left);
	for (const uint8_t *line = at; line < batch->bytes + batch->size; line += CACHE_LINE)
		ltt_claim_ahead(line);
	put(put(at + before, head, sizeof *head), raw->data, raw->left);
	return at;
}

/* Each returns: the event's data. */

static inline const uint8_t *put_common_payload(LttBatch *batch, const Parts *parts, Head *head)
{
	head->words_before = head->words[CALLCHAIN] = (uint16_t)(parts->lists[CALLCHAIN].left / WORD);
	return put_words(begin_payload(batch, head, &parts->raw), &parts->lists[CALLCHAIN]) + sizeof *head;
}

static G_GNUC_NO_INLINE const uint8_t *put_any_payload(const Perf *perf, LttBatch *batch,
						       const PerfAttr *attr, const Parts *parts, Head *head)
{
	head->words_before = (uint16_t)parts->n_extras;
	for (List list = 0; list < N_LISTS; list++) {
		size_t words = parts->lists[list].left / WORD;
		head->words[list] =
			(uint16_t)(list == COUNTERS ? words / counter_words(attr) * COUNTER_WORDS : words);
		head->words_before += head->words[list];
	}
	uint8_t *at = put_counters(begin_payload(batch, head, &parts->raw), perf, attr,
				   &parts->lists[COUNTERS], parts->ids);
	for (List list = CALLCHAIN; list < N_LISTS; list++)
		at = put_words(at, &parts->lists[list]);
	for (unsigned i = 0; i < parts->n_extras; i++)
		at = put(at, parts->extras[i], WORD);
	return at + sizeof *head;
}

LttEvent *perf_add_sample(const Perf *perf, LttBatch *batch, const PerfRecord *record, const PerfAttr *attr)
{
	const uint8_t *bytes = record->bytes;
	const PerfPlaces *places = &attr->sample;
	bool swap = perf->swap;
	Parts parts;
	if (LTT_UNLIKELY(!take_apart(record, attr, swap, &parts)))
		return NULL;

	Head head = { .ip = places->ip ? ltt_load_u64(bytes + places->ip, swap) : 0,
		      .period = places->period ? ltt_load_u64(bytes + places->period, swap) : attr->period,
		      .mode = record->misc & PERF_MISC_MODE,
		      .is_32_bit = parts.abi == ABI_32_BIT };
	parts.ids = places->tid ? bytes + places->tid : NULL;
	if (LTT_UNLIKELY(attr->is_raw_off_cpu) && !take_off_cpu(&parts, &head))
		return NULL;

	const uint8_t *data = LTT_UNLIKELY(attr->sample_type & (TAIL | PERF_HAS_READ | PERF_HAS_ADDR))
				      ? put_any_payload(perf, batch, attr, &parts, &head)
				      : put_common_payload(batch, &parts, &head);
	LttEvent *event = ltt_batch_add(batch, attr->type, 0, LTT_UNKNOWN, 0, data, (uint32_t)parts.raw.left);
	perf_place_event(event, parts.ids, places->cpu ? bytes + places->cpu : NULL, swap);
	return event;
}
