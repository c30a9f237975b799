#include "config.h"

#include <string.h>
#include <tests/support/dat-writer.h>
#ifdef HAVE_ZLIB
#include <zlib.h>
#endif
#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

enum {
	DEFAULT_CPUS = 4,
	MOST_BUFFERS = 3,
	N_PARTS = 6,
	CHUNK_PAGES = 2,
	LONGEST_SHORT_EVENT = 112,
	DELTA_BITS = 27
};

typedef struct {
	GByteArray *pages, *records; // the finished pages, and the content of the open one
	uint64_t page_time, time, lost;
	bool follows_loss;
	GArray *offsets;
	size_t offset, size; // in the file
} Cpu;

typedef struct {
	const char *name;
	Cpu *cpus;
} Buffer;

struct DatWriter {
	DatShape shape;
	GByteArray *file, *options;
	GByteArray *formats[2]; // the tracer's own, and the others with a system each
	unsigned n_formats[2];
	Buffer buffers[MOST_BUFFERS];
	unsigned n_cpus;
	Cpu *cpu;
};

static void set_number(const DatWriter *writer, uint8_t *at, unsigned size, uint64_t value)
{
	for (unsigned i = 0; i < size; i++)
		at[writer->shape.is_big_endian ? size - 1 - i : i] = (uint8_t)(value >> 8 * i);
}

static void put_bytes(GByteArray *to, const void *bytes, size_t size)
{
	g_byte_array_append(to, bytes, (guint)size);
}

static void put_number(const DatWriter *writer, GByteArray *to, unsigned size, uint64_t value)
{
	g_byte_array_set_size(to, to->len + size);
	set_number(writer, to->data + to->len - size, size, value);
}

static void put_string(GByteArray *to, const char *text)
{
	put_bytes(to, text, strlen(text) + 1);
}

static void put_text(const DatWriter *writer, GByteArray *to, unsigned length_size, const char *text)
{
	put_number(writer, to, length_size, text ? strlen(text) : 0);
	put_bytes(to, text, text ? strlen(text) : 0);
}

static void pad(GByteArray *to, size_t alignment)
{
	size_t size = to->len, padding = (alignment - size % alignment) % alignment;
	if (padding > 0)
		memset(g_byte_array_set_size(to, (guint)(size + padding))->data + size, 0, padding);
}

static void put_packed(const DatWriter *writer, GByteArray *to, const char *pack, va_list arguments)
{
	for (; *pack; pack++) {
		char name[17] = "";
		if (*pack == 's') {
			put_string(to, va_arg(arguments, const char *));
		} else if (*pack == 'c') {
			g_strlcpy(name, va_arg(arguments, const char *), sizeof name);
			put_bytes(to, name, sizeof name - 1);
		} else if (*pack == 'l' || *pack == '8') {
			put_number(writer, to, *pack == 'l' ? writer->shape.long_size : 8,
				   va_arg(arguments, uint64_t));
		} else {
			put_number(writer, to, (unsigned)g_ascii_digit_value(*pack),
				   va_arg(arguments, unsigned));
		}
	}
}

#define PUT_ARGUMENTS(writer, to, pack)                  \
	do {                                             \
		va_list arguments;                       \
		va_start(arguments, pack);               \
		put_packed(writer, to, pack, arguments); \
		va_end(arguments);                       \
	} while (0)

static void put(const DatWriter *writer, GByteArray *to, const char *pack, ...)
{
	PUT_ARGUMENTS(writer, to, pack);
}

static void add_cpus(DatWriter *writer, unsigned n_cpus)
{
	for (Buffer *buffer = writer->buffers; buffer < writer->buffers + MOST_BUFFERS; buffer++) {
		buffer->cpus = g_renew(Cpu, buffer->cpus, n_cpus);
		for (Cpu *cpu = buffer->cpus + writer->n_cpus; cpu < buffer->cpus + n_cpus; cpu++)
			*cpu = (Cpu){ g_byte_array_new(), g_byte_array_new(),
				      .offsets = g_array_new(false, false, sizeof(guint)) };
	}
	writer->n_cpus = n_cpus;
}

DatWriter *dat_writer_new(const DatShape *shape)
{
	DatWriter *writer = g_new(DatWriter, 1);
	*writer = (DatWriter){
		*shape, g_byte_array_new(), g_byte_array_new(), { g_byte_array_new(), g_byte_array_new() }
	};
	writer->shape.long_size = shape->long_size ? shape->long_size : 8;
	writer->shape.page_size = shape->page_size ? shape->page_size : 4096;
	add_cpus(writer, shape->cpus ? shape->cpus : DEFAULT_CPUS);
	dat_select(writer, "", 0);
	if (shape->uname)
		dat_option(writer, 5, "s", shape->uname);
	if (shape->clock && shape->version != 7)
		dat_option(writer, 4, "");
	return writer;
}

void dat_writer_free(DatWriter *writer)
{
	for (Buffer *buffer = writer->buffers; buffer < writer->buffers + MOST_BUFFERS; buffer++) {
		for (Cpu *cpu = buffer->cpus; cpu < buffer->cpus + writer->n_cpus; cpu++) {
			g_byte_array_unref(cpu->pages);
			g_byte_array_unref(cpu->records);
			g_array_unref(cpu->offsets);
		}
		g_free(buffer->cpus);
	}
	g_byte_array_unref(writer->formats[0]);
	g_byte_array_unref(writer->formats[1]);
	g_byte_array_unref(writer->options);
	g_byte_array_unref(writer->file);
	g_free(writer);
}

void dat_format(DatWriter *writer, const char *system, const char *name, int id, const char *fields,
		const char *rule)
{
	static const char common[] = DAT_FIELD("unsigned short common_type", 0, 2, 0)
		DAT_FIELD("unsigned char common_flags", 2, 1, 0)
			DAT_FIELD("unsigned char common_preempt_count", 3, 1, 0)
				DAT_FIELD("int common_pid", 4, 4, 1);
	g_autofree char *text = g_strdup_printf("name: %s\nID: %d\nformat:\n%s\n%s\nprint fmt: %s\n", name,
						id, common, fields, rule);
	bool has_system = strcmp(system, "ftrace") != 0;
	if (has_system)
		put(writer, writer->formats[has_system], "s4", system, 1);
	put_text(writer, writer->formats[has_system], 8, text);
	writer->n_formats[has_system]++;
}

void dat_option(DatWriter *writer, int id, const char *pack, ...)
{
	g_autoptr(GByteArray) data = g_byte_array_new();
	PUT_ARGUMENTS(writer, data, pack);
	put(writer, writer->options, "24", id, data->len);
	put_bytes(writer->options, data->data, data->len);
}

void dat_select(DatWriter *writer, const char *name, int cpu)
{
	Buffer *buffer = writer->buffers;
	while (buffer->name && strcmp(buffer->name, name) != 0)
		buffer++;
	buffer->name = name;
	if ((unsigned)cpu >= writer->n_cpus)
		add_cpus(writer, (unsigned)cpu + 1);
	writer->cpu = &buffer->cpus[cpu];
}

static void end_page(const DatWriter *writer, Cpu *cpu)
{
	if (cpu->records->len == 0)
		return;
	uint64_t marks = (cpu->follows_loss ? (uint64_t)INT32_MIN : 0) | (cpu->lost ? 1 << 30 : 0);
	put(writer, cpu->pages, "8l", cpu->page_time, marks | cpu->records->len);
	put_bytes(cpu->pages, cpu->records->data, cpu->records->len);
	put(writer, cpu->pages, "l", cpu->lost ? cpu->lost : UINT64_MAX);
	pad(cpu->pages, writer->shape.page_size);
	g_byte_array_set_size(cpu->records, 0);
	cpu->follows_loss = false;
	cpu->lost = 0;
}

void dat_record(DatWriter *writer, unsigned type, uint32_t delta, uint64_t time, const char *pack, ...)
{
	put(writer, writer->cpu->records, "4",
	    writer->shape.is_big_endian ? type << DELTA_BITS | delta : delta << 5 | type);
	PUT_ARGUMENTS(writer, writer->cpu->records, pack);
	writer->cpu->time = time;
}

void dat_payload(DatWriter *writer, uint64_t time, const void *payload, size_t size)
{
	// The page's header, a time extend, the record's header and a count of losses.
	enum { MOST_OVERHEAD = 40 };
	Cpu *cpu = writer->cpu;
	unsigned words = (unsigned)(size + 3) / 4;
	if (cpu->records->len + words * 4 + MOST_OVERHEAD > writer->shape.page_size)
		end_page(writer, cpu);
	if (cpu->records->len == 0)
		cpu->page_time = cpu->time = time;
	uint64_t gap = time - cpu->time;
	if (gap >> DELTA_BITS)
		dat_record(writer, 30, gap % (1 << DELTA_BITS), time, "4", (unsigned)(gap >> DELTA_BITS));
	if (size > LONGEST_SHORT_EVENT)
		dat_record(writer, 0, (uint32_t)(time - cpu->time), time, "4", words * 4 + 4);
	else
		dat_record(writer, words, (uint32_t)(time - cpu->time), time, "");
	put_bytes(cpu->records, payload, size);
	put_bytes(cpu->records, "\0\0", -size % 4);
}

void dat_event(DatWriter *writer, uint64_t time, int id, int tid, const char *pack, ...)
{
	g_autoptr(GByteArray) payload = g_byte_array_new();
	put(writer, payload, "224", id, 0, tid);
	PUT_ARGUMENTS(writer, payload, pack);
	dat_payload(writer, time, payload->data, payload->len);
}

void dat_set_commands(DatWriter *writer, const char *commands)
{
	writer->shape.commands = commands;
}

void dat_lose(DatWriter *writer, uint64_t count)
{
	end_page(writer, writer->cpu);
	writer->cpu->follows_loss = true;
	writer->cpu->lost = count;
}

static void put_part(const DatWriter *writer, GByteArray *to, int part)
{
	const DatShape *shape = &writer->shape;
	if (part == 0) {
		g_autofree char *page = g_strdup_printf(
			DAT_FIELD(" u64 timestamp", 0, 8, 0) "\tfield: local_t "
							     "commit;\toffset:8;\tsize:%u;\tsigned:1;"
							     "\n" DAT_FIELD(" int overwrite", 8, 1,
									    1) "\tfield: char "
									       "data;\toffset:%u;\tsize:%u;"
									       "\tsigned:1;\n",
			shape->long_size, 8 + shape->long_size, shape->page_size - 8 - shape->long_size);
		put_string(to, "header_page");
		put_text(writer, to, 8, page);
		put_string(to, "header_event");
		put_text(writer, to, 8, "\ttype_len    :    5 bits\n\ttime_delta  :   27 bits\n");
	} else if (part <= 2) {
		put(writer, to, "4", writer->n_formats[part - 1]);
		put_bytes(to, writer->formats[part - 1]->data, writer->formats[part - 1]->len);
	} else {
		put_text(writer, to, part == 5 ? 8 : 4,
			 part == 3   ? shape->kallsyms
			 : part == 4 ? shape->printk
				     : shape->commands);
	}
}

static void put_compressed(DatWriter *writer, const uint8_t *bytes G_GNUC_UNUSED, size_t size)
{
	size_t packed_size = size * 2 + 64;
	g_autofree uint8_t *packed = g_malloc0(packed_size);
#ifdef HAVE_ZLIB
	if (strcmp(writer->shape.codec, "zlib") == 0)
		compress(packed, &packed_size, bytes, size);
#endif
#ifdef HAVE_ZSTD
	if (strcmp(writer->shape.codec, "zstd") == 0)
		packed_size = ZSTD_compress(packed, packed_size, bytes, size, 1);
#endif
	put(writer, writer->file, "44", (unsigned)packed_size, (unsigned)size);
	put_bytes(writer->file, packed, packed_size);
}

static void put_cpu(DatWriter *writer, Cpu *cpu)
{
	GByteArray *file = writer->file;
	end_page(writer, cpu);
	pad(file, writer->shape.page_size);
	cpu->offset = file->len;
	size_t step = (size_t)writer->shape.page_size * (writer->shape.codec ? CHUNK_PAGES : 1);
	if (writer->shape.codec)
		put(writer, file, "4", (unsigned)((cpu->pages->len + step - 1) / step));
	size_t start = file->len;
	for (size_t at = 0; at < cpu->pages->len; at += step) {
		g_array_append_val(cpu->offsets, file->len);
		if (writer->shape.codec)
			put_compressed(writer, cpu->pages->data + at, MIN(step, cpu->pages->len - at));
		else
			put_bytes(file, cpu->pages->data + at, step);
	}
	cpu->size = file->len - start;
}

static void put_buffer_v6(DatWriter *writer, Buffer *buffer)
{
	GByteArray *file = writer->file;
	put_string(file, "flyrecord");
	size_t table = file->len;
	g_byte_array_set_size(file, file->len + writer->n_cpus * 16);
	g_autofree char *clocks =
		writer->shape.clock ? g_strdup_printf("other [%s] third\n", writer->shape.clock) : NULL;
	if (clocks)
		put_text(writer, file, 8, clocks);
	for (size_t i = 0; i < writer->n_cpus; i++) {
		put_cpu(writer, &buffer->cpus[i]);
		set_number(writer, file->data + table + i * 16, 8, buffer->cpus[i].offset);
		set_number(writer, file->data + table + i * 16 + 8, 8, buffer->cpus[i].size);
	}
}

static void finish_v6(DatWriter *writer)
{
	GByteArray *file = writer->file;
	for (int part = 0; part < N_PARTS; part++)
		put_part(writer, file, part);
	put(writer, file, "4s", writer->n_cpus, "options  ");
	size_t links[MOST_BUFFERS] = { 0 };
	for (int i = 1; i < MOST_BUFFERS && writer->buffers[i].name; i++) {
		links[i] = file->len + writer->options->len + 6;
		dat_option(writer, 3, "8s", UINT64_C(0), writer->buffers[i].name);
	}
	put_bytes(file, writer->options->data, writer->options->len);
	put(writer, file, "2", 0);
	for (int i = 0; i < MOST_BUFFERS && writer->buffers[i].name; i++) {
		if (i > 0)
			set_number(writer, file->data + links[i], 8, file->len);
		put_buffer_v6(writer, &writer->buffers[i]);
	}
}

static uint64_t begin_section(DatWriter *writer, int id, bool is_compressed)
{
	put(writer, writer->file, "2248", id, is_compressed, 0, UINT64_C(0));
	return writer->file->len - 16;
}

static void end_section(DatWriter *writer, uint64_t start)
{
	set_number(writer, writer->file->data + start + 8, 8, writer->file->len - start - 16);
}

/* Writes the options so far, and links to them from the 8 bytes before @link. Returns the next such place. */
static size_t put_options(DatWriter *writer, size_t link)
{
	uint64_t start = begin_section(writer, 0, false);
	set_number(writer, writer->file->data + link - 8, 8, start);
	dat_option(writer, 0, "8", UINT64_C(0));
	put_bytes(writer->file, writer->options->data, writer->options->len);
	g_byte_array_set_size(writer->options, 0);
	end_section(writer, start);
	return writer->file->len;
}

static void put_buffer_v7(DatWriter *writer, Buffer *buffer)
{
	uint64_t start = begin_section(writer, 3, writer->shape.codec);
	g_autoptr(GByteArray) option = g_byte_array_new();
	put(writer, option, "8ss44", start, buffer->name, writer->shape.clock ? writer->shape.clock : "local",
	    writer->shape.page_size, writer->n_cpus);
	for (unsigned i = 0; i < writer->n_cpus; i++) {
		put_cpu(writer, &buffer->cpus[i]);
		put(writer, option, "488", i, (uint64_t)buffer->cpus[i].offset,
		    (uint64_t)buffer->cpus[i].size);
	}
	end_section(writer, start);
	put(writer, writer->options, "24", 3, option->len);
	put_bytes(writer->options, option->data, option->len);
}

static void finish_v7(DatWriter *writer)
{
	put(writer, writer->file, "ss8", writer->shape.codec ? writer->shape.codec : "none", "", UINT64_C(0));
	size_t link = writer->file->len;
	for (int part = 0; part < N_PARTS; part++) {
		g_autoptr(GByteArray) bytes = g_byte_array_new();
		put_part(writer, bytes, part);
		uint64_t start = begin_section(writer, 16 + part, writer->shape.codec);
		if (writer->shape.codec)
			put_compressed(writer, bytes->data, bytes->len);
		else
			put_bytes(writer->file, bytes->data, bytes->len);
		end_section(writer, start);
		dat_option(writer, 16 + part, "8", start);
	}
	dat_option(writer, 8, "4", writer->n_cpus);
	link = put_options(writer, link);
	for (int i = 0; i < MOST_BUFFERS && writer->buffers[i].name; i++) {
		put_buffer_v7(writer, &writer->buffers[i]);
		link = put_options(writer, link);
	}
	uint64_t strings = begin_section(writer, 15, false);
	put_string(writer->file, "title");
	end_section(writer, strings);
}

GByteArray *dat_finish(DatWriter *writer)
{
	bool is_v7 = writer->shape.version == 7;
	// The recorder is a 64-bit program, whatever the kernel is.
	put(writer, writer->file, "s114", is_v7 ? "\x17\x08\x44tracing7" : "\x17\x08\x44tracing6",
	    writer->shape.is_big_endian, 8, writer->shape.page_size);
	(is_v7 ? finish_v7 : finish_v6)(writer);
	return writer->file;
}

size_t dat_offset(DatWriter *writer, const char *buffer, int cpu, unsigned index)
{
	dat_select(writer, buffer, cpu);
	g_assert(index < writer->cpu->offsets->len);
	return g_array_index(writer->cpu->offsets, guint, index);
}
