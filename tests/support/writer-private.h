/* What writer.c shares with the files of the two formats. */
#ifndef TESTS_WRITER_PRIVATE_H
#define TESTS_WRITER_PRIVATE_H

#include <tests/support/shape.h>
#include <tests/support/writer.h>

#define LTT_MAGIC_NUMBER 0x00D6B7ED
#define START_TIME_SECONDS 1186000000 // August 2007
#define NS_PER_SECOND 1000000000

__extension__ typedef unsigned __int128 Uint128;

/** A facility of 0.x, or the markers of one channel of 2.x. */
typedef struct {
	char *name;
	unsigned id;
	ShapeLayout layout;
	GPtrArray *types;
} Facility;

struct WriterType {
	const char *name;
	const char *short_name; // without the facility
	Facility *facility;
	unsigned id;
	Shape *fields;
	uint64_t *count;
};

struct WriterChannel {
	Writer *writer;
	char *name;
	GPtrArray *files; // by CPU plus one; with holes
};

typedef struct {
	Writer *writer;
	const char *name;
	int cpu;
	bool compact;
	uint8_t *block;
	size_t block_size;
	size_t used;	    // 0 while no block is open
	uint64_t begin_tsc; // of the block
	uint64_t last_tsc;  // as the tracer saw it
	uint64_t read_tsc;  // as a reader has rebuilt it
	uint32_t lost;
} Tracefile;

typedef struct {
	void (*start)(Writer *writer);
	/** Adjusts the layout of a new facility, and declares the events that it always has. */
	void (*init_facility)(Writer *writer, Facility *facility);
	/** Leaves the event's TSC in file->read_tsc. */
	void (*put_event)(Tracefile *file, uint64_t tsc, const WriterType *type, const WriterValue *values);
	/** Fills in the header. Returns: how many bytes of the block go into the file. */
	size_t (*seal_block)(Tracefile *file, uint64_t end_tsc);
	void (*resume)(Tracefile *file, uint64_t tsc);
	void (*describe)(Writer *writer);
	int64_t (*ns)(const WriterOptions *options, uint64_t tsc);
} WriterFormat;

typedef struct {
	const char *name;
	const WriterFormat *format;
	unsigned minor;
	size_t header_size;
	bool early; // 0.8 as of 14 March 2007
} WriterVersion;

struct Writer {
	char *directory;
	WriterOptions options;
	const WriterVersion *version;
	GPtrArray *facilities, *channels;
	GString *payload;
	WriterTotals totals;
};

extern const WriterFormat writer_format_ltt0, writer_format_ltt2;

Facility *writer_facility(Writer *writer, const char *name);
const WriterType *facility_find_type(const Facility *facility, const char *short_name);
void writer_store_file(const Writer *writer, const char *name, const char *mode, const void *bytes,
		       size_t size);

/** Seals the open block, if there is one, and opens the next. */
void tracefile_next_block(Tracefile *file, uint64_t tsc);
/** Makes sure that a block is open and has @size bytes left. */
void tracefile_reserve(Tracefile *file, uint64_t tsc, size_t size);
void tracefile_put(Tracefile *file, uint64_t value, unsigned size);
void tracefile_put_payload(Tracefile *file);
/** Writes and counts an event. Returns: its time in ns. */
int64_t tracefile_event(Tracefile *file, uint64_t tsc, const WriterType *type, const WriterValue *values);

/** Returns: the XML description of @facility. */
char *facility_xml(const Facility *facility);
uint32_t facility_checksum(const Facility *facility);

#endif
