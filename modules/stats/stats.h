/* What stats.c counts, and tables.c makes rows of. */
#ifndef STATS_H
#define STATS_H

#include <lttv/state.h>
#include <lttv/table.h>

/* What a thread or a CPU did. */
typedef struct {
	uint64_t events, switches;
	uint64_t mode_ns[LTTV_N_MODES];
	uint64_t kernel_ns;				// of kernel threads, outside interrupts
	uint64_t idle_ns;				// of a CPU
	uint64_t cut_ns, wait_ns, sleep_ns, blocked_ns; // of a thread
	uint64_t seen_ns; // of a CPU: in any run. It is counted only under a filter
} Usage;

typedef struct {
	uint64_t events;
	int64_t first, last; // first > last until an event has a time
} Extent;

typedef struct {
	Extent traced, side_band;
	Extent switch_records; // side band that shows the CPUs
	uint64_t lost;
	Usage *cpus;
	uint32_t n_cpus;
	const LttvCoverage *coverage;
} TraceCounts;

typedef struct {
	uint64_t count;
	TraceCounts *trace;
	const LttvState *state; // as in Stats, but one load nearer
	size_t usage_place;
	const LttEventType *type;
} TypeCounts;

typedef struct {
	const LttvSubmode *submode; // NULL until it is met
	uint64_t count, cut;	    // of the calls that begin in the window
	uint64_t total_ns;
	uint64_t longest_cut_ns;
	LttvHistogram whole; // the calls that nothing cuts
} CallCounts;

typedef struct {
	LttvTable *summary, *cpus, *modes, *threads, *processes, *commands, *events;
	LttvTable *calls[LTTV_N_MODES]; // NULL for a mode that has none
	GHashTable *named;		// the trace and pid of each process that has a name
} Tables;

typedef struct {
	LttvState *state;
	size_t usage_place;
	TraceCounts *traces;
	uint32_t n_traces;
	GPtrArray *types;  // of TypeCounts
	CallCounts *calls; // by the index of a submode
	uint32_t n_calls;
	uint64_t n_unfinished_waits;
	Tables tables;
} Stats;

void tables_init(Tables *tables, LttvContext *context);
void tables_clear(Tables *tables);

void tables_add_trace(Tables *tables, const LttTrace *trace, const TraceCounts *counts);
void tables_add_thread(Tables *tables, const LttvThread *thread, const char *process_name,
		       const Usage *usage);
void tables_add_calls(Tables *tables, const CallCounts *calls);

/** In start(): adds the tables of system.c, which fill themselves. */
void system_tables_start(LttvContext *context);

#endif
