/* CTF 1.8 in the shape that LTTng's kernel tracer writes: one file for each CPU, with large event headers. */
#include "config.h"

#include <glib/gstdio.h>
#include <string.h>
#include <tests/support/sink.h>

#define MAGIC 0xc1fc1fc1
enum { PACKET_HEAD_SIZE = 68, PACKET_CONTENT_SIZE = 64 << 10, EXTENDED_ID = 65535 };

static const char preamble[] =
	"/* CTF 1.8 */\n"
	"typealias integer { size = 32; align = 8; } := u32;\n"
	"typealias integer { size = 64; align = 8; } := u64;\n"
	"trace { major = 1; minor = 8; byte_order = le;\n"
	"	packet.header := struct { u32 magic; u32 stream_id; u64 stream_instance_id; }; };\n"
	"env { hostname = \"test\"; domain = \"kernel\"; sysname = \"Linux\";\n"
	"	kernel_release = \"" SINK_KERNEL "\"; tracer_name = \"lttng-modules\";\n"
	"	tracer_major = 2; tracer_minor = 13; };\n"
	"clock { name = monotonic; freq = 1000000000; };\n"
	"typealias integer { size = 32; align = 8; map = clock.monotonic.value; } := time32;\n"
	"typealias integer { size = 64; align = 8; map = clock.monotonic.value; } := time64;\n"
	"stream { id = 0;\n"
	"	packet.context := struct { time64 timestamp_begin; time64 timestamp_end; u64 content_size;\n"
	"		u64 packet_size; u64 packet_seq_num; u64 events_discarded; u32 cpu_id; };\n"
	"	event.header := struct {\n"
	"		enum : integer { size = 16; align = 8; } { compact = 0 ... 65534, extended } id;\n"
	"		variant <id> { struct { time32 timestamp; } compact;\n"
	"			struct { u32 id; time64 timestamp; } extended; } v; }; };\n";

typedef struct {
	GString *events; // of the open packet
	uint64_t begin, end, number, discarded;
} Stream;

typedef struct {
	Sink sink;
	char *directory;
	GString *metadata;
	GArray *streams; // by CPU
} CtfSink;

static void declare(Sink *sink, const SinkType *type)
{
	GString *text = ((CtfSink *)sink)->metadata;
	g_string_append_printf(text, "event { name = \"%s\"; id = %u; stream_id = 0; fields := struct {\n",
			       type->name, type->id);
	for (const SinkField *field = type->fields; field != type->fields + type->n_fields; field++) {
		if (field->kind == SINK_STRING)
			g_string_append(text, "\tstring");
		else if (field->kind == SINK_COMM)
			g_string_append(text, "\tinteger { size = 8; align = 8; encoding = UTF8; }");
		else
			g_string_append_printf(text, "\tinteger { size = %u; align = 8; signed = %d; }",
					       field->size * 8, field->is_signed);
		unsigned length = field->kind == SINK_COMM ? SINK_COMM_SIZE : field->length;
		g_string_append_printf(text, " _%s", field->name);
		if (length)
			g_string_append_printf(text, "[%u]", length);
		g_string_append(text, ";\n");
	}
	g_string_append(text, "}; };\n");
}

static Stream *stream_of(CtfSink *self, int cpu)
{
	while ((unsigned)cpu >= self->streams->len)
		g_array_append_vals(self->streams, &(Stream){ g_string_new(NULL) }, 1);
	return &g_array_index(self->streams, Stream, cpu);
}

static void end_packet(CtfSink *self, int cpu)
{
	Stream *stream = stream_of(self, cpu);
	if (stream->events->len == 0)
		return;
	uint64_t bits = (PACKET_HEAD_SIZE + stream->events->len) * 8;
	const uint64_t words[] = { MAGIC, (uint64_t)cpu, stream->begin,	   stream->end,
				   bits,  bits,		 stream->number++, stream->discarded };
	g_autoptr(GString) packet = g_string_new(NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		sink_put_number(packet, 8, words[i]);
	sink_put_number(packet, 4, (uint64_t)cpu);
	g_string_append_len(packet, stream->events->str, (gssize)stream->events->len);
	g_autofree char *path = g_strdup_printf("%s/channel0_%d", self->directory, cpu);
	sink_append(&self->sink, path, packet->str, packet->len);
	g_string_truncate(stream->events, 0);
}

static void put_header(Stream *stream, const SinkEvent *event)
{
	if (stream->events->len == 0)
		stream->begin = stream->end = event->time;
	bool is_compact = event->time - stream->end <= UINT32_MAX;
	sink_put_number(stream->events, 2, is_compact ? event->type->id : EXTENDED_ID);
	if (!is_compact)
		sink_put_number(stream->events, 4, event->type->id);
	sink_put_number(stream->events, is_compact ? 4 : 8, event->time);
	stream->end = event->time;
}

static void write_event(Sink *sink, const SinkEvent *event)
{
	Stream *stream = stream_of((CtfSink *)sink, event->cpu);
	put_header(stream, event);
	const SinkType *type = event->type;
	const WriterValue *value = event->values;
	for (const SinkField *field = type->fields; field != type->fields + type->n_fields; field++) {
		for (unsigned i = 0; i < MAX(field->length, 1); i++, value++) {
			if (field->kind == SINK_COMM)
				sink_put_comm(stream->events, value->text);
			else if (field->kind == SINK_STRING)
				g_string_append_c(g_string_append(stream->events, value->text), '\0');
			else
				sink_put_number(stream->events, field->size, (uint64_t)value->number);
		}
	}
	if (stream->events->len >= PACKET_CONTENT_SIZE)
		end_packet((CtfSink *)sink, event->cpu);
}

static void lose(Sink *sink, int cpu, uint32_t count)
{
	end_packet((CtfSink *)sink, cpu);
	stream_of((CtfSink *)sink, cpu)->discarded += count;
}

static void close_sink(Sink *sink)
{
	CtfSink *self = (CtfSink *)sink;
	for (int cpu = 0; cpu < (int)self->streams->len; cpu++) {
		end_packet(self, cpu);
		g_string_free(stream_of(self, cpu)->events, true);
	}
	g_autofree char *path = g_build_filename(self->directory, "metadata", NULL);
	sink_append(sink, path, self->metadata->str, self->metadata->len);
	g_array_unref(self->streams);
	g_string_free(self->metadata, true);
	g_free(self->directory);
	g_free(self);
}

Sink *sink_ctf_new(const char *path, uint64_t *bytes)
{
	g_mkdir_with_parents(path, 0777);
	CtfSink *self = g_new(CtfSink, 1);
	*self = (CtfSink){ { declare, write_event, NULL, lose, close_sink, bytes },
			   g_strdup(path),
			   g_string_new(preamble),
			   g_array_new(false, false, sizeof(Stream)) };
	return &self->sink;
}
