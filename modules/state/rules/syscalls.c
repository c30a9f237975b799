/* System calls: their facts, their arguments, and what some of them say about a thread. */
#include "../dialects/dialect.h"

#include <lttv/rules.h>

typedef struct {
	const LttField *field; // or NULL
	bool is_bound;
} NamedArgument;

struct LttvArgument {
	unsigned position;
	char *names;
	GArray *named; // of NamedArgument, by event type
};

void deliver_syscall_entry(const Binding *binding, const LttEvent *event, const Thread *thread)
{
	if (binding->meaning.mode == LTTV_MODE_SYSCALL)
		deliver_fact(binding->trace, &(LttvFact){ .kind = LTTV_FACT_SYSCALL_ENTRY,
							  .event = event,
							  .thread = &thread->base,
							  .syscall = thread->base.submode });
}

static const LttvSubmode *numbered_syscall(const Binding *binding, const LttEvent *event, bool is_32_bit)
{
	int64_t number = read_int(binding, ROLE_NUMBER, event);
	if (is_32_bit && number >= 0)
		number += SYSCALLS_32_BIT;
	return submode_get(binding->trace, LTTV_MODE_SYSCALL, number, binding->fields[ROLE_NUMBER]);
}

static const LttvSubmode *syscall_of_exit(const Binding *binding, const LttEvent *event, const Thread *thread)
{
	const LttField *number = binding->fields[ROLE_NUMBER];
	if (number)
		return numbered_syscall(binding, event, thread->is_32_bit);
	return binding->name ? submode_get_named(binding->trace, LTTV_MODE_SYSCALL, binding->name)
			     : binding->trace->state->bare[LTTV_MODE_SYSCALL];
}

void deliver_syscall_exit(const Binding *binding, const LttEvent *event, const Thread *thread,
			  const LttvSubmode *syscall)
{
	if (binding->meaning.mode == LTTV_MODE_SYSCALL)
		deliver_fact(
			binding->trace,
			&(LttvFact){ .kind = LTTV_FACT_SYSCALL_EXIT,
				     .event = event,
				     .thread = &thread->base,
				     .syscall = syscall ? syscall : syscall_of_exit(binding, event, thread),
				     .has_entry = syscall,
				     .has_result = binding->fields[ROLE_RESULT],
				     .result = read_int(binding, ROLE_RESULT, event) });
}

LttvArgument *argument_new(State *state, unsigned position, const char *names)
{
	LttvArgument *argument = g_new(LttvArgument, 1);
	*argument =
		(LttvArgument){ position, g_strdup(names), g_array_new(false, true, sizeof(NamedArgument)) };
	g_ptr_array_add(state->arguments, argument);
	return argument;
}

void argument_free(LttvArgument *argument)
{
	g_free(argument->names);
	g_array_unref(argument->named);
	g_free(argument);
}

static bool read_register(const Binding *binding, const LttEvent *event, unsigned position, LttValue *value)
{
	const LttValue *fields = ltt_event_decode(event, event->type->fields, binding->trace->state->values);
	LTT_FOR_EACH_PART(registers, fields) {
		if (registers->field == binding->fields[ROLE_ARGUMENTS] && position + 1 < registers->extent) {
			*value = registers[position + 1];
			return true;
		}
	}
	return false;
}

bool argument_read(LttvArgument *argument, const Binding *binding, const LttEvent *event, LttValue *value)
{
	if (binding->fields[ROLE_ARGUMENTS])
		return read_register(binding, event, argument->position, value);
	const LttEventType *type = event->type;
	if (LTT_UNLIKELY(type->id >= argument->named->len))
		g_array_set_size(argument->named, type->id + 1);
	NamedArgument *named = &g_array_index(argument->named, NamedArgument, type->id);
	if (LTT_UNLIKELY(!named->is_bound))
		lttv_match_fields(type, (const char *const *)&argument->names, 1, &named->field);
	named->is_bound = true;
	return named->field && ltt_event_value(event, named->field, value);
}

static bool read_clone_flags(const Binding *binding, const LttEvent *event, LttValue *flags)
{
	if (binding->fields[ROLE_FLAGS])
		return ltt_event_value(event, binding->fields[ROLE_FLAGS], flags);
	const char *arch = ltt_trace_property(binding->trace->trace, "arch");
	unsigned position = arch && g_str_has_prefix(arch, "s390") ? 1 : 0;
	return binding->fields[ROLE_ARGUMENTS] && read_register(binding, event, position, flags);
}

const LttvSubmode *enter_special_syscall(const Binding *binding, const LttEvent *event, Thread *thread,
					 const LttvSubmode *submode)
{
	if (binding->meaning.mode != LTTV_MODE_SYSCALL)
		return submode;
	if (thread->is_32_bit && !binding->submode)
		submode = numbered_syscall(binding, event, true);
	SyscallClass class = submode_of(submode)->syscall_class;
	LttValue flags;
	if (class == SYSCALL_FORK)
		thread->cloning = CLONING_PROCESS;
	else if (class == SYSCALL_CLONE && read_clone_flags(binding, event, &flags))
		thread->cloning = flags.u & CLONE_FLAG_THREAD ? CLONING_THREAD : CLONING_PROCESS;
	return submode;
}

/* A task is 32-bit if a call works that only such tasks have; or on x86, if its exec returns under their
 * number. */
void exit_special_syscall(const Binding *binding, const LttEvent *event, Thread *thread,
			  const Submode *submode)
{
	enum { LINUX_ENOSYS = 38 };
	thread->cloning = CLONING_UNKNOWN;
	if (submode->syscall_class == SYSCALL_32_BIT_ONLY && binding->fields[ROLE_RESULT])
		thread->is_32_bit = read_int(binding, ROLE_RESULT, event) != -LINUX_ENOSYS;
	if (submode->syscall_class != SYSCALL_EXEC || !binding->fields[ROLE_NUMBER] ||
	    read_int(binding, ROLE_RESULT, event) != 0)
		return;
	thread->is_32_bit =
		submode_of(numbered_syscall(binding, event, true))->syscall_class == SYSCALL_EXEC &&
		submode_of(numbered_syscall(binding, event, false))->syscall_class != SYSCALL_EXEC;
}
