#include "config.h"

#include <string.h>
#include <tests/support/script.h>
#include <tests/support/workload.h>

#define PAGE_FAULT 14

#define SET_PLAN(plan, ...)                                           \
	do {                                                          \
		const Step steps[] = { __VA_ARGS__ };                 \
		G_STATIC_ASSERT(sizeof steps <= sizeof(plan)->steps); \
		memcpy((plan)->steps, steps, sizeof steps);           \
		(plan)->next = 0;                                     \
		(plan)->count = G_N_ELEMENTS(steps);                  \
	} while (0)

const Device workload_timer = { 0, "timer", 1 };
const Device workload_devices[2] = { { 16, "eth0", 3 }, { 19, "ahci", 4 } };

#define SERVER_CALLS                                                                            \
	{                                                                                       \
		SCRIPT_READ, SCRIPT_WRITE, SCRIPT_READ, SCRIPT_WRITE, SCRIPT_OPEN, SCRIPT_CLOSE \
	}
#define LOCKING_CALLS                                                                           \
	{                                                                                       \
		SCRIPT_READ, SCRIPT_WRITE, SCRIPT_READ, SCRIPT_WRITE, SCRIPT_READ, SCRIPT_FUTEX \
	}
#define READER_CALLS                                                                          \
	{                                                                                     \
		SCRIPT_OPEN, SCRIPT_READ, SCRIPT_READ, SCRIPT_READ, SCRIPT_STAT, SCRIPT_CLOSE \
	}
#define COMPILER_CALLS                                                                         \
	{                                                                                      \
		SCRIPT_OPEN, SCRIPT_READ, SCRIPT_READ, SCRIPT_MMAP, SCRIPT_WRITE, SCRIPT_CLOSE \
	}

static const Program residents[] = {
	{ "apache2", false, 20, SCRIPT_POLL, SERVER_CALLS, "/var/www/index.html" },
	{ "mysqld", false, 30, SCRIPT_FUTEX, LOCKING_CALLS, NULL },
	{ "make", false, 15, SCRIPT_READ, READER_CALLS, "Makefile" },
	{ "kjournald", true, 1, 0, { 0 }, NULL },
	{ "postgres", false, 25, SCRIPT_FSYNC, SERVER_CALLS, "base/16384/2619" },
	{ "sshd", false, 6, SCRIPT_POLL, SERVER_CALLS, "/dev/ptmx" },
	{ "rsync", false, 70, SCRIPT_READ, READER_CALLS, "/srv/backup/mail.tar" },
	{ "jackd", false, 4, SCRIPT_NANOSLEEP, LOCKING_CALLS, NULL },
	{ "pdflush", true, 1, 0, { 0 }, NULL },
	{ "firefox-bin", false, 35, SCRIPT_FUTEX, LOCKING_CALLS, NULL },
	{ "bash", false, 8, SCRIPT_READ, READER_CALLS, "/etc/profile" },
};

static const Program short_lived[] = {
	{ "/usr/bin/gcc", false, 12, 0, COMPILER_CALLS, "/usr/include/stdio.h" },
	{ "/usr/bin/ld", false, 8, 0, COMPILER_CALLS, "/usr/lib/libc.a" },
	{ "/bin/grep", false, 5, 0, READER_CALLS, "/var/log/syslog" },
	{ "/bin/ls", false, 2, 0, READER_CALLS, "." },
};

const Program *workload_resident(unsigned index)
{
	return &residents[index % G_N_ELEMENTS(residents)];
}

const Program *workload_short_lived(GRand *rand)
{
	return &short_lived[g_rand_int(rand) % G_N_ELEMENTS(short_lived)];
}

static void plan_call(Plan *plan, int id, bool wakes)
{
	const Step entry = { STEP_SYSCALL_ENTRY, id, 250 }, exit = { STEP_SYSCALL_EXIT, id, 0 };
	if (id == SCRIPT_READ)
		SET_PLAN(plan, entry, { STEP_READ, 0, 1500 }, exit);
	else if (id == SCRIPT_WRITE && wakes)
		SET_PLAN(plan, entry, { STEP_WRITE, 0, 1200 }, { STEP_WAKE, 0, 900 }, exit);
	else if (id == SCRIPT_WRITE)
		SET_PLAN(plan, entry, { STEP_WRITE, 0, 2200 }, exit);
	else if (id == SCRIPT_OPEN)
		SET_PLAN(plan, entry, { STEP_OPEN, 0, 3000 }, exit);
	else if (id == SCRIPT_CLOSE)
		SET_PLAN(plan, entry, { STEP_CLOSE, 0, 500 }, { STEP_FREE, 0, 200 }, exit);
	else
		SET_PLAN(plan, { STEP_SYSCALL_ENTRY, id, 900 }, exit);
}

void plan_work(Plan *plan, const Program *program, GRand *rand)
{
	uint32_t dice = g_rand_int(rand);
	if (dice % 8 == 0)
		SET_PLAN(plan, { STEP_TRAP_ENTRY, PAGE_FAULT, 400 }, { STEP_ALLOCATE, 0, 900 },
			 { STEP_TRAP_EXIT, PAGE_FAULT, 0 });
	else
		plan_call(plan, program->calls[(dice >> 8) % G_N_ELEMENTS(program->calls)],
			  (dice >> 3) % 16 == 0);
}

void plan_sleep(Plan *plan, const Program *program)
{
	int id = program->sleeps_in;
	if (program->kernel)
		SET_PLAN(plan, { STEP_FREE, 0, 20000 }, { STEP_SLEEP, SCRIPT_SLEEPING, 800 });
	else
		SET_PLAN(plan, { STEP_SYSCALL_ENTRY, id, 1200 },
			 { STEP_SLEEP, id == SCRIPT_FSYNC ? SCRIPT_IN_IO : SCRIPT_SLEEPING, 800 },
			 { STEP_SYSCALL_EXIT, id, 0 });
}

void plan_awakening(Plan *plan, const Program *program)
{
	if (!program->kernel)
		SET_PLAN(plan, { STEP_SYSCALL_EXIT, program->sleeps_in, 0 });
}

void plan_fork(Plan *plan)
{
	SET_PLAN(plan, { STEP_SYSCALL_ENTRY, SCRIPT_CLONE, 30000 }, { STEP_FORK, 0, 1000 },
		 { STEP_SYSCALL_EXIT, SCRIPT_CLONE, 0 });
}

void plan_birth(Plan *plan)
{
	SET_PLAN(plan, { STEP_SYSCALL_EXIT, SCRIPT_CLONE, 0 }, { STEP_SYSCALL_ENTRY, SCRIPT_EXECVE, 40000 },
		 { STEP_EXEC, 0, 5000 }, { STEP_SYSCALL_EXIT, SCRIPT_EXECVE, 0 });
}

void plan_death(Plan *plan)
{
	SET_PLAN(plan, { STEP_SYSCALL_ENTRY, SCRIPT_EXIT_GROUP, 15000 }, { STEP_EXIT, 0, 3000 },
		 { STEP_DIE, 0, 800 });
}

void plan_interrupt(Plan *plan, const Device *device, bool wakes)
{
	const Step entry = { STEP_IRQ_ENTRY, device->irq, 2500 }, exit = { STEP_IRQ_EXIT, device->irq, 300 };
	const Step soft_entry = { STEP_SOFTIRQ_ENTRY, device->softirq, 3000 };
	const Step soft_exit = { STEP_SOFTIRQ_EXIT, device->softirq, 500 };
	if (wakes)
		SET_PLAN(plan, entry, exit, soft_entry, { STEP_WAKE, 0, 1500 }, soft_exit);
	else
		SET_PLAN(plan, entry, exit, soft_entry, soft_exit);
}
