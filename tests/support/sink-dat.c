/* trace.dat version 6, from an x86-64 kernel. */
#include "config.h"

#include <glib/gstdio.h>
#include <string.h>
#include <tests/support/dat-writer.h>
#include <tests/support/sink.h>

enum { FIRST_ID = 300, COMMON_SIZE = 8, LOCATION_SIZE = 4 };

#define KALLSYMS "0000000081100000 t hrtimer_wakeup\n0000000081100100 t tick_sched_timer\n"

typedef struct {
	Sink sink;
	char *path;
	DatWriter *writer;
	GString *commands, *fixed, *strings;
} DatSink;

/* A marker's text follows its fixed fields directly. Other strings are found through a __data_loc. */
static bool has_inline_text(const SinkType *type)
{
	return g_str_equal(type->system, "ftrace");
}

static unsigned size_of(const SinkType *type, const SinkField *field)
{
	if (field->kind == SINK_STRING)
		return has_inline_text(type) ? 0 : LOCATION_SIZE;
	return field->kind == SINK_COMM ? SINK_COMM_SIZE : field->size * MAX(field->length, 1);
}

static void describe_field(GString *text, const SinkType *type, const SinkField *field, unsigned offset)
{
	g_string_append(text, "\tfield:");
	if (field->kind == SINK_COMM)
		g_string_append_printf(text, "char %s[%d]", field->name, SINK_COMM_SIZE);
	else if (field->kind == SINK_STRING)
		g_string_append_printf(text, has_inline_text(type) ? "char %s[]" : "__data_loc char[] %s",
				       field->name);
	else
		g_string_append_printf(text, "%c%u %s", field->is_signed ? 's' : 'u', field->size * 8,
				       field->name);
	if (field->length)
		g_string_append_printf(text, "[%u]", field->length);
	g_string_append_printf(text, ";\toffset:%u;\tsize:%u;\tsigned:%d;\n", offset, size_of(type, field),
			       field->is_signed);
}

/* Prints "name=value" for each field that is no array. */
static char *print_fmt(const SinkType *type)
{
	g_autoptr(GString) format = g_string_new(NULL);
	g_autoptr(GString) arguments = g_string_new(NULL);
	for (const SinkField *field = type->fields; field != type->fields + type->n_fields; field++) {
		if (field->length)
			continue;
		g_string_append_printf(format, "%s%s=%%%s%s", format->len ? " " : "", field->name,
				       field->size == 8 ? "ll" : "",
				       field->kind != SINK_NUMBER ? "s"
				       : field->is_signed	  ? "d"
								  : "u");
		bool is_located = field->kind == SINK_STRING && !has_inline_text(type);
		g_string_append_printf(arguments, is_located ? ", __get_str(%s)" : ", REC->%s", field->name);
	}
	return g_strdup_printf("\"%s\"%s", format->str, arguments->str);
}

static void declare(Sink *sink, const SinkType *type)
{
	g_autoptr(GString) fields = g_string_new(NULL);
	unsigned offset = COMMON_SIZE;
	for (const SinkField *field = type->fields; field != type->fields + type->n_fields; field++) {
		describe_field(fields, type, field, offset);
		offset += size_of(type, field);
	}
	g_autofree char *rule = print_fmt(type);
	dat_format(((DatSink *)sink)->writer, type->system, type->name, FIRST_ID + (int)type->id, fields->str,
		   rule);
}

static void write_event(Sink *sink, const SinkEvent *event)
{
	DatSink *self = (DatSink *)sink;
	const SinkType *type = event->type;
	size_t fixed_size = COMMON_SIZE;
	for (unsigned i = 0; i < type->n_fields; i++)
		fixed_size += size_of(type, &type->fields[i]);

	GString *out = g_string_truncate(self->fixed, 0), *strings = g_string_truncate(self->strings, 0);
	sink_put_number(out, 2, FIRST_ID + type->id);
	sink_put_number(out, 2, event->flags);
	sink_put_number(out, 4, (uint64_t)event->tid);
	const WriterValue *value = event->values;
	for (const SinkField *field = type->fields; field != type->fields + type->n_fields; field++) {
		if (field->kind == SINK_COMM) {
			sink_put_comm(out, value++->text);
		} else if (field->kind == SINK_STRING) {
			size_t size = strlen(value->text) + 1;
			sink_put_number(out, size_of(type, field), size << 16 | (fixed_size + strings->len));
			g_string_append_len(strings, value++->text, (gssize)size);
		} else {
			for (unsigned i = 0; i < MAX(field->length, 1); i++)
				sink_put_number(out, field->size, (uint64_t)value++->number);
		}
	}
	g_string_append_len(out, strings->str, (gssize)strings->len);
	dat_select(self->writer, "", event->cpu);
	dat_payload(self->writer, event->time, out->str, out->len);
}

static void list_thread(Sink *sink, int tid, int pid G_GNUC_UNUSED, int parent G_GNUC_UNUSED,
			const char *name)
{
	g_string_append_printf(((DatSink *)sink)->commands, "%d %.*s\n", tid, SINK_COMM_SIZE - 1, name);
}

static void lose(Sink *sink, int cpu, uint32_t count)
{
	dat_select(((DatSink *)sink)->writer, "", cpu);
	dat_lose(((DatSink *)sink)->writer, count);
}

static void close_sink(Sink *sink)
{
	DatSink *self = (DatSink *)sink;
	dat_set_commands(self->writer, self->commands->str);
	const GByteArray *file = dat_finish(self->writer);
	g_unlink(self->path);
	sink_append(sink, self->path, file->data, file->len);
	dat_writer_free(self->writer);
	g_string_free(self->commands, true);
	g_string_free(self->fixed, true);
	g_string_free(self->strings, true);
	g_free(self->path);
	g_free(self);
}

Sink *sink_dat_new(const char *path, uint64_t *bytes)
{
	const DatShape shape = { .uname = "Linux test " SINK_KERNEL " x86_64",
				 .kallsyms = KALLSYMS,
				 .cpus = 1 };
	DatSink *self = g_new(DatSink, 1);
	*self = (DatSink){ { declare, write_event, list_thread, lose, close_sink, bytes },
			   g_strdup(path),
			   dat_writer_new(&shape),
			   g_string_new(NULL),
			   g_string_new(NULL),
			   g_string_new(NULL) };
	return &self->sink;
}
