/* A program to profile, built without frame pointers. Of its arithmetic, half is in heavy(), three tenths are
 * in medium() and a fifth is in light(), all in a function that is inlined there. It also sorts through the C
 * library, reads the clock in the vDSO, and computes in a signal handler.
 *
 * Usage: workload SECONDS, of CPU time. */
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#define NOT_INLINED __attribute__((noinline))

enum { UNIT = 20000, N_KEYS = 1000, CLOCK_READS = 1000, DEPTH = 12 };

static volatile uint64_t sink;

static inline __attribute__((always_inline)) void scramble(unsigned units)
{
	for (unsigned i = 0; i < units * UNIT; i++)
		sink = sink * 3 + i;
}

static NOT_INLINED void heavy(void)
{
	scramble(5);
}

static NOT_INLINED void medium(void)
{
	scramble(3);
}

static NOT_INLINED void light(void)
{
	scramble(2);
}

static void handle_signal(int number)
{
	scramble(1);
	sink += (unsigned)number;
}

static int compare_keys(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

static NOT_INLINED void sort_keys(void)
{
	static uint64_t keys[N_KEYS];
	for (size_t i = 0; i < N_KEYS; i++)
		keys[i] = (keys[i] + i) * UINT64_C(0x9e3779b97f4a7c15);
	qsort(keys, N_KEYS, sizeof *keys, compare_keys);
	sink++;
}

static NOT_INLINED void read_clock(void)
{
	struct timespec now;
	for (unsigned i = 0; i < CLOCK_READS; i++)
		clock_gettime(CLOCK_MONOTONIC, &now);
}

/* The statement after each last call keeps it from becoming a jump. */
static NOT_INLINED void descend(unsigned depth)
{
	if (depth > 0) {
		descend(depth - 1);
	} else {
		heavy();
		medium();
		light();
		sort_keys();
		read_clock();
		raise(SIGUSR1);
	}
	sink++;
}

int main(int argc, char **argv)
{
	if (argc != 2 || signal(SIGUSR1, handle_signal) == SIG_ERR)
		return 2;
	for (double seconds = strtod(argv[1], NULL); (double)clock() < seconds * CLOCKS_PER_SEC;)
		descend(DEPTH);
	return 0;
}
