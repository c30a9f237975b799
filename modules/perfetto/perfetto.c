/* Module perfetto: writes any trace, or a window of it, for ui.perfetto.dev. */
#include "export.h"

enum { PACKET_PROCESS_TREE = 2, PACKET_SYSTEM_INFO = 45 };
enum { SYSTEM_UTSNAME = 1, UTSNAME_SYSTEM = 1, UTSNAME_RELEASE = 3, UTSNAME_MACHINE = 4 };
enum { TREE_PROCESS = 1, PROCESS_PID = 1, PROCESS_PPID = 2, PROCESS_CMDLINE = 3 };
enum { TREE_THREAD = 2, THREAD_TID = 1, THREAD_NAME = 2, THREAD_TGID = 3 };

/* The release tells Perfetto how the states in switches are numbered, so it is not the trace's own. */
static void write_system(const Export *export)
{
	const LttTrace *trace = ltt_reader_trace(lttv_reader(export->context), 0);
	GString *packet = begin_packet(export);
	size_t system = begin_message(packet, PACKET_SYSTEM_INFO),
	       utsname = begin_message(packet, SYSTEM_UTSNAME);
	put_string(packet, UTSNAME_SYSTEM, "Linux");
	put_string(packet, UTSNAME_RELEASE, "4.14.0");
	put_string(packet, UTSNAME_MACHINE, trace ? ltt_trace_property(trace, "arch") : NULL);
	end_message(packet, utsname);
	end_message(packet, system);
	write_packet(export);
}

static void put_process(GString *packet, const LttvThread *leader)
{
	size_t process = begin_message(packet, TREE_PROCESS);
	put_int(packet, PROCESS_PID, leader->pid);
	if (leader->ppid != LTT_UNKNOWN)
		put_int(packet, PROCESS_PPID, leader->ppid);
	put_string(packet, PROCESS_CMDLINE, leader->name);
	end_message(packet, process);
}

/* Only now are a thread's last name and its process known. */
static void on_forget(void *data, const LttvFact *fact)
{
	const Export *export = data;
	const LttvThread *thread = fact->thread;
	bool is_leader = thread->tid == thread->pid &&
			 g_hash_table_remove(export->shown_pids, GINT_TO_POINTER(thread->pid));
	if (!is_leader && !*(bool *)lttv_thread_data(thread, export->is_shown))
		return;
	GString *packet = begin_packet(export);
	int64_t time = MAX(MAX(thread->start, ltt_trace_first_time(thread->trace)), export->window_begin);
	put_int(packet, PACKET_TIMESTAMP, MAX(time, 0));
	size_t tree = begin_message(packet, PACKET_PROCESS_TREE);
	if (thread->tid == thread->pid)
		put_process(packet, thread);
	size_t entry = begin_message(packet, TREE_THREAD);
	put_int(packet, THREAD_TID, thread->tid);
	put_string(packet, THREAD_NAME, thread->name);
	put_int(packet, THREAD_TGID, thread->pid);
	end_message(packet, entry);
	end_message(packet, tree);
	write_packet(export);
}

static bool export_start(void *data, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	Export *export = data;
	export->context = context;
	export->state = lttv_state_get(context);
	export->out = lttv_output(context);
	export->packet = g_string_new(NULL);
	export->is_shown = lttv_state_reserve(export->state, sizeof(bool));
	export->shown_pids = g_hash_table_new(NULL, NULL);
	lttv_window(context, &export->window_begin, &export->window_end);
	lttv_state_on_fact(export->state, LTTV_FACT_FORGET, on_forget, export);
	lttv_warn_of_clock_units(context);
	sched_start(export);
	tracks_start(export);
	write_system(export);
	return true;
}

static void export_bind(void *data, LttvContext *context, const LttEventType *type)
{
	const Export *export = data;
	if (export->with_events && !type->is_side_band)
		lttv_add_hook(context, type, LTTV_PRIORITY_DEFAULT, tracks_write_event, data);
}

static bool export_finish(void *data, G_GNUC_UNUSED LttvContext *context, G_GNUC_UNUSED GError **error)
{
	sched_finish(data);
	tracks_finish(data);
	return true;
}

static void export_clear(void *data)
{
	Export *export = data;
	if (!export->context)
		return;
	g_string_free(export->packet, true);
	g_hash_table_unref(export->shown_pids);
	g_ptr_array_unref(export->cpus);
	g_hash_table_unref(export->described);
	g_hash_table_unref(export->held);
	ltt_values_free(export->values);
}

LTTV_MODULE(perfetto, .summary = "Write the trace for ui.perfetto.dev", .needs = LTTV_NEEDS("state"),
	    .options = LTTV_OPTIONS({ "with-events", LTTV_OPTION_FLAG, offsetof(Export, with_events),
				      "Also show every event, with its fields, as an instant",
				      .example = "--with-events" }),
	    .state_size = sizeof(Export), .writes = LTTV_WRITES_DOCUMENT, .start = export_start,
	    .bind = export_bind, .finish = export_finish, .clear = export_clear);
