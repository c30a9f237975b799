/* What the simulator's threads and interrupts do, planned a few steps at a time. */
#ifndef TESTS_WORKLOAD_H
#define TESTS_WORKLOAD_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
	STEP_SYSCALL_ENTRY,
	STEP_SYSCALL_EXIT,
	STEP_TRAP_ENTRY,
	STEP_TRAP_EXIT,
	STEP_IRQ_ENTRY,
	STEP_IRQ_EXIT,
	STEP_SOFTIRQ_ENTRY,
	STEP_SOFTIRQ_EXIT,
	STEP_OPEN,
	STEP_CLOSE,
	STEP_READ,
	STEP_WRITE,
	STEP_ALLOCATE,
	STEP_FREE,
	STEP_WAKE,
	STEP_SLEEP,
	STEP_FORK,
	STEP_EXEC,
	STEP_EXIT,
	STEP_DIE,
} StepKind;

typedef struct {
	StepKind kind;
	int argument; // the id of what is entered or left, or how the thread sleeps
	int then_ns;  // the mean time until the next step; 0 for the time that a thread thinks
} Step;

typedef struct {
	Step steps[8];
	unsigned next, count;
} Plan;

typedef struct {
	const char *name;
	bool kernel;
	unsigned burst; // the mean number of calls and traps between two sleeps
	int sleeps_in;	// a system call
	int calls[6];	// chosen among evenly
	const char *file;
} Program;

typedef struct {
	int irq;
	const char *name;
	int softirq;
} Device;

extern const Device workload_timer, workload_devices[2];

/** The programs that run throughout, in turn. */
const Program *workload_resident(unsigned index);
const Program *workload_short_lived(GRand *rand);

void plan_work(Plan *plan, const Program *program, GRand *rand);
void plan_sleep(Plan *plan, const Program *program);
/** For a thread that was asleep when the trace began. */
void plan_awakening(Plan *plan, const Program *program);
void plan_fork(Plan *plan);
void plan_birth(Plan *plan);
void plan_death(Plan *plan);
void plan_interrupt(Plan *plan, const Device *device, bool wakes);

static inline bool plan_is_done(const Plan *plan)
{
	return plan->next == plan->count;
}

#endif
