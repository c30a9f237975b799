/* The Linux kernel's description of its events: the "tracing data" that trace.dat and perf.data both hold. */
#ifndef LTT_KERNEL_EVENTS_H
#define LTT_KERNEL_EVENTS_H

#include <ltt/formats/shared/ftrace/addresses.h>
#include <ltt/reader/format.h>

#define LTT_KERNEL_MAGIC "\x17\x08\x44tracing"

typedef struct LttKernelEvents LttKernelEvents;
typedef struct LttKernelField LttKernelField;

/** One event's format. Lives as long as its trace. */
typedef struct {
	LttKernelEvents *kernel;
	uint32_t id;
	const char *system, *name;
	const char *text;      // all of it
	uint32_t pid_offset;   // of common_pid, which has 4 bytes; LTT_VARIABLE if there is none
	uint32_t flags_offset; // of common_flags, which has 1; likewise
	uint32_t n_fields;     // without the common ones
	LttKernelField *fields;
	const struct LttRuleNode *rule; // parsed when it is first used
} LttKernelFormat;

/** The trace owns it. */
struct LttKernelEvents {
	LttTrace *trace;
	const char *path;
	const char *version; // "0.6" in perf.data; "6" or "7" in trace.dat
	bool swap;
	uint32_t page_size;
	unsigned long_size;	  // the kernel's, once the headers are read
	bool has_old_records;	  // the ring buffer is that of Linux before 2.6.31
	GPtrArray *formats;	  // by id, with gaps
	LttAddresses *symbols;	  // kallsyms
	LttAddresses *strings;	  // the formats of trace_printk, and other constant strings
	GHashTable *known_fields; // by their line in a format
	GRegex *field_shape;
};

/** The parts of the tracing data, in their order. */
typedef enum {
	LTT_KERNEL_HEADERS,
	LTT_KERNEL_FTRACE_FORMATS,
	LTT_KERNEL_FORMATS,
	LTT_KERNEL_SYMBOLS,
	LTT_KERNEL_STRINGS,
	LTT_KERNEL_COMMANDS,
	LTT_KERNEL_N_PARTS,
} LttKernelPart;

/**
 * ltt_kernel_events_parse:
 * Reads whole tracing data, from its magic on, and keeps no pointer into it. Call it on the thread that opens
 * the trace. A format that cannot be parsed is skipped with a warning that names @path. Sets the property
 * "task_states" from the format of sched_switch.
 * Returns: (transfer none) (nullable): NULL with an error that has an offset but no path.
 */
LttKernelEvents *ltt_kernel_events_parse(LttTrace *trace, const char *path, LttCursor data, GError **error);

/** The same in steps: reads from the magic to the page size, and gives @data the byte order. */
LttKernelEvents *ltt_kernel_events_new(LttTrace *trace, const char *path, LttCursor *data, GError **error);
bool ltt_kernel_events_read(LttKernelEvents *kernel, LttKernelPart part, LttCursor *data, GError **error);

/** Returns: (transfer none) (nullable): the format whose ID is @id. */
static inline const LttKernelFormat *ltt_kernel_events_find(const LttKernelEvents *kernel, uint64_t id)
{
	return id < kernel->formats->len ? kernel->formats->pdata[id] : NULL;
}

/**
 * ltt_kernel_format_add_fields:
 * Gives @type the n_fields of @format, which use their layout's `own`, and its common_flags. The data of each
 * event must be its payload.
 */
void ltt_kernel_format_add_fields(const LttKernelFormat *format, LttEventType *type);

/**
 * ltt_kernel_fields_decode:
 * Adds to @values the @n_fields fields that ltt_kernel_format_add_fields() made, from the first at @fields.
 * The @payload begins with common_type, and LTT_BATCH_SLACK bytes can be loaded after it.
 */
bool ltt_kernel_fields_decode(LttField *const *fields, uint32_t n_fields, const uint8_t *payload,
			      uint32_t size, LttValues *values);

/** Reads one such field. Fails unless it is a number or a string that the payload holds. */
bool ltt_kernel_field_read(const LttField *field, const uint8_t *payload, uint32_t size, LttValue *value);

/** Appends a payload as its print fmt shows it, or fails and appends nothing. Any thread may call it. */
bool ltt_kernel_format_print(const LttKernelFormat *format, const uint8_t *payload, uint32_t size,
			     GString *text);

/** Appends the text of a bprint event; nothing if the trace lacks its format. */
void ltt_kernel_format_printk(const LttKernelFormat *format, const uint8_t *payload, uint32_t size,
			      GString *text);

#endif
