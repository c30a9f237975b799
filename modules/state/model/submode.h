/* The system calls, traps, IRQs and softirqs of a trace. */
#ifndef STATE_SUBMODE_H
#define STATE_SUBMODE_H

#include "thread.h"

/** Added to the number of a system call that a 32-bit task makes on a 64-bit kernel. */
#define SYSCALLS_32_BIT (INT64_C(1) << 40)

/** The system calls that tell something about their thread. */
typedef enum {
	SYSCALL_PLAIN,
	SYSCALL_SEND, // may deliver a packet over loopback before it returns
	SYSCALL_EXEC,
	SYSCALL_FORK,
	SYSCALL_CLONE,
	SYSCALL_32_BIT_ONLY, // its number exists only for 32-bit tasks
} SyscallClass;

typedef struct {
	LttvSubmode base; // first
	int64_t key;	  // its number, with any SYSCALLS_32_BIT
	bool is_nameless; // but for its number
	SyscallClass syscall_class;
	LttvWakerKind waker_kind; // of an interrupt
	bool is_device_irq;	  // a hard IRQ that is no timer
} Submode;

static inline const Submode *submode_of(const LttvSubmode *submode)
{
	return (const Submode *)submode;
}

struct State;
LttvSubmode *submode_new(struct State *state, LttvMode mode, int64_t key, const char *name);
LttvSubmode *submode_get_slow(Trace *trace, LttvMode mode, int64_t number, const LttField *field);
LttvSubmode *submode_get_named(Trace *trace, LttvMode mode, const char *name);
void submode_rename(Trace *trace, LttvSubmode *submode, const char *symbol, size_t length);

/** For a trace that turns out not to show which of its calls were on a CPU. */
void trace_clear_submode_times(Trace *trace);

#endif
