/* Samples. A record's layout varies with its attr and from one to the next, so the payload is rebuilt:
 *
 *	counters, call chain, branches | extras | Head | raw bytes
 *
 * The event's data are the raw bytes. A tracepoint's fields and the numbers before them so have fixed
 *offsets, and the registers and stack, which may be kilobytes, are left behind. */
#include "config.h"

#include <ltt/formats/perf/perf.h>
#include <ltt/formats/shared/ftrace/events.h>

enum { WORD = sizeof(uint64_t), BRANCH_WORDS = 3 };

typedef enum { COUNTERS, CALLCHAIN, BRANCHES, N_LISTS } List;

/** In the host's byte order; what comes before it is in the file's. */
typedef struct {
	uint64_t ip, period;
	uint16_t words[N_LISTS];
	uint8_t mode;
	uint8_t n_extras;
} Head;

/* The plain numbers that a sample may have besides, in the order of the record. */
static const struct {
	const char *name;
	uint32_t bits;
	LttDisplay display;
} extras[] = {
	{ "addr", PERF_HAS_ADDR, LTT_DISPLAY_HEX },
	{ "weight", PERF_HAS_WEIGHT | PERF_HAS_WEIGHT_STRUCT, LTT_DISPLAY_DECIMAL },
	{ "data_src", PERF_HAS_DATA_SRC, LTT_DISPLAY_HEX },
	{ "transaction", PERF_HAS_TRANSACTION, LTT_DISPLAY_HEX },
	{ "phys_addr", PERF_HAS_PHYS_ADDR, LTT_DISPLAY_HEX },
	{ "cgroup", PERF_HAS_CGROUP, LTT_DISPLAY_DECIMAL },
	{ "data_page_size", PERF_HAS_DATA_PAGE_SIZE, LTT_DISPLAY_DECIMAL },
	{ "code_page_size", PERF_HAS_CODE_PAGE_SIZE, LTT_DISPLAY_DECIMAL },
};

enum { EXTRA_WEIGHT = 1, EXTRA_PHYS_ADDR = 4 };

/** What the members of a type's fields are. The first are those of its tracepoint. */
typedef struct {
	const LttKernelFormat *format; // or NULL
	uint32_t n_tracepoint_fields;
	const LttField *lists[N_LISTS], *raw;
	uint32_t counter_words; // from one counter's value to the next
} Layout;

/** The parts of one record. */
typedef struct {
	LttCursor lists[N_LISTS], raw;
	const uint8_t *extras[G_N_ELEMENTS(extras)];
	unsigned n_extras;
} Parts;

/* Reading a record. */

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

static bool skip_registers(LttCursor *c, unsigned n)
{
	uint64_t abi;
	return ltt_cursor_uint(c, WORD, &abi, NULL) && skip_words(c, abi ? n : 0);
}

static bool skip_stack(LttCursor *c)
{
	uint64_t size;
	return read_count(c, &size) && ltt_cursor_skip(c, size ? size + WORD : 0, NULL);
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
	uint64_t has = attr->sample_type;
	return (!(has & PERF_HAS_BRANCH_STACK) || take_branches(attr, &c, &parts->lists[BRANCHES])) &&
	       (!(has & PERF_HAS_REGS_USER) || skip_registers(&c, attr->n_user_registers)) &&
	       (!(has & PERF_HAS_STACK_USER) || skip_stack(&c)) &&
	       take_extras(attr, EXTRA_WEIGHT, EXTRA_PHYS_ADDR, &c, parts) &&
	       (!(has & PERF_HAS_REGS_INTR) || skip_registers(&c, attr->n_interrupt_registers)) &&
	       take_extras(attr, EXTRA_PHYS_ADDR, G_N_ELEMENTS(extras), &c, parts);
}

static inline bool take_apart(const PerfRecord *record, const PerfAttr *attr, bool swap, Parts *parts)
{
	const uint64_t tail = ~(uint64_t)(PERF_HAS_BRANCH_STACK - 1) & ~(uint64_t)PERF_HAS_IDENTIFIER;
	LttCursor c = { record->bytes + attr->sample.size, record->size - attr->sample.size, 0, swap };
	uint64_t has = attr->sample_type, n;
	for (List list = 0; list < N_LISTS; list++)
		parts->lists[list] = (LttCursor){ 0 };
	parts->raw = (LttCursor){ 0 };
	parts->extras[0] = record->bytes + attr->sample.addr;
	parts->n_extras = attr->sample.addr != 0;
	return (!(has & PERF_HAS_READ) || take_counters(attr, &c, &parts->lists[COUNTERS])) &&
	       (!(has & PERF_HAS_CALLCHAIN) ||
		(read_count(&c, &n) && take_words(&c, n, &parts->lists[CALLCHAIN]))) &&
	       (!(has & PERF_HAS_RAW) || (ltt_cursor_uint(&c, sizeof(uint32_t), &n, NULL) &&
					  ltt_cursor_take(&c, n, &parts->raw, NULL))) &&
	       (!(has & tail) || take_tail(attr, c, parts));
}

static inline uint8_t *put(uint8_t *at, const void *bytes, size_t size)
{
	return size ? mempcpy(at, bytes, size) : at;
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
		      .n_extras = (uint8_t)parts.n_extras };
	size_t size = (size_t)parts.n_extras * WORD + sizeof head + parts.raw.left;
#pragma GCC unroll 3
	for (List list = 0; list < N_LISTS; list++) {
		head.words[list] = (uint16_t)(parts.lists[list].left / WORD);
		size += parts.lists[list].left;
	}
	uint8_t *at = ltt_batch_extend(batch, size);
#pragma GCC unroll 3
	for (List list = 0; list < N_LISTS; list++)
		at = put(at, parts.lists[list].data, parts.lists[list].left);
	for (unsigned i = 0; i < parts.n_extras; i++)
		at = put(at, parts.extras[i], WORD);
	at = put(at, &head, sizeof head);
	put(at, parts.raw.data, parts.raw.left);

	LttEvent *event = ltt_batch_add(batch, attr->type, 0, LTT_UNKNOWN, 0, at, (uint32_t)parts.raw.left);
	perf_place_event(event, places->tid ? bytes + places->tid : NULL,
			 places->cpu ? bytes + places->cpu : NULL, swap);
	return event;
}

/* Decoding the fields. */

/* Adds @n numbers or structs of numbers, @stride bytes apart, as the parts of @field. */
static bool decode_list(const LttField *field, const uint8_t *at, uint32_t n, size_t stride,
			LttValues *values)
{
	const LttField *element = field->members[0];
	uint32_t index = values->length;
	if (!ltt_values_add(values, field))
		return false;
	for (uint32_t i = 0; i < n; i++, at += stride) {
		size_t start = 0;
		if (element->kind == LTT_KIND_STRUCT) {
			if (!ltt_layout_decode(element, at, stride, &start, values))
				return false;
			continue;
		}
		LttValue *value = ltt_values_add(values, element);
		if (!value)
			return false;
		ltt_value_load(value, at);
	}
	ltt_values_close(values, index, n);
	return true;
}

static bool decode_lists(const LttEvent *event, const Layout *layout, LttValues *values)
{
	Head head;
	memcpy(&head, event->data - sizeof head, sizeof head);
	const uint32_t element_words[N_LISTS] = { layout->counter_words, 1, BRANCH_WORDS };
	size_t words =
		(size_t)head.n_extras + head.words[COUNTERS] + head.words[CALLCHAIN] + head.words[BRANCHES];
	const uint8_t *at = event->data - sizeof head - words * WORD;
	for (List list = 0; list < N_LISTS; at += (size_t)head.words[list++] * WORD)
		if (layout->lists[list] &&
		    !decode_list(layout->lists[list], at, head.words[list] / element_words[list],
				 (size_t)element_words[list] * WORD, values))
			return false;
	return !layout->raw || decode_list(layout->raw, event->data, event->size, 1, values);
}

static bool decode_sample(const LttEvent *event, const LttField *scope, LttValues *values)
{
	const Layout *layout = event->type->layout;
	uint32_t i = layout->n_tracepoint_fields;
	if (i > 0 && !ltt_kernel_fields_decode(scope->members, i, event->data, event->size, values))
		return false;
	for (; i < scope->n_members && scope->members[i]->kind != LTT_KIND_SEQUENCE; i++) {
		LttValue *value = ltt_values_add(values, scope->members[i]);
		if (!value)
			return false;
		ltt_value_load(value, event->data + value->field->layout->offset);
	}
	return i == scope->n_members || decode_lists(event, layout, values);
}

static bool read_field(const LttEvent *event, const LttField *field, LttValue *value)
{
	return field->layout->own && ltt_kernel_field_read(field, event->data, event->size, value);
}

static bool print_sample(const LttEvent *event, GString *text)
{
	const Layout *layout = event->type->layout;
	return layout->n_tracepoint_fields > 0 &&
	       ltt_kernel_format_print(layout->format, event->data, event->size, text);
}

/* Describing the types. */

/* A tracepoint keeps its names, so that they are the same in every format. */
static LttField *add_field(LttEventType *type, LttField *field)
{
	if (ltt_event_type_field(type, field->name)) {
		g_autofree char *name = g_strconcat("sample_", field->name, NULL);
		field->name = ltt_trace_intern(type->trace, name);
	}
	return ltt_field_add(type->trace, type->fields, field);
}

static LttField *new_number(LttTrace *trace, const char *name, unsigned bits, LttDisplay display, bool swap)
{
	LttField *field = ltt_field_new_integer(trace, name, bits, false, swap);
	field->display = display;
	return field;
}

/* @offset is from the start of the head. */
static void add_placed(LttEventType *type, LttField *field, ptrdiff_t offset)
{
	ltt_field_place(add_field(type, field), (int32_t)(offset - (ptrdiff_t)sizeof(Head)));
}

static void add_numbers(const Perf *perf, const PerfAttr *attr, LttEventType *type)
{
	LttTrace *trace = perf->trace;
	if (attr->sample.ip)
		add_placed(type, new_number(trace, "ip", 64, LTT_DISPLAY_HEX, false), offsetof(Head, ip));
	add_placed(type, new_number(trace, "period", 64, LTT_DISPLAY_DECIMAL, false), offsetof(Head, period));
	add_placed(type, perf_mode_field(trace, "cpumode"), offsetof(Head, mode));

	ptrdiff_t offset = 0;
	for (size_t i = 0; i < G_N_ELEMENTS(extras); i++)
		offset -= attr->sample_type & extras[i].bits ? WORD : 0;
	for (size_t i = 0; i < G_N_ELEMENTS(extras); i++) {
		if (!(attr->sample_type & extras[i].bits))
			continue;
		// A weight struct has the weight in its low half, and latencies in its high one.
		bool is_half = i == EXTRA_WEIGHT && attr->sample_type & PERF_HAS_WEIGHT_STRUCT;
		add_placed(
			type,
			new_number(trace, extras[i].name, is_half ? 32 : 64, extras[i].display, perf->swap),
			offset + (is_half && perf->swap != LTT_HOST_IS_BIG_ENDIAN ? WORD / 2 : 0));
		offset += WORD;
	}
}

static const LttField *add_list(LttEventType *type, const char *name, LttField *element)
{
	LttField *list = add_field(type, ltt_field_new(type->trace, name, LTT_KIND_SEQUENCE));
	ltt_field_add(type->trace, list, element);
	return list;
}

static LttField *new_branch(const Perf *perf)
{
	static const char *const names[BRANCH_WORDS] = { "from", "to", "flags" };
	LttField *branch = ltt_field_new(perf->trace, NULL, LTT_KIND_STRUCT);
	for (size_t i = 0; i < BRANCH_WORDS; i++)
		ltt_field_add(perf->trace, branch,
			      new_number(perf->trace, names[i], 64, LTT_DISPLAY_HEX, perf->swap));
	return branch;
}

static LttEventType *new_type(const Perf *perf, guint index, const LttKernelFormat *format)
{
	const PerfAttr *attr = perf->attrs->pdata[index];
	g_autofree char *described = format ? g_strconcat(format->system, ":", format->name, NULL) : NULL;
	g_autofree char *name = perf_event_name(perf, index, described);
	g_autofree char *group = g_strndup(name, attr->kind == PERF_TRACEPOINT ? strcspn(name, ":") : 0);
	LttEventType *type = ltt_event_type_new(perf->trace, format ? format->system : group, name);
	if (format) // the user may have given the event a name or modifiers
		type->short_name = format->name;
	return type;
}

static LttEventType *describe_sample(const Perf *perf, guint index)
{
	static const LttDecoder decoder = { decode_sample, read_field, print_sample };
	LttTrace *trace = perf->trace;
	const PerfAttr *attr = perf->attrs->pdata[index];
	const LttKernelFormat *format = attr->kind == PERF_TRACEPOINT && perf->tracepoints
						? ltt_kernel_events_find(perf->tracepoints, attr->config)
						: NULL;
	LttEventType *type = new_type(perf, index, format);
	Layout *layout = type->layout = ltt_trace_alloc(trace, sizeof *layout);
	type->decoder = &decoder;
	type->has_ids = attr->sample.tid;
	if (format && attr->sample_type & PERF_HAS_RAW)
		ltt_kernel_format_add_fields(format, type->fields, 0);
	layout->format = format;
	layout->n_tracepoint_fields = type->fields->n_members;
	layout->counter_words = counter_words(attr);

	if (attr->sample_type & PERF_HAS_STACK_USER && !perf->is_simpleperf) // which unwinds as it records
		ltt_trace_set_property(trace, "user_stacks", "copied, not unwound");
	add_numbers(perf, attr, type);
	if (attr->sample_type & PERF_HAS_READ)
		layout->lists[COUNTERS] = add_list(
			type, "counters", new_number(trace, NULL, 64, LTT_DISPLAY_DECIMAL, perf->swap));
	if (attr->sample_type & PERF_HAS_CALLCHAIN)
		layout->lists[CALLCHAIN] =
			add_list(type, "callchain", new_number(trace, NULL, 64, LTT_DISPLAY_HEX, perf->swap));
	if (attr->sample_type & PERF_HAS_BRANCH_STACK)
		layout->lists[BRANCHES] = add_list(type, "branches", new_branch(perf));
	if (attr->sample_type & PERF_HAS_RAW && !format)
		layout->raw = add_list(type, "raw", new_number(trace, NULL, 8, LTT_DISPLAY_DECIMAL, false));
	return type;
}

bool perf_add_sample_types(Perf *perf, GError **error)
{
	for (guint i = 0; i < perf->attrs->len; i++) {
		LttEventType *type = describe_sample(perf, i);
		if (!ltt_trace_add_type(perf->trace, type, error))
			return false;
		((PerfAttr *)perf->attrs->pdata[i])->type = type;
	}
	return true;
}
