/* Where a script's events go in the formats of today's Linux. A sink shares no code with the readers. */
#ifndef TESTS_SINK_H
#define TESTS_SINK_H

#include <tests/support/writer.h>

#define SINK_KERNEL "6.1.0"
#define SINK_HRTIMER_WAKEUP INT64_C(0x81100000) // the address of that kernel function

enum { SINK_COMM_SIZE = 16, SINK_MOST_FIELDS = 16 };

typedef struct {
	enum { SINK_NUMBER, SINK_COMM, SINK_STRING } kind;
	char *name;
	bool is_signed;
	unsigned size;	 // bytes of one number
	unsigned length; // of an array of numbers; 0 if it is no array
} SinkField;

typedef struct {
	unsigned id; // dense, from 0
	char *system, *name;
	SinkField fields[SINK_MOST_FIELDS];
	unsigned n_fields;
} SinkType;

typedef struct {
	const SinkType *type;
	uint64_t time;
	int cpu, tid;
	unsigned flags;		   // ftrace's common_flags
	const WriterValue *values; // one for each number and string
} SinkEvent;

typedef struct Sink Sink;

/** Each sink's own structure begins with this one. */
struct Sink {
	/** Comes before the first event of @type, which outlives the sink. */
	void (*declare)(Sink *sink, const SinkType *type);
	void (*write)(Sink *sink, const SinkEvent *event);
	/** Optional: records a thread outside the events. */
	void (*list_thread)(Sink *sink, int tid, int pid, int parent, const char *name);
	void (*lose)(Sink *sink, int cpu, uint32_t count);
	/** Completes the trace and frees the sink. */
	void (*close)(Sink *sink);
	uint64_t *bytes; // counts what is written
};

Sink *sink_dat_new(const char *path, uint64_t *bytes);
Sink *sink_ctf_new(const char *path, uint64_t *bytes);
Sink *sink_perfetto_new(const char *path, uint64_t *bytes);

/** @name is "system:event". @fields is as in script_event(). */
SinkType *sink_type_new(unsigned id, const char *name, const char *fields);
void sink_type_free(SinkType *type);

/** Appends @size bytes of @value, little endian. */
void sink_put_number(GString *out, unsigned size, uint64_t value);
void sink_put_comm(GString *out, const char *comm);

/** Appends to the file @path, and ends the process if that fails. */
void sink_append(Sink *sink, const char *path, const void *bytes, size_t size);

#endif
