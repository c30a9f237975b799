/* The system calls, traps, IRQs and soft IRQs of a trace, and their names. */
#include "../dialects/dialect.h"

#include <inttypes.h>
#include <ltt/limits.h>
#include <lttv/rules.h>

enum { SMALL_NUMBERS = 1024 };

static const char *const nouns[LTTV_N_MODES] = { [LTTV_MODE_SYSCALL] = "syscall",
						 [LTTV_MODE_TRAP] = "trap",
						 [LTTV_MODE_IRQ] = "irq",
						 [LTTV_MODE_SOFTIRQ] = "softirq" };

/* As Linux has numbered them since 2.6.32, which is after the tracers of the original. */
static const char *const softirqs[] = { "HI",	    "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
					"IRQ_POLL", "TASKLET", "SCHED",	 "HRTIMER", "RCU" };

static bool is_one_of(const char *name, const char *patterns)
{
	g_autofree char *wildcard = NULL;
	return lttv_match_name(patterns, name, &wildcard);
}

static SyscallClass syscall_class(const char *name)
{
	if (is_one_of(name, "write|writev|send*|send|socketcall|splice|connect|shutdown|close"))
		return SYSCALL_SEND;
	if (is_one_of(name, "execve|execveat"))
		return SYSCALL_EXEC;
	if (is_one_of(name, "fork|vfork"))
		return SYSCALL_FORK;
	return strcmp(name, "clone") == 0 ? SYSCALL_CLONE : SYSCALL_PLAIN;
}

/* The numbers up to 4 have meant the same since Linux 2.6.16. */
static LttvWakerKind softirq_kind(const LttvSubmode *softirq)
{
	enum { TIMER = 1, NET_TX, NET_RX, BLOCK };
	if (softirq->number == TIMER || strcmp(softirq->name, "HRTIMER") == 0)
		return LTTV_WAKER_TIMER;
	if (softirq->number == BLOCK || strcmp(softirq->name, "IRQ_POLL") == 0)
		return LTTV_WAKER_DISK;
	return softirq->number == NET_TX || softirq->number == NET_RX ? LTTV_WAKER_NETWORK
								      : LTTV_WAKER_INTERRUPT;
}

static void classify(Submode *submode)
{
	const char *name = submode->base.name;
	if (submode->base.mode == LTTV_MODE_SYSCALL)
		submode->syscall_class = syscall_class(name);
	if (submode->base.mode == LTTV_MODE_SOFTIRQ)
		submode->waker_kind = softirq_kind(&submode->base);
	if (submode->base.mode == LTTV_MODE_IRQ) {
		submode->is_device_irq =
			!is_one_of(name, "timer|local_timer|arch_timer|arch_mem_timer|riscv-timer");
		submode->waker_kind = submode->is_device_irq ? LTTV_WAKER_INTERRUPT : LTTV_WAKER_TIMER;
	}
}

static int64_t without_32_bit_mark(int64_t key)
{
	return key >= SYSCALLS_32_BIT && key < 2 * SYSCALLS_32_BIT ? key - SYSCALLS_32_BIT : key;
}

LttvSubmode *submode_new(State *state, LttvMode mode, int64_t key, const char *name)
{
	Submode *submode = lttv_alloc(state->context, sizeof *submode);
	int64_t number = mode == LTTV_MODE_SYSCALL ? without_32_bit_mark(key) : key;
	g_autofree char *numbered = name ? NULL : g_strdup_printf("%s %" PRId64, nouns[mode], number);
	const char *text = g_string_chunk_insert_const(state->names, name ? name : numbered);
	*submode = (Submode){ { state->n_submodes++, mode, number, text, text }, key, !name };
	classify(submode);
	return &submode->base;
}

static const char *find_name(Trace *trace, LttvMode mode, int64_t number, const LttField *field)
{
	const char *label = field ? ltt_field_label(field, number) : NULL;
	if (label)
		return label;
	if (mode == LTTV_MODE_SYSCALL && trace->dialect->syscall_name)
		return trace->dialect->syscall_name(trace, number);
	if (mode == LTTV_MODE_SOFTIRQ && !trace->dialect->quirks.has_old_softirq_numbers &&
	    (uint64_t)number < G_N_ELEMENTS(softirqs))
		return softirqs[number];
	return NULL;
}

static LttvSubmode *get_large(Trace *trace, LttvMode mode, int64_t number, const LttField *field)
{
	GHashTable *large = trace->large_submodes[mode];
	LttvSubmode *submode = g_hash_table_lookup(large, &number);
	if (submode)
		return submode;
	if (g_hash_table_size(large) >= LTT_MAX_SUBMODES)
		return submode_get_named(trace, mode, "other");
	submode = submode_new(trace->state, mode, number, find_name(trace, mode, number, field));
	g_hash_table_insert(large, &((Submode *)submode)->key, submode);
	return submode;
}

LttvSubmode *submode_get_slow(Trace *trace, LttvMode mode, int64_t number, const LttField *field)
{
	GPtrArray *small = trace->small_submodes[mode];
	if ((uint64_t)number >= SMALL_NUMBERS)
		return get_large(trace, mode, number, field);
	g_ptr_array_set_size(small, MAX((int)small->len, (int)number + 1));
	LttvSubmode *submode = submode_new(trace->state, mode, number, find_name(trace, mode, number, field));
	if (mode == LTTV_MODE_SYSCALL && submode_of(submode)->is_nameless &&
	    find_name(trace, mode, number + SYSCALLS_32_BIT, NULL))
		((Submode *)submode)->syscall_class = SYSCALL_32_BIT_ONLY;
	return small->pdata[number] = submode;
}

LttvSubmode *submode_get_named(Trace *trace, LttvMode mode, const char *name)
{
	LttvSubmode *submode = g_hash_table_lookup(trace->named_submodes[mode], name);
	if (!submode) {
		submode = submode_new(trace->state, mode, LTT_UNKNOWN, name);
		g_hash_table_insert(trace->named_submodes[mode], (char *)submode->name, submode);
	}
	return submode;
}

void submode_rename(Trace *trace, LttvSubmode *submode, const char *symbol, size_t length)
{
	if (length == 0)
		return;
	const char *name = submode->symbol = state_intern(trace->state, symbol, length);
	if (submode->mode == LTTV_MODE_SYSCALL && g_str_has_prefix(name, "sys_"))
		name += strlen("sys_");
	const char *offset = strstr(name, "+0x");
	submode->name = state_intern(trace->state, name, offset ? (size_t)(offset - name) : strlen(name));
	((Submode *)submode)->is_nameless = false;
	classify((Submode *)submode);
}

static void clear_time(G_GNUC_UNUSED void *key, void *submode, G_GNUC_UNUSED void *data)
{
	if (submode)
		((LttvSubmode *)submode)->cpu_ns = 0;
}

void trace_clear_submode_times(Trace *trace)
{
	// A system call may sleep. An interrupt is on its CPU from entry to exit.
	const GPtrArray *small = trace->small_submodes[LTTV_MODE_SYSCALL];
	for (guint i = 0; i < small->len; i++)
		clear_time(NULL, small->pdata[i], NULL);
	g_hash_table_foreach(trace->large_submodes[LTTV_MODE_SYSCALL], clear_time, NULL);
	g_hash_table_foreach(trace->named_submodes[LTTV_MODE_SYSCALL], clear_time, NULL);
}

void apply_submode_name(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Trace *trace = binding->trace;
	LttValue name;
	if (read_text(binding, binding->fields[ROLE_NAME], event, &name))
		submode_rename(
			trace,
			submode_get(trace, binding->rule->mode, read_int(binding, ROLE_NUMBER, event), NULL),
			name.text, name.length);
}
