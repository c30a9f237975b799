/*
 * Writes perf.data. It shares no code with the reader, so that each checks the other.
 *
 *	g_autoptr(Recording) r = recording_new(NULL);
 *	recording_event(r, &(RecordedEvent){ .name = "cpu-clock" });
 *	recording_comm(r, 10, 7, 7, "bash");
 *	recording_sample(r, &(RecordedSample){ .time = 20, .pid = 7, .tid = 7, .ip = 0x1000 });
 *	g_autofree char *path = recording_save(r, directory);
 */
#ifndef TESTS_PERF_WRITER_H
#define TESTS_PERF_WRITER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Recording Recording;

typedef struct {
	bool big_endian;
	bool pipe;
	bool killed;	   // the data size is 0, and no feature section follows
	size_t compressed; // the records go into COMPRESSED records of so many bytes each
} RecordingOptions;

/** A sample has IDENTIFIER, IP, TID, TIME, CPU and PERIOD. */
typedef struct {
	const char *name; // NULL: the recording does not give it
	uint32_t type;
	uint64_t config;
	uint64_t more; // bits of sample_type
	uint64_t read_format, branch_sample_type, registers;
	uint32_t flags; // bit n is the attr's flag n; sample_id_all is always set
	bool lacks_ip;
} RecordedEvent;

enum { RECORDED_CALLCHAIN = 1 << 5, RECORDED_RAW = 1 << 10 };

#define CHAIN_KERNEL ((uint64_t)-128)
#define CHAIN_USER ((uint64_t)-512)

typedef struct {
	unsigned event; // in the order of recording_event()
	uint64_t time;
	int cpu, pid, tid;
	uint64_t ip;
	uint64_t period; // 1 by default
	bool in_kernel;
	uint64_t callchain[8]; // up to the first 0
	const GString *tail;   // what follows the period, if the event has more than a call chain
} RecordedSample;

/** @options may be NULL. */
Recording *recording_new(const RecordingOptions *options);
void recording_free(Recording *r);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_free)

/** Returns: the path of the file perf.data that it writes into @directory. */
char *recording_save(Recording *r, const char *directory);

/** Appends a number of @size bytes in the byte order of the recording. */
void recording_put(const Recording *r, GString *bytes, uint64_t value, unsigned size);

void recording_event(Recording *r, const RecordedEvent *event);

void recording_feature(Recording *r, unsigned feature, const GString *bytes);
void recording_build_id(Recording *r, const char *path, const uint8_t id[20]);
/** Tracing data with the one @format, of the system "sched". */
void recording_tracepoint(Recording *r, const char *format);

void recording_record(Recording *r, uint32_t type, uint16_t misc, const void *body, size_t size);
void recording_sample(Recording *r, const RecordedSample *sample);
void recording_comm(Recording *r, uint64_t time, int pid, int tid, const char *name);
void recording_fork(Recording *r, uint64_t time, int pid, int tid, int parent);
void recording_exit(Recording *r, uint64_t time, int pid, int tid);
/** A @pid of -1 maps into the kernel. */
void recording_mmap(Recording *r, uint64_t time, int pid, uint64_t start, uint64_t length, uint64_t offset,
		    const char *path);
void recording_lost(Recording *r, uint64_t time, uint64_t count);
void recording_round(Recording *r);

/** simpleperf's KERNEL_SYMBOL in SPLIT records, whose header overstates its size by @error. */
void recording_split_kallsyms(Recording *r, const char *text, unsigned error);
void recording_split_end(Recording *r);

#endif
