/* Event headers, sub-buffer headers and the metadata channel of LTT 2.3 to 2.6. */
#include "config.h"

#include <tests/support/writer-private.h>

#define TSC_BITS 27
#define TSC_MASK ((UINT32_C(1) << TSC_BITS) - 1)
#define PAGE_BYTES 4096

enum { CODE_ID_SIZE_TSC = 29, CODE_ID_SIZE = 30, CODE_ID = 31 };

static void start(Writer *writer)
{
	writer_type(writer, "metadata.core_marker_id",
		    "channel:string name:string event_id:ushort int:u8 long:u8 pointer:u8 size_t:u8 "
		    "alignment:u8");
	writer_type(writer, "metadata.core_marker_format", "channel:string name:string format:string");
}

static void init_facility(Writer *writer, Facility *facility)
{
	facility->id = writer->facilities->len - 1;
}

/* 2.4 and 2.5 align every value on its own size, even on 32-bit machines. */
static unsigned largest_alignment(const Writer *writer, unsigned stated)
{
	unsigned minor = writer->version->minor;
	return stated && (minor == 4 || minor == 5) ? 8 : stated;
}

static unsigned stated_alignment(const Writer *writer)
{
	return writer->options.packed ? 0 : writer->options.arch_size;
}

static size_t align_for(const Tracefile *file, size_t offset, unsigned size)
{
	return align_up(offset, MIN(size, largest_alignment(file->writer, stated_alignment(file->writer))));
}

static unsigned header_code(const Tracefile *file, uint64_t tsc, const WriterType *type)
{
	if (tsc - file->read_tsc > TSC_MASK)
		return CODE_ID_SIZE_TSC;
	if (file->writer->options.explicit_sizes)
		return CODE_ID_SIZE;
	return type->id < CODE_ID_SIZE_TSC ? type->id : CODE_ID;
}

static size_t header_end(const Tracefile *file, unsigned code)
{
	size_t end = align_for(file, file->used, 4) + 4;
	if (code < CODE_ID_SIZE_TSC)
		return end;
	if (code == CODE_ID)
		return end + 2;
	end += file->writer->payload->len < 0xFFFF ? 4 : 8;
	return code == CODE_ID_SIZE ? end : align_for(file, end, 8) + 8;
}

static void put_header(Tracefile *file, unsigned code, uint64_t tsc, const WriterType *type)
{
	size_t size = file->writer->payload->len;
	file->used = align_for(file, file->used, 4);
	tracefile_put(file, code << TSC_BITS | (tsc & TSC_MASK), 4);
	if (code >= CODE_ID_SIZE_TSC)
		tracefile_put(file, type->id, 2);
	if (code == CODE_ID_SIZE || code == CODE_ID_SIZE_TSC) {
		tracefile_put(file, MIN(size, 0xFFFF), 2);
		if (size >= 0xFFFF)
			tracefile_put(file, size, 4);
	}
	if (code == CODE_ID_SIZE_TSC) {
		file->used = align_for(file, file->used, 8);
		tracefile_put(file, tsc, 8);
	}
}

static void put_event(Tracefile *file, uint64_t tsc, const WriterType *type, const WriterValue *values)
{
	ShapeLayout layout = type->facility->layout;
	layout.abi.alignment = largest_alignment(file->writer, layout.abi.alignment);
	shape_encode(type->fields, &layout, values, file->writer->payload);
	unsigned alignment = shape_alignment(type->fields, &layout.abi);

	size_t payload_start = align_up(header_end(file, header_code(file, tsc, type)), alignment);
	tracefile_reserve(file, tsc, payload_start - file->used + file->writer->payload->len);
	put_header(file, header_code(file, tsc, type), tsc, type);
	file->used = align_up(file->used, alignment);
	tracefile_put_payload(file);
	file->read_tsc = tsc;
}

static size_t seal_block(Tracefile *file, uint64_t end_tsc)
{
	const WriterOptions *options = &file->writer->options;
	unsigned minor = file->writer->version->minor;
	size_t used = file->used;
	size_t size = minor < 5 ? file->block_size : MIN(file->block_size, align_up(used, PAGE_BYTES));

	file->used = 0;
	tracefile_put(file, file->begin_tsc, 8);
	tracefile_put(file, end_tsc, 8);
	tracefile_put(file, LTT_MAGIC_NUMBER, 4);
	tracefile_put(file, 2, 1); // major version
	tracefile_put(file, minor, 1);
	tracefile_put(file, options->arch_size, 1);
	tracefile_put(file, stated_alignment(file->writer), 1);
	tracefile_put(file, START_TIME_SECONDS, 8);
	tracefile_put(file, 0, 8); // its microseconds
	tracefile_put(file, options->frequency, 8);
	tracefile_put(file, options->freq_scale, 4);
	tracefile_put(file, minor < 5 ? size - used : used, 4);
	tracefile_put(file, size, 4);
	tracefile_put(file, file->lost, 4);
	tracefile_put(file, 0, 4); // corrupted sub-buffers
	return size;
}

static char *format_string(const WriterType *type)
{
	GString *format = g_string_new(NULL);
	for (unsigned i = 0; i < type->fields->parts->len; i++) {
		const Shape *field = shape_part(type->fields, i);
		const char *conversion = field->format ? field->format : field->class->conversion;
		if (!conversion || (field->network && conversion[0] != '#'))
			g_error("%s: 2.x has no type for field '%s'", type->name, field->name);
		g_string_append_printf(format, "%s%s %s%s", i ? " " : "", field->name,
				       field->network ? "#n" : "", conversion + field->network);
	}
	if (!format->len)
		g_string_append_c(format, ' ');
	return g_string_free(format, false);
}

static void describe_marker(Writer *writer, const WriterType *type)
{
	const Facility *metadata = writer_facility(writer, "metadata");
	WriterChannel *channel = writer_channel(writer, "metadata");
	uint64_t tsc = writer->options.start_tsc;
	const WriterAbi *abi = &type->facility->layout.abi;
	g_autofree char *format = format_string(type);

	writer_event(channel, 0, tsc, facility_find_type(metadata, "core_marker_id"),
		     VALUES({ .text = type->facility->name }, { .text = type->short_name }, { type->id },
			    { abi->int_size }, { abi->long_size }, { abi->pointer_size },
			    { abi->size_t_size }, { abi->alignment }));
	writer_event(
		channel, 0, tsc, facility_find_type(metadata, "core_marker_format"),
		VALUES({ .text = type->facility->name }, { .text = type->short_name }, { .text = format }));
}

static void describe(Writer *writer)
{
	for (unsigned i = 0; i < writer->facilities->len; i++) {
		const Facility *facility = g_ptr_array_index(writer->facilities, i);
		for (unsigned id = 0; id < facility->types->len; id++)
			describe_marker(writer, g_ptr_array_index(facility->types, id));
	}
}

static int64_t ns(const WriterOptions *options, uint64_t tsc)
{
	return (int64_t)((Uint128)tsc * NS_PER_SECOND * options->freq_scale / options->frequency);
}

const WriterFormat writer_format_ltt2 = {
	.start = start,
	.init_facility = init_facility,
	.put_event = put_event,
	.seal_block = seal_block,
	.describe = describe,
	.ns = ns,
};
