#include "history.h"

/* A wait is described from the last RUNS_READ runs before its end. The ring has more, so that waits can be
 * described in batches: most are displaced by longer ones before their turn comes. */
enum { RUNS_KEPT = 4096, RUNS_READ = 1024, THREADS_NAMED = 3 };

typedef struct {
	const char *name;
	int32_t tid; // 0 for idle
	int64_t begin, end;
} Run;

typedef struct {
	uint64_t n_runs;
	Run ring[RUNS_KEPT];
} CpuHistory;

typedef struct {
	const char *name;
	int32_t tid;
	int64_t ns;
} Share;

struct History {
	GPtrArray *traces; // each an array of CpuHistory, by CPU + 1
	GArray *shares;
	GHashTable *places; // in those, plus 1, by tid
};

static void free_cpus(void *cpus)
{
	if (cpus)
		g_ptr_array_unref(cpus);
}

History *history_new(void)
{
	History *history = g_new(History, 1);
	history->traces = g_ptr_array_new_with_free_func(free_cpus);
	history->shares = g_array_new(false, false, sizeof(Share));
	history->places = g_hash_table_new(NULL, NULL);
	return history;
}

void history_free(History *history)
{
	g_ptr_array_unref(history->traces);
	g_array_unref(history->shares);
	g_hash_table_unref(history->places);
	g_free(history);
}

static inline void **place_in(GPtrArray *array, guint index)
{
	if (LTT_UNLIKELY(index >= array->len))
		g_ptr_array_set_size(array, (int)index + 1);
	return &array->pdata[index];
}

static CpuHistory *cpu_of(History *history, const LttTrace *trace, int32_t number)
{
	void **cpus = place_in(history->traces, trace->index);
	if (LTT_UNLIKELY(!*cpus))
		*cpus = g_ptr_array_new_with_free_func(g_free);
	void **cpu = place_in(*cpus, (guint)(number + 1));
	if (LTT_UNLIKELY(!*cpu))
		*cpu = g_new0(CpuHistory, 1);
	return *cpu;
}

bool history_add(History *history, const LttvInterval *run)
{
	const LttvThread *thread = run->thread;
	CpuHistory *cpu = cpu_of(history, thread->trace, run->cpu);
	cpu->ring[cpu->n_runs++ % RUNS_KEPT] =
		(Run){ thread->name, thread->is_idle ? 0 : thread->tid, run->begin, run->end };
	return cpu->n_runs % (RUNS_KEPT - RUNS_READ) == 0;
}

/* Returns: how much of @run lies in @queued. */
static int64_t add_share(History *history, const Run *run, const Queued *queued)
{
	int64_t ns = MIN(run->end, queued->end) - MAX(run->begin, queued->begin);
	if (ns <= 0)
		return 0;
	guint place = GPOINTER_TO_UINT(g_hash_table_lookup(history->places, GINT_TO_POINTER(run->tid)));
	if (place == 0) {
		Share share = { run->name, run->tid };
		place = g_array_append_val(history->shares, share)->len;
		g_hash_table_insert(history->places, GINT_TO_POINTER(run->tid), GUINT_TO_POINTER(place));
	}
	g_array_index(history->shares, Share, place - 1).ns += ns;
	return ns;
}

/* Returns: the time in @queued that the trace does not cover. */
static int64_t add_shares(History *history, LttvState *state, const LttTrace *trace, const Queued *queued)
{
	const CpuHistory *cpu = cpu_of(history, trace, queued->cpu);
	if (cpu->n_runs == 0 || queued->cpu == LTT_UNKNOWN)
		return queued->end - queued->begin;
	int64_t seen = 0, begin = queued->begin;
	const LttvThread *running = lttv_state_cpu_thread(state, trace, queued->cpu);
	if (running)
		seen += add_share(history,
				  &(Run){ running->name, running->is_idle ? 0 : running->tid,
					  cpu->ring[(cpu->n_runs - 1) % RUNS_KEPT].end, INT64_MAX },
				  queued);
	for (uint64_t back = 1, n_read = 0; back <= cpu->n_runs; back++) {
		const Run *run = &cpu->ring[(cpu->n_runs - back) % RUNS_KEPT];
		if (run->end <= queued->begin)
			break;
		seen += add_share(history, run, queued);
		n_read += run->begin < queued->end;
		if (n_read == RUNS_READ || back == RUNS_KEPT) {
			begin = CLAMP(run->begin, queued->begin, queued->end);
			break;
		}
	}
	return queued->end - begin - seen;
}

static int compare_shares(const void *a, const void *b)
{
	const Share *first = a, *second = b;
	return (first->ns < second->ns) - (first->ns > second->ns);
}

static void append_share(GString *text, const char *who, int64_t ns, int64_t whole)
{
	double percent = 100.0 * (double)ns / (double)whole;
	if (percent >= 0.5)
		g_string_append_printf(text, "%s%s %.0f%%", text->len > 0 ? ", " : "", who, percent);
}

char *history_describe(History *history, LttvState *state, const LttTrace *trace, const Queued *queued,
		       size_t n)
{
	GArray *shares = g_array_set_size(history->shares, 0);
	g_hash_table_remove_all(history->places);
	int64_t whole = 0, unseen = 0;
	for (size_t i = 0; i < n; i++) {
		whole += queued[i].end - queued[i].begin;
		unseen += add_shares(history, state, trace, &queued[i]);
	}
	g_array_sort(shares, compare_shares);

	GString *text = g_string_new(NULL);
	int64_t rest = whole - unseen;
	for (guint i = 0; i < MIN(shares->len, THREADS_NAMED); i++) {
		const Share *share = &g_array_index(shares, Share, i);
		g_autofree char *thread =
			g_strdup_printf("%s-%d", share->name ? share->name : "<...>", share->tid);
		append_share(text, share->tid == 0 ? "idle" : thread, share->ns, whole);
		rest -= share->ns;
	}
	append_share(text, "others", rest, whole);
	append_share(text, "unseen", unseen, whole);
	return g_string_free(text, false);
}
