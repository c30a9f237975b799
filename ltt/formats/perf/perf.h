/* perf.data, as Linux perf and Android's simpleperf write it.
 *
 * The file is a series of runs, each in time order. Opening it makes one pass, which takes in all that
 * describes the recording and notes where the runs lie (index.c). Its one stream then merges them (order.c).
 */
#ifndef LTT_PERF_H
#define LTT_PERF_H

#include <ltt/formats/perf/records.h>
#include <ltt/reader/format.h>

/** Where a record has the values that place it; 0 for one that it lacks. */
typedef struct {
	uint8_t ip, tid, time, addr, id, cpu, period;
	uint8_t size; // of all that a record must have
} PerfPlaces;

/** One event that was recorded. */
typedef struct {
	uint32_t kind, flags;
	int32_t clock;
	uint64_t config, period;
	uint64_t sample_type, read_format, branch_sample_type;
	uint64_t user_registers, interrupt_registers; // masks
	bool is_raw_off_cpu;			      // see take_off_cpu()
	PerfPlaces sample;			      // from the start of a sample
	PerfPlaces trailer;			      // back from the end of another record
	const char *name;			      // if the recording gives one
	const LttEventType *type;
} PerfAttr;

typedef struct {
	uint64_t id; // 0: the slot is free
	PerfAttr *attr;
} PerfId;

/** A file that holds records. Positions count through all parts, one after another. */
typedef struct {
	LttFile *file;
	uint64_t position; // of its first byte
} PerfPart;

/** Records that lie together: a piece of one run, or a few short runs. */
typedef struct {
	uint64_t position;
	int64_t earliest; // the least key
	int64_t latest;	  // the greatest time
	int64_t floor;	  // the key of its records that have no time
	uint32_t size;
	uint32_t rank : 31; // in the order of the file
	uint32_t is_one_run : 1;
} PerfBlock;

/** So many bytes of a run are read at a time, and a block of several runs has no more. */
enum { PERF_WINDOW = 32 << 10 };

typedef struct {
	LttTrace *trace;
	const char *path;
	bool swap, is_pipe, is_simpleperf;
	bool has_mapped_build_ids; // perf record --buildid-mmap
	bool has_ambiguous_paths;  // with several build ids

	GPtrArray *attrs;
	PerfAttr *first_attr;  // says where every record has its id
	bool has_uneven_times; // the samples of some attrs have their time at another offset
	PerfId *ids;	       // open addressing
	size_t n_ids, id_mask;

	GArray *parts;	// of PerfPart
	GArray *blocks; // of PerfBlock, by their earliest key
	uint32_t seen;	// a bit for each type of record that is an event
	const LttEventType *side_band[PERF_EVENT_RECORDS];

	/* These serve only while the trace is opened. */
	GPtrArray *names;	      // by the index of the attr, which may come later
	GHashTable *tracepoint_names; // by config, for when there is no tracing data
	GHashTable *images;	      // by simpleperf's dso id
	struct LttKernelEvents *tracepoints;
} Perf;

typedef struct {
	uint32_t type;
	uint16_t misc, size;
	const uint8_t *bytes; // from the header on
} PerfRecord;

static inline PerfRecord perf_record_at(const uint8_t *at, bool swap)
{
	return (PerfRecord){ ltt_load_u32(at, swap), ltt_load_u16(at + 4, swap), ltt_load_u16(at + 6, swap),
			     at };
}

static inline bool perf_is_event(const PerfRecord *record)
{
	return record->type > 0 && record->type < PERF_EVENT_RECORDS;
}

static inline PerfId *perf_id_slot(const Perf *perf, uint64_t id)
{
	size_t slot = id * UINT64_C(0x9e3779b97f4a7c15) >> 32;
	while (perf->ids[slot & perf->id_mask].id != id && perf->ids[slot & perf->id_mask].id != 0)
		slot++;
	return &perf->ids[slot & perf->id_mask];
}

/** Returns: the attr of an event's record; NULL if there is none, or if the record is too short for it. */
static inline const PerfAttr *perf_attr_of(const Perf *perf, const PerfRecord *record)
{
	const PerfAttr *attr = perf->first_attr;
	if (LTT_UNLIKELY(!attr))
		return NULL;
	bool is_sample = record->type == PERF_SAMPLE;
	unsigned place = is_sample ? attr->sample.id : attr->trailer.id;
	if (place && perf->attrs->len > 1 && record->size >= place + sizeof(uint64_t)) {
		uint64_t id =
			ltt_load_u64(record->bytes + (is_sample ? place : record->size - place), perf->swap);
		const PerfAttr *named = perf_id_slot(perf, id)->attr;
		if (named)
			attr = named;
		else if (id != 0 && is_sample &&
			 !perf->is_simpleperf) // which takes the first, as it misses some ids
			return NULL;
	}
	return record->size >= (is_sample ? attr->sample.size : attr->trailer.size) ? attr : NULL;
}

/** perf record --off-cpu writes its totals last, with times from ~0 << 32 up. As events they have no time. */
#define PERF_AT_END (INT64_MAX - 1)

/** A call, so that the compiler keeps a branch: the merge then has a record's time before it has its attr. */
unsigned perf_own_time_place(const PerfAttr *attr);

static inline int64_t perf_time_of(const Perf *perf, const PerfRecord *record, const PerfAttr *attr)
{
	unsigned place = perf->first_attr->sample.time;
	if (LTT_UNLIKELY(perf->has_uneven_times))
		place = perf_own_time_place(attr);
	if (record->type != PERF_SAMPLE)
		place = attr->trailer.time ? record->size - attr->trailer.time : 0;
	int64_t time = place ? (int64_t)ltt_load_u64(record->bytes + place, perf->swap) : 0;
	if (LTT_LIKELY(time > 0))
		return time;
	return record->type == PERF_SAMPLE && time >> 32 == -1 && time != -1 ? PERF_AT_END : LTT_NO_TIME;
}

/** What records are sorted by. If only samples have times, the order of the file is all that places the rest.
 */
static inline int64_t perf_key(const Perf *perf, int64_t time, int64_t floor)
{
	return time == LTT_NO_TIME || !perf->first_attr->trailer.time ? floor : time;
}

/* perf.c */

PerfPart perf_add_part(Perf *perf, LttFile *file);
/** Reports and clears @error, which has its offset, if it is set. @what was being read. */
void perf_damage(Perf *perf, const char *path, const char *what, GError **error);
/** Counts a record that is not read, unless it is only bookkeeping. */
void perf_skip_record(Perf *perf, uint32_t type);

/* attrs.c */

/** @ids holds those of the attr in @bytes. */
bool perf_add_attr(Perf *perf, LttCursor bytes, LttCursor ids, GError **error);
bool perf_add_id(Perf *perf, PerfAttr *attr, uint64_t id, GError **error);
void perf_name_tracepoint(Perf *perf, uint64_t config, const char *name);
/** Returns: (transfer full): the name of attr @index; @described is the one in the tracing data, or NULL. */
char *perf_event_name(const Perf *perf, guint index, const char *described);
/** Each reads the body of the record of its name. */
bool perf_read_attr(Perf *perf, LttCursor body, GError **error);
bool perf_read_event_type(Perf *perf, LttCursor body, GError **error);
bool perf_read_event_update(Perf *perf, LttCursor body, GError **error);

/* features.c */

bool perf_wants_feature(uint64_t feature);
bool perf_read_feature(Perf *perf, uint64_t feature, LttCursor bytes, GError **error);
void perf_describe_clock(Perf *perf);

/* images.c */

bool perf_read_build_ids(Perf *perf, LttCursor bytes, GError **error);
/** Reads an entry of that feature, which is also a record, after its header. */
bool perf_read_build_id(Perf *perf, uint16_t misc, LttCursor body, GError **error);
/** Writes the build id of an MMAP2 in hexadecimal; "" if it has none. */
void perf_mapping_build_id(const PerfRecord *record, char text[PERF_BUILD_ID_TEXT]);
/** Notes what an MMAP or MMAP2 says about its file. */
void perf_read_mapping(Perf *perf, const PerfRecord *record);

/* simpleperf.c */

/** Skips a record that it does not know. */
bool simpleperf_read_record(Perf *perf, uint32_t type, LttCursor body, GError **error);
bool simpleperf_read_files(Perf *perf, LttCursor bytes, GError **error);
bool simpleperf_read_files2(Perf *perf, LttCursor bytes, GError **error);
bool simpleperf_read_meta_info(Perf *perf, LttCursor bytes, GError **error);

/* index.c */

/** Indexes the records from @start to @end of the first part, and all of the other parts. */
bool perf_index(Perf *perf, uint64_t start, uint64_t end, bool is_unfinished, GError **error);

/* order.c */

bool perf_add_stream(Perf *perf, GError **error);

/* sample.c, sample-type.c and side-band.c */

bool perf_add_sample_types(Perf *perf, GError **error);
bool perf_add_side_band_types(Perf *perf, GError **error);
LttField *perf_mode_field(LttTrace *trace, const char *name);
/** Each gives the event, without its time and position; NULL if the record does not hold what it should. */
LttEvent *perf_add_sample(const Perf *perf, LttBatch *batch, const PerfRecord *record, const PerfAttr *attr);
LttEvent *perf_add_side_band(const Perf *perf, LttBatch *batch, const PerfRecord *record,
			     const PerfAttr *attr);

/** Sets the thread and CPU of @event from the values at @ids and @cpu, each of which may be NULL. A CPU past
 * the limit becomes LTT_MAX_CPUS, for the stream to report. */
static inline void perf_place_event(LttEvent *event, const uint8_t *ids, const uint8_t *cpu, bool swap)
{
	if (ids) {
		event->pid = (int32_t)ltt_load_u32(ids, swap);
		event->tid = (int32_t)ltt_load_u32(ids + 4, swap);
	}
	uint32_t number = cpu ? ltt_load_u32(cpu, swap) : UINT32_MAX;
	if (number != UINT32_MAX)
		event->cpu = (int32_t)MIN(number, LTT_MAX_CPUS);
}

#endif
