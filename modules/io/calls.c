#include "calls.h"

typedef enum {
	CALL_OTHER,
	CALL_READ,
	CALL_WRITE,
	CALL_SYNC,
	CALL_SENDFILE,
	CALL_SPLICE,
	CALL_OPEN,
	CALL_DUP,
	CALL_FCNTL,
	CALL_CLOSE,
	CALL_CLOSE_RANGE,
	CALL_EXEC,
	CALL_SIGRETURN, // its result is whatever the interrupted code had in that register
	N_CALL_KINDS
} CallKind;

static const char *const call_names[N_CALL_KINDS] = {
	[CALL_READ] = "read|readv|pread|pread64|preadv|preadv2|recv|recvfrom|recvmsg",
	[CALL_WRITE] = "write|writev|pwrite|pwrite64|pwritev|pwritev2|send|sendto|sendmsg",
	[CALL_SYNC] = "fsync|fdatasync|syncfs|sync_file_range|sync_file_range2",
	[CALL_SENDFILE] = "sendfile|sendfile64",
	[CALL_SPLICE] = "splice|copy_file_range",
	[CALL_OPEN] = "open|openat|openat2|creat",
	[CALL_DUP] = "dup|dup2|dup3",
	[CALL_FCNTL] = "fcntl|fcntl64",
	[CALL_CLOSE] = "close",
	[CALL_CLOSE_RANGE] = "close_range",
	[CALL_EXEC] = "execve|execveat",
	[CALL_SIGRETURN] = "sigreturn|rt_sigreturn",
};

/* Paths are known only where arguments have names, so no position is needed for what only affects paths. */
enum { BY_NAME_ONLY = 6 };

static const struct {
	unsigned position;
	const char *names;
} arguments[N_ARGUMENTS] = {
	[ARG_FD] = { 0, "fd|oldfd|fildes|out_fd|fd_in" },
	[ARG_SENDFILE_IN] = { 1, "in_fd" },
	[ARG_SPLICE_OUT] = { 2, "fd_out" },
	[ARG_PATH] = { BY_NAME_ONLY, "filename|pathname" },
	[ARG_FLAGS] = { BY_NAME_ONLY, "flags" },
	[ARG_COMMAND] = { 1, "cmd" },
	[ARG_VALUE] = { 2, "arg" },
	[ARG_LAST_FD] = { 1, "max_fd" },
};

enum { FCNTL_DUPFD = 0, FCNTL_SETFD = 2, FCNTL_DUPFD_CLOEXEC = 1030, CLOSE_RANGE_ON_EXEC = 4 };

typedef struct {
	const char *name; // which may improve
	CallKind kind;
} KnownCall;

typedef struct {
	Access access;
	int32_t fd;
	const char *path;
} Use;

/** The system call that a thread is in. Descriptors are resolved at its entry, as the kernel does. */
typedef struct {
	CallKind kind;
	bool passes;
	int64_t begin;
	uint32_t n_uses;
	Use uses[2];
	Descriptor created; // what the result will be
} Call;

static G_GNUC_NO_INLINE CallKind learn_kind(Calls *calls, const LttvSubmode *syscall)
{
	if (syscall->index >= calls->kinds->len)
		g_array_set_size(calls->kinds, syscall->index + 1);
	CallKind kind = N_CALL_KINDS - 1;
	char *no_wildcard;
	while (kind > CALL_OTHER && !lttv_match_name(call_names[kind], syscall->name, &no_wildcard))
		kind--;
	g_array_index(calls->kinds, KnownCall, syscall->index) = (KnownCall){ syscall->name, kind };
	return kind;
}

static inline CallKind kind_of(Calls *calls, const LttvSubmode *syscall)
{
	const KnownCall *known = (const KnownCall *)calls->kinds->data;
	if (LTT_LIKELY(syscall->index < calls->kinds->len && known[syscall->index].name == syscall->name))
		return known[syscall->index].kind;
	return learn_kind(calls, syscall);
}

static int32_t read_int(const Calls *calls, const LttvFact *entry, Argument argument, int32_t fallback)
{
	LttValue value;
	bool is_read = lttv_state_read_argument(calls->run->state, calls->arguments[argument], entry, &value);
	return is_read && value.field->kind <= LTT_KIND_ENUM ? (int32_t)value.i : fallback;
}

static void add_use(Calls *calls, const LttEvent *event, const LttvThread *thread, Access access, int32_t fd)
{
	Call *call = lttv_thread_data(thread, calls->place);
	if (fd >= 0 && call->n_uses < G_N_ELEMENTS(call->uses))
		call->uses[call->n_uses++] =
			(Use){ access, fd, descriptors_get(&calls->descriptors, event, thread, fd).path };
}

static void use_argument(Calls *calls, const LttvFact *entry, Access access, Argument argument)
{
	add_use(calls, entry->event, entry->thread, access, read_int(calls, entry, argument, -1));
}

static const char *path_of_argument(Calls *calls, const LttvFact *entry)
{
	return descriptors_get(&calls->descriptors, entry->event, entry->thread,
			       read_int(calls, entry, ARG_FD, -1))
		.path;
}

static void enter_open(Calls *calls, const LttvFact *entry, Call *call)
{
	LttValue path;
	bool has_path = lttv_state_read_argument(calls->run->state, calls->arguments[ARG_PATH], entry, &path);
	call->created.path = has_path ? descriptors_keep_path(&calls->descriptors, &path) : NULL;
	call->created.closes_on_exec =
		call->created.path && read_int(calls, entry, ARG_FLAGS, 0) & OPEN_CLOEXEC;
}

static void enter_fcntl(Calls *calls, const LttvFact *entry, Call *call)
{
	int32_t command = read_int(calls, entry, ARG_COMMAND, -1);
	if (command == FCNTL_DUPFD || command == FCNTL_DUPFD_CLOEXEC) {
		call->kind = CALL_DUP;
		call->created =
			(Descriptor){ path_of_argument(calls, entry), command == FCNTL_DUPFD_CLOEXEC };
	} else if (command == FCNTL_SETFD) {
		descriptors_set(&calls->descriptors, entry->event, entry->thread,
				read_int(calls, entry, ARG_FD, -1),
				(Descriptor){ path_of_argument(calls, entry),
					      read_int(calls, entry, ARG_VALUE, 0) & 1 });
	}
}

/* Another thread can be given the same descriptor before close() returns. */
static void enter_close(Calls *calls, const LttvFact *entry, const Call *call)
{
	int32_t first = read_int(calls, entry, ARG_FD, -1);
	bool is_range = call->kind == CALL_CLOSE_RANGE;
	descriptors_close_range(&calls->descriptors, entry->event, entry->thread, (uint32_t)first,
				(uint32_t)(is_range ? read_int(calls, entry, ARG_LAST_FD, first) : first),
				is_range && read_int(calls, entry, ARG_FLAGS, 0) & CLOSE_RANGE_ON_EXEC);
}

static void read_entry(Calls *calls, const LttvFact *entry, Call *call)
{
	call->created = (Descriptor){ NULL };
	if (call->kind > CALL_OPEN && calls->descriptors.n_entries == 0) // there is no path to move or forget
		return;
	switch (call->kind) {
	case CALL_READ:
		use_argument(calls, entry, ACCESS_READ, ARG_FD);
		break;
	case CALL_WRITE:
		use_argument(calls, entry, ACCESS_WRITE, ARG_FD);
		break;
	case CALL_SYNC:
		use_argument(calls, entry, ACCESS_SYNC, ARG_FD);
		break;
	case CALL_SENDFILE:
		use_argument(calls, entry, ACCESS_READ, ARG_SENDFILE_IN);
		use_argument(calls, entry, ACCESS_WRITE, ARG_FD);
		break;
	case CALL_SPLICE:
		use_argument(calls, entry, ACCESS_READ, ARG_FD);
		use_argument(calls, entry, ACCESS_WRITE, ARG_SPLICE_OUT);
		break;
	case CALL_OPEN:
		enter_open(calls, entry, call);
		break;
	case CALL_DUP:
		call->created = (Descriptor){ path_of_argument(calls, entry),
					      read_int(calls, entry, ARG_FLAGS, 0) & OPEN_CLOEXEC };
		break;
	case CALL_FCNTL:
		enter_fcntl(calls, entry, call);
		break;
	case CALL_CLOSE:
	case CALL_CLOSE_RANGE:
		enter_close(calls, entry, call);
		break;
	default:
		break;
	}
}

static bool is_transfer(const Call *call)
{
	return call->kind >= CALL_READ && call->kind <= CALL_SPLICE;
}

static void on_call_entry(void *data, const LttvFact *entry)
{
	Calls *calls = data;
	Call *call = lttv_thread_data(entry->thread, calls->place);
	calls->n_unfinished +=
		is_transfer(call) && call->passes && entry->event->time >= calls->run->window_begin;
	call->kind = kind_of(calls, entry->syscall);
	call->passes = run_passes(calls->run, entry->event, entry->thread);
	call->begin = entry->event->time;
	call->n_uses = 0;
	if (call->kind != CALL_OTHER)
		read_entry(calls, entry, call);
}

static void end_transfer(Calls *calls, const LttvFact *exit, const Call *call)
{
	const Run *run = calls->run;
	bool is_included = run_includes(run, exit->event);
	if (LTT_UNLIKELY(call->begin <
			 lttv_losses_latest(run->losses, exit->thread->trace, exit->event->time))) {
		calls->n_across_loss += is_included;
		return;
	}
	calls->n_without_fd += call->n_uses == 0 && is_included;
	for (const Use *use = call->uses; use < call->uses + call->n_uses; use++) {
		Transfer transfer = { actor_of(run, exit->thread),
				      exit->syscall,
				      use->access,
				      use->fd,
				      use->path,
				      call->begin,
				      MAX(exit->event->time, call->begin),
				      exit->has_result,
				      exit->result };
		files_publish(&calls->files, &transfer, exit->thread);
		if (is_included)
			files_count(&calls->files, &transfer);
	}
}

static void apply_result(Calls *calls, const LttvFact *exit, const Call *call)
{
	if (call->kind == CALL_OPEN || call->kind == CALL_DUP)
		descriptors_set(&calls->descriptors, exit->event, exit->thread, (int32_t)exit->result,
				call->created);
	else if (call->kind == CALL_EXEC)
		descriptors_exec(&calls->descriptors, exit->event, exit->thread);
}

static void on_call_exit(void *data, const LttvFact *exit)
{
	Calls *calls = data;
	const Run *run = calls->run;
	Call *call = lttv_thread_data(exit->thread, calls->place);
	if (LTT_UNLIKELY(!exit->has_entry)) {
		// What it opened is unknown, and whatever its descriptor was before is gone.
		*call = (Call){ kind_of(calls, exit->syscall), run_passes(run, exit->event, exit->thread) };
		calls->n_unbegun += is_transfer(call) && call->passes && run_includes(run, exit->event);
	} else if (is_transfer(call) && call->passes) {
		end_transfer(calls, exit, call);
	}
	calls->last_exit = exit->syscall;
	calls->has_transfers |= is_transfer(call);
	if (exit->has_result && exit->result >= 0)
		apply_result(calls, exit, call);
	else if (exit->has_result && is_error(exit->result) && call->passes && call->kind != CALL_SIGRETURN &&
		 run_includes(run, exit->event))
		errors_count(&calls->errors, exit);
	call->kind = CALL_OTHER;
}

static void on_forget(void *data, const LttvFact *fact)
{
	Calls *calls = data;
	const Call *call = lttv_thread_data(fact->thread, calls->place);
	calls->n_unfinished += is_transfer(call) && call->passes;
}

void calls_init(Calls *calls, const Run *run)
{
	*calls = (Calls){ run, .kinds = g_array_new(false, true, sizeof(KnownCall)),
			  .place = lttv_state_reserve(run->state, sizeof(Call)) };
	descriptors_init(&calls->descriptors, run);
	files_init(&calls->files, run);
	errors_init(&calls->errors, run->context);
	for (Argument i = 0; i < N_ARGUMENTS; i++)
		calls->arguments[i] =
			lttv_state_argument(run->state, arguments[i].position, arguments[i].names);
	lttv_state_on_every_fact(run->state, LTTV_FACT_SYSCALL_ENTRY, on_call_entry, calls);
	lttv_state_on_every_fact(run->state, LTTV_FACT_SYSCALL_EXIT, on_call_exit, calls);
	lttv_state_on_every_fact(run->state, LTTV_FACT_FORGET, on_forget, calls);
}

static void on_ltt_transfer(void *data, const LttEvent *event)
{
	const LttvMatch *match = data;
	Calls *calls = match->state;
	const LttvThread *thread = lttv_state_thread(calls->run->state);
	Call *call = lttv_thread_data(thread, calls->place);
	if (thread->mode != LTTV_MODE_SYSCALL || call->n_uses > 0)
		return;
	Access access = (Access)match->rule->value;
	call->kind = access == ACCESS_READ ? CALL_READ : CALL_WRITE;
	add_use(calls, event, thread, access, (int32_t)ltt_event_int(event, match->fields[0]));
}

/* The event itself has set the descriptor, and the call's result must not reset it. */
static void on_ltt_open(void *data, G_GNUC_UNUSED const LttEvent *event)
{
	const Calls *calls = ((const LttvMatch *)data)->state;
	((Call *)lttv_thread_data(lttv_state_thread(calls->run->state), calls->place))->kind = CALL_OTHER;
}

/* LTT records no arguments of system calls, but has these events inside them. */
static const LttvRule ltt_rules[] = {
	{ "fs.read|fs.readv|fs.pread64", on_ltt_transfer, { "fd" }, ACCESS_READ },
	{ "fs.write|fs.writev|fs.pwrite64", on_ltt_transfer, { "fd" }, ACCESS_WRITE },
	{ "fs.open", on_ltt_open },
	{ NULL },
};

void calls_bind(Calls *calls, const LttEventType *type)
{
	descriptors_bind(&calls->descriptors, type);
	lttv_bind_rules(calls->run->context, type, ltt_rules, PRIORITY, calls);
}

void calls_finish(Calls *calls)
{
	files_finish(&calls->files);
	errors_finish(&calls->errors);
	LttvTable *table = calls->files.table;
	if (!calls->has_transfers) {
		lttv_table_note(table, "No read or write was seen. %s",
				lttv_syscall_advice(calls->last_exit));
		return;
	}
	lttv_table_counted_note(table, calls->n_unfinished, 0, "1 call was unfinished and is excluded.",
				"{count} calls were unfinished and are excluded.");
	lttv_table_counted_note(table, calls->n_unbegun, 0,
				"1 call has an exit but no entry and is excluded.",
				"{count} calls have an exit but no entry and are excluded.");
	lttv_table_counted_note(table, calls->n_without_fd, 0,
				"1 call records no descriptor and is excluded.",
				"{count} calls record no descriptor and are excluded.");
	lttv_table_counted_note(table, calls->n_across_loss, 0, "1 call spans lost events and is excluded.",
				"{count} calls span lost events and are excluded.");
	lttv_table_counted_note(
		table, calls->descriptors.n_unnamed, 0, NULL,
		"The limit on paths or descriptors was reached {count} times; those files go by "
		"their descriptors.");
	if (calls->descriptors.has_forgotten)
		lttv_table_note(table,
				"After lost events, files that were already open go by their descriptors.");
}

void calls_clear(Calls *calls)
{
	g_clear_pointer(&calls->kinds, g_array_unref);
}
