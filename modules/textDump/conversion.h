/* The printf formats that a trace gives its numbers. They are parsed here, and never reach printf as they
 * are. */
#ifndef TEXTDUMP_CONVERSION_H
#define TEXTDUMP_CONVERSION_H

#include <lttv/module.h>

typedef struct Conversion Conversion;

/** Returns: (transfer none) (nullable): what the format of @field asks, or NULL if it has none that suits it.
 */
const Conversion *conversion_new(LttvContext *context, const LttField *field);

/** Whether it writes every value of @field but 0 as 0x and lower-case digits, and nothing else. */
bool conversion_is_usual_hex(const Conversion *conversion, const LttField *field);

void write_converted(LttvOutput *out, const Conversion *conversion, const LttValue *value);

/** For an array, sequence or struct: the text before its parts, between them, and after them. */
const char *conversion_text(const Conversion *conversion, unsigned index);

#endif
