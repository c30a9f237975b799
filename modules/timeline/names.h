/* The names that spans refer to by number, and how any text from a trace gets into the page. */
#ifndef TIMELINE_NAMES_H
#define TIMELINE_NAMES_H

#include <lttv/output.h>

enum { NAME_NONE, NAME_SKIPPED };
enum { LONGEST_TEXT = 160 };

/** Each has a budget of its own, so that a flood of one kind leaves space for the others. */
typedef enum { NAME_OF_ROW, NAME_OF_REGION, NAME_OF_CELLS, N_NAME_KINDS } NameKind;

typedef struct Names Names;

Names *names_new(void);
void names_free(Names *names);

/** Returns: the number of @name, which may be NULL. */
uint32_t names_add(Names *names, const char *name, NameKind kind);

/** Writes a JSON list, by number. */
void names_write(const Names *names, LttvOutput *out);

/** Writes a JSON string, truncated if @text is longer than any name should be; null for NULL. */
void write_text(LttvOutput *out, const char *text);

#endif
