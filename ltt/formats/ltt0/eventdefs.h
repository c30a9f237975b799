/* The XML files that describe the events of a facility, as trees that know nothing of any machine. */
#ifndef LTT0_EVENTDEFS_H
#define LTT0_EVENTDEFS_H

#include <ltt/reader/format.h>

typedef enum {
	/* Types. */
	LTT0_INTEGER,
	LTT0_ENUM,
	LTT0_FLOAT,
	LTT0_STRING,
	LTT0_ARRAY,
	LTT0_SEQUENCE,
	LTT0_STRUCT,
	LTT0_UNION,
	LTT0_TYPEREF, // never in a finished tree: the type that it names is there instead
	/* The rest. */
	LTT0_FILE,
	LTT0_FACILITY,
	LTT0_NAMED_TYPE,
	LTT0_EVENT,
	LTT0_FIELD,
	LTT0_LABEL,
} Ltt0Tag;

/** What determines the size of a number. */
typedef enum {
	LTT0_WIDTH_NONE,
	LTT0_WIDTH_STATED, // the attribute "size"
	LTT0_WIDTH_CHAR,
	LTT0_WIDTH_SHORT,
	LTT0_WIDTH_INT,
	LTT0_WIDTH_LONG,
	LTT0_WIDTH_POINTER,
	LTT0_WIDTH_SIZE_T,
} Ltt0Width;

typedef struct {
	const char *name;
	Ltt0Tag tag;
	Ltt0Width width;
	bool is_signed;
	const char *word; // in the checksum, unless that depends on the size
} Ltt0Element;

typedef struct {
	const Ltt0Element *element;
	char *name, *format;
	int64_t number; // a size, or the value of a label
	bool is_big_endian, has_compact_data;
	GPtrArray *children; // a named type is the child of all that use it
	uint32_t weight;     // the nodes below, each as often as it is used
	uint32_t height;
} Ltt0Node;

static inline const Ltt0Node *ltt0_child(const Ltt0Node *node, guint index)
{
	return node->children->pdata[index];
}

/**
 * ltt0_eventdefs_parse:
 * Parses @text, which may hold several versions of a facility. Errors begin with the offset.
 * Returns: (nullable): the version that has @checksum, or else the first. @trace owns it.
 */
const Ltt0Node *ltt0_eventdefs_parse(LttTrace *trace, const char *text, size_t size, uint32_t checksum,
				     GError **error);

/** Whether any version of the tracer gives @facility this @checksum. */
bool ltt0_has_checksum(const Ltt0Node *facility, uint32_t checksum);

#endif
