#include "config.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <tests/support/sink.h>

static SinkField parse_field(const char *word)
{
	const char *type = strchr(word, ':');
	g_assert(type);
	SinkField field = { .name = g_strndup(word, (size_t)(type++ - word)), .is_signed = *type == 'i' };
	if (*type == 'i' || *type == 'u') {
		char *rest;
		field.size = (unsigned)g_ascii_strtoull(type + 1, &rest, 10) / 8;
		field.length = *rest == '[' ? (unsigned)g_ascii_strtoull(rest + 1, NULL, 10) : 0;
	} else {
		field.kind = g_str_equal(type, "comm") ? SINK_COMM : SINK_STRING;
	}
	if (field.kind != SINK_COMM && !field.size && !g_str_equal(type, "string"))
		g_error("field %s has an unknown type", word);
	return field;
}

SinkType *sink_type_new(unsigned id, const char *name, const char *fields)
{
	const char *colon = strchr(name, ':');
	g_assert(colon);
	SinkType *type = g_new(SinkType, 1);
	*type = (SinkType){ id, g_strndup(name, (size_t)(colon - name)), g_strdup(colon + 1) };
	g_auto(GStrv) words = g_strsplit(fields, " ", -1);
	g_assert(g_strv_length(words) <= SINK_MOST_FIELDS);
	for (char **word = words; *word; word++)
		type->fields[type->n_fields++] = parse_field(*word);
	return type;
}

void sink_type_free(SinkType *type)
{
	for (unsigned i = 0; i < type->n_fields; i++)
		g_free(type->fields[i].name);
	g_free(type->system);
	g_free(type->name);
	g_free(type);
}

void sink_put_number(GString *out, unsigned size, uint64_t value)
{
	value = GUINT64_TO_LE(value);
	g_string_append_len(out, (const char *)&value, size);
}

void sink_put_comm(GString *out, const char *comm)
{
	char padded[SINK_COMM_SIZE] = "";
	g_strlcpy(padded, comm, sizeof padded);
	g_string_append_len(out, padded, sizeof padded);
}

void sink_append(Sink *sink, const char *path, const void *bytes, size_t size)
{
	FILE *file = fopen(path, "ab");
	if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
		g_error("%s: %s", path, g_strerror(errno));
	*sink->bytes += size;
}
