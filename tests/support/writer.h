/*
 * Writes LTT 0.7, 0.8 and 2.3 to 2.6 traces. It shares no code with the readers, so that each checks
 * the other. script.h and simulator.h build kernel traces on top of it.
 *
 *	g_autoptr(Writer) writer = writer_new(directory, &(WriterOptions){ .big_endian = true });
 *	const WriterType *open = writer_type(writer, "fs.open", "fd:int filename:string");
 *	writer_event(writer_channel(writer, "cpu"), 0, 1000, open, VALUES({ 3 }, { .text = "/etc" }));
 *	writer_finish(writer);
 *
 * Times are in cycles, which the default clock makes nanoseconds. Misuse or a failed write ends the process.
 */
#ifndef TESTS_WRITER_H
#define TESTS_WRITER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Writer Writer;
typedef struct WriterType WriterType;
typedef struct WriterChannel WriterChannel;

/** Every member may be left 0. */
typedef struct {
	const char *version; // "0.7", "0.8-early", "0.8" (the default), "2.3" to "2.6"
	bool big_endian;
	unsigned arch_size; // 4 or 8 (the default)
	bool packed;
	size_t block_size;   // a power of two; 4096 by default
	uint64_t frequency;  // as in the header; 10^9 by default
	uint32_t freq_scale; // 0.x multiplies the frequency by it, 2.x divides
	uint64_t start_tsc;  // also the time of the events that describe the trace
	bool keep_log;	     // fill WriterTotals.log

	bool full_timestamps; // 0.x: 64-bit timestamps and no heartbeats
	unsigned tscbits;     // 0.8 compact files; if 0, 21 bits and a truncation of 8
	unsigned tsc_lsb_truncate;
	unsigned float_word_order; // 0.x: 1234 or 4321
	bool explicit_sizes;	   // 2.x: every header holds the payload's size
} WriterOptions;

/** The C types of the program that wrote a facility's events, in bytes. */
typedef struct {
	unsigned int_size, long_size, pointer_size, size_t_size;
	unsigned alignment; // 0: packed
} WriterAbi;

typedef union {
	int64_t number;
	const char *text;
	double real;
} WriterValue;

#define VALUES(...) ((const WriterValue[]){ __VA_ARGS__ })

/** An event as a reader must see it. The strings live for ever. */
typedef struct {
	int64_t time; // ns
	int cpu;
	const char *file; // within the trace
	const char *name;
	int64_t first_number; // the first field as given, if that is an integer
} WriterRecord;

/** These include the events that the writer adds: descriptions and heartbeats. */
typedef struct {
	uint64_t events;
	uint64_t bytes; // of tracefiles
	uint64_t lost;
	int64_t first_ns, last_ns;
	GArray *log; // of WriterRecord; in order within each file
} WriterTotals;

#define WRITER_NO_CPU (-1)

bool writer_knows_version(const char *version);
Writer *writer_new(const char *directory, const WriterOptions *options);
/** Completes the files. The writer still answers questions afterwards. */
void writer_finish(Writer *writer);
void writer_free(Writer *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Writer, writer_free)

/**
 * writer_type:
 * Declares the event @name, "facility.event" or "channel.marker". @fields is a list of NAME:TYPE.
 *
 *	numbers		i8 i16 i32 i64 u8 u16 u32 u64 uchar short ushort int uint long ulong ssize_t size_t
 *pointer others		string enum(A B=5 C) 0.x only	char off_t f32 f64 array(3 TYPE)
 *sequence(LENGTH_TYPE TYPE) struct(FIELDS) union(FIELDS) text, which is sequence(uint uchar) with its value
 *given as a string TYPE/network	big endian TYPE/named	declared apart and used through a typeref
 *	TYPE/data	the first field of a compact event: stored in the header's data bits
 *	TYPE/%#x	the format attribute; in 2.x the whole conversion, as in pointer/#p%ld
 *
 * Declare all events of the facility "compact" before writing the first.
 */
const WriterType *writer_type(Writer *writer, const char *name, const char *fields);
/** Gives @facility other C types than the kernel's. */
void writer_set_abi(Writer *writer, const char *facility, const WriterAbi *abi);

/**
 * writer_channel:
 * The files NAME_CPU: "cpu", "compact", "flight-cpu" or "control/processes" in 0.x, the channel in 2.x.
 * With %WRITER_NO_CPU it is the userspace file NAME, such as "ltt-usertrace/process-7.7.100".
 */
WriterChannel *writer_channel(Writer *writer, const char *name);

/**
 * writer_event:
 * @values has one entry for each number and string, in order. A sequence starts with its length; a union
 * takes its first member, and its other bytes are 0. A gap that the header cannot span is bridged with
 * heartbeats, a full heartbeat, a long header or a new block, as the version allows.
 * Returns: the time in ns that a reader must give the event.
 */
int64_t writer_event(WriterChannel *channel, int cpu, uint64_t tsc, const WriterType *type,
		     const WriterValue *values);
/** Ends the file's block early. A file without events is created empty. */
void writer_end_block(WriterChannel *channel, int cpu);
/** Tracing goes on after a pause: 0.8 puts a full heartbeat into every kernel file. */
void writer_resume(Writer *writer, uint64_t tsc);
/** 2.x: the tracer dropped @count events in the file's current block. */
void writer_lose(WriterChannel *channel, int cpu, uint32_t count);

/** The options, with the defaults filled in. */
const WriterOptions *writer_options(const Writer *writer);
const WriterTotals *writer_totals(const Writer *writer);
uint64_t writer_count(const Writer *writer, const char *name);
int64_t writer_ns(const Writer *writer, uint64_t tsc);

#endif
