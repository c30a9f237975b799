/* The fields of a kernel event's format, for the files that parse, decode and print them. */
#ifndef LTT_KERNEL_FORMAT_H
#define LTT_KERNEL_FORMAT_H

#include <ltt/formats/shared/ftrace/events.h>

/** What precedes the print fmt in the text of a format. */
#define LTT_KERNEL_RULE "\nprint fmt:"

typedef enum {
	LTT_KERNEL_NUMBER,
	LTT_KERNEL_TEXT,
	LTT_KERNEL_LIST,
	LTT_KERNEL_NAME,  // not in the format: the symbol or string at the address in another field
	LTT_KERNEL_NAMES, // likewise, for a list
} LttKernelShape;

typedef enum {
	LTT_KERNEL_FIXED,
	LTT_KERNEL_REST,     // runs to the end of the record
	LTT_KERNEL_DATA_LOC, // holds a length and an offset from the start of the payload
	LTT_KERNEL_REL_LOC,  // the same, from the end of the field
} LttKernelExtent;

struct LttKernelField {
	const char *name;
	uint32_t offset, size;
	uint8_t shape, extent;
	uint8_t number_size; // of the number, or of each in a list
	bool is_signed, is_address, swap;
	LttAddresses *names;
};

/** Returns: (transfer none) (nullable): the format that @text describes. It keeps a copy of the text. */
LttKernelFormat *ltt_kernel_format_parse(LttKernelEvents *kernel, const char *system, LttCursor text);

/** Returns: (transfer none) (nullable): the field of that name. */
const LttKernelField *ltt_kernel_format_field(const LttKernelFormat *format, const char *name);

/** Finds the bytes of @field in a payload. Fails if they are not all within it. */
bool ltt_kernel_field_locate(const LttKernelField *field, const uint8_t *payload, uint32_t size,
			     LttCursor *bytes);

/** Returns: the bytes of the C type @name, or 0 if they are not known. */
unsigned ltt_kernel_type_size(const char *name, unsigned long_size);

#endif
