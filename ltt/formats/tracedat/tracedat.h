/* trace.dat, the file of trace-cmd: what its parts share. See trace-cmd.dat.v6(5) and trace-cmd.dat.v7(5). */
#ifndef LTT_TRACEDAT_H
#define LTT_TRACEDAT_H

#include <ltt/formats/shared/ftrace/events.h>
#include <ltt/formats/tracedat/time.h>
#include <ltt/io/decompress.h>

typedef enum {
	DAT_OPTION_DONE = 0,
	DAT_OPTION_DATE = 1,
	DAT_OPTION_CPUSTAT = 2,
	DAT_OPTION_BUFFER = 3,
	DAT_OPTION_TRACECLOCK = 4,
	DAT_OPTION_UNAME = 5,
	DAT_OPTION_OFFSET = 7,
	DAT_OPTION_CPUCOUNT = 8,
	DAT_OPTION_VERSION = 9,
	DAT_OPTION_TRACEID = 11,
	DAT_OPTION_TIME_SHIFT = 12,
	DAT_OPTION_TSC2NSEC = 14,
	DAT_OPTION_FIRST_PART = 16, // one for each LttKernelPart, in their order
	DAT_OPTION_BUFFER_TEXT = 22,
} DatOption;

enum { DAT_SMALLEST_PAGE = 64 };

/** A piece of the file. */
typedef struct {
	uint64_t offset, size;
	bool is_compressed;
} DatExtent;

/** One CPU's pages in one buffer instance. */
typedef struct {
	const char *buffer; // "" for the top-level instance
	const char *clock;  // or NULL
	uint32_t cpu, page_size;
	DatExtent data;
} DatCpu;

/** What reading a record needs to know of its format. */
typedef struct {
	const LttEventType *type; // set atomically; NULL if the ID has no format, or no event of it came yet
	uint32_t pid_offset;
	bool has_failed; // the type would pass a limit
} DatType;

typedef struct {
	uint64_t cpu, events;
} DatCount;

/** What can stand in for the table of the top-level instance's CPUs. */
typedef struct {
	GArray *counts; // of DatCount, for the CPUs that recorded something; or NULL
	bool has_all_counts;
	DatExtent section; // their data, if the table is lost; else at offset 0
} DatSalvage;

/** The trace owns it. After open, only late types are added to it. */
typedef struct {
	LttTrace *trace;
	const LttFile *file;
	LttKernelEvents *kernel;
	DatExtent parts[LTT_KERNEL_N_PARTS]; // of size 0 where the file has none
	GArray *cpus;			     // of DatCpu; only those with data
	const char *clock;		     // of the top-level instance, or NULL
	DatTime time;
	DatSalvage salvage;

	bool has_codec;
	LttCodec codec;

	DatType *types; // by ID
	uint32_t n_types;
	GMutex types_lock;	    // over adding one
	const LttEventType *bprint; // or NULL
} Dat;

/* Each version finds the parts, the options and the CPUs, from @offset, which is just after the page size.
 * Here and below, errors have an offset and no path. */
bool ltt_dat_read_v6(Dat *dat, uint64_t offset, GError **error);
bool ltt_dat_read_v7(Dat *dat, uint64_t offset, GError **error);

/** Takes in an option that both versions have. One that is unknown, or not what its id says, is skipped. */
void ltt_dat_read_option(Dat *dat, unsigned id, LttCursor data);

/** Notes where a CPU has its pages, if it has any. Fails on numbers that no recording has. */
bool ltt_dat_add_cpu(Dat *dat, const DatCpu *cpu, GError **error);

/** Takes in an option CPUSTAT. */
void ltt_dat_note_statistics(Dat *dat, LttCursor data);

/** Adds the CPUs in the section of dat->salvage, if there is one. Needs the kernel's headers. */
void ltt_dat_salvage(Dat *dat);

/** Returns: (transfer none) (nullable): the clock in use, from the text of the kernel's trace_clock. */
const char *ltt_dat_parse_clock(Dat *dat, LttCursor text);

/** Returns: (transfer full) (nullable): the bytes of @extent, decompressed, and a NUL. @data is set to them.
 */
void *ltt_dat_load(const Dat *dat, DatExtent extent, LttCursor *data, GError **error);

/** Returns: (transfer full) (nullable): the text of kallsyms. */
char *ltt_dat_load_symbols(const void *dat);

/** Reports @error as damage that the trace survives, at the price of @loss, and clears it. */
void ltt_dat_survive(const Dat *dat, GError **error, const char *loss);

/** Returns: (nullable): the machine, as uname -m names it, of a file that does not record it. */
const char *ltt_dat_infer_arch(const Dat *dat);

bool ltt_dat_add_types(Dat *dat, GError **error);
/** Returns: (nullable): the type of the events with that @id, if it has a format. Any thread may call it. */
const LttEventType *ltt_dat_add_late_type(const Dat *dat, uint32_t id);

/** Gives each bprint event of @batch its text. */
void ltt_dat_add_texts(const Dat *dat, LttBatch *batch);

bool ltt_dat_add_stream(const Dat *dat, const DatCpu *cpu, GError **error);

#endif
