#include "ctf-writer.h"

#include "cli.h"
#include <inttypes.h>

enum { EXTENDED_ID = 31, COMPACT_TIME_BITS = 27 };

CtfWriter *ctf_writer_new(void)
{
	CtfWriter *writer = g_new0(CtfWriter, 1);
	writer->bytes = g_byte_array_new();
	return writer;
}

void ctf_writer_free(CtfWriter *writer)
{
	g_byte_array_unref(writer->bytes);
	g_free(writer);
}

/* Little endian fills a byte from its low bit and begins with the number's; big endian, from
 * the high bits. */
static void put_bits(CtfWriter *writer, unsigned size, uint64_t value)
{
	for (unsigned i = 0; i < size; i++, writer->at++) {
		if (writer->at / 8 == writer->bytes->len)
			g_byte_array_append(writer->bytes, (const uint8_t *)"", 1);
		unsigned bit = value >> (writer->is_big_endian ? size - 1 - i : i) & 1;
		writer->bytes->data[writer->at / 8] |=
			bit << (writer->is_big_endian ? 7 - writer->at % 8 : writer->at % 8);
	}
}

static void pad(CtfWriter *writer, uint64_t multiple)
{
	while ((writer->at - writer->packet) % multiple)
		put_bits(writer, 1, 0);
}

static void put_word(CtfWriter *writer, const char *word)
{
	char *rest;
	if (*word == '@') {
		pad(writer, g_ascii_strtoull(word + 1, NULL, 10));
	} else if (*word == '\'' || *word == '=') {
		pad(writer, 8);
		for (size_t i = 1; i < strlen(word) + (*word == '\''); i++)
			put_bits(writer, 8, (uint8_t)word[i]);
	} else if (*word == '#') {
		for (const char *at = word + 1; *at; at += 2)
			put_bits(writer, 8,
				 (uint64_t)g_ascii_xdigit_value(at[0]) * 16 +
					 (uint64_t)g_ascii_xdigit_value(at[1]));
	} else if (g_ascii_isdigit(*word)) {
		unsigned size = (unsigned)g_ascii_strtoull(word, &rest, 10);
		put_bits(writer, size, g_ascii_strtoull(rest + 1, NULL, 0));
	} else if (*word) {
		writer->is_big_endian = g_str_equal(word, "be");
	}
}

void ctf_put(CtfWriter *writer, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *script = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_auto(GStrv) words = g_strsplit(script, " ", -1);
	for (char **word = words; *word; word++)
		put_word(writer, *word);
}

void ctf_writer_save(const CtfWriter *writer, const char *directory, const char *name)
{
	write_file(directory, name, writer->bytes->len ? (char *)writer->bytes->data : "",
		   writer->bytes->len);
}

void ctf_write_trace(const char *directory, const char *metadata, const char *script)
{
	g_autoptr(CtfWriter) writer = ctf_writer_new();
	ctf_put(writer, "%s", script);
	ctf_writer_save(writer, directory, "stream");
	write_file(directory, "metadata", metadata, -1);
}

void ctf_write_metadata_packets(const char *directory, const char *text, unsigned major, bool is_big_endian,
				size_t chunk)
{
	g_autoptr(CtfWriter) writer = ctf_writer_new();
	writer->is_big_endian = is_big_endian;
	size_t header = major == 1 ? 37 : 44, size = strlen(text);
	for (size_t at = 0; at < size; at += chunk) {
		size_t length = MIN(chunk, size - at), total = (header + chunk + 5) * 8;
		writer->packet = writer->at;
		ctf_put(writer, "32:0x75d11d57 64:1 64:2 32:0 32:%zu 32:%zu 24:0 %s", (header + length) * 8,
			total, major == 1 ? "8:1 8:8" : "8:2 8:0 24:0 32:352");
		for (size_t i = 0; i < length; i++)
			put_bits(writer, 8, (uint8_t)text[at + i]);
		pad(writer, total);
	}
	ctf_writer_save(writer, directory, "metadata");
}

void ctf_write_lttng_metadata(const char *directory, unsigned uuid, const char *environment,
			      const char *stream, const char *events)
{
	g_autofree char *text = g_strdup_printf(
		"/* CTF 1.8 */ " CTF_TYPES "trace { major = 1; minor = 8; byte_order = le; uuid = "
		"\"00000000-0000-0000-0000-00000000000%u\";\n"
		"	packet.header := struct { u32 magic; u32 stream_id; u64 stream_instance_id; }; };\n"
		"env { tracer_name = \"lttng-test\"; %s };\n"
		"clock { name = monotonic; };\n"
		"stream { %s\n"
		"	packet.context := struct { u64 timestamp_begin; u64 timestamp_end; u32 "
		"content_size;\n"
		"		u32 packet_size; u64 packet_seq_num; u32 events_discarded; u32 cpu_id; };\n"
		"	event.header := struct {\n"
		"		enum : integer { size = 5; } { compact = 0 ... 30, extended = 31 } id;\n"
		"		variant <id> {\n"
		"			struct { integer { size = 27; map = clock.monotonic.value; } "
		"timestamp; } compact;\n"
		"			struct { u32 id; integer { size = 64; map = clock.monotonic.value; } "
		"timestamp; } extended;\n"
		"		} v;\n"
		"	} align(8); };\n"
		"%s\n",
		uuid, environment, stream, events);
	write_file(directory, "metadata", text, -1);
}

void ctf_begin_packet(CtfWriter *writer, CtfPacketHead head)
{
	writer->packet = writer->at;
	writer->clock = head.begin;
	ctf_put(writer, "32:0xc1fc1fc1 32:0 64:%u 64:%" PRIu64 " 64:%" PRIu64 " 32:0 32:0 64:%u 32:%u 32:%u",
		head.cpu, head.begin, head.end, head.number, head.discarded, head.cpu);
}

void ctf_put_header(CtfWriter *writer, uint32_t id, uint64_t time)
{
	if (id < EXTENDED_ID && time - writer->clock < 1 << COMPACT_TIME_BITS)
		ctf_put(writer, "@8 5:%u 27:%" PRIu64, id, time);
	else
		ctf_put(writer, "@8 5:31 @8 32:%u 64:%" PRIu64, id, time);
	writer->clock = time;
}

void ctf_end_packet(CtfWriter *writer)
{
	uint64_t content = writer->at - writer->packet;
	pad(writer, (uint64_t)CTF_PACKET_SIZE * 8);
	uint64_t end = writer->at;
	writer->at = writer->packet + (uint64_t)CTF_CONTENT_SIZE_AT * 8;
	ctf_put(writer, "32:%" PRIu64 " 32:%" PRIu64, content, end - writer->packet);
	writer->at = end;
}
