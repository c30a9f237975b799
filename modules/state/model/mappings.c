#include "mappings.h"

#include <ltt/symbols.h>

Mappings *mappings_new(void)
{
	Mappings *mappings = g_new(Mappings, 1);
	*mappings = (Mappings){ .processes = g_hash_table_new(NULL, NULL),
				.files = g_hash_table_new(NULL, NULL),
				.of_frames = g_array_new(false, false, sizeof(LttvMapping)) };
	return mappings;
}

void mappings_free(Mappings *mappings)
{
	g_hash_table_unref(mappings->processes);
	address_space_clear(&mappings->kernel);
	address_space_clear(&mappings->modules);
	g_hash_table_unref(mappings->files);
	g_array_unref(mappings->of_frames);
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
	address_space_clear(&process->space);
	g_free(process);
}

void thread_begin_process(Trace *trace, Thread *thread, const Process *parent)
{
	Process *process = g_new(Process, 1);
	*process = (Process){ thread->base.pid, 1,
			      parent ? address_space_copy(&parent->space) : (AddressSpace){ NULL } };
	thread_leave_process(trace, thread);
	thread->process = process;
	g_hash_table_insert(trace->mappings->processes, GINT_TO_POINTER(process->pid), process);
}

Process *thread_join_process(Trace *trace, Thread *thread)
{
	thread->process = g_hash_table_lookup(trace->mappings->processes, GINT_TO_POINTER(thread->base.pid));
	if (thread->process)
		thread->process->references++;
	else
		thread_begin_process(trace, thread, NULL);
	return thread->process;
}

void mapping_set_file(Trace *trace, LttvMapping *mapping, const char *name)
{
	const char *key = name;
	if (mapping->build_id || mapping->inode) { // one path can stand for several files
		char inode[LTTV_NUMBER_ROOM];
		*lttv_put_uint(inode, mapping->inode) = '\0';
		GString *both = g_string_assign(trace->state->spelling,
						mapping->build_id ? mapping->build_id : inode);
		g_string_append(both, name);
		key = state_intern(trace->state, both->str, both->len);
	}
	guint number = GPOINTER_TO_UINT(g_hash_table_lookup(trace->mappings->files, key));
	if (number == 0) {
		number = ++trace->state->n_files;
		g_hash_table_insert(trace->mappings->files, (char *)key, GUINT_TO_POINTER(number));
	}
	mapping->name = name;
	mapping->file = number - 1;
}

const LttvMapping *whole_kernel(Trace *trace)
{
	LttvMapping *kernel = &trace->mappings->whole_kernel;
	if (LTT_UNLIKELY(!kernel->name)) {
		kernel->end = UINT64_MAX;
		mapping_set_file(trace, kernel,
				 state_intern(trace->state, LTT_KERNEL_IMAGE, strlen(LTT_KERNEL_IMAGE)));
	}
	return kernel;
}
