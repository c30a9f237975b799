#include "config.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tests/support/writer-private.h>

#define CONTROL_BLOCK_SIZE 65536

static const WriterVersion versions[] = {
	{ "0.7", &writer_format_ltt0, 7, 106, false }, { "0.8-early", &writer_format_ltt0, 8, 108, true },
	{ "0.8", &writer_format_ltt0, 8, 108, false }, { "2.3", &writer_format_ltt2, 3, 68, false },
	{ "2.4", &writer_format_ltt2, 4, 68, false },  { "2.5", &writer_format_ltt2, 5, 68, false },
	{ "2.6", &writer_format_ltt2, 6, 68, false },
};

static const WriterVersion *find_version(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(versions); i++)
		if (g_str_equal(name, versions[i].name))
			return &versions[i];
	return NULL;
}

bool writer_knows_version(const char *version)
{
	return find_version(version) != NULL;
}

/* Opens the file anew each time, so that thousands of files need one descriptor. */
void writer_store_file(const Writer *writer, const char *name, const char *mode, const void *bytes,
		       size_t size)
{
	g_autofree char *path = g_build_filename(writer->directory, name, NULL);
	g_autofree char *directory = g_path_get_dirname(path);
	FILE *file = g_mkdir_with_parents(directory, 0777) == 0 ? fopen(path, mode) : NULL;
	if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0) {
		g_printerr("%s: %s\n", path, g_strerror(errno));
		exit(EXIT_FAILURE);
	}
}

static void type_free(WriterType *type)
{
	shape_free(type->fields);
	g_free(type->count);
	g_free(type);
}

static void facility_free(Facility *facility)
{
	g_ptr_array_unref(facility->types);
	g_free(facility->name);
	g_free(facility);
}

Facility *writer_facility(Writer *writer, const char *name)
{
	for (unsigned i = 0; i < writer->facilities->len; i++) {
		Facility *known = g_ptr_array_index(writer->facilities, i);
		if (g_str_equal(known->name, name))
			return known;
	}
	const WriterOptions *options = &writer->options;
	unsigned word = options->arch_size;
	Facility *facility = g_new0(Facility, 1);
	facility->name = g_strdup(name);
	facility->types = g_ptr_array_new_with_free_func((GDestroyNotify)type_free);
	facility->layout.abi = (WriterAbi){ 4, word, word, word, options->packed ? 0 : word };
	facility->layout.big_endian = options->big_endian;
	g_ptr_array_add(writer->facilities, facility);
	writer->version->format->init_facility(writer, facility);
	return facility;
}

const WriterType *facility_find_type(const Facility *facility, const char *short_name)
{
	for (unsigned i = 0; i < facility->types->len; i++) {
		const WriterType *type = g_ptr_array_index(facility->types, i);
		if (g_str_equal(type->short_name, short_name))
			return type;
	}
	return NULL;
}

void writer_set_abi(Writer *writer, const char *facility, const WriterAbi *abi)
{
	writer_facility(writer, facility)->layout.abi = *abi;
}

const WriterType *writer_type(Writer *writer, const char *name, const char *fields)
{
	size_t dot = strcspn(name, ".");
	g_assert(name[dot] == '.');
	g_autofree char *facility_name = g_strndup(name, dot);
	WriterType *type = g_new0(WriterType, 1);
	type->name = g_intern_string(name);
	type->short_name = type->name + dot + 1;
	type->facility = writer_facility(writer, facility_name);
	type->id = type->facility->types->len;
	type->fields = shape_parse(fields);
	type->count = g_new0(uint64_t, 1);
	g_ptr_array_add(type->facility->types, type);
	return type;
}

static void tracefile_free(Tracefile *file)
{
	if (file)
		g_free(file->block);
	g_free(file);
}

static Tracefile *tracefile_new(WriterChannel *channel, int cpu)
{
	g_autofree char *name =
		cpu == WRITER_NO_CPU ? g_strdup(channel->name) : g_strdup_printf("%s_%d", channel->name, cpu);
	Tracefile *file = g_new0(Tracefile, 1);
	file->writer = channel->writer;
	file->name = g_intern_string(name);
	file->cpu = cpu;
	file->compact = g_str_equal(channel->name, "compact") || g_str_equal(channel->name, "flight-compact");
	file->block_size = channel->writer->options.block_size;
	if (g_str_has_prefix(name, "control/"))
		file->block_size = MIN(file->block_size, CONTROL_BLOCK_SIZE);
	file->block = memset(g_malloc(file->block_size), STALE_BYTE, file->block_size);
	writer_store_file(file->writer, name, "wb", "", 0);
	return file;
}

static Tracefile *channel_file(WriterChannel *channel, int cpu)
{
	int slot = cpu + 1;
	if ((unsigned)slot >= channel->files->len)
		g_ptr_array_set_size(channel->files, slot + 1);
	if (!channel->files->pdata[slot])
		channel->files->pdata[slot] = tracefile_new(channel, cpu);
	return channel->files->pdata[slot];
}

static void channel_free(WriterChannel *channel)
{
	g_ptr_array_unref(channel->files);
	g_free(channel->name);
	g_free(channel);
}

WriterChannel *writer_channel(Writer *writer, const char *name)
{
	for (unsigned i = 0; i < writer->channels->len; i++) {
		WriterChannel *known = g_ptr_array_index(writer->channels, i);
		if (g_str_equal(known->name, name))
			return known;
	}
	WriterChannel *channel = g_new0(WriterChannel, 1);
	*channel = (WriterChannel){ writer, g_strdup(name),
				    g_ptr_array_new_with_free_func((GDestroyNotify)tracefile_free) };
	g_ptr_array_add(writer->channels, channel);
	return channel;
}

static void end_block(Tracefile *file, uint64_t tsc)
{
	if (!file->used)
		return;
	size_t size = file->writer->version->format->seal_block(file, MAX(tsc, file->last_tsc));
	writer_store_file(file->writer, file->name, "ab", file->block, size);
	file->writer->totals.bytes += size;
	file->used = 0;
}

void tracefile_next_block(Tracefile *file, uint64_t tsc)
{
	end_block(file, tsc);
	file->used = file->writer->version->header_size;
	file->begin_tsc = file->read_tsc = tsc;
}

void tracefile_reserve(Tracefile *file, uint64_t tsc, size_t size)
{
	if (!file->used || file->used + size > file->block_size)
		tracefile_next_block(file, tsc);
}

void tracefile_put(Tracefile *file, uint64_t value, unsigned size)
{
	store_number(file->block + file->used, value, size, file->writer->options.big_endian);
	file->used += size;
}

void tracefile_put_payload(Tracefile *file)
{
	const GString *payload = file->writer->payload;
	if (file->used + payload->len > file->block_size)
		g_error("%s: a payload of %zu bytes needs a larger block", file->name, payload->len);
	memcpy(file->block + file->used, payload->str, payload->len);
	file->used += payload->len;
}

int64_t tracefile_event(Tracefile *file, uint64_t tsc, const WriterType *type, const WriterValue *values)
{
	Writer *writer = file->writer;
	writer->version->format->put_event(file, tsc, type, values);
	file->last_tsc = tsc;

	int64_t time = writer_ns(writer, file->read_tsc);
	WriterTotals *totals = &writer->totals;
	totals->first_ns = MIN(totals->first_ns, time);
	totals->last_ns = MAX(totals->last_ns, time);
	totals->events++;
	++*type->count;
	if (writer->options.keep_log) {
		WriterRecord record = { time, file->cpu, file->name, type->name, 0 };
		if (type->fields->parts->len && shape_part(type->fields, 0)->class->kind == SHAPE_INTEGER)
			record.first_number = values[0].number;
		g_array_append_val(totals->log, record);
	}
	return time;
}

int64_t writer_event(WriterChannel *channel, int cpu, uint64_t tsc, const WriterType *type,
		     const WriterValue *values)
{
	return tracefile_event(channel_file(channel, cpu), tsc, type, values);
}

void writer_end_block(WriterChannel *channel, int cpu)
{
	end_block(channel_file(channel, cpu), 0);
}

void writer_lose(WriterChannel *channel, int cpu, uint32_t count)
{
	Tracefile *file = channel_file(channel, cpu);
	tracefile_reserve(file, MAX(file->last_tsc, channel->writer->options.start_tsc), 0);
	file->lost += count;
	channel->writer->totals.lost += count;
}

static void for_each_file(Writer *writer, void (*visit)(Tracefile *file, uint64_t tsc), uint64_t tsc)
{
	for (unsigned i = 0; i < writer->channels->len; i++) {
		const WriterChannel *channel = g_ptr_array_index(writer->channels, i);
		for (unsigned slot = 0; slot < channel->files->len; slot++)
			if (channel->files->pdata[slot])
				visit(channel->files->pdata[slot], tsc);
	}
}

void writer_resume(Writer *writer, uint64_t tsc)
{
	if (writer->version->format->resume)
		for_each_file(writer, writer->version->format->resume, tsc);
}

static WriterOptions with_defaults(WriterOptions options)
{
	options.version = options.version ? options.version : "0.8";
	options.arch_size = options.arch_size ? options.arch_size : 8;
	options.block_size = options.block_size ? options.block_size : 4096;
	options.frequency = options.frequency ? options.frequency : NS_PER_SECOND;
	options.freq_scale = options.freq_scale ? options.freq_scale : 1;
	if (!options.tscbits) {
		options.tscbits = 21;
		options.tsc_lsb_truncate = 8;
	}
	return options;
}

Writer *writer_new(const char *directory, const WriterOptions *options)
{
	Writer *writer = g_new0(Writer, 1);
	writer->directory = g_strdup(directory);
	writer->options = with_defaults(options ? *options : (WriterOptions){ 0 });
	writer->version = find_version(writer->options.version);
	if (!writer->version)
		g_error("no such version: %s", writer->options.version);
	writer->facilities = g_ptr_array_new_with_free_func((GDestroyNotify)facility_free);
	writer->channels = g_ptr_array_new_with_free_func((GDestroyNotify)channel_free);
	writer->payload = g_string_new(NULL);
	writer->totals.first_ns = INT64_MAX;
	writer->totals.log = g_array_new(false, false, sizeof(WriterRecord));
	writer->version->format->start(writer);
	return writer;
}

void writer_finish(Writer *writer)
{
	writer->version->format->describe(writer);
	for_each_file(writer, end_block, 0);
}

void writer_free(Writer *writer)
{
	g_ptr_array_unref(writer->channels);
	g_ptr_array_unref(writer->facilities);
	g_string_free(writer->payload, true);
	g_array_unref(writer->totals.log);
	g_free(writer->directory);
	g_free(writer);
}

const WriterOptions *writer_options(const Writer *writer)
{
	return &writer->options;
}

const WriterTotals *writer_totals(const Writer *writer)
{
	return &writer->totals;
}

uint64_t writer_count(const Writer *writer, const char *name)
{
	for (unsigned i = 0; i < writer->facilities->len; i++) {
		const Facility *facility = g_ptr_array_index(writer->facilities, i);
		for (unsigned id = 0; id < facility->types->len; id++) {
			const WriterType *type = g_ptr_array_index(facility->types, id);
			if (g_str_equal(type->name, name))
				return *type->count;
		}
	}
	return 0;
}

int64_t writer_ns(const Writer *writer, uint64_t tsc)
{
	return writer->version->format->ns(&writer->options, tsc);
}
