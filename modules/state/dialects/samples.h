/* Which events are samples, and which of their fields have the stack. */
#ifndef STATE_SAMPLES_H
#define STATE_SAMPLES_H

#include "dialect.h"

typedef enum {
	SAMPLE_PERIOD, // 1 if there is none
	SAMPLE_ADDRESS,
	SAMPLE_MODE, // perf's cpumode
	SAMPLE_TID,  // where the header has none
	SAMPLE_PID,
	/* These are sequences, innermost frame first. */
	SAMPLE_CALLCHAIN,
	SAMPLE_USER_CALLCHAIN, // follows it
	SAMPLE_SYMBOLS,
	SAMPLE_DSOS,
	SAMPLE_BUILD_IDS,
	N_SAMPLE_FIELDS,
} SampleField;

typedef struct {
	const char *format;		     // or NULL for any
	const char *event;		     // likewise
	const char *fields[N_SAMPLE_FIELDS]; // as in a Rule
	bool has_mappings;  // the trace has perf's records of them, and ltt_event_sample() has the stack
	bool is_in_kernel;  // whatever the addresses are
	bool is_in_context; // the sequences are, and not in the payload
} SampleRule;

/** A rule, applied to one event type. */
typedef struct Sampler {
	const SampleRule *rule;
	const LttField *fields[N_SAMPLE_FIELDS];
} Sampler;

/** The values of SAMPLE_MODE. */
enum { PERF_MODE_KERNEL = 1, PERF_MODE_USER = 2, PERF_MODE_GUEST_KERNEL = 4 };

/** perf's MMAP, MMAP2 and KSYMBOL records. */
extern const Rule perf_mapping_rules[];

#endif
