/* Events, their types and their fields: one model for every trace format.
 *
 * The structures here are read on the path of each event, so their members are open. Only the library
 * makes them, and all but LttValue may gain members at the end: never copy one or take its size.
 * Members that are marked private may change in any release. */
#ifndef LTT_EVENT_H
#define LTT_EVENT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

G_BEGIN_DECLS
#pragma GCC visibility push(default)

/* Not GLib's: gcc 12 lays the code out as if those said the opposite. */
#define LTT_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define LTT_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/** The time of an event that has none. It sorts before every other. */
#define LTT_NO_TIME INT64_MIN
/** A CPU, thread or process that the trace does not record. */
#define LTT_UNKNOWN (-1)

typedef struct LttTrace LttTrace;
typedef struct LttStream LttStream;
typedef struct LttField LttField;
typedef struct LttValues LttValues;

typedef enum {
	LTT_KIND_INTEGER,
	LTT_KIND_ENUM,
	LTT_KIND_FLOAT,
	LTT_KIND_STRING,
	LTT_KIND_ARRAY,	   // a fixed number of elements
	LTT_KIND_SEQUENCE, // a number of elements that each event gives
	LTT_KIND_STRUCT,
	LTT_KIND_VARIANT, // one of its members, or none
} LttKind;

/** How the trace asks for an integer to be shown. */
typedef enum { LTT_DISPLAY_DECIMAL, LTT_DISPLAY_HEX, LTT_DISPLAY_CHAR, LTT_DISPLAY_BOOLEAN } LttDisplay;

/** Where a field lies if one load gives it. A loop in a hurry may keep a copy. It never gains members. */
typedef struct {
	uint64_t mask, sign;	    // of an integer that one load gives; its sign bit, or 0
	int32_t offset;		    // from the event's data
	uint32_t int_end, text_end; // the least size of an event that has it there; UINT32_MAX: none has
} LttShortcut;

/** Describes a field, and is the handle by which it is read. Lives as long as its trace. */
struct LttField {
	const char *name; // NULL for an element and for the outermost struct
	LttKind kind;
	LttDisplay display;
	const char *format; // the trace's printf conversion, or NULL; unchecked, so never give it to printf
	uint32_t index;	    // dense within the event type, below its n_fields
	uint32_t length;    // elements of an array; bytes of a string of fixed size; else 0
	uint32_t bits;	    // of a number
	bool is_signed;
	uint32_t n_members; // an array or a sequence has one: its element
	LttField **members;
	struct LttLayout *layout; // private
	LttShortcut shortcut;
};

/** Lives as long as its trace. */
typedef struct {
	uint32_t id;		// dense over all traces of a reader
	uint32_t n_fields;	// at any depth, in both scopes
	const char *name;	// as the format's own tool prints it
	const char *group;	// facility, channel, provider or system; may be ""
	const char *short_name; // without the group
	LttTrace *trace;
	LttField *fields;     // the payload: always a struct
	LttField *context;    // a struct, or NULL
	const LttField *comm; // the field that names the thread, or NULL
	bool is_side_band;    // a record about the recording (perf.mmap), not of what was traced
	bool has_ids;	      // its header has tid and pid: -1 there is a task that is all but gone
	const struct LttDecoder *decoder; // private
	void *layout;			  // private
	LttField *common_flags;		  // private
} LttEventType;

/** Valid until its reader is next moved; in a module, until the hook returns. */
typedef struct {
	int64_t time; // ns on the trace's clock, or LTT_NO_TIME; may go backwards
	const LttEventType *type;
	uint64_t position;	// unique in the stream: the record's file offset, where it has one
	int32_t cpu;		// or LTT_UNKNOWN
	int32_t tid, pid;	// as the header, context or file name gives them, or LTT_UNKNOWN
	uint32_t size;		// for LttShortcut
	const uint8_t *data;	// likewise
	struct LttBatch *batch; // private
} LttEvent;

/** A decoded field. The parts of an array, sequence, struct or variant follow it in memory. */
typedef struct {
	const LttField *field;
	union {
		int64_t i;  // a signed integer or enum
		uint64_t u; // an unsigned one
		double f;
		const char *text; // not NUL-terminated, not checked; lives as long as the event
	};
	uint32_t length; // bytes of text; number of parts
	uint32_t extent; // distance to the next value that is no part of this one
} LttValue;

/** Runs over the direct parts of @whole, which comes from ltt_event_decode(). */
#define LTT_FOR_EACH_PART(part, whole)                                                 \
	for (const LttValue *(part) = (whole) + 1; (part) < (whole) + (whole)->extent; \
	     (part) += (part)->extent)

/**
 * ltt_event_type_field:
 * Finds a field of the payload, else of the context; "a.b" names a member of a struct or variant.
 * Returns: (transfer none) (nullable): the handle. Look it up once for each type, not for each event.
 */
const LttField *ltt_event_type_field(const LttEventType *type, const char *name);

/**
 * ltt_event_type_common_flags:
 * Finds ftrace's common_flags, which records the context of an event: 0x08 in a hard IRQ, 0x10 in a softirq,
 * 0x40 in an NMI. It need not be one of the type's fields. ltt_event_value() is false for an event that was
 * recorded without it.
 * Returns: (transfer none) (nullable): the handle, or NULL if no event of @type has it.
 */
const LttField *ltt_event_type_common_flags(const LttEventType *type);

/** Returns: (transfer none) (nullable): the label that an enum gives to @value. */
const char *ltt_field_label(const LttField *field, int64_t value);

/**
 * ltt_scope_flat_size:
 * In an event of at least this size, every member of @scope is a number or a string of fixed size, and lies
 * at the offset in its shortcut. Returns: that size, or UINT32_MAX if no event has them so.
 */
uint32_t ltt_scope_flat_size(const LttField *scope);

/** Returns: (transfer none): the stream that @event was read from. */
const LttStream *ltt_event_stream(const LttEvent *event);

/**
 * ltt_event_value:
 * Reads one number or string, or the choice of a variant. @field must belong to the type of @event. The value
 * has no parts: for those, use ltt_event_decode(). May be called on any thread.
 * Returns: false if this event does not have the field.
 */
bool ltt_event_value(const LttEvent *event, const LttField *field, LttValue *value);

/* Private: the long way of ltt_event_int(). */
int64_t ltt_event_find_int_(const LttEvent *event, const LttField *field);

/** Reads an integer. The size of @event must be at least @shortcut's int_end. */
static inline int64_t ltt_shortcut_int(const LttEvent *event, const LttShortcut *shortcut)
{
	uint64_t bits;
	memcpy(&bits, event->data + shortcut->offset, sizeof bits);
	return (int64_t)(((bits & shortcut->mask) ^ shortcut->sign) - shortcut->sign);
}

/**
 * ltt_event_int:
 * Reads an integer or enum; the bits of an unsigned one are kept. May be called on any thread.
 * Returns: the value; 0 if @field is NULL, absent or of another kind.
 */
static inline int64_t ltt_event_int(const LttEvent *event, const LttField *field)
{
	if (LTT_LIKELY(field && field->shortcut.int_end <= event->size))
		return ltt_shortcut_int(event, &field->shortcut);
	return ltt_event_find_int_(event, field);
}

/** The size of a thread's name in Linux. */
#define LTT_SHORT_TEXT 16

/**
 * ltt_event_short_text:
 * A quick look at a short string, to tell that it is as in an earlier event. May be called on any thread.
 * Returns: (transfer none) (nullable): %LTT_SHORT_TEXT bytes that begin with the text and end in a NUL.
 * NULL if @field does not lie so in this event: then use ltt_event_value().
 */
static inline const char *ltt_event_short_text(const LttEvent *event, const LttField *field)
{
	if (LTT_UNLIKELY(field->shortcut.text_end > event->size))
		return NULL;
	const char *text = (const char *)event->data + field->shortcut.offset;
	return LTT_LIKELY(text[LTT_SHORT_TEXT - 1] == '\0') ? text : NULL;
}

/** Returns: (transfer full): space for decoded values, to be reused by one thread at a time. */
LttValues *ltt_values_new(void);
void ltt_values_free(LttValues *values);

/**
 * ltt_event_decode:
 * Decodes a whole @scope: the fields or the context of the event's type. May be called on any thread.
 * Returns: (transfer none): the struct, valid until @values is used again. If the event is damaged the struct
 * has no parts, and ltt_reader_stop() reports it.
 */
const LttValue *ltt_event_decode(const LttEvent *event, const LttField *scope, LttValues *values);

/**
 * ltt_event_print:
 * Appends the fields of @event to @text, unescaped, as the trace's own rule shows them: the "print fmt" of a
 * kernel event. May be called on any thread.
 * Returns: false, with @text as it was, if there is no rule or it cannot be followed.
 */
bool ltt_event_print(const LttEvent *event, GString *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LttValues, ltt_values_free)

#pragma GCC visibility pop
G_END_DECLS
#endif
