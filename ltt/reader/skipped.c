#include "config.h"

#include <ltt/reader/skipped.h>
#include <ltt/reader/trace.h>

static LttSkipCount *find_count(GArray *counts, const char *kind, int64_t id)
{
	for (guint i = 0; i < counts->len; i++) {
		LttSkipCount *count = &g_array_index(counts, LttSkipCount, i);
		if (count->id == id && count->kind == kind)
			return count;
	}
	return NULL;
}

/* A corrupt file may have any number of ids, so those past the limit share one count. */
static LttSkipCount *count_of(GArray *counts, const char *kind, int64_t id)
{
	LttSkipCount *count = find_count(counts, kind, id);
	if (!count && counts->len >= LTT_MAX_SKIPPED_KINDS) {
		static const char other[] = "other";
		count = find_count(counts, kind = other, id = LTT_UNKNOWN);
	}
	if (count)
		return count;
	g_array_append_vals(counts, &(LttSkipCount){ .kind = kind, .id = id }, 1);
	return &g_array_index(counts, LttSkipCount, counts->len - 1);
}

void ltt_trace_skip(LttTrace *trace, const char *kind, int64_t id, uint64_t n)
{
	g_mutex_lock(&trace->parts->lock);
	count_of(trace->parts->skipped, kind, id)->while_opening += n;
	g_mutex_unlock(&trace->parts->lock);
}

void ltt_batch_skip(LttBatch *batch, const char *kind, int64_t id)
{
	count_of(batch->skipped, kind, id)->while_reading++;
}

void ltt_skipped_add_batch(const LttBatch *batch)
{
	GArray *totals = batch->stream->trace->parts->skipped;
	for (guint i = 0; i < batch->skipped->len; i++) {
		const LttSkipCount *more = &g_array_index(batch->skipped, LttSkipCount, i);
		count_of(totals, more->kind, more->id)->while_reading += more->while_reading;
	}
}

void ltt_skipped_restart(LttTrace *trace)
{
	for (guint i = 0; i < trace->parts->skipped->len; i++)
		g_array_index(trace->parts->skipped, LttSkipCount, i).while_reading = 0;
}

static uint64_t total(const LttSkipCount *count)
{
	return count->while_opening + count->while_reading;
}

static int most_frequent_first(const void *a, const void *b)
{
	const LttSkipCount *x = a, *y = b;
	if (total(x) != total(y))
		return total(x) > total(y) ? -1 : 1;
	int order = strcmp(x->kind, y->kind);
	return order ? order : (x->id > y->id) - (x->id < y->id);
}

const char *ltt_trace_skipped(const LttTrace *trace, uint32_t index, uint64_t *count)
{
	GArray *counts = trace->parts->skipped;
	g_array_sort(counts, most_frequent_first);
	const LttSkipCount *entry = index < counts->len ? &g_array_index(counts, LttSkipCount, index) : NULL;
	if (!entry || total(entry) == 0)
		return NULL;
	*count = total(entry);
	if (entry->id == LTT_UNKNOWN)
		return entry->kind;
	g_autofree char *name = g_strdup_printf("%s %" PRId64, entry->kind, entry->id);
	return ltt_trace_intern((LttTrace *)trace, name);
}
