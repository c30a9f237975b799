#include "config.h"

#include <ltt/limits.h>
#include <lttv/accumulator.h>
#include <lttv/analysis.h>
#include <lttv/digits.h>
#include <lttv/run/session.h>

typedef struct {
	int64_t ns;
	void *record;
} Case;

struct LttvWorst {
	size_t capacity, count;
	Case cases[]; // in descending order
};

LttvWorst *lttv_worst_new(LttvContext *context, size_t capacity, size_t record_size)
{
	LttvWorst *worst = lttv_alloc(context, sizeof *worst + capacity * sizeof(Case));
	char *records = lttv_alloc(context, capacity * record_size);
	worst->capacity = capacity;
	for (size_t i = 0; i < capacity; i++)
		worst->cases[i] = (Case){ INT64_MIN, records + i * record_size };
	return worst;
}

void *lttv_worst_offer(LttvWorst *worst, int64_t ns)
{
	if (LTT_LIKELY(ns <= worst->cases[worst->capacity - 1].ns))
		return NULL;
	worst->count += worst->count < worst->capacity;
	size_t rank = worst->count - 1;
	void *record = worst->cases[rank].record;
	for (; rank > 0 && worst->cases[rank - 1].ns < ns; rank--)
		worst->cases[rank] = worst->cases[rank - 1];
	worst->cases[rank] = (Case){ ns, record };
	return record;
}

const void *lttv_worst_at(const LttvWorst *worst, size_t rank)
{
	return rank < worst->count ? worst->cases[rank].record : NULL;
}

const char *lttv_window_options(LttvContext *context, int64_t begin, int64_t end)
{
	char text[sizeof "--begin  --end " + 2 * (size_t)LTTV_NUMBER_ROOM];
	char *at = lttv_put_seconds(g_stpcpy(text, "--begin "), begin);
	at = lttv_put_seconds(g_stpcpy(at, " --end "), end + (end < INT64_MAX)); // --end is exclusive
	return lttv_intern(context, text, (size_t)(at - text));
}

struct LttvNames {
	GHashTable *set;
	GString *scratch;
	size_t size;
};

static void names_free(void *data)
{
	LttvNames *names = data;
	g_hash_table_unref(names->set);
	g_string_free(names->scratch, true);
	g_free(names);
}

LttvNames *lttv_names_new(LttvContext *context)
{
	LttvNames *names = g_new(LttvNames, 1);
	*names = (LttvNames){ g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
			      g_string_new(NULL) };
	lttv_session_own(context->session, names, names_free);
	return names;
}

const char *lttv_names_add(LttvNames *names, const char *text, size_t length)
{
	enum { OVERHEAD = 48 }; // of the allocator and the hash table, for each string
	const char *key =
		g_string_append_len(g_string_truncate(names->scratch, 0), text, (gssize)length)->str;
	char *name = g_hash_table_lookup(names->set, key);
	if (name || names->size + length + OVERHEAD > LTTV_MAX_NAMES)
		return name;
	names->size += length + OVERHEAD;
	name = g_strdup(key);
	g_hash_table_add(names->set, name);
	return name;
}

/* The reader reports a loss when it reaches the buffer that holds it, which is ahead of the events. */
typedef struct {
	int64_t latest;
	size_t n_ahead;
	int64_t ahead[64]; // in descending order. One without a time counts as now
} TraceLosses;

struct LttvLosses {
	TraceLosses *traces;
};

static void note_loss(void *data, const LttNotice *notice)
{
	if (notice->kind != LTT_NOTICE_LOSS)
		return;
	TraceLosses *own = &((LttvLosses *)data)->traces[notice->trace->index];
	if (own->n_ahead == G_N_ELEMENTS(own->ahead)) { // too early is the safe side
		own->n_ahead--;
		own->latest = MAX(own->latest, own->ahead[own->n_ahead]);
	}
	size_t place = own->n_ahead++;
	for (; place > 0 && own->ahead[place - 1] < notice->time; place--)
		own->ahead[place] = own->ahead[place - 1];
	own->ahead[place] = notice->time;
}

LttvLosses *lttv_losses_new(LttvContext *context)
{
	uint32_t n_traces = 0;
	while (ltt_reader_trace(lttv_reader(context), n_traces))
		n_traces++;
	LttvLosses *losses = lttv_alloc(context, sizeof *losses);
	losses->traces = lttv_alloc(context, n_traces * sizeof(TraceLosses));
	for (uint32_t i = 0; i < n_traces; i++)
		losses->traces[i].latest = LTT_NO_TIME;
	lttv_on_every_notice(context, note_loss, losses);
	return losses;
}

int64_t lttv_losses_latest(LttvLosses *losses, const LttTrace *trace, int64_t now)
{
	TraceLosses *own = &losses->traces[trace->index];
	while (LTT_UNLIKELY(own->n_ahead > 0) && own->ahead[own->n_ahead - 1] <= now) {
		int64_t time = own->ahead[--own->n_ahead];
		own->latest = MAX(own->latest, time == LTT_NO_TIME ? now : time);
	}
	return own->latest;
}

struct LttvLateProcesses {
	LttvState *state;
	LttvAccumulator *by_thread;
};

static void fill_process(void *data, const LttvFact *fact)
{
	const LttvLateProcesses *late = data;
	const LttvThread *thread = fact->thread;
	LttvProcess *process = lttv_accumulator_find(late->by_thread, LTTV_KEY((uint64_t)thread->id));
	if (process && thread->pid != LTT_UNKNOWN)
		*process = (LttvProcess){ thread->pid, lttv_state_process_name(late->state, thread) };
}

LttvLateProcesses *lttv_late_processes_new(LttvContext *context)
{
	LttvLateProcesses *late = lttv_alloc(context, sizeof *late);
	*late = (LttvLateProcesses){ lttv_state_get(context),
				     lttv_accumulator_new(context, 1, sizeof(LttvProcess), NULL) };
	lttv_state_on_every_fact(late->state, LTTV_FACT_FORGET, fill_process, late);
	return late;
}

const LttvProcess *lttv_late_process(LttvLateProcesses *late, int64_t thread_id)
{
	LttvProcess *process = lttv_accumulator_get(late->by_thread, LTTV_KEY((uint64_t)thread_id));
	if (process->pid == 0)
		process->pid = LTT_UNKNOWN;
	return process;
}
