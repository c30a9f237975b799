/* While reading, only the leaves of the tree are kept. Its sums are made as it is printed, a process at a
 * time. */
#include "statistics.h"
#include "tree.h"
#include <inttypes.h>

enum { PRIORITY_STATISTICS = LTTV_PRIORITY_STATE + 5 }; // an event counts in the state that it leads to

/* All threads with one tid and creation time, as the idle threads are. */
typedef struct {
	const LttTrace *trace;
	char *name;
	GPtrArray *leaves;
} Process;

typedef struct {
	Process *process;
	const LttvSubmode *submode;
	uint64_t function;
	int32_t cpu;
} Place;

typedef struct {
	const LttEventType *type;
	uint64_t count;
} TypeCount;

typedef struct {
	Place place;
	TypeCount *counts;
	uint32_t n_counts;
	bool has_slices, has_calls;
	uint64_t cpu_ns, cumulative_ns, elapsed_ns;
} Leaf;

/* Kept with each thread. */
typedef struct {
	Process *process;
	bool is_assumed; // when the process was looked up
	Leaf *last;
} Shortcut;

struct Statistics {
	LttvContext *context;
	LttvState *state;
	size_t shortcut_place;
	int64_t begin;
	GPtrArray *processes;
	GHashTable *known_processes, *leaves; // sets
};

static guint process_hash(const void *process)
{
	return g_str_hash(((const Process *)process)->name);
}

static gboolean process_equal(const void *one, const void *other)
{
	const Process *a = one, *b = other;
	return a->trace == b->trace && strcmp(a->name, b->name) == 0;
}

static void process_free(void *data)
{
	Process *process = data;
	g_ptr_array_unref(process->leaves);
	g_free(process->name);
	g_free(process);
}

static guint place_hash(const void *data)
{
	const Place *place = data;
	uint64_t mixed =
		(((uintptr_t)place->process * 31 + place->submode->index) * 8191 + place->function) * 127 +
		(uint32_t)place->cpu;
	return (guint)(mixed ^ mixed >> 32);
}

static gboolean place_equal(const void *one, const void *other)
{
	const Place *a = one, *b = other;
	return a->process == b->process && a->submode == b->submode && a->function == b->function &&
	       a->cpu == b->cpu;
}

static void leaf_free(void *data)
{
	Leaf *leaf = data;
	g_free(leaf->counts);
	g_free(leaf);
}

static Process *find_process(Statistics *statistics, const LttvThread *thread)
{
	const int64_t second = 1000000000;
	g_autofree char *name = thread->is_assumed ? g_strdup("unknown process")
						   : g_strdup_printf("%d-%" PRId64 ".%" PRId64, thread->tid,
								     thread->creation_time / second,
								     thread->creation_time % second);
	Process *process =
		g_hash_table_lookup(statistics->known_processes, &(Process){ thread->trace, name, NULL });
	if (!process) {
		process = g_new(Process, 1);
		*process = (Process){ thread->trace, g_steal_pointer(&name),
				      g_ptr_array_new_with_free_func(leaf_free) };
		g_ptr_array_add(statistics->processes, process);
		g_hash_table_add(statistics->known_processes, process);
	}
	return process;
}

static Leaf *find_leaf(Statistics *statistics, const LttvThread *thread, int32_t cpu, uint64_t function,
		       const LttvSubmode *submode)
{
	Shortcut *shortcut = lttv_thread_data(thread, statistics->shortcut_place);
	if (LTT_UNLIKELY(!shortcut->process || shortcut->is_assumed != thread->is_assumed))
		*shortcut = (Shortcut){ find_process(statistics, thread), thread->is_assumed, NULL };
	Place place = { shortcut->process, submode, function,
			cpu != LTT_UNKNOWN ? cpu : MAX(thread->cpu, 0) };
	if (shortcut->last && place_equal(&shortcut->last->place, &place))
		return shortcut->last;
	Leaf *leaf = g_hash_table_lookup(statistics->leaves, &place);
	if (LTT_UNLIKELY(!leaf)) {
		leaf = g_new0(Leaf, 1);
		leaf->place = place;
		g_ptr_array_add(place.process->leaves, leaf);
		g_hash_table_add(statistics->leaves, leaf);
	}
	return shortcut->last = leaf;
}

static void count_event(void *data, const LttEvent *event)
{
	Statistics *statistics = data;
	if (event->time < statistics->begin)
		return;
	const LttvThread *thread = lttv_state_thread(statistics->state);
	Leaf *leaf = find_leaf(statistics, thread, event->cpu, thread->function, thread->submode);
	uint32_t i = 0;
	while (i < leaf->n_counts && leaf->counts[i].type != event->type)
		i++;
	if (LTT_UNLIKELY(i == leaf->n_counts)) {
		leaf->counts = g_renew(TypeCount, leaf->counts, ++leaf->n_counts);
		leaf->counts[i] = (TypeCount){ event->type, 0 };
	}
	leaf->counts[i].count++;
}

static void add_slice(void *data, const LttvInterval *slice)
{
	Leaf *leaf = find_leaf(data, slice->thread, slice->cpu, slice->function, slice->submode);
	leaf->has_slices = true;
	leaf->cpu_ns += (uint64_t)slice->end - (uint64_t)slice->begin;
}

static void add_call(void *data, const LttvInterval *call)
{
	if (call->cut_at_end)
		return;
	Leaf *leaf = find_leaf(data, call->thread, call->cpu, call->function, call->submode);
	leaf->has_calls = true;
	leaf->cumulative_ns += (uint64_t)call->cpu_ns;
	leaf->elapsed_ns += (uint64_t)call->end - (uint64_t)call->begin;
}

Statistics *statistics_new(LttvContext *context)
{
	Statistics *statistics = g_new0(Statistics, 1);
	statistics->context = context;
	statistics->state = lttv_state_get(context);
	statistics->shortcut_place = lttv_state_reserve(statistics->state, sizeof(Shortcut));
	statistics->processes = g_ptr_array_new_with_free_func(process_free);
	statistics->known_processes = g_hash_table_new(process_hash, process_equal);
	statistics->leaves = g_hash_table_new(place_hash, place_equal);
	int64_t end;
	lttv_window(context, &statistics->begin, &end);
	lttv_state_on_every_interval(statistics->state, LTTV_INTERVAL_SLICE, add_slice, statistics);
	lttv_state_on_every_interval(statistics->state, LTTV_INTERVAL_CALL, add_call, statistics);
	return statistics;
}

void statistics_bind(Statistics *statistics, const LttEventType *type)
{
	lttv_add_hook(statistics->context, type, PRIORITY_STATISTICS, count_event, statistics);
}

void statistics_free(Statistics *statistics)
{
	if (!statistics)
		return;
	g_hash_table_unref(statistics->leaves);
	g_hash_table_unref(statistics->known_processes);
	g_ptr_array_unref(statistics->processes);
	g_free(statistics);
}

static void add_values(Tree *tree, const Leaf *leaf)
{
	for (const TypeCount *count = leaf->counts; count && count < leaf->counts + leaf->n_counts; count++) {
		tree_add_count(tree_branch(tree, "event_types"), count->type->short_name, count->count);
		tree_add_count(tree, "events count", count->count);
	}
	if (leaf->has_slices)
		tree_add_time(tree, "cpu time", leaf->cpu_ns);
	if (leaf->has_calls) {
		tree_add_time(tree, "cumulative cpu time (includes nested routines and modes)",
			      leaf->cumulative_ns);
		tree_add_time(tree, "elapsed time (includes per process waiting time)", leaf->elapsed_ns);
	}
}

/* Adds @leaf to the sums at the top of @tree, and to those by mode. */
static void add_sums(Tree *tree, const Leaf *leaf)
{
	const LttvSubmode *submode = leaf->place.submode;
	Tree *mode = tree_branch(tree_branch(tree, "mode_types"), lttv_mode_name(submode->mode));
	add_values(tree_branch(tree_branch(mode, "submodes"), submode->symbol), leaf);
	add_values(tree, leaf);
}

static Tree *cpu_branch(Tree *tree, const Leaf *leaf)
{
	char name[LTTV_NUMBER_ROOM];
	*lttv_put_int(name, leaf->place.cpu) = '\0';
	return tree_branch(tree_branch(tree, "cpu"), name);
}

static void print_process(const Process *process, TreePrinter *printer)
{
	g_autoptr(Tree) root = tree_new();
	Tree *tree = tree_branch(root, process->name);
	for (guint i = 0; i < process->leaves->len; i++) {
		const Leaf *leaf = process->leaves->pdata[i];
		char address[2 + LTTV_NUMBER_ROOM] = "0x";
		*lttv_put_hex(address + 2, leaf->place.function, 'A') = '\0';
		Tree *cpu = cpu_branch(tree, leaf);
		add_sums(tree_branch(tree_branch(cpu, "functions"), address), leaf);
		add_sums(cpu, leaf);
		add_sums(tree, leaf);
	}
	tree_print(root, printer);
}

static void print_trace(const Statistics *statistics, const LttTrace *trace, TreePrinter *printer)
{
	g_autoptr(Tree) sums = tree_new();
	size_t mark = tree_printer_enter(printer, "processes", true);
	for (guint p = 0; p < statistics->processes->len; p++) {
		const Process *process = statistics->processes->pdata[p];
		if (process->trace != trace)
			continue;
		print_process(process, printer);
		for (guint i = 0; i < process->leaves->len; i++) {
			const Leaf *leaf = process->leaves->pdata[i];
			add_sums(cpu_branch(sums, leaf), leaf);
			add_sums(sums, leaf);
		}
	}
	tree_printer_leave(printer, mark);
	tree_print(sums, printer);
}

static void print_totals(const Statistics *statistics, TreePrinter *printer)
{
	g_autoptr(Tree) sums = tree_new();
	for (guint p = 0; p < statistics->processes->len; p++) {
		const Process *process = statistics->processes->pdata[p];
		for (guint i = 0; i < process->leaves->len; i++)
			add_sums(sums, process->leaves->pdata[i]);
	}
	tree_print(sums, printer);
}

void statistics_print(const Statistics *statistics, LttvOutput *out, bool as_paths)
{
	g_autoptr(GString) prefix = g_string_new(NULL);
	TreePrinter printer = { out, as_paths, prefix };
	lttv_output_string(out, "Traceset statistics:\n\n");
	print_totals(statistics, &printer);
	const LttReader *reader = lttv_reader(statistics->context);
	for (uint32_t i = 0; ltt_reader_trace(reader, i); i++) {
		g_autofree char *name = g_strdup_printf("traces/%u", i);
		size_t mark = tree_printer_enter(&printer, name, false);
		print_trace(statistics, ltt_reader_trace(reader, i), &printer);
		tree_printer_leave(&printer, mark);
	}
}
