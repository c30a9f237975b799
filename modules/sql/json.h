/* Arrays and structs as JSON, which SQLite can take apart. */
#ifndef SQL_JSON_H
#define SQL_JSON_H

#include <ltt/event.h>

/** Returns: the choice of a variant, at any depth; any other @value itself. */
const LttValue *chosen(const LttValue *value);

void append_json(GString *json, const LttValue *value);
void append_json_string(GString *json, const char *text, size_t length);

#endif
