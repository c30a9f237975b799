/* The kernel's records that are no samples. The payload is the record, with its misc taken apart. */
#include "config.h"

#include <ltt/formats/perf/perf.h>

/* Over the record's type, which the event has by then. */
enum { MODE_AT, FLAG_AT, PREEMPTED_AT };

typedef enum { END, MODE, FLAG, TASK, U16, U32, U64, ADDRESS, HEX32, TEXT, CHAIN } Shape;

typedef struct {
	const char *name;
	Shape shape;
	uint8_t offset; // from the header. A text or chain comes last, and follows the field before it
} Member;

#define THREAD                  \
	{ "pid", TASK, 8 },     \
	{                       \
		"tid", TASK, 12 \
	}
#define FAMILY                                                         \
	{ "pid", TASK, 8 }, { "ppid", TASK, 12 }, { "tid", TASK, 16 }, \
	{                                                              \
		"ptid", TASK, 20                                       \
	}
#define RANGE                                                \
	{ "start", ADDRESS, 16 }, { "length", ADDRESS, 24 }, \
	{                                                    \
		"pgoff", ADDRESS, 32                         \
	}

static const struct {
	const char *name;
	uint8_t size; // the least that the record has
	Member members[10];
} records[PERF_EVENT_RECORDS] = {
	[PERF_MMAP] = { "perf.mmap",
			40,
			{ { "cpumode", MODE, MODE_AT }, THREAD, RANGE, { "filename", TEXT, 40 } } },
	[PERF_MMAP2] = { "perf.mmap2",
			 72,
			 { { "cpumode", MODE, MODE_AT },
			   THREAD,
			   RANGE,
			   { "prot", HEX32, 64 },
			   { "flags", HEX32, 68 },
			   { "filename", TEXT, 72 } } },
	[PERF_LOST] = { "perf.lost", 24, { { "id", U64, 8 }, { "count", U64, 16 } } },
	[PERF_LOST_SAMPLES] = { "perf.lost_samples", 16, { { "count", U64, 8 } } },
	[PERF_COMM] = { "perf.comm", 16, { { "exec", FLAG, FLAG_AT }, THREAD, { "comm", TEXT, 16 } } },
	[PERF_EXIT] = { "perf.exit", 24, { FAMILY } },
	[PERF_FORK] = { "perf.fork", 24, { FAMILY, { "synthesized", FLAG, FLAG_AT } } },
	[PERF_THROTTLE] = { "perf.throttle", 24, { { "id", U64, 16 } } },
	[PERF_UNTHROTTLE] = { "perf.unthrottle", 24, { { "id", U64, 16 } } },
	[PERF_READ] = { "perf.read", 16, { THREAD } },
	[PERF_AUX] = { "perf.aux",
		       32,
		       { { "offset", U64, 8 }, { "size", U64, 16 }, { "flags", ADDRESS, 24 } } },
	[PERF_ITRACE_START] = { "perf.itrace_start", 16, { THREAD } },
	[PERF_SWITCH] = { "perf.switch", 8, { { "out", FLAG, FLAG_AT }, { "preempt", FLAG, PREEMPTED_AT } } },
	[PERF_SWITCH_CPU_WIDE] = { "perf.switch_cpu_wide",
				   16,
				   { { "out", FLAG, FLAG_AT },
				     { "other_pid", TASK, 8 },
				     { "other_tid", TASK, 12 },
				     { "preempt", FLAG, PREEMPTED_AT } } },
	[PERF_NAMESPACES] = { "perf.namespaces", 16, { THREAD } },
	[PERF_KSYMBOL] = { "perf.ksymbol",
			   24,
			   { { "start", ADDRESS, 8 },
			     { "length", HEX32, 16 },
			     { "kind", U16, 20 },
			     { "flags", U16, 22 },
			     { "name", TEXT, 24 } } },
	[PERF_BPF_EVENT] = { "perf.bpf_event", 16, { { "kind", U16, 8 }, { "id", U32, 12 } } },
	[PERF_CGROUP] = { "perf.cgroup", 16, { { "id", U64, 8 }, { "path", TEXT, 16 } } },
	[PERF_TEXT_POKE] = { "perf.text_poke", 16, { { "address", ADDRESS, 8 } } },
	[PERF_AUX_OUTPUT_HW_ID] = { "perf.aux_output_hw_id", 16, { { "id", U64, 8 } } },
	[PERF_CALLCHAIN_DEFERRED] = { "perf.callchain_deferred",
				      24,
				      { { "cookie", ADDRESS, 8 }, { "callchain", CHAIN, 16 } } },
};

LttField *perf_mode_field(LttTrace *trace, const char *name)
{
	static const char *const modes[] = { "unknown",	   "kernel",	   "user",
					     "hypervisor", "guest_kernel", "guest_user" };
	LttField *field = ltt_field_new_integer(trace, name, 8, false, false);
	field->kind = LTT_KIND_ENUM;
	field->layout->labels = ltt_labels_new(trace, false);
	for (size_t i = 0; i < G_N_ELEMENTS(modes); i++)
		ltt_labels_add(field->layout->labels, (int64_t)i, (int64_t)i, modes[i]);
	return field;
}

/* A mapping has either a build id, or a device and an inode. The latter matter only where a path is
 * ambiguous. */
static const Member inode = { "inode", U64, 48 };

static LttField *describe_chain(const Perf *perf, const char *name)
{
	LttField *chain = ltt_field_new(perf->trace, name, LTT_KIND_SEQUENCE);
	chain->layout->count = ltt_field_new_integer(perf->trace, NULL, 64, false, perf->swap);
	LttField *address = ltt_field_new_integer(perf->trace, NULL, 64, false, perf->swap);
	ltt_field_add(perf->trace, chain, address)->display = LTT_DISPLAY_HEX;
	return chain;
}

static LttField *describe_member(const Perf *perf, const Member *member)
{
	static const struct {
		unsigned bits;
		LttDisplay display;
	} numbers[] = { [FLAG] = { 8, LTT_DISPLAY_BOOLEAN }, [TASK] = { 32, LTT_DISPLAY_DECIMAL },
			[U16] = { 16, LTT_DISPLAY_DECIMAL }, [U32] = { 32, LTT_DISPLAY_DECIMAL },
			[U64] = { 64, LTT_DISPLAY_DECIMAL }, [ADDRESS] = { 64, LTT_DISPLAY_HEX },
			[HEX32] = { 32, LTT_DISPLAY_HEX } };
	if (member->shape == TEXT)
		return ltt_field_new(perf->trace, member->name, LTT_KIND_STRING);
	if (member->shape == CHAIN)
		return describe_chain(perf, member->name);
	LttField *field = member->shape == MODE ? perf_mode_field(perf->trace, member->name)
						: ltt_field_new_integer(perf->trace, member->name,
									numbers[member->shape].bits,
									member->shape == TASK, perf->swap);
	field->display = numbers[member->shape].display;
	ltt_field_place(field, member->offset);
	return field;
}

bool perf_add_side_band_types(Perf *perf, GError **error)
{
	for (unsigned i = 0; i < PERF_EVENT_RECORDS; i++) {
		if (!records[i].name || !(perf->seen >> i & 1))
			continue;
		LttEventType *type = ltt_event_type_new(perf->trace, "perf", records[i].name);
		type->is_side_band = true;
		for (const Member *member = records[i].members; member->shape != END; member++)
			ltt_field_add(perf->trace, type->fields, describe_member(perf, member));
		if (i == PERF_MMAP2 && perf->has_mapped_build_ids)
			ltt_field_add(perf->trace, type->fields,
				      ltt_field_new(perf->trace, "build_id", LTT_KIND_STRING));
		else if (i == PERF_MMAP2 && perf->has_ambiguous_paths)
			ltt_field_add(perf->trace, type->fields, describe_member(perf, &inode));
		if (!ltt_trace_add_type(perf->trace, type, error))
			return false;
		perf->side_band[i] = type;
	}
	return true;
}

/* Newer perf ends a file with LOST_SAMPLES of no time, which only repeat the LOST records. */
static uint64_t count_lost(const Perf *perf, const PerfRecord *record, int64_t time)
{
	if (record->type == PERF_LOST || (record->type == PERF_LOST_SAMPLES && time != LTT_NO_TIME))
		return ltt_load_u64(record->bytes + records[record->type].size - sizeof(uint64_t),
				    perf->swap);
	return 0;
}

LttEvent *perf_add_side_band(const Perf *perf, LttBatch *batch, const PerfRecord *record,
			     const PerfAttr *attr)
{
	const LttEventType *type = perf->side_band[record->type];
	if (!type || record->size < records[record->type].size)
		return NULL;
	bool has_build_id = record->type == PERF_MMAP2 && perf->has_mapped_build_ids;
	uint32_t size = record->size + 1U + (has_build_id ? PERF_BUILD_ID_TEXT : 0);
	uint8_t *payload = ltt_batch_extend(batch, size);
	memcpy(payload, record->bytes, record->size);
	payload[record->size] = 0; // ends a text that has no end
	payload[MODE_AT] = record->misc & PERF_MISC_MODE;
	payload[FLAG_AT] = (record->misc & PERF_MISC_FLAG) != 0;
	payload[PREEMPTED_AT] = (record->misc & PERF_MISC_PREEMPTED) != 0;
	if (has_build_id) { // it follows the file name
		char *name = (char *)payload + records[PERF_MMAP2].size;
		perf_mapping_build_id(record, name + strlen(name) + 1);
	}

	int64_t time = perf_time_of(perf, record, attr);
	LttEvent *event = ltt_batch_add(batch, type, time, LTT_UNKNOWN, 0, payload, size);
	const uint8_t *end = record->bytes + record->size;
	if (time != LTT_NO_TIME || !attr->trailer.time) // what the recorder makes up ends in zeros
		perf_place_event(event, attr->trailer.tid ? end - attr->trailer.tid : NULL,
				 attr->trailer.cpu ? end - attr->trailer.cpu : NULL, perf->swap);
	uint64_t lost = count_lost(perf, record, time);
	if (lost > 0)
		ltt_batch_loss(batch, time, event->cpu < LTT_MAX_CPUS ? event->cpu : LTT_UNKNOWN, lost);
	return event;
}
