#include "config.h"

#include "known.h"

#include <glib.h>
#include <string.h>

#define SWITCH(state) \
	"prev_comm=%s prev_pid=%d prev_prio=%d prev_state=" state " next_comm=%s next_pid=%d next_prio=%d"
#define BLOCK_RANGE "%(sector)u + %(nr_sector)u"
#define BLOCK_RAW "dev=%u sector=%u nr_sector=%u"

/* The kernel's form comes first, then those of trace-cmd's plugins, and then that of trace-cmd report -R. */
// clang-format off
static const TextKnownEvent events[] = {
	{ "sched", "sched_switch",
	  { SWITCH("%T ==>"),
	    "%(prev_comm)s:%(prev_pid)d [%(prev_prio)d] %(prev_state)P ==> %(next_comm)s:%(next_pid)d [%(next_prio)d]",
	    SWITCH("%d"), SWITCH("%d ==>"), SWITCH("%r ==>") } },
	{ "sched", "sched_waking|sched_wakeup|sched_wakeup_new",
	  { "comm=%s pid=%d prio=%d target_cpu=%d", "comm=%s pid=%d prio=%d success=%d target_cpu=%d",
	    "%(comm)s:%(pid)d [%(prio)d] CPU:%(target_cpu)d", "%(comm)s:%(pid)d [%(prio)d] success=%d CPU:%(target_cpu)d",
	    "%(comm)s:%(pid)d [%(prio)d]<CANT FIND FIELD success> CPU:%(target_cpu)d", "comm=%s pid=%d" } },
	{ "sched", "sched_process_exit|sched_process_free|sched_process_wait|sched_wait_task|sched_migrate_task",
	  { "comm=%s pid=%d prio=%d" } },
	{ "sched", "sched_process_fork",
	  { "comm=%(parent_comm)s pid=%(parent_pid)d child_comm=%s child_pid=%d",
	    "parent_comm=%s parent_pid=%d child_comm=%s child_pid=%d" } },
	{ "sched", "sched_process_exec", { "filename=%s pid=%d old_pid=%d" } },
	{ "sched", "sched_stat_runtime",
	  { "comm=%s pid=%d runtime=%u [ns] vruntime=%u [ns]", "comm=%s pid=%d runtime=%u [ns]", "comm=%s pid=%d runtime=%u" } },
	{ "sched", "sched_stat_wait|sched_stat_sleep|sched_stat_iowait|sched_stat_blocked",
	  { "comm=%s pid=%d delay=%u [ns]", "comm=%s pid=%d delay=%u" } },
	{ "sched", "sched_blocked_reason", { "pid=%d iowait=%(io_wait)d caller=%f", "pid=%d" } },
	{ "task", "task_newtask", { "pid=%d comm=%s clone_flags=%x oom_score_adj=%d" } },
	{ "task", "task_rename", { "pid=%d oldcomm=%s newcomm=%s oom_score_adj=%d", "oldcomm=%s newcomm=%s oom_score_adj=%d" } },

	{ "raw_syscalls", "sys_enter", { "NR %(id)d (%(args)A)", "id=%d args=%(raw_args)s" } },
	{ "raw_syscalls", "sys_exit", { "NR %(id)d = %(ret)d", "id=%d ret=%d", "id=%d ret=%r" } },

	{ "irq", "irq_handler_entry", { "irq=%d name=%s" } },
	{ "irq", "irq_handler_exit", { "irq=%d ret=%H", "irq=%d ret=%d" } },
	{ "irq", "softirq_entry|softirq_exit|softirq_raise", { "vec=%u [action=%()s]", "vec=%u" } },
	{ "ipi", "ipi_entry|ipi_exit", { "(%(reason)s)", "reason=%s" } },
	{ "ipi", "ipi_raise", { "target_mask=%(target_cpus)s (%(reason)s)", "target_cpus=%v" } },
	{ "timer", "hrtimer_expire_entry",
	  { "hrtimer=%x function=%(symbol)f now=%d", "hrtimer=%x now=%d function=%(symbol)f", "hrtimer=%x" } },
	{ "timer", "hrtimer_expire_exit|hrtimer_cancel|hrtimer_init|hrtimer_start", { "hrtimer=%x", "hrtimer=%v" } },
	{ "workqueue", "workqueue_execute_start|workqueue_execute_end|workqueue_activate_work",
	  { "work struct %(work)x: function %(symbol)f", "work struct %(work)x function=%(symbol)f", "work struct %(work)x",
	    "work=%x", "%(text)s" } },
	{ "power", "cpu_idle|cpu_frequency", { "state=%u cpu_id=%u" } },
	{ "power", "clock_set_rate|clock_enable|clock_disable", { "name=%s state=%u cpu_id=%u", "%(name)s state=%u cpu_id=%u" } },
	{ "lock", "contention_begin", { "%(lock_addr)x (flags=%L)", "lock_addr=%x flags=%u" } },
	{ "lock", "contention_end", { "%(lock_addr)x (ret=%d)", "lock_addr=%x ret=%d" } },

	{ "block", "block_rq_insert|block_rq_issue|block_rq_merge|block_io_start|block_io_done",
	  { "%(dev)D %(rwbs)s %(bytes)u (%(cmd)s) " BLOCK_RANGE " [%(comm)s]",
	    "%(dev)D %(rwbs)s %(bytes)u (%(cmd)s) " BLOCK_RANGE " %(ioprio)s [%(comm)s]", BLOCK_RAW } },
	{ "block", "block_rq_complete|block_rq_requeue|block_rq_error",
	  { "%(dev)D %(rwbs)s (%(cmd)s) " BLOCK_RANGE " [%(error)d]",
	    "%(dev)D %(rwbs)s (%(cmd)s) " BLOCK_RANGE " %(ioprio)s [%(error)d]", BLOCK_RAW } },
	{ "block", "block_bio_queue|block_bio_backmerge|block_bio_frontmerge|block_bio_bounce|block_getrq|block_sleeprq",
	  { "%(dev)D %(rwbs)s " BLOCK_RANGE " [%(comm)s]", BLOCK_RAW } },
	{ "block", "block_bio_complete", { "%(dev)D %(rwbs)s " BLOCK_RANGE " [%(error)d]", BLOCK_RAW } },
	{ "block", "block_bio_remap|block_rq_remap",
	  { "%(dev)D %(rwbs)s " BLOCK_RANGE " <- (%(old_dev)D) %(old_sector)u",
	    "%(dev)D %(rwbs)s " BLOCK_RANGE " <- (%(old_dev)D) %(old_sector)u %(nr_bios)u", BLOCK_RAW } },
	{ "block", "block_split", { "%(dev)D %(rwbs)s %(sector)u / %(new_sector)u [%(comm)s]", "dev=%u sector=%u" } },

	{ "ftrace", "print", { "%(buf)s" } },
	{ "ftrace", "bprint|bputs", { "%(text)s" } },
	{ "ftrace", "function",
	  { "%(symbol)f <-%(parent_symbol)f", "%(symbol)f <-- %(parent_symbol)f", "ip=%(symbol)f parent_ip=%(parent_symbol)f",
	    "%(symbol)f" } },
	{ "ftrace", "funcgraph_entry", { "--> %(symbol)f (%(depth)d)", "func=%(symbol)f depth=%d" } },
	{ "ftrace", "funcgraph_exit",
	  { "<-- %(symbol)f (%(depth)d) (start: %(calltime)x  end: %(rettime)x) over: %(overrun)u", "<-- %(symbol)f (%(depth)d)",
	    "func=%(symbol)f depth=%d overrun=%u calltime=%x rettime=%x", "func=%(symbol)f calltime=%x rettime=%x",
	    "func=%(symbol)f" } },
};
// clang-format on

const TextKnownEvent *text_known_event(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(events); i++) {
		g_auto(GStrv) names = g_strsplit(events[i].names, "|", 0);
		if (g_strv_contains((const char *const *)names, name))
			return &events[i];
	}
	return NULL;
}
