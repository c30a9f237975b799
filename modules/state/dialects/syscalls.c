/* The names of Linux's system calls. */
#include "ftrace.h"
#include "syscall-tables.h"

enum { FIRST_SHARED = 424 };

/* Since Linux 5.1 a new call has one number on all these machines. */
static const char syscalls_shared[] =
	"424 pidfd_send_signal io_uring_setup io_uring_enter io_uring_register open_tree move_mount fsopen "
	"fsconfig fsmount fspick pidfd_open clone3 close_range openat2 pidfd_getfd faccessat2 "
	"process_madvise "
	"epoll_pwait2 mount_setattr quotactl_fd landlock_create_ruleset landlock_add_rule "
	"landlock_restrict_self memfd_secret process_mrelease futex_waitv set_mempolicy_home_node cachestat "
	"fchmodat2 map_shadow_stack futex_wake futex_wait futex_requeue statmount listmount "
	"lsm_get_self_attr "
	"lsm_set_self_attr lsm_list_modules mseal setxattrat getxattrat listxattrat removexattrat "
	"open_tree_attr file_getattr file_setattr listns ";

// clang-format off
static const struct {
	const char *arch; // a pattern; the first that matches wins
	const char *names;
	const char *additions; // its own calls, newer than the generated tables
	const char *names_32_bit; // of its 32-bit tasks, where those have other numbers
} machines[] = {
	{ "x86_64",      syscalls_x86_64,  "335 uretprobe uprobe ", syscalls_i386 },
	{ "i?86",        syscalls_i386 },
	{ "aarch64*",    syscalls_generic, NULL, syscalls_arm },
	{ "arm64",       syscalls_generic, NULL, syscalls_arm },
	{ "riscv*",      syscalls_generic, "258 riscv_hwprobe riscv_flush_icache " },
	{ "loongarch64", syscalls_generic },
	{ "arm*",        syscalls_arm },
	{ "ppc64*",      syscalls_ppc64 },
	{ "ppc",         syscalls_ppc },
	{ "s390x",       syscalls_s390x },
};
// clang-format on

static const char *find_call(State *state, const char *names, int64_t wanted)
{
	int64_t number = 0;
	for (const char *word = names; word && *word; word = strchr(word, ' ') + 1) {
		if (g_ascii_isdigit(*word))
			number = g_ascii_strtoll(word, NULL, 10);
		else if (number++ == wanted)
			return state_intern(state, word, strcspn(word, " "));
	}
	return NULL;
}

const char *linux_syscall_name(Trace *trace, int64_t number)
{
	const char *arch = ltt_trace_property(trace->trace, "arch");
	bool is_32_bit = number >= SYSCALLS_32_BIT;
	number -= is_32_bit ? SYSCALLS_32_BIT : 0;
	for (size_t i = 0; arch && i < G_N_ELEMENTS(machines); i++) {
		if (!g_pattern_match_simple(machines[i].arch, arch))
			continue;
		if (number >= FIRST_SHARED)
			return find_call(trace->state, syscalls_shared, number);
		if (is_32_bit)
			return find_call(trace->state, machines[i].names_32_bit, number);
		const char *name = find_call(trace->state, machines[i].names, number);
		return name ? name : find_call(trace->state, machines[i].additions, number);
	}
	return NULL;
}
