#include "model.h"

typedef enum { SCHED, WAIT, SYSCALL, IRQ, SLICE, COUNTER, SAMPLE, THREAD, PROCESS, N_TABLES } Table;

const char *const model_tables[] = { "sched",	"wait",	  "syscall", "irq",	"slice",
				     "counter", "sample", "thread",  "process", NULL };

#define SPAN "ts INTEGER, dur INTEGER, cpu INTEGER, tid INTEGER, "
#define WHOSE ", utid INTEGER, trace INTEGER"

static const char *const columns[N_TABLES] = {
	[SCHED] = SPAN "end_state TEXT" WHOSE,
	[WAIT] = SPAN "is_preempted INTEGER, waker_tid INTEGER" WHOSE,
	[SYSCALL] = SPAN "name TEXT, number INTEGER, cpu_dur INTEGER" WHOSE,
	[IRQ] = SPAN "name TEXT, number INTEGER, kind TEXT" WHOSE,
	[SLICE] = "ts INTEGER, dur INTEGER, tid INTEGER, pid INTEGER, name TEXT, category TEXT, depth "
		  "INTEGER, track INTEGER, track_name TEXT" WHOSE,
	[COUNTER] =
		"ts INTEGER, name TEXT, value REAL, tid INTEGER, pid INTEGER, track INTEGER, trace INTEGER",
	[SAMPLE] = "ts INTEGER, cpu INTEGER, tid INTEGER, event TEXT, period INTEGER, ip INTEGER, dso "
		   "TEXT" WHOSE,
	[THREAD] = "utid INTEGER PRIMARY KEY, tid INTEGER, pid INTEGER, ppid INTEGER, name TEXT, start_ts "
		   "INTEGER, trace INTEGER",
	[PROCESS] = "pid INTEGER, ppid INTEGER, name TEXT, start_ts INTEGER, trace INTEGER",
};

/** A submode as it was named in its first row. A state dump may name it better later on. */
typedef struct {
	const LttvSubmode *submode;
	const char *name;
	uint32_t trace;
} FirstUse;

struct Model {
	Database *database;
	LttvState *state;
	sqlite3_stmt *inserts[N_TABLES]; // NULL where the table is not wanted
	size_t place;			 // of each thread's utid, which is 0 until it is needed
	int64_t last_utid;
	int64_t window_begin, window_end;
	GArray *first_uses; // by the submode's index
};

static LttvCell model_utid(Model *model, const LttvThread *thread)
{
	// The idle threads of a trace are one, so that a join on them makes no extra rows.
	if (thread->tid == 0)
		return thread->is_assumed ? lttv_null() : lttv_int(thread->trace->index);
	int64_t *utid = lttv_thread_data(thread, model->place);
	if (*utid == 0)
		*utid = ++model->last_utid;
	return lttv_int(*utid);
}

LttvCell model_event_utid(Model *model, const LttEvent *event, const LttvThread *thread)
{
	return event->tid == 0 ? lttv_int(thread->trace->index) : model_utid(model, thread);
}

/* What the window cuts is clipped. Where the trace does, the beginning or the length is not known. */

static bool has_begin(const Model *model, const LttvInterval *interval)
{
	return !interval->cut_at_begin || interval->begin == model->window_begin;
}

static LttvCell duration(const Model *model, const LttvInterval *interval)
{
	return lttv_int(interval->cut_at_end && interval->end != model->window_end
				? -1
				: interval->end - interval->begin);
}

/* The arguments are the columns between SPAN and WHOSE. */
#define INSERT_SPAN(model, table, interval, ...)                                                        \
	do {                                                                                            \
		const LttvThread *thread = (interval)->thread;                                          \
		if ((model)->inserts[table] && has_begin(model, interval))                              \
			INSERT((model)->database, (model)->inserts[table], lttv_int((interval)->begin), \
			       duration(model, interval), lttv_id((interval)->cpu),                     \
			       lttv_id(thread->is_assumed ? LTT_UNKNOWN : thread->tid), __VA_ARGS__,    \
			       model_utid(model, thread), lttv_int(thread->trace->index));              \
	} while (0)

static void add_run(void *data, const LttvInterval *run)
{
	Model *model = data;
	INSERT_SPAN(model, SCHED, run, lttv_text(run->end_state));
}

static void add_wait(void *data, const LttvInterval *wait)
{
	Model *model = data;
	INSERT_SPAN(model, WAIT, wait, lttv_int(wait->is_preempted), lttv_id(wait->waker_tid));
}

static void add_call(void *data, const LttvInterval *call)
{
	Model *model = data;
	const LttvSubmode *submode = call->submode;
	if (submode->index >= model->first_uses->len)
		g_array_set_size(model->first_uses, submode->index + 1);
	FirstUse *first = &g_array_index(model->first_uses, FirstUse, submode->index);
	if (!first->submode)
		*first = (FirstUse){ submode, submode->name, call->thread->trace->index };
	if (submode->mode == LTTV_MODE_SYSCALL)
		INSERT_SPAN(model, SYSCALL, call, lttv_text(submode->name), lttv_id(submode->number),
			    lttv_int(call->cpu_ns));
	else
		INSERT_SPAN(model, IRQ, call, lttv_text(submode->name), lttv_id(submode->number),
			    lttv_text(lttv_mode_name(submode->mode)));
}

static LttvCell text_or_null(const char *text)
{
	return lttv_text(*text ? text : NULL);
}

static void add_slice(void *data, const LttvInterval *region)
{
	Model *model = data;
	const LttvMark *mark = region->mark;
	if (has_begin(model, region))
		INSERT(model->database, model->inserts[SLICE], lttv_int(region->begin),
		       duration(model, region), lttv_id(mark->tid), lttv_id(mark->pid), lttv_text(mark->name),
		       text_or_null(mark->category), lttv_int(mark->depth),
		       mark->is_async ? lttv_uint(mark->track) : lttv_null(), text_or_null(mark->track_name),
		       mark->tid == region->thread->tid ? model_utid(model, region->thread) : lttv_null(),
		       lttv_int(region->thread->trace->index));
}

static void add_counter(void *data, const LttvFact *fact)
{
	const Model *model = data;
	const LttvMark *mark = fact->mark;
	INSERT(model->database, model->inserts[COUNTER], lttv_time(fact->event->time), lttv_text(mark->name),
	       lttv_real(mark->value), lttv_id(mark->tid), lttv_id(mark->pid), lttv_uint(mark->track),
	       lttv_int(fact->event->type->trace->index));
}

static void add_sample(void *data, const LttEvent *event)
{
	Model *model = data;
	const LttvSample *sample = lttv_state_sample(model->state, event);
	const LttvMapping *mapping = sample->frame.mapping;
	INSERT(model->database, model->inserts[SAMPLE], lttv_time(event->time), lttv_id(event->cpu),
	       lttv_id(lttv_event_tid(event, sample->thread)), lttv_text(event->type->name),
	       lttv_uint(sample->period), lttv_uint(sample->frame.address),
	       lttv_text(mapping ? mapping->name : NULL), model_event_utid(model, event, sample->thread),
	       lttv_int(event->type->trace->index));
}

static void add_thread(void *data, const LttvFact *fact)
{
	Model *model = data;
	const LttvThread *thread = fact->thread;
	if (thread->tid != 0)
		INSERT(model->database, model->inserts[THREAD], model_utid(model, thread),
		       lttv_int(thread->tid), lttv_id(thread->pid), lttv_id(thread->ppid),
		       lttv_text(thread->name), lttv_time(thread->start), lttv_int(thread->trace->index));
}

static void create_table(Model *model, Table table, bool fills)
{
	database_run(model->database, "CREATE TABLE %s (%s)", model_tables[table], columns[table]);
	if (!fills)
		return;
	g_autoptr(GString) insert = g_string_new(NULL);
	g_string_printf(insert, "INSERT INTO %s VALUES (?", model_tables[table]);
	for (const char *comma = columns[table]; (comma = strchr(comma, ',')); comma++)
		g_string_append(insert, ", ?");
	model->inserts[table] = database_prepare(model->database, g_string_append_c(insert, ')')->str);
}

Model *model_new(Database *database, LttvState *state, bool fills)
{
	Model *model = g_new(Model, 1);
	*model = (Model){ database, state, .place = lttv_state_reserve(state, sizeof(int64_t)),
			  .first_uses = g_array_new(false, true, sizeof(FirstUse)) };
	lttv_window(database->context, &model->window_begin, &model->window_end);
	for (Table table = 0; table < N_TABLES; table++)
		if (database_wants(database, model_tables[table]) ||
		    (table == THREAD && database_wants(database, model_tables[PROCESS])))
			create_table(model, table, fills);
	for (uint32_t i = 0; ltt_reader_trace(lttv_reader(database->context), i); i++) {
		model->last_utid = i;
		if (model->inserts[THREAD])
			database_run(database,
				     "INSERT INTO thread VALUES (%u, 0, 0, NULL, 'swapper', NULL, %u)", i, i);
	}
	if (model->inserts[SCHED])
		lttv_state_on_interval(state, LTTV_INTERVAL_RUN, add_run, model);
	if (model->inserts[WAIT])
		lttv_state_on_interval(state, LTTV_INTERVAL_WAIT, add_wait, model);
	if (model->inserts[SYSCALL] || model->inserts[IRQ])
		lttv_state_on_interval(state, LTTV_INTERVAL_CALL, add_call, model);
	if (model->inserts[SLICE])
		lttv_state_on_interval(state, LTTV_INTERVAL_REGION, add_slice, model);
	if (model->inserts[COUNTER])
		lttv_state_on_fact(state, LTTV_FACT_COUNTER, add_counter, model);
	if (model->inserts[THREAD])
		lttv_state_on_fact(state, LTTV_FACT_FORGET, add_thread, model);
	return model;
}

void model_free(Model *model)
{
	g_array_unref(model->first_uses);
	g_free(model);
}

void model_bind(Model *model, const LttEventType *type)
{
	if (model->inserts[SAMPLE] && lttv_state_meaning(model->state, type)->is_sample)
		lttv_add_hook(model->database->context, type, LTTV_PRIORITY_DEFAULT, add_sample, model);
}

/* One pass over a table gives all its early rows their final names. */
static void rename_early_rows(Model *model, Table table)
{
	bool any = false;
	database_run(
		model->database,
		"CREATE TEMP TABLE renamed (trace, kind, number, name, PRIMARY KEY (trace, kind, number))");
	for (guint i = 0; i < model->first_uses->len; i++) {
		const FirstUse *first = &g_array_index(model->first_uses, FirstUse, i);
		const LttvSubmode *submode = first->submode;
		if (!submode || submode->name == first->name ||
		    (submode->mode == LTTV_MODE_SYSCALL) != (table == SYSCALL))
			continue;
		g_autofree char *name = g_utf8_make_valid(submode->name, -1);
		database_run(model->database, "INSERT INTO renamed VALUES (%u, %Q, %lld, %Q)", first->trace,
			     lttv_mode_name(submode->mode), (long long)submode->number, name);
		any = true;
	}
	if (any)
		database_run(model->database,
			     "UPDATE %s AS t SET name = r.name FROM renamed r WHERE (r.trace, r.kind, "
			     "r.number) = (t.trace, %s, t.number) AND r.name != t.name",
			     model_tables[table], table == SYSCALL ? "'SYSCALL'" : "t.kind");
	database_run(model->database, "DROP TABLE temp.renamed");
}

void model_finish(Model *model)
{
	for (Table table = SYSCALL; table <= IRQ; table++)
		if (model->inserts[table])
			rename_early_rows(model, table);
	if (model->inserts[PROCESS])
		database_run(model->database, "INSERT INTO process SELECT pid, ppid, name, start_ts, trace "
					      "FROM thread WHERE tid = pid;"
					      "INSERT INTO process SELECT pid, NULL, NULL, NULL, trace FROM"
					      " (SELECT pid, trace FROM thread WHERE pid IS NOT NULL EXCEPT "
					      "SELECT pid, trace FROM process)");
}
