#include "history.h"

enum { RUNS_KEPT = 1024, THREADS_NAMED = 3 };

typedef struct {
	const char *name;
	int32_t tid; // LTT_UNKNOWN if nothing tells who it was
	int64_t begin, end;
} Run;

typedef struct {
	uint64_t n_runs;
	Run ring[RUNS_KEPT];
} CpuHistory;

typedef struct {
	const Run *run;
	int64_t ns;
} Share;

struct History {
	GPtrArray *traces; // each an array of CpuHistory, by CPU + 1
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
	return history;
}

void history_free(History *history)
{
	g_ptr_array_unref(history->traces);
	g_free(history);
}

static inline void **place_in(GPtrArray *array, guint index)
{
	if (LTT_UNLIKELY(index >= array->len))
		g_ptr_array_set_size(array, (int)index + 1);
	return &array->pdata[index];
}

static CpuHistory *cpu_of(History *history, const LttvInterval *interval)
{
	void **cpus = place_in(history->traces, interval->thread->trace->index);
	if (LTT_UNLIKELY(!*cpus))
		*cpus = g_ptr_array_new_with_free_func(g_free);
	void **cpu = place_in(*cpus, (guint)(interval->cpu + 1));
	if (LTT_UNLIKELY(!*cpu))
		*cpu = g_new0(CpuHistory, 1);
	return *cpu;
}

void history_add(void *history, const LttvInterval *run)
{
	CpuHistory *cpu = cpu_of(history, run);
	const LttvThread *thread = run->thread;
	cpu->ring[cpu->n_runs++ % RUNS_KEPT] =
		(Run){ thread->name, thread->is_assumed ? LTT_UNKNOWN : thread->tid, run->begin, run->end };
}

static void add_share(GArray *shares, const Run *run, int64_t ns)
{
	for (guint i = 0; i < shares->len; i++) {
		Share *share = &g_array_index(shares, Share, i);
		if (share->run->tid == run->tid) {
			share->ns += ns;
			return;
		}
	}
	Share share = { run, ns };
	g_array_append_val(shares, share);
}

static int compare_shares(const void *a, const void *b)
{
	const Share *first = a, *second = b;
	return (first->ns < second->ns) - (first->ns > second->ns);
}

static void append_share(GString *text, const char *who, int64_t ns, const LttvInterval *wait)
{
	double percent = 100.0 * (double)ns / (double)(wait->end - wait->begin);
	if (percent >= 0.5)
		g_string_append_printf(text, "%s%s %.0f%%", text->len > 0 ? ", " : "", who, percent);
}

char *history_describe(History *history, const LttvInterval *wait)
{
	const CpuHistory *cpu = cpu_of(history, wait);
	g_autoptr(GArray) shares = g_array_new(false, false, sizeof(Share));
	for (uint64_t back = 1; back <= MIN(cpu->n_runs, RUNS_KEPT); back++) {
		const Run *run = &cpu->ring[(cpu->n_runs - back) % RUNS_KEPT];
		if (run->end <= wait->begin)
			break;
		add_share(shares, run, MAX(MIN(run->end, wait->end) - MAX(run->begin, wait->begin), 0));
	}
	g_array_sort(shares, compare_shares);

	GString *text = g_string_new(NULL);
	int64_t rest = wait->end - wait->begin;
	for (guint i = 0; i < MIN(shares->len, THREADS_NAMED); i++) {
		const Share *share = &g_array_index(shares, Share, i);
		const Run *run = share->run;
		g_autofree char *thread = g_strdup_printf("%s-%d", run->name ? run->name : "<...>", run->tid);
		append_share(text,
			     run->tid == 0	       ? "idle"
			     : run->tid == LTT_UNKNOWN ? "unknown"
						       : thread,
			     share->ns, wait);
		rest -= share->ns;
	}
	append_share(text, "others", rest, wait);
	return g_string_free(text, false);
}
