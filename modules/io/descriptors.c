#include "descriptors.h"

enum { FD, PATH, PID, FLAGS, TABLE_ADDRESS };

typedef struct {
	Descriptor *entries;
	uint32_t count;
	int64_t last_use;
	int64_t leader; // the id of the thread whose fork made it, or LTT_UNKNOWN
} Table;

static void table_clear(void *table)
{
	g_free(((Table *)table)->entries);
}

static void remove_table(Descriptors *descriptors, Table *table)
{
	descriptors->n_entries -= table->count;
	lttv_accumulator_remove(descriptors->tables, table);
}

/* A thread whose process is unknown counts as a process. */
static int32_t process_of(const LttvThread *thread)
{
	return thread->is_assumed ? LTT_UNKNOWN : thread->pid != LTT_UNKNOWN ? thread->pid : thread->tid;
}

/* A lost close() and open() would leave a descriptor with the path of another file. */
static Table *find_table(Descriptors *descriptors, const LttEvent *event, int32_t pid)
{
	if (descriptors->n_entries == 0)
		return NULL;
	const LttTrace *trace = event->type->trace;
	Table *table = lttv_accumulator_find(descriptors->tables, LTTV_KEY(trace->index, (uint64_t)pid));
	if (!table)
		return NULL;
	if (LTT_UNLIKELY(table->last_use <
			 lttv_losses_latest(descriptors->run->losses, trace, event->time))) {
		descriptors->has_forgotten = true;
		remove_table(descriptors, table);
		return NULL;
	}
	table->last_use = event->time;
	return table;
}

/* Returns: (nullable): the table of @pid with at least @count entries, unless that passes the limit. */
static Table *grow_table(Descriptors *descriptors, const LttEvent *event, int32_t pid, uint32_t count)
{
	enum { STEP = 16 };
	Table *table = find_table(descriptors, event, pid);
	uint32_t old_count = table ? table->count : 0;
	if (count <= old_count)
		return table;
	count = (count + STEP - 1) / STEP * STEP;
	if (descriptors->n_entries + count - old_count > LTTV_MAX_DESCRIPTORS)
		return NULL;
	if (!table) {
		table = lttv_accumulator_get(descriptors->tables,
					     LTTV_KEY(event->type->trace->index, (uint64_t)pid));
		*table = (Table){ .last_use = event->time, .leader = LTT_UNKNOWN };
	}
	table->entries = g_renew(Descriptor, table->entries, count);
	memset(table->entries + old_count, 0, (count - old_count) * sizeof(Descriptor));
	table->count = count;
	descriptors->n_entries += count - old_count;
	return table;
}

static void set_entry(Descriptors *descriptors, const LttEvent *event, int32_t pid, int32_t fd,
		      Descriptor descriptor)
{
	if (fd < 0 || pid == LTT_UNKNOWN)
		return;
	Table *table = descriptor.path ? grow_table(descriptors, event, pid, (uint32_t)fd + 1)
				       : find_table(descriptors, event, pid);
	if (table && (uint32_t)fd < table->count)
		table->entries[fd] = descriptor;
	else
		descriptors->n_unnamed += descriptor.path != NULL;
}

Descriptor descriptors_get(Descriptors *descriptors, const LttEvent *event, const LttvThread *thread,
			   int32_t fd)
{
	const Table *table = find_table(descriptors, event, process_of(thread));
	return table && (uint32_t)fd < table->count ? table->entries[fd] : (Descriptor){ NULL };
}

void descriptors_set(Descriptors *descriptors, const LttEvent *event, const LttvThread *thread, int32_t fd,
		     Descriptor descriptor)
{
	set_entry(descriptors, event, process_of(thread), fd, descriptor);
}

void descriptors_close_range(Descriptors *descriptors, const LttEvent *event, const LttvThread *thread,
			     uint32_t first, uint32_t last, bool only_on_exec)
{
	Table *table = find_table(descriptors, event, process_of(thread));
	for (uint32_t fd = first; table && fd < table->count && fd <= last; fd++)
		table->entries[fd] =
			(Descriptor){ only_on_exec ? table->entries[fd].path : NULL, only_on_exec };
}

void descriptors_exec(Descriptors *descriptors, const LttEvent *event, const LttvThread *thread)
{
	Table *table = find_table(descriptors, event, process_of(thread));
	for (uint32_t fd = 0; table && fd < table->count; fd++)
		if (table->entries[fd].closes_on_exec)
			table->entries[fd] = (Descriptor){ NULL };
}

const char *descriptors_keep_path(Descriptors *descriptors, const LttValue *value)
{
	if (value->field->kind != LTT_KIND_STRING || value->length == 0)
		return NULL;
	const char *path = lttv_names_add(descriptors->paths, value->text, value->length);
	descriptors->n_unnamed += !path;
	return path;
}

static void on_fork(void *data, const LttvFact *fact)
{
	Descriptors *descriptors = data;
	const LttvThread *child = fact->thread;
	if (process_of(child) != child->tid)
		return;
	Table *table = find_table(descriptors, fact->event, child->tid);
	if (table) // of an earlier process with this pid
		remove_table(descriptors, table);
	const Table *parent = find_table(descriptors, fact->event, process_of(fact->other));
	table = parent ? grow_table(descriptors, fact->event, child->tid, parent->count) : NULL;
	if (table) {
		memcpy(table->entries, parent->entries, parent->count * sizeof(Descriptor));
		table->leader = child->id;
	} else {
		descriptors->n_unnamed += parent != NULL;
	}
}

static void on_exec(void *descriptors, const LttvFact *fact)
{
	descriptors_exec(descriptors, fact->event, fact->thread);
}

static void on_forget(void *data, const LttvFact *fact)
{
	Descriptors *descriptors = data;
	const LttvThread *thread = fact->thread;
	Table *table = lttv_accumulator_find(descriptors->tables,
					     LTTV_KEY(thread->trace->index, (uint64_t)thread->tid));
	if (table && (table->leader == LTT_UNKNOWN || table->leader == thread->id))
		remove_table(descriptors, table);
}

void descriptors_init(Descriptors *descriptors, const Run *run)
{
	*descriptors = (Descriptors){ run, lttv_accumulator_new(run->context, 2, sizeof(Table), table_clear),
				      lttv_accumulator_new(run->context, 2, sizeof(int32_t), NULL),
				      lttv_names_new(run->context) };
	lttv_state_on_every_fact(run->state, LTTV_FACT_FORK, on_fork, descriptors);
	lttv_state_on_every_fact(run->state, LTTV_FACT_EXEC, on_exec, descriptors);
	lttv_state_on_every_fact(run->state, LTTV_FACT_FORGET, on_forget, descriptors);
}

static int32_t read_pid(const LttvMatch *match, const LttEvent *event)
{
	const Descriptors *descriptors = match->state;
	if (match->fields[PID])
		return (int32_t)ltt_event_int(event, match->fields[PID]);
	if (!match->fields[TABLE_ADDRESS])
		return process_of(lttv_state_thread(descriptors->run->state));
	uint64_t address = (uint64_t)ltt_event_int(event, match->fields[TABLE_ADDRESS]);
	const int32_t *pid = lttv_accumulator_find(descriptors->dumped_tables,
						   LTTV_KEY(event->type->trace->index, address));
	return pid ? *pid : LTT_UNKNOWN;
}

/* An event without a path closes the descriptor. */
static void on_descriptor(void *data, const LttEvent *event)
{
	const LttvMatch *match = data;
	LttValue path;
	Descriptor descriptor = { .closes_on_exec =
					  ltt_event_int(event, match->fields[FLAGS]) & OPEN_CLOEXEC };
	if (match->fields[PATH] && ltt_event_value(event, match->fields[PATH], &path))
		descriptor.path = descriptors_keep_path(match->state, &path);
	set_entry(match->state, event, read_pid(match, event),
		  (int32_t)ltt_event_int(event, match->fields[FD]), descriptor);
}

/* From LTTng 2.12 on, the state dump lists descriptors by the address of their table. */
static void on_dumped_process(void *data, const LttEvent *event)
{
	const LttvMatch *match = data;
	Descriptors *descriptors = match->state;
	const uint64_t key[] = { event->type->trace->index,
				 (uint64_t)ltt_event_int(event, match->fields[TABLE_ADDRESS]) };
	int32_t *pid = lttv_accumulator_find(descriptors->dumped_tables, key);
	if (!pid && descriptors->n_dumped < LTTV_MAX_GROUPS) {
		pid = lttv_accumulator_get(descriptors->dumped_tables, key);
		descriptors->n_dumped++;
	}
	if (pid)
		*pid = (int32_t)ltt_event_int(event, match->fields[PID]);
}

// clang-format off
static const LttvRule rules[] = {
	{ "lttng_statedump_file_descriptor", on_descriptor,
	  { [FD] = "fd", [PATH] = "filename", [FLAGS] = "?flags", [PID] = "pid" } },
	{ "lttng_statedump_file_descriptor", on_descriptor,
	  { [FD] = "fd", [PATH] = "filename", [FLAGS] = "?flags", [TABLE_ADDRESS] = "file_table_address" } },
	{ "lttng_statedump_process_state", on_dumped_process, { [PID] = "pid", [TABLE_ADDRESS] = "file_table_address" } },
	{ .event = "lttng_statedump_process_state" },

	// LTT records no arguments of system calls, but has these events inside them.
	{ "fs.open", on_descriptor, { [FD] = "fd", [PATH] = "filename" } },
	{ "fs.close", on_descriptor, { [FD] = "fd" } },
	{ "fd_state.file_descriptor|list.file_descriptor|statedump.enumerate_file_descriptors", on_descriptor,
	  { [FD] = "fd", [PATH] = "filename|name", [PID] = "pid|PID" } },
	{ NULL },
};
// clang-format on

void descriptors_bind(Descriptors *descriptors, const LttEventType *type)
{
	lttv_bind_rules(descriptors->run->context, type, rules, PRIORITY, descriptors);
}
