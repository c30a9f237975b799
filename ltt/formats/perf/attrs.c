/* Attrs: what each recorded event is, what its records hold, and what it is called. */
#include "config.h"

#include <ltt/formats/perf/perf.h>

enum { ATTR_SIZE_AT = 4, FIRST_ATTR_SIZE = 64, KNOWN_ATTR_SIZE = 104, FLAGS_AT = 40, UPDATE_OF_NAME = 2 };

/* The flags are C bit fields, which a big-endian compiler lays out from the high bit of each byte. */
static uint32_t read_flags(const uint8_t *bytes, bool is_big_endian)
{
	uint32_t flags = 0;
	for (unsigned n = 0; n < 32; n++)
		flags |= (uint32_t)(bytes[n / 8] >> (is_big_endian ? 7 - n % 8 : n % 8) & 1) << n;
	return flags;
}

/* Gives the next 8 bytes to a value, if the records have it. */
static uint8_t place(const PerfAttr *attr, uint64_t value, uint8_t *next)
{
	if (!(attr->sample_type & value))
		return 0;
	*next += sizeof(uint64_t);
	return *next - sizeof(uint64_t);
}

static PerfPlaces places_in_sample(const PerfAttr *attr)
{
	PerfPlaces at = { .size = PERF_HEADER_SIZE };
	uint8_t identifier = place(attr, PERF_HAS_IDENTIFIER, &at.size);
	at.ip = place(attr, PERF_HAS_IP, &at.size);
	at.tid = place(attr, PERF_HAS_TID, &at.size);
	at.time = place(attr, PERF_HAS_TIME, &at.size);
	at.addr = place(attr, PERF_HAS_ADDR, &at.size);
	at.id = place(attr, PERF_HAS_ID, &at.size);
	place(attr, PERF_HAS_STREAM_ID, &at.size);
	at.cpu = place(attr, PERF_HAS_CPU, &at.size);
	at.period = place(attr, PERF_HAS_PERIOD, &at.size);
	at.id = identifier ? identifier : at.id;
	return at;
}

/* The last value starts 8 bytes from the end; what is left of the size is then the header's. */
static PerfPlaces places_in_trailer(const PerfAttr *attr)
{
	PerfPlaces at = { .size = sizeof(uint64_t) };
	if (!(attr->flags & PERF_SAMPLE_ID_ALL))
		return at;
	uint8_t identifier = place(attr, PERF_HAS_IDENTIFIER, &at.size);
	at.cpu = place(attr, PERF_HAS_CPU, &at.size);
	place(attr, PERF_HAS_STREAM_ID, &at.size);
	at.id = place(attr, PERF_HAS_ID, &at.size);
	at.time = place(attr, PERF_HAS_TIME, &at.size);
	at.tid = place(attr, PERF_HAS_TID, &at.size);
	at.id = identifier ? identifier : at.id;
	return at;
}

static void grow_ids(Perf *perf)
{
	g_autofree PerfId *old = perf->ids;
	size_t n_old = perf->id_mask + 1;
	perf->id_mask = n_old * 2 - 1;
	perf->ids = g_new0(PerfId, n_old * 2);
	for (size_t i = 0; i < n_old; i++)
		if (old[i].id != 0)
			*perf_id_slot(perf, old[i].id) = old[i];
}

bool perf_add_id(Perf *perf, PerfAttr *attr, uint64_t id, GError **error)
{
	if (++perf->n_ids > LTT_MAX_PERF_IDS)
		return ltt_fail(error, LTT_ERROR_LIMIT, "more ids of events than the limit of %d",
				LTT_MAX_PERF_IDS);
	if (perf->n_ids * 2 > perf->id_mask + 1)
		grow_ids(perf);
	if (id != 0)
		*perf_id_slot(perf, id) = (PerfId){ id, attr };
	return true;
}

bool perf_add_attr(Perf *perf, LttCursor bytes, LttCursor ids, GError **error)
{
	if (perf->attrs->len == LTT_MAX_EVENT_TYPES)
		return ltt_fail(error, LTT_ERROR_LIMIT,
				"offset %" PRIu64 ": more events than the limit of %d", bytes.offset,
				LTT_MAX_EVENT_TYPES);
	uint8_t known[KNOWN_ATTR_SIZE] = { 0 }; // the attr has grown with the kernel
	memcpy(known, bytes.data, MIN(bytes.left, sizeof known));
	bool swap = perf->swap;
	PerfAttr *attr = ltt_trace_alloc(perf->trace, sizeof *attr);
	*attr = (PerfAttr){ .kind = ltt_load_u32(known, swap),
			    .config = ltt_load_u64(known + 8, swap),
			    .period = ltt_load_u64(known + 16, swap),
			    .sample_type = ltt_load_u64(known + 24, swap),
			    .read_format = ltt_load_u64(known + 32, swap),
			    .flags = read_flags(known + FLAGS_AT, swap != LTT_HOST_IS_BIG_ENDIAN),
			    .branch_sample_type = ltt_load_u64(known + 72, swap),
			    .user_registers = ltt_load_u64(known + 80, swap),
			    .clock = (int32_t)ltt_load_u32(known + 92, swap),
			    .interrupt_registers = ltt_load_u64(known + 96, swap) };
	attr->sample = places_in_sample(attr);
	attr->trailer = places_in_trailer(attr);
	g_ptr_array_add(perf->attrs, attr);
	perf->first_attr = perf->attrs->pdata[0];
	perf->has_uneven_times |= attr->sample.time != perf->first_attr->sample.time;
	for (uint64_t id; ltt_cursor_uint(&ids, sizeof id, &id, NULL);)
		if (!perf_add_id(perf, attr, id, error))
			return false;
	return true;
}

unsigned perf_own_time_place(const PerfAttr *attr)
{
	return attr->sample.time;
}

bool perf_read_attr(Perf *perf, LttCursor body, GError **error)
{
	uint32_t size = body.left >= FIRST_ATTR_SIZE ? ltt_load_u32(body.data + ATTR_SIZE_AT, body.swap) : 0;
	LttCursor attr;
	return ltt_cursor_take(&body, MAX(size, FIRST_ATTR_SIZE), &attr, error) &&
	       perf_add_attr(perf, attr, body, error);
}

void perf_name_tracepoint(Perf *perf, uint64_t config, const char *name)
{
	g_hash_table_insert(perf->tracepoint_names, GSIZE_TO_POINTER(config),
			    (char *)ltt_trace_intern(perf->trace, name));
}

bool perf_read_event_type(Perf *perf, LttCursor body, GError **error)
{
	uint64_t config;
	if (!ltt_cursor_uint(&body, sizeof config, &config, error))
		return false;
	g_autofree char *name = g_strndup((const char *)body.data, body.left);
	perf_name_tracepoint(perf, config, name);
	return true;
}

bool perf_read_event_update(Perf *perf, LttCursor body, GError **error)
{
	uint64_t kind, id;
	if (!ltt_cursor_uint(&body, sizeof kind, &kind, error) ||
	    !ltt_cursor_uint(&body, sizeof id, &id, error))
		return false;
	PerfAttr *attr = id == 0 || perf->attrs->len == 1 ? perf->first_attr : perf_id_slot(perf, id)->attr;
	if (kind == UPDATE_OF_NAME && attr) {
		g_autofree char *name = g_strndup((const char *)body.data, body.left);
		attr->name = ltt_trace_intern(perf->trace, name);
	}
	return true;
}

static void append_counter(GString *name, const PerfAttr *attr)
{
	static const char *const counters[][10] = {
		[PERF_HARDWARE] = { "cycles", "instructions", "cache-references", "cache-misses", "branches",
				    "branch-misses", "bus-cycles", "stalled-cycles-frontend",
				    "stalled-cycles-backend", "ref-cycles" },
		[PERF_SOFTWARE] = { "cpu-clock", "task-clock", "page-faults", "context-switches",
				    "cpu-migrations", "minor-faults", "major-faults", "alignment-faults",
				    "emulation-faults", "dummy" },
	};
	static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
					      "iTLB",	   "branch",	"node" };
	static const char *const accesses[][2] = { { "loads", "load-misses" },
						   { "stores", "store-misses" },
						   { "prefetches", "prefetch-misses" } };
	uint64_t cache = attr->config & 0xff, access = attr->config >> 8 & 0xff, result = attr->config >> 16;
	if (attr->kind < G_N_ELEMENTS(counters) && attr->config < G_N_ELEMENTS(counters[0]))
		g_string_append(name, counters[attr->kind][attr->config]);
	else if (attr->kind == PERF_CACHE && cache < G_N_ELEMENTS(caches) &&
		 access < G_N_ELEMENTS(accesses) && result < G_N_ELEMENTS(accesses[0]))
		g_string_append_printf(name, "%s-%s", caches[cache], accesses[access][result]);
	else if (attr->kind == PERF_RAW)
		g_string_append_printf(name, "raw 0x%" PRIx64, attr->config);
	else
		g_string_append_printf(name, "type %" PRIu32 " config 0x%" PRIx64, attr->kind, attr->config);
}

/* As perf 6.1 chooses them. */
static void append_modifiers(GString *name, uint32_t flags, bool is_big_endian)
{
	size_t start = name->len;
	if (flags & (PERF_EXCLUDE_USER | PERF_EXCLUDE_KERNEL | PERF_EXCLUDE_HV))
		g_string_append_printf(name, "%s%s%s", flags & PERF_EXCLUDE_KERNEL ? "" : "k",
				       flags & PERF_EXCLUDE_USER ? "" : "u",
				       flags & PERF_EXCLUDE_HV ? "" : "h");
	bool low = flags & PERF_PRECISE_LOW, high = flags & PERF_PRECISE_HIGH;
	g_string_append_len(name, "ppp", is_big_endian ? 2 * low + high : 2 * high + low);
	bool is_modified = low || high || flags & (PERF_EXCLUDE_USER | PERF_EXCLUDE_KERNEL | PERF_EXCLUDE_HV);
	if (flags & PERF_EXCLUDE_HOST || (bool)(flags & PERF_EXCLUDE_GUEST) == is_modified)
		g_string_append_printf(name, "%s%s", flags & PERF_EXCLUDE_HOST ? "" : "H",
				       flags & PERF_EXCLUDE_GUEST ? "" : "G");
	if (name->len > start)
		g_string_insert_c(name, (gssize)start, ':');
}

char *perf_event_name(const Perf *perf, guint index, const char *described)
{
	const PerfAttr *attr = perf->attrs->pdata[index];
	const char *given = attr->name		       ? attr->name
			    : index < perf->names->len ? perf->names->pdata[index]
						       : NULL;
	if (given && *given)
		return g_strdup(given);
	if (attr->kind == PERF_TRACEPOINT) {
		given = described
				? described
				: g_hash_table_lookup(perf->tracepoint_names, GSIZE_TO_POINTER(attr->config));
		return given ? g_strdup(given) : g_strdup_printf("tracepoint:%" PRIu64, attr->config);
	}
	GString *name = g_string_new(NULL);
	append_counter(name, attr);
	append_modifiers(name, attr->flags, perf->swap != LTT_HOST_IS_BIG_ENDIAN);
	return g_string_free(name, false);
}
