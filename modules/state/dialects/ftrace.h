/* The kernel's own tracepoints, as trace.dat, perf.data and Perfetto hold them. */
#ifndef STATE_DIALECTS_FTRACE_H
#define STATE_DIALECTS_FTRACE_H

#include "dialect.h"

#define RELEASE(major, minor, patch) ((major) << 20 | (minor) << 12 | (patch))

/** As RELEASE() gives it. A kernel that the trace does not name is taken to be new: UINT_MAX. */
unsigned linux_release(const LttTrace *trace);

/** They name events without their system. */
extern const Rule ftrace_rules[];

/** For the switches that ftrace_rules matched. */
TaskState ftrace_task_state(const Binding *binding, int64_t state);

/** By the property "arch". */
const char *linux_syscall_name(Trace *trace, int64_t number);

/** What the trace lists apart from its events. */
const char *ftrace_thread_name(Trace *trace, int32_t tid);

/** The members of a Dialect that go with ftrace_rules. */
#define FTRACE_DIALECT                                                                                    \
	.matches_short_names = true, .task_state = ftrace_task_state, .syscall_name = linux_syscall_name, \
	.thread_name = ftrace_thread_name

#endif
