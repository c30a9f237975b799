/* A sample record's layout varies with its attr and from one to the next, so the payload is rebuilt:
 *
 *	the lists, in the order of List | extras | Head | raw bytes
 *
 * The event's data are the raw bytes, so a tracepoint's fields and the numbers before them have fixed
 * offsets. The lists and the head are aligned and in the host's byte order; the rest is in the file's. */
#ifndef LTT_PERF_SAMPLE_H
#define LTT_PERF_SAMPLE_H

#include <ltt/formats/perf/perf.h>
#include <ltt/sample.h>

enum {
	WORD = sizeof(uint64_t),
	BRANCH_WORDS = sizeof(LttBranch) / WORD,
	COUNTER_WORDS = sizeof(LttCounter) / WORD,
};

typedef enum { COUNTERS, CALLCHAIN, BRANCHES, REGISTERS, STACK, N_LISTS } List;

typedef struct {
	uint64_t ip, period;
	uint16_t words[N_LISTS];
	uint16_t words_before; // in all lists and extras
	uint8_t mode;
	bool is_32_bit;
} Head;

/* The plain numbers that a sample may have besides, in the order of the record. */
static const struct {
	const char *name;
	uint32_t bits;
	LttDisplay display;
} extras[] = {
	{ "addr", PERF_HAS_ADDR, LTT_DISPLAY_HEX },
	{ "weight", PERF_HAS_WEIGHT | PERF_HAS_WEIGHT_STRUCT, LTT_DISPLAY_DECIMAL },
	{ "data_src", PERF_HAS_DATA_SRC, LTT_DISPLAY_HEX },
	{ "transaction", PERF_HAS_TRANSACTION, LTT_DISPLAY_HEX },
	{ "phys_addr", PERF_HAS_PHYS_ADDR, LTT_DISPLAY_HEX },
	{ "cgroup", PERF_HAS_CGROUP, LTT_DISPLAY_DECIMAL },
	{ "data_page_size", PERF_HAS_DATA_PAGE_SIZE, LTT_DISPLAY_DECIMAL },
	{ "code_page_size", PERF_HAS_CODE_PAGE_SIZE, LTT_DISPLAY_DECIMAL },
};

enum { EXTRA_WEIGHT = 1, EXTRA_PHYS_ADDR = 4 };

#endif
