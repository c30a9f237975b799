#include "config.h"

#include <inttypes.h>
#include <modules/matrix/npz.h>

#ifdef HAVE_ZLIB
#include <zlib.h>
#else
#define crc32_z(crc, bytes, size) (crc) // the module refuses to run
#endif

/* Every size is written as in ZIP64, so that there is one way and no limit. */
enum {
	ZIP_VERSION = 45,
	ZIP_SIZES_FOLLOW = 1 << 3,
	ZIP_NAME_IS_UTF8 = 1 << 11,
	ZIP_FIRST_DAY = 0x21,
	ZIP64_EXTRA = 1
};
enum { NPY_ALIGNMENT = 64, BUFFER_SIZE = 64 << 10 };

typedef struct {
	char *name;
	uint64_t offset, size;
	uint32_t crc;
} Member;

struct Npz {
	LttvOutput *out;
	uint64_t offset;
	GArray *members; // the last is open
	size_t used;
	uint8_t buffer[BUFFER_SIZE]; // a checksum is slow in small pieces
};

static void put_bytes(Npz *npz, const void *bytes, size_t size)
{
	lttv_output_bytes(npz->out, bytes, size);
	npz->offset += size;
}

static void put_number(Npz *npz, unsigned size, uint64_t value)
{
	uint64_t little = GUINT64_TO_LE(value);
	put_bytes(npz, &little, size);
}

/* What the header before a member and its entry in the directory have in common. */
static void put_description(Npz *npz, const Member *member, unsigned extra_size)
{
	put_number(npz, 2, ZIP_VERSION);
	put_number(npz, 2, ZIP_SIZES_FOLLOW | ZIP_NAME_IS_UTF8);
	put_number(npz, 4, 0); // stored, at midnight
	put_number(npz, 2, ZIP_FIRST_DAY);
	put_number(npz, 4, member->crc);
	put_number(npz, 8, UINT64_MAX); // both sizes are in the extra field
	put_number(npz, 2, strlen(member->name));
	put_number(npz, 2, 4 + extra_size);
}

static void put_name_and_sizes(Npz *npz, const Member *member, unsigned extra_size)
{
	put_bytes(npz, member->name, strlen(member->name));
	put_number(npz, 2, ZIP64_EXTRA);
	put_number(npz, 2, extra_size);
	put_number(npz, 8, member->size);
	put_number(npz, 8, member->size);
}

static Member *flush(Npz *npz)
{
	Member *member = &g_array_index(npz->members, Member, npz->members->len - 1);
	member->crc = (uint32_t)crc32_z(member->crc, npz->buffer, npz->used);
	member->size += npz->used;
	put_bytes(npz, npz->buffer, npz->used);
	npz->used = 0;
	return member;
}

static void end_member(Npz *npz)
{
	if (npz->members->len == 0)
		return;
	const Member *member = flush(npz);
	put_bytes(npz, "PK\7\10", 4);
	put_number(npz, 4, member->crc);
	put_number(npz, 8, member->size);
	put_number(npz, 8, member->size);
}

Npz *npz_new(LttvOutput *out)
{
	Npz *npz = g_new0(Npz, 1);
	npz->out = out;
	npz->members = g_array_new(false, false, sizeof(Member));
	return npz;
}

void npz_add_array(Npz *npz, const char *name, char kind, size_t size, uint64_t length)
{
	end_member(npz);
	Member member = { .name = g_strconcat(name, ".npy", NULL), .offset = npz->offset };
	g_array_append_val(npz->members, member);
	put_bytes(npz, "PK\3\4", 4);
	put_description(npz, &member, 16);
	put_name_and_sizes(npz, &member, 16);

	static const char magic[] = "\x93NUMPY\1"; // and its NUL: version 1.0
	g_autoptr(GString) header = g_string_new(NULL);
	g_string_printf(header, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (%" PRIu64 ",), }",
			G_BYTE_ORDER == G_BIG_ENDIAN ? '>' : '<', kind, size, length);
	while ((sizeof magic + sizeof(uint16_t) + header->len + 1) % NPY_ALIGNMENT != 0)
		g_string_append_c(header, ' ');
	g_string_append_c(header, '\n');
	uint16_t header_size = GUINT16_TO_LE(header->len);
	npz_write(npz, magic, sizeof magic);
	npz_write(npz, &header_size, sizeof header_size);
	npz_write(npz, header->str, header->len);
}

void npz_write(Npz *npz, const void *bytes, size_t size)
{
	for (size_t done = 0, part; done < size; done += part) {
		if (npz->used == BUFFER_SIZE)
			flush(npz);
		part = MIN(size - done, BUFFER_SIZE - npz->used);
		memcpy(npz->buffer + npz->used, (const char *)bytes + done, part);
		npz->used += part;
	}
}

void npz_write_text(Npz *npz, const char *text, size_t length, size_t width)
{
	const char *end = text + length;
	for (size_t i = 0; i < width; i++) {
		gunichar letter = text < end ? (uint8_t)*text : 0;
		if (letter >= 0x80)
			letter = g_utf8_get_char_validated(text, end - text);
		bool is_valid = (int32_t)letter >= 0;
		if (text < end)
			text = is_valid ? g_utf8_next_char(text) : text + 1;
		npz_write(npz, &(gunichar){ is_valid ? letter : 0xfffd }, sizeof letter);
	}
}

static void put_directory_end(Npz *npz, uint64_t directory)
{
	uint64_t end = npz->offset;
	put_bytes(npz, "PK\6\6", 4);
	put_number(npz, 8, 44); // the rest of this record
	put_number(npz, 2, ZIP_VERSION);
	put_number(npz, 2, ZIP_VERSION);
	put_number(npz, 8, 0); // disks
	put_number(npz, 8, npz->members->len);
	put_number(npz, 8, npz->members->len);
	put_number(npz, 8, end - directory);
	put_number(npz, 8, directory);

	put_bytes(npz, "PK\6\7", 4);
	put_number(npz, 4, 0);
	put_number(npz, 8, end);
	put_number(npz, 4, 1); // disks in all

	put_bytes(npz, "PK\5\6", 4);
	put_number(npz, 4, 0);
	put_number(npz, 4, UINT32_MAX); // the counts, size and offset are in the first record
	put_number(npz, 8, UINT64_MAX);
	put_number(npz, 2, 0); // no comment
}

void npz_close(Npz *npz)
{
	end_member(npz);
	uint64_t directory = npz->offset;
	for (guint i = 0; i < npz->members->len; i++) {
		Member *member = &g_array_index(npz->members, Member, i);
		put_bytes(npz, "PK\1\2", 4);
		put_number(npz, 2, ZIP_VERSION);
		put_description(npz, member, 24);
		put_number(npz, 6, 0);		// comment, disk and inner attributes
		put_number(npz, 4, 0);		// outer attributes
		put_number(npz, 4, UINT32_MAX); // the offset is in the extra field too
		put_name_and_sizes(npz, member, 24);
		put_number(npz, 8, member->offset);
		g_free(member->name);
	}
	put_directory_end(npz, directory);
	g_array_unref(npz->members);
	g_free(npz);
}
