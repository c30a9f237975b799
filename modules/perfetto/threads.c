/* Threads and processes. A thread is described when state forgets it: only then are its last name and its
 * process known, and Perfetto would take a thread whose process changes for two. */
#include "tracks.h"

enum { PACKET_PROCESS_TREE = 2 };
enum { TREE_PROCESS = 1, PROCESS_PID = 1, PROCESS_PPID = 2, PROCESS_CMDLINE = 3 };
enum { TREE_THREAD = 2, THREAD_TID = 1, THREAD_NAME = 2, THREAD_TGID = 3 };

/* A thread whose process is not known is a process of its own. */
static int32_t pid_of(const LttvThread *thread)
{
	return thread->pid > 0 ? thread->pid : thread->tid;
}

static const LttvThread *find_thread(const Export *export, const LttTrace *trace, int32_t tid)
{
	return tid > 0 ? lttv_state_find_thread(export->state, trace, tid) : NULL;
}

/* Perfetto makes a process for each parent that it is told of, so the parent must get a name too. */
static void show_process(const Export *export, const LttvThread *thread)
{
	Task *task = task_of(export, thread);
	task->is_process_shown = true;
	g_hash_table_add(export->shown_pids, GINT_TO_POINTER(thread->pid));
	const LttvThread *parent = find_thread(export, thread->trace, thread->ppid);
	if (parent && parent->pid > 0 && parent->pid != thread->pid) {
		task->ppid = parent->pid;
		g_hash_table_add(export->shown_pids, GINT_TO_POINTER(parent->pid));
	}
}

void show_thread(Export *export, const LttvThread *thread)
{
	Task *task = task_of(export, thread);
	task->is_shown = !thread->is_idle && thread->tid > 0;
	if (LTT_UNLIKELY(!task->is_process_shown) && thread->pid > 0)
		show_process(export, thread);
}

static Uuid uuid_of(int64_t utid)
{
	return mix(FOR_THREAD, (uint64_t)utid << 8);
}

Uuid thread_track(Export *export, const LttvThread *thread)
{
	if (thread->is_idle || thread->tid <= 0)
		return 0;
	show_thread(export, thread);
	task_of(export, thread)->has_track = true;
	return uuid_of(thread->id);
}

/* A thread that is forgotten, or that state has never met, is described here. */
Uuid owner_track(Export *export, const LttvItem *item)
{
	const LttvThread *thread = find_thread(export, item->trace, item->tid);
	if (thread && (item->utid == LTT_UNKNOWN || item->utid == thread->id))
		return thread_track(export, thread);
	if (item->tid <= 0)
		return 0;
	Uuid uuid = item->utid == LTT_UNKNOWN ? mix(FOR_TID, (uint64_t)item->tid << 8) : uuid_of(item->utid);
	if (is_new(export, uuid))
		describe_owner(export, uuid, item->begin, item->pid > 0 ? item->pid : item->tid, item->tid);
	return uuid;
}

Uuid process_track(const Export *export, int32_t pid)
{
	Uuid uuid = mix(FOR_PROCESS, (uint64_t)pid << 8);
	if (pid > 0 && is_new(export, uuid)) {
		g_hash_table_add(export->shown_pids, GINT_TO_POINTER(pid));
		describe_owner(export, uuid, LTT_NO_TIME, pid, 0);
	}
	return pid > 0 ? uuid : 0;
}

/* The main thread names its process. If the trace does not show that thread, another one does. */
static bool names_process(const Export *export, const LttvThread *thread)
{
	int32_t pid = pid_of(thread);
	bool is_shown = task_of(export, thread)->is_shown;
	if (thread->tid == pid) {
		bool is_wanted = g_hash_table_remove(export->shown_pids, GINT_TO_POINTER(pid));
		return is_wanted || is_shown;
	}
	if (find_thread(export, thread->trace, pid) ||
	    g_hash_table_contains(export->used_tids, GINT_TO_POINTER(pid)))
		return false;
	return g_hash_table_remove(export->shown_pids, GINT_TO_POINTER(pid));
}

static void put_process(const Export *export, const LttvThread *thread)
{
	const char *name = lttv_state_process_name(export->state, thread);
	size_t process = begin_message(export->packet, TREE_PROCESS);
	put_int(export->packet, PROCESS_PID, pid_of(thread));
	if (thread->tid == thread->pid && task_of(export, thread)->ppid)
		put_int(export->packet, PROCESS_PPID, task_of(export, thread)->ppid);
	put_string(export->packet, PROCESS_CMDLINE, name ? name : thread->name);
	end_message(export->packet, process);
}

static void on_forget(void *data, const LttvFact *fact)
{
	Export *export = data;
	const LttvThread *thread = fact->thread;
	const Task *task = task_of(export, thread);
	if (task->is_shown && !task->is_process_shown && thread->pid > 0)
		show_process(export, thread);
	bool with_process = thread->tid > 0 && names_process(export, thread);
	if (!with_process && !task->is_shown)
		return;
	if (!g_hash_table_add(export->used_tids, GINT_TO_POINTER(thread->tid)))
		ftrace_free_tid(export, thread);

	int64_t time =
		MAX(MAX(thread->start, ltt_trace_first_time(thread->trace)), MAX(export->window_begin, 0));
	GString *packet = begin_packet(export);
	put_int(packet, PACKET_TIMESTAMP, time);
	size_t tree = begin_message(packet, PACKET_PROCESS_TREE);
	if (with_process)
		put_process(export, thread);
	size_t entry = begin_message(packet, TREE_THREAD);
	put_int(packet, THREAD_TID, thread->tid);
	put_string(packet, THREAD_NAME, thread->name);
	put_int(packet, THREAD_TGID, pid_of(thread));
	end_message(packet, entry);
	end_message(packet, tree);
	write_packet(export);
	if (task->has_track && is_new(export, uuid_of(thread->id)))
		describe_owner(export, uuid_of(thread->id), time, pid_of(thread), thread->tid);
}

void threads_start(Export *export)
{
	export->place = lttv_state_reserve(export->state, sizeof(Task));
	export->shown_pids = g_hash_table_new(NULL, NULL);
	export->used_tids = g_hash_table_new(NULL, NULL);
	lttv_state_on_fact(export->state, LTTV_FACT_FORGET, on_forget, export);
}
