/* The names that spans refer to by number, and how any text from a trace gets into the page. */
#ifndef TIMELINE_NAMES_H
#define TIMELINE_NAMES_H

#include <lttv/output.h>

enum { NAME_NONE, NAME_LEFT_OUT };

typedef struct Names Names;

Names *names_new(void);
void names_free(Names *names);

/** Returns: the number of @name, which may be NULL. Regions may fill only a part of the room for names. */
uint32_t names_add(Names *names, const char *name, bool is_of_region);

/** Writes a JSON list, by number. */
void names_write(const Names *names, LttvOutput *out);

/** Writes a JSON string, cut short if @text is longer than any name should be; null for NULL. */
void write_text(LttvOutput *out, const char *text);

#endif
