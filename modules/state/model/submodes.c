/* The system calls, traps, IRQs and soft IRQs of a trace, and their names. */
#include "modules/state/dialects/dialect.h"

#include <inttypes.h>
#include <ltt/limits.h>

enum { SMALL_NUMBERS = 1024 };

typedef struct {
	LttvSubmode seen; // first
	bool is_nameless;
} Submode;

static const char *const nouns[LTTV_N_MODES] = { [LTTV_MODE_SYSCALL] = "syscall",
						 [LTTV_MODE_TRAP] = "trap",
						 [LTTV_MODE_IRQ] = "irq",
						 [LTTV_MODE_SOFTIRQ] = "softirq" };

/* As Linux has numbered them since 2.6.32, which is after the tracers of the original. */
static const char *const softirqs[] = { "HI",	    "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
					"IRQ_POLL", "TASKLET", "SCHED",	 "HRTIMER", "RCU" };

LttvSubmode *submode_new(State *state, LttvMode mode, int64_t number, const char *name)
{
	Submode *submode = lttv_alloc(state->context, sizeof *submode);
	g_autofree char *numbered = name ? NULL : g_strdup_printf("%s %" PRId64, nouns[mode], number);
	const char *text = g_string_chunk_insert_const(state->names, name ? name : numbered);
	*submode = (Submode){ { state->n_submodes++, mode, number, text, text }, !name };
	return &submode->seen;
}

bool submode_is_nameless(const LttvSubmode *submode)
{
	return ((const Submode *)submode)->is_nameless;
}

static const char *find_name(Trace *trace, LttvMode mode, int64_t number, const LttField *field)
{
	const char *label = field ? ltt_field_label(field, number) : NULL;
	if (label)
		return label;
	if (mode == LTTV_MODE_SYSCALL && trace->dialect->syscall_name)
		return trace->dialect->syscall_name(trace, number);
	if (mode == LTTV_MODE_SOFTIRQ && !trace->dialect->style && (uint64_t)number < G_N_ELEMENTS(softirqs))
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
	g_hash_table_insert(large, &submode->number, submode);
	return submode;
}

LttvSubmode *submode_get_rare(Trace *trace, LttvMode mode, int64_t number, const LttField *field)
{
	GPtrArray *small = trace->small_submodes[mode];
	if ((uint64_t)number >= SMALL_NUMBERS)
		return get_large(trace, mode, number, field);
	g_ptr_array_set_size(small, MAX((int)small->len, (int)number + 1));
	return small->pdata[number] =
		       submode_new(trace->state, mode, number, find_name(trace, mode, number, field));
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
