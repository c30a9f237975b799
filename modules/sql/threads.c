#include "sources.h"

#include <lttv/accumulator.h>

typedef struct {
	const char *name;
	bool has_row; // its main thread has been seen
} Process;

struct Threads {
	const Catalog *catalog;
	LttvState *state;
	Table *threads, *processes;
	LttvAccumulator *by_pid; // a Process for each trace and pid
};

/* The columns of a process are the last of those of a thread. */
enum { FIRST_OF_PROCESS = 2 };

#define INTEGER(id)                                 \
	{                                           \
		.name = (id), .type = LTTV_CELL_INT \
	}

Threads *threads_new(Catalog *catalog)
{
	static const LttvTrackColumn columns[] = {
		INTEGER("utid"),
		INTEGER("tid"),
		INTEGER("pid"),
		INTEGER("ppid"),
		{ "name", LTTV_CELL_TEXT },
		{ "start_ts", LTTV_CELL_INT, LTTV_UNIT_TIME },
		INTEGER("trace"),
		{ .name = NULL },
	};
	Threads *threads = lttv_alloc(catalog->context, sizeof *threads);
	threads->catalog = catalog;
	threads->threads = catalog_add(catalog, "thread", "", columns);
	threads->threads->has_key = true;
	threads->processes = catalog_add(catalog, "process", "", columns + FIRST_OF_PROCESS);
	return threads;
}

static void add_process(const Threads *threads, const LttvThread *thread)
{
	Process *process =
		lttv_accumulator_get(threads->by_pid, LTTV_KEY(thread->trace->index, (uint64_t)thread->pid));
	const char *name = lttv_state_process_name(threads->state, thread);
	if (thread->tid != thread->pid) {
		process->name = name ? name : process->name;
		return;
	}
	process->has_row = true;
	TABLE_ROW(threads->processes, lttv_int(thread->pid), lttv_id(thread->ppid),
		  lttv_text(name ? name : thread->name), lttv_time(thread->start),
		  lttv_int(thread->trace->index));
}

static void add_thread(void *data, const LttvFact *fact)
{
	const Threads *threads = data;
	const LttvThread *thread = fact->thread;
	if (thread->tid == 0)
		return;
	TABLE_ROW(threads->threads, lttv_int(thread->id), lttv_int(thread->tid), lttv_id(thread->pid),
		  lttv_id(thread->ppid), lttv_text(thread->name), lttv_time(thread->start),
		  lttv_int(thread->trace->index));
	if (threads->processes->is_wanted && thread->pid > 0)
		add_process(threads, thread);
}

void threads_fill(Threads *threads)
{
	LttvContext *context = threads->catalog->context;
	threads->state = lttv_state_get(context);
	threads->by_pid = lttv_accumulator_new(context, 2, sizeof(Process), NULL);
	bool wants_threads = catalog_wants(threads->catalog, threads->threads);
	if (catalog_wants(threads->catalog, threads->processes) || wants_threads)
		lttv_state_on_fact(threads->state, LTTV_FACT_FORGET, add_thread, threads);
	// The idle threads of a trace are one row, so that a join on them makes no extra rows.
	for (uint32_t i = 0; ltt_reader_trace(lttv_reader(context), i); i++) {
		LttvCell idle[] = { lttv_int(i),	  lttv_int(0), lttv_int(0), lttv_null(),
				    lttv_text("swapper"), lttv_null(), lttv_int(i) };
		table_add_row(threads->threads, idle);
		table_add_row(threads->processes, idle + FIRST_OF_PROCESS);
	}
}

void threads_finish(Threads *threads)
{
	const uint64_t *key;
	const Process *process;
	for (size_t position = 0; (process = lttv_accumulator_next(threads->by_pid, &position, &key));)
		if (!process->has_row)
			TABLE_ROW(threads->processes, lttv_uint(key[1]), lttv_null(),
				  lttv_text(process->name), lttv_null(), lttv_uint(key[0]));
}
