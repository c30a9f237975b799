/* A dialect: which events and fields of a tracer carry each fact. A new tracer adds a table, not code paths.
 */
#ifndef STATE_DIALECT_H
#define STATE_DIALECT_H

#include "modules/state/delivery/intervals.h"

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
	ROLE_SIZE,   // of a mapping
	ROLE_OFFSET, // in a mapped file
	ROLE_COMM,   // of the event's own thread; the type gives it, not a rule
	N_ROLES,
} Role;

typedef enum { SAMPLE_ADDRESS, SAMPLE_PERIOD, SAMPLE_SPACE, SAMPLE_CALLCHAIN, N_SAMPLE_FIELDS } SampleField;

/** An event that has a period is a sample, whatever else it tells. */
typedef struct {
	const char *fields[N_SAMPLE_FIELDS]; // each a name, or several parted by "|"
	int64_t spaces[2];		     // the values of SAMPLE_SPACE, by LttvSpace
	uint64_t first_marker; // from here up, a value in a call chain tells the space of the next
	int64_t markers[2];    // by LttvSpace
} SampleRule;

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
} Rule;

/** How a switch leaves the previous thread. */
typedef struct {
	const char *letters; // as ps shows it; lives as long as the run
	bool is_runnable, is_dead;
} Leaving;

typedef struct {
	int64_t state;
	Leaving leaving;
	uint8_t status, absence; // that follow from it
	bool is_known;
} KnownState;

enum { KNOWN_STATES = 32 };

/** A rule, applied to one event type. */
struct Binding {
	LttvMeaning meaning;
	Trace *trace;
	const LttEventType *type;
	const Rule *rule; // NULL if the type means nothing
	unsigned rank;	  // of the rule
	const LttField *fields[N_ROLES];
	LttShortcut shortcuts[N_ROLES]; // of those; one that is absent has none
	const LttField *cpu;
	const LttField *sample_fields[N_SAMPLE_FIELDS];
	bool shows_user_mode;	  // it is the entry or exit of a system call, and we may learn from that
	LttvSubmode *submode;	  // if the event's name gives it
	KnownState *known_states; // of a switch: what the dialect has said of them
	void *own;		  // for prepare(); allocate it with lttv_alloc()
};

typedef struct Dialect {
	const char *format;
	const Rule *const *tables; // each ends in an empty rule, and the list in NULL. The first match wins
	bool matches_short_names;  // as well as whole ones
	const char *tracer;	   // optional: only for traces whose property "tracer" begins so
	const char *cpu_field;	   // optional: gives the CPU where the header does not
	const SampleRule *samples; // or NULL

	Leaving (*leaving)(const Binding *binding, int64_t state);
	/** Optional: return a name that the trace or its architecture gives, or NULL. It is copied at once.
	 */
	const char *(*syscall_name)(Trace *trace, int64_t number);
	const char *(*thread_name)(Trace *trace, int32_t tid);

	/** Set for the tracers of the original LTTV, whose model of modes, names and parents we then keep
	 * exactly. */
	const LttvLineStyle *style;
	bool preempted_are_in_user_mode; // at the end of a state dump
	bool scheduler_never_renames;
	bool keeps_dead_threads;
} Dialect;

/** Ends in NULL. */
extern const Dialect *const dialects[];

/** Returns the first that suits @trace. */
const Dialect *dialect_find(const LttTrace *trace);

/** Fills @binding from the first rule that matches its type. */
void dialect_bind(Binding *binding);

/** For a dialect that has learnt that the states of a switch mean something else. */
static inline void forget_known_states(const Binding *binding)
{
	memset(binding->known_states, 0, KNOWN_STATES * sizeof(KnownState));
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

/* samples.c */

const LttvSample *sample_read(const Binding *binding, const LttEvent *event);
size_t sample_read_callchain(const Binding *binding, const LttvSample *sample, const LttvFrame **frames);

/* The facts, with the roles that each reads. */

void apply_switch(void *data, const LttEvent *event);	      // TID, NAME, OTHER_TID, OTHER_NAME, STATE
void apply_wakeup(void *data, const LttEvent *event);	      // TID, NAME
void apply_entry(void *data, const LttEvent *event);	      // NUMBER, NAME; the rule's mode
void apply_leave(void *data, const LttEvent *event);	      // the rule's mode
void apply_submode_name(void *data, const LttEvent *event);   // NUMBER, NAME; the rule's mode
void apply_function_entry(void *data, const LttEvent *event); // ADDRESS
void apply_function_exit(void *data, const LttEvent *event);  // ADDRESS
void apply_fork(void *data, const LttEvent *event);	      // TID, PID, NAME, OTHER_TID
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
