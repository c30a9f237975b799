#include "config.h"

#include <inttypes.h>
#include <tests/support/dat-reading.h>

static void note(void *data, const LttNotice *notice)
{
	if (notice->kind == LTT_NOTICE_LOSS)
		g_string_append_printf(data, "lost: %" PRIu64 " on %d before %" PRId64 "\n", notice->count,
				       notice->cpu, notice->time);
	else
		g_string_append_printf(data, "%s: %s\n",
				       notice->kind == LTT_NOTICE_DAMAGE ? "damage" : "warning",
				       notice->message);
}

static void describe_value(GString *text, const LttValue *value)
{
	if (value->field->kind == LTT_KIND_STRING) {
		g_string_append_printf(text, "'%.*s'", (int)value->length, value->text);
	} else if (value->field->kind == LTT_KIND_INTEGER) {
		g_string_append_printf(text, value->field->is_signed ? "%" PRId64 : "%" PRIu64, value->u);
	} else {
		g_string_append_c(text, '[');
		LTT_FOR_EACH_PART(part, value) {
			g_string_append(text, part == value + 1 ? "" : ",");
			describe_value(text, part);
		}
		g_string_append_c(text, ']');
	}
}

static void describe_event(DatReading *reading, const LttEvent *event, LttValues *values)
{
	g_string_append_printf(reading->events, "%" PRId64 " %s %d %s", event->time,
			       ltt_event_stream(event)->name, event->tid, event->type->name);
	const LttValue *fields = ltt_event_decode(event, event->type->fields, values);
	LTT_FOR_EACH_PART(value, fields) {
		g_string_append_printf(reading->events, " %s=", value->field->name);
		describe_value(reading->events, value);
	}
	g_string_append_c(reading->events, '\n');
	g_string_append(reading->printed, ltt_event_print(event, reading->printed) ? "\n" : "?\n");
}

DatReading *dat_read(const GByteArray *file)
{
	DatReading *reading = g_new(DatReading, 1);
	*reading = (DatReading){ temp_dir_new(),    NULL, NULL, g_string_new(NULL), g_string_new(NULL),
				 g_string_new(NULL) };
	write_file(reading->directory, "trace.dat", file->data, file->len);
	g_autofree char *path = g_build_filename(reading->directory, "trace.dat", NULL);
	g_autoptr(GError) error = NULL;
	reading->reader = ltt_reader_new(1, note, reading->messages);
	reading->trace = ltt_reader_open(reading->reader, path, &error);
	if (error)
		g_string_append_printf(reading->messages, "refused: %s\n", error->message);

	g_autoptr(LttValues) values = ltt_values_new();
	const LttEvent *const *events;
	for (size_t n; reading->trace && (n = ltt_reader_next(reading->reader, &events)) > 0;)
		for (size_t i = 0; i < n; i++)
			describe_event(reading, events[i], values);
	ltt_reader_stop(reading->reader);
	return reading;
}

void dat_reading_free(DatReading *reading)
{
	ltt_reader_free(reading->reader);
	temp_dir_free(reading->directory);
	g_string_free(reading->events, true);
	g_string_free(reading->printed, true);
	g_string_free(reading->messages, true);
	g_free(reading);
}
