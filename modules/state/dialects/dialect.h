/* A dialect: which events and fields of a tracer carry each fact. A new tracer adds a table, not code paths.
 */
#ifndef STATE_DIALECT_H
#define STATE_DIALECT_H

#include "../delivery/runs.h"

/** What a field tells. */
typedef enum {
	ROLE_TID, // of the thread that the fact is about: the next, the woken, the child
	ROLE_PID,
	ROLE_NAME,
	ROLE_OTHER_TID, // the previous thread, the parent, the tid before an exec
	ROLE_OTHER_PID,
	ROLE_OTHER_NAME,
	ROLE_STATE,  // in which the previous thread is left
	ROLE_KERNEL, // 1 for a kernel thread
	ROLE_NUMBER, // of a submode
	ROLE_ADDRESS,
	ROLE_SIZE,	// of a mapping
	ROLE_OFFSET,	// in a mapped file
	ROLE_RESULT,	// of a system call
	ROLE_ARGUMENTS, // of a system call, as an array of registers
	ROLE_FLAGS,	// of a clone
	ROLE_CPU,	// on whose run queue a thread is put
	ROLE_OTHER_CPU, // that it leaves
	ROLE_IS_OUT,	// of a switch record
	ROLE_COMM,	// of the event's own thread; the type gives it, not a rule
	N_ROLES,
} Role;

typedef struct Binding Binding;

typedef struct {
	const char
		*event; // a name, or several parted by "|". In each, one "*" may stand for the submode's name
	LttvHookFunc apply; // gets the Binding
	/** Each a name, or several parted by "|". The rule does not match without it, unless it begins with
	 * "?". */
	const char *fields[N_ROLES];
	LttvMode mode;
	/** Where tracers tell one wake-up or system call twice: once a rule has applied, lower ranks are
	 * ignored. 0 never is. */
	unsigned rank;
	void (*prepare)(Binding *binding); // optional
	bool is_switch;
} Rule;

/** How a switch leaves the previous thread. */
typedef struct {
	const char *letters; // as ps shows it; lives as long as the run
	bool is_runnable, is_dead;
	bool may_be_runnable; // the same value stands for a sleep, which a wake-up would show
} TaskState;

typedef struct {
	int64_t value;
	TaskState state;
	uint8_t status, off_cpu; // that follow from it
	bool is_known;
} CachedState;

enum { CACHED_STATES = 32, CLONE_FLAG_THREAD = 0x10000 };

/** The oddities of a tracer, or of the tool whose results we must match. */
typedef struct {
	// LTTng 0.x, and the model that the original LTTV built from it.
	bool always_traces_syscalls;	 // so a guess that a thread is in one is corrected at its exit
	bool keeps_unmatched_modes;	 // only its own exit ends a mode, whatever else is seen
	bool preempted_are_in_user_mode; // at the end of a state dump
	bool idle_is_in_syscall_mode;
	bool unknown_thread_is_idle; // before a CPU's first switch, tid 0 forks and execs
	bool parent_is_thread;	     // and not its process
	bool forgets_unseen_parent;  // in a state dump
	bool exec_names_whole_path;
	bool has_empty_names;
	bool free_ends_thread;	     // even one that was not seen to exit
	bool traces_wakeup_attempts; // also of threads that are awake
	bool has_old_softirq_numbers;
	bool keeps_thread_across_losses; // as the thread of later events; it gets no CPU time

	// perf, whose own records name threads and end them.
	bool scheduler_never_renames;
	bool keeps_dead_threads;
	bool records_have_header_tids; // which in a pid namespace are not the scheduler's

	// Perfetto's compact switches, which are defined to end the run of the last thread switched in.
	bool implies_previous_thread;

	// The text of ftrace, whose headers have the last name of a tid, and may clip it.
	bool header_name_is_fallback;
} Quirks;

/** A rule, applied to one event type. */
struct Binding {
	LttvMeaning meaning;
	Trace *trace;
	const LttEventType *type;
	const Rule *rule; // NULL if the type means nothing
	unsigned rank;	  // of the rule
	const Quirks *quirks;
	const LttField *fields[N_ROLES];
	LttShortcut shortcuts[N_ROLES]; // of those; one that is absent has none
	const LttField *cpu, *flags;
	bool wakes_new_thread;
	const char *missing_field;  // for lack of which no rule matches, or NULL
	struct Sampler *sampler;    // NULL unless it is a sample
	bool shows_user_mode;	    // it is the entry or exit of a system call, and we may learn from that
	const char *name;	    // of the submode, if the event's name gives it
	LttvSubmode *submode;	    // that one, for an entry
	CachedState *cached_states; // of a switch: what the dialect has said of them
	void *own;		    // for prepare(); allocate it with lttv_alloc()
};

typedef struct Dialect {
	const char *format;
	const Rule *const *tables; // each ends in an empty rule, and the list in NULL. The first match wins
	bool matches_short_names;  // as well as whole ones
	const char *tracer;	   // optional: only for traces whose property "tracer" begins so
	const char *cpu_field;	   // optional: gives the CPU where the header does not

	TaskState (*task_state)(const Binding *binding, int64_t state);
	/** Optional: return a name that the trace or its architecture gives, or NULL. It is copied at once.
	 */
	const char *(*syscall_name)(Trace *trace, int64_t number);
	const char *(*thread_name)(Trace *trace, int32_t tid);

	const LttvLineStyle *style; // how the original LTTV prints its events, or NULL. No rule reads it
	Quirks quirks;
} Dialect;

/** Ends in NULL. */
extern const Dialect *const dialects[];

/** Returns the first that suits @trace. */
const Dialect *dialect_find(const LttTrace *trace);

/** Fills @binding from the first rule that matches its type. */
void dialect_bind(Binding *binding);

/** In a pid namespace, perf's records do not name the scheduler's threads, so its events must. */
void dialect_rebind_scheduler(const Trace *trace);

/** For a dialect that has learnt that the states of a switch mean something else. */
static inline void forget_cached_states(const Binding *binding)
{
	memset(binding->cached_states, 0, CACHED_STATES * sizeof(CachedState));
}

static inline int64_t read_int(const Binding *binding, Role role, const LttEvent *event)
{
	const LttShortcut *shortcut = &binding->shortcuts[role];
	return LTT_LIKELY(shortcut->int_end <= event->size) ? ltt_shortcut_int(event, shortcut)
							    : ltt_event_int(event, binding->fields[role]);
}

/** Reads a tid or a pid; LTT_UNKNOWN if the type has no such field. */
static inline int32_t read_id(const Binding *binding, Role role, const LttEvent *event)
{
	const LttShortcut *shortcut = &binding->shortcuts[role];
	if (LTT_UNLIKELY(shortcut->int_end > event->size))
		return binding->fields[role] ? (int32_t)ltt_event_int(event, binding->fields[role])
					     : LTT_UNKNOWN;
	int32_t id; // no narrower one has a shortcut here
	memcpy(&id, event->data + shortcut->offset, sizeof id);
	return id;
}

/** Reads a tid as a key for the table of threads. */
static inline int64_t read_key(const Binding *binding, Role role, const LttEvent *event)
{
	int32_t tid = read_id(binding, role, event);
	return binding->type->is_side_band ? header_key(binding->trace, tid) : tid;
}

/** Reads a string, or bytes that spell one, into @text. It is valid until the next call. */
bool read_text(const Binding *binding, const LttField *field, const LttEvent *event, LttValue *text);

void rename_from_new_bytes(const Binding *binding, const LttField *field, const LttEvent *event,
			   Thread *thread);

/** Gives @thread the name in a field, if there is one. Nearly always it has that name already. */
static inline void rename_from(const Binding *binding, Role role, const LttEvent *event, Thread *thread)
{
	const LttShortcut *shortcut = &binding->shortcuts[role];
	bool is_same =
		LTT_LIKELY(shortcut->text_end <= event->size) &&
		LTT_LIKELY(memcmp(event->data + shortcut->offset, thread->name_bytes, LTT_SHORT_TEXT) == 0);
	if (!is_same && LTT_UNLIKELY(binding->fields[role]))
		rename_from_new_bytes(binding, binding->fields[role], event, thread);
}

static inline bool is_outranked(const Binding *binding, unsigned *highest)
{
	if (LTT_LIKELY(binding->rank == 0 || binding->rank == *highest))
		return false;
	*highest = MAX(*highest, binding->rank);
	return binding->rank < *highest;
}

/* syscalls.c */

/** Tell of the entry or exit at @event, if anyone listens. @syscall is NULL if the entry was not seen. */
void deliver_syscall_entry(const Binding *binding, const LttEvent *event, const Thread *thread);
void deliver_syscall_exit(const Binding *binding, const LttEvent *event, const Thread *thread,
			  const LttvSubmode *syscall);
/** Learns what the entry of @submode says about @thread. Returns: the call that it really is. */
const LttvSubmode *enter_special_syscall(const Binding *binding, const LttEvent *event, Thread *thread,
					 const LttvSubmode *submode);
void exit_special_syscall(const Binding *binding, const LttEvent *event, Thread *thread,
			  const Submode *submode);
LttvArgument *argument_new(State *state, unsigned position, const char *names);
void argument_free(LttvArgument *argument);
bool argument_read(LttvArgument *argument, const Binding *binding, const LttEvent *event, LttValue *value);

/* samples.c */

void sample_bind(Binding *binding);
const LttvSample *sample_read(const Binding *binding, const LttEvent *event);
size_t sample_read_callchain(const Binding *binding, const LttvSample *sample, const LttvFrame **frames);

/* The facts, with the roles that each reads. */

void apply_switch(void *data, const LttEvent *event);	     // TID, NAME, OTHER_TID, OTHER_NAME, STATE
void apply_switch_record(void *data, const LttEvent *event); // IS_OUT, OTHER_TID, STATE (1 if preempted)
void prepare_switch_record(Binding *binding);
void apply_wakeup(void *data, const LttEvent *event); // TID, NAME, CPU
void prepare_new_wakeup(Binding *binding);
void apply_migration(void *data, const LttEvent *event); // TID, CPU, OTHER_CPU
void apply_timer_entry(void *data, const LttEvent *event);
void apply_timer_exit(void *data, const LttEvent *event);
void apply_block_completion(void *data, const LttEvent *event);
void apply_mode_entry(void *data, const LttEvent *event);     // NUMBER, NAME; the rule's mode
void apply_mode_exit(void *data, const LttEvent *event);      // RESULT; the rule's mode
void apply_submode_name(void *data, const LttEvent *event);   // NUMBER, NAME; the rule's mode
void apply_function_entry(void *data, const LttEvent *event); // ADDRESS
void apply_function_exit(void *data, const LttEvent *event);  // ADDRESS
void apply_fork(void *data, const LttEvent *event);	      // TID, PID, NAME, OTHER_TID, FLAGS
void apply_kernel_thread(void *data, const LttEvent *event);  // TID
void apply_exec(void *data, const LttEvent *event);	      // NAME (a path), OTHER_TID
void apply_rename(void *data, const LttEvent *event);	      // TID, NAME
void apply_brand(void *data, const LttEvent *event);	      // NAME
void apply_exit(void *data, const LttEvent *event);	      // TID
void apply_free(void *data, const LttEvent *event);	      // TID
void apply_dump(void *data, const LttEvent *event);	      // TID, PID, NAME, OTHER_TID, KERNEL
void apply_dump_end(void *data, const LttEvent *event);
void apply_marker(void *data, const LttEvent *event); // NAME (the text that a program wrote)

#endif
