/* A program with one hot function. It prints that function's address, and the start, end and file offset of
 * the mapping that holds it: what a sample and an MMAP record would tell. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static __attribute__((noinline)) void burn_cycles(void)
{
	for (volatile int i = 0; i < 1000000; i++)
		continue;
}

int main(void)
{
	void (*volatile hot)(void) = burn_cycles;
	hot();
	FILE *maps = fopen("/proc/self/maps", "r");
	if (!maps)
		return 1;
	for (char line[4096], *rest; fgets(line, sizeof line, maps);) { // START-END MODE OFFSET ...
		uintptr_t start = strtoul(line, &rest, 16), end = strtoul(rest + 1, &rest, 16);
		if (start <= (uintptr_t)hot && (uintptr_t)hot < end)
			printf("%" PRIxPTR " %" PRIxPTR " %" PRIxPTR " %lx\n", (uintptr_t)hot, start, end,
			       strtoul(rest + strlen(" r-xp"), NULL, 16));
	}
	return fclose(maps) != 0;
}
