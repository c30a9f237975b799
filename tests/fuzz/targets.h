/* What the fuzzer drives, and what replays its findings. A target ends the process if a promise is broken. */
#ifndef FUZZ_TARGETS_H
#define FUZZ_TARGETS_H

#include <stddef.h>

typedef struct {
	const char *name;
	void (*prepare)(const char *directory); // writes what all inputs share; may be NULL
	void (*run)(const char *directory, const char *bytes, size_t size);
} Target;

/** Returns: (nullable): the target called @name, prepared for running in @directory. */
const Target *target_open(const char *name, const char *directory);

#endif
