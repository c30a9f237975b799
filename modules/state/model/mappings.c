#include "mappings.h"

static GArray *new_list(void)
{
	return g_array_new(false, false, sizeof(LttvMapping));
}

Mappings *mappings_new(void)
{
	Mappings *mappings = g_new(Mappings, 1);
	*mappings = (Mappings){ .processes = g_hash_table_new(NULL, NULL),
				.kernel.mappings = new_list(),
				.modules.mappings = new_list(),
				.files = g_hash_table_new(NULL, NULL) };
	return mappings;
}

void mappings_free(Mappings *mappings)
{
	g_hash_table_unref(mappings->processes);
	g_array_unref(mappings->kernel.mappings);
	g_array_unref(mappings->modules.mappings);
	g_hash_table_unref(mappings->files);
	g_free(mappings);
}

void thread_leave_process(Trace *trace, Thread *thread)
{
	Process *process = g_steal_pointer(&thread->process);
	if (!process || --process->references > 0)
		return;
	GHashTable *processes = trace->mappings->processes;
	if (g_hash_table_lookup(processes, GINT_TO_POINTER(process->pid)) == process)
		g_hash_table_remove(processes, GINT_TO_POINTER(process->pid));
	g_array_unref(process->mappings);
	g_free(process);
}

void thread_begin_process(Trace *trace, Thread *thread, const Process *parent)
{
	Process *process = g_new(Process, 1);
	*process = (Process){ thread->seen.pid, 1, parent ? g_array_copy(parent->mappings) : new_list(), 0 };
	thread_leave_process(trace, thread);
	thread->process = process;
	g_hash_table_insert(trace->mappings->processes, GINT_TO_POINTER(process->pid), process);
}

Process *thread_process(Trace *trace, Thread *thread)
{
	if (LTT_LIKELY(thread->process))
		return thread->process;
	thread->process = g_hash_table_lookup(trace->mappings->processes, GINT_TO_POINTER(thread->seen.pid));
	if (thread->process)
		thread->process->references++;
	else
		thread_begin_process(trace, thread, NULL);
	return thread->process;
}

static LttvMapping *mapping_at(const Process *process, guint index)
{
	return &g_array_index(process->mappings, LttvMapping, index);
}

/* Returns: the index of the first mapping that ends above @address. */
static guint first_above(const Process *process, uint64_t address)
{
	guint low = 0, high = process->mappings->len;
	while (low < high) {
		guint middle = low + (high - low) / 2;
		if (mapping_at(process, middle)->end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* The last search also answers for the gap below its mapping, as most of the kernel lies
 * below its modules. */
const LttvMapping *process_find(Process *process, uint64_t address)
{
	guint index = process->last_found, length = process->mappings->len;
	if (index > length || (index < length && mapping_at(process, index)->end <= address) ||
	    (index > 0 && mapping_at(process, index - 1)->end > address))
		index = process->last_found = first_above(process, address);
	return index < length && mapping_at(process, index)->start <= address ? mapping_at(process, index)
									      : NULL;
}

/* Cuts in two the mapping that lies across @address. Returns: the index of the first that starts there or
 * above. */
static guint split_at(Process *process, uint64_t address)
{
	guint index = first_above(process, address);
	if (index == process->mappings->len || mapping_at(process, index)->start >= address)
		return index;
	LttvMapping upper = *mapping_at(process, index);
	upper.offset += address - upper.start;
	upper.start = mapping_at(process, index)->end = address;
	g_array_insert_val(process->mappings, index + 1, upper);
	return index + 1;
}

void process_unmap(Process *process, uint64_t start, uint64_t end)
{
	guint first = split_at(process, start), after = split_at(process, end);
	if (after > first)
		g_array_remove_range(process->mappings, first, after - first);
}

void process_map(Trace *trace, Process *process, LttvMapping mapping, const char *name, size_t length)
{
	if (mapping.start >= mapping.end)
		return;
	mapping.name = state_intern(trace->state, name, length);
	guint number = GPOINTER_TO_UINT(g_hash_table_lookup(trace->mappings->files, mapping.name));
	if (number == 0) {
		number = ++trace->state->n_files;
		g_hash_table_insert(trace->mappings->files, (char *)mapping.name, GUINT_TO_POINTER(number));
	}
	mapping.file = number - 1;
	process_unmap(process, mapping.start, mapping.end);
	g_array_insert_val(process->mappings, first_above(process, mapping.start), mapping);
}
