#include "config.h"

#include <errno.h>
#include <ltt/io/archive.h>
#include <ltt/io/cursor.h>
#include <ltt/limits.h>

#ifdef HAVE_ARCHIVE
#include <archive.h>
#include <archive_entry.h>
#endif

struct LttArchive {
	LttFile *store;
	char *root;	     // NULL for a compressed file
	GHashTable *entries; // by their path below the root
	GArray *notices;
	LttArchive *outer; // that was mounted before it
};

static GPrivate mounted;

const char *ltt_archive_kind(const uint8_t *head, size_t size)
{
	static const struct {
		const char *magic;
		size_t offset;
		const char *kind;
	} kinds[] = {
		{ "ustar", 257, "tar" },	   { "PK\3\4", 0, "zip" },
		{ "\x1f\x8b", 0, "gzip" },	   { "\3757zXZ", 0, "xz" },
		{ "1AY&SY", 4, "bzip2" },	   { "\x28\xb5\x2f\xfd", 0, "zstd" },
		{ "\x50\x2a\x4d\x18", 0, "zstd" }, // a skippable frame, as pzstd writes first
	};
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		size_t length = strlen(kinds[i].magic);
		if (size >= kinds[i].offset + length &&
		    memcmp(head + kinds[i].offset, kinds[i].magic, length) == 0)
			return kinds[i].kind;
	}
	return NULL;
}

bool ltt_check_unpacked_size(uint64_t size, uint64_t packed_size, GError **error)
{
	return size <= LTT_MAX_INFLATED || size / LTT_MAX_UNPACK_RATIO <= packed_size ||
	       ltt_fail(error, LTT_ERROR_LIMIT,
			"it unpacks to more than the limit of %d times its size; if you trust it, unpack it "
			"first",
			LTT_MAX_UNPACK_RATIO);
}

void ltt_archive_free(LttArchive *archive)
{
	if (!archive)
		return;
	ltt_file_free(archive->store);
	g_free(archive->root);
	g_hash_table_unref(archive->entries);
	g_array_unref(archive->notices);
	g_free(archive);
}

LttFile *ltt_archive_content(const LttArchive *archive)
{
	return archive->root ? NULL : archive->store;
}

const char *ltt_archive_root(const LttArchive *archive)
{
	return archive->root;
}

const GArray *ltt_archive_notices(const LttArchive *archive)
{
	return archive->notices;
}

void ltt_archive_mount(LttArchive *archive)
{
	archive->outer = g_private_get(&mounted);
	g_private_set(&mounted, archive);
}

void ltt_archive_unmount(LttArchive *archive)
{
	g_private_set(&mounted, archive->outer);
}

const LttEntry *ltt_archive_find(const char *path)
{
	for (const LttArchive *archive = g_private_get(&mounted); archive; archive = archive->outer)
		if (g_str_has_prefix(path, archive->root))
			return g_hash_table_lookup(archive->entries, path + strlen(archive->root));
	return NULL;
}

#ifdef HAVE_ARCHIVE

enum { CHUNK = 256 << 10, LONGEST_PATH = 1024 };

typedef struct {
	LttArchive *archive;
	struct archive *reader;
	const LttFile *file;
	LttUnpacked *total;
	uint64_t offset, n_read;
	uint8_t *in, *out;
	uint64_t n_skipped;
	char *first_skipped;
} Unpacking;

static la_ssize_t read_input(struct archive *reader, void *data, const void **bytes)
{
	Unpacking *unpacking = data;
	g_autoptr(GError) error = NULL;
	size_t size = ltt_file_read_some(unpacking->file, unpacking->offset, unpacking->in, CHUNK, &error);
	unpacking->offset += size;
	unpacking->n_read += size;
	*bytes = unpacking->in;
	if (error)
		archive_set_error(reader, EIO, "%s", error->message);
	return error ? ARCHIVE_FATAL : (la_ssize_t)size;
}

static la_int64_t seek_input(struct archive *reader G_GNUC_UNUSED, void *data, la_int64_t offset, int whence)
{
	Unpacking *unpacking = data;
	uint64_t base = whence == SEEK_SET   ? 0
			: whence == SEEK_CUR ? unpacking->offset
					     : unpacking->file->size;
	unpacking->offset = MIN(base + (uint64_t)offset, unpacking->file->size);
	return (la_int64_t)unpacking->offset;
}

static void add_notice(LttArchive *archive, LttNoticeKind kind, char *message)
{
	g_array_append_vals(archive->notices, &(LttNotice){ .kind = kind, .message = message }, 1);
}

static const char *complaint_of(struct archive *reader)
{
	const char *complaint = archive_error_string(reader);
	return complaint ? complaint : "it is truncated or corrupt";
}

static void note_damage(Unpacking *unpacking, const char *what)
{
	add_notice(unpacking->archive, LTT_NOTICE_DAMAGE,
		   g_strdup_printf("offset %" PRId64 ": cannot unpack %s: %s",
				   (int64_t)archive_filter_bytes(unpacking->reader, -1), what,
				   complaint_of(unpacking->reader)));
}

/* Appends the current entry to the store. Damage is only noted, as what precedes it can be read. */
static bool store_data(Unpacking *unpacking, const char *name, bool *is_over, GError **error)
{
	LttFile *store = unpacking->archive->store;
	for (;;) {
		// In small steps, as a step that meets damage gives nothing.
		la_ssize_t size = archive_read_data(unpacking->reader, unpacking->out, CHUNK / 4);
		if (size <= 0) {
			g_autofree char *what = size < 0 ? g_strconcat("the rest of ", name, NULL) : NULL;
			if (what)
				note_damage(unpacking, what);
			*is_over |= size == ARCHIVE_FATAL;
			return true;
		}
		unpacking->total->size += (uint64_t)size;
		if (!ltt_check_unpacked_size(store->size, unpacking->n_read, error) ||
		    !ltt_check_unpacked_size(unpacking->total->size, unpacking->total->input_size, error) ||
		    !ltt_file_append(store, unpacking->out, (size_t)size, error))
			return false;
	}
}

/* Returns: (transfer full) (nullable): @name below the root, or NULL if it leads out of it. */
static char *normal_path(const char *name)
{
	if (!name || strlen(name) > LONGEST_PATH)
		return NULL;
	g_auto(GStrv) parts = g_strsplit(name, "/", 0);
	if (g_strv_contains((const char *const *)parts, ".."))
		return NULL;
	GString *path = g_string_new(NULL);
	for (char **part = parts; *part; part++)
		if (**part && strcmp(*part, ".") != 0)
			g_string_append_printf(path, "%s%s", path->len > 0 ? "/" : "", *part);
	return g_string_free(path, false);
}

static void entry_free(void *data)
{
	LttEntry *entry = data;
	if (entry->names)
		g_ptr_array_unref(entry->names);
	g_free(entry);
}

/* Also adds the directories above it. Returns NULL if a file is where a directory must be, or the reverse. */
static LttEntry *add_entry(Unpacking *unpacking, const char *path, bool is_directory)
{
	LttArchive *archive = unpacking->archive;
	LttEntry *entry = g_hash_table_lookup(archive->entries, path);
	if (entry)
		return (entry->names != NULL) == is_directory ? entry : NULL;
	const char *slash = strrchr(path, '/');
	if (*path) {
		g_autofree char *above = g_strndup(path, slash ? (size_t)(slash - path) : 0);
		LttEntry *parent = add_entry(unpacking, above, true);
		if (!parent)
			return NULL;
		g_ptr_array_add(parent->names, g_strdup(slash ? slash + 1 : path));
	}
	entry = g_new(LttEntry, 1);
	*entry = (LttEntry){ archive->store, .number = ++unpacking->total->n_entries };
	entry->names = is_directory ? g_ptr_array_new_with_free_func(g_free) : NULL;
	g_hash_table_insert(archive->entries, g_strdup(path), entry);
	return entry;
}

static bool unpack_entry(Unpacking *unpacking, struct archive_entry *header, bool *is_over, GError **error)
{
	const char *name = archive_entry_pathname(header);
	g_autofree char *stand_in =
		name ? NULL : g_strdup_printf("entry-%" PRIu64, unpacking->total->n_entries);
	name = name ? name : stand_in; // for a name that the locale cannot show
	g_autofree char *path = normal_path(name);
	bool is_directory = archive_entry_filetype(header) == AE_IFDIR;
	bool is_file = archive_entry_filetype(header) == AE_IFREG && !archive_entry_hardlink(header);
	uint64_t n_before = unpacking->total->n_entries;
	LttEntry *entry = path && (is_file || is_directory) ? add_entry(unpacking, path, is_directory) : NULL;
	unpacking->total->n_entries = MAX(unpacking->total->n_entries, n_before + 1);
	if (unpacking->total->n_entries > LTT_MAX_ARCHIVE_ENTRIES)
		return ltt_fail(error, LTT_ERROR_LIMIT, "more entries than the limit of %d",
				LTT_MAX_ARCHIVE_ENTRIES);
	if (!entry && unpacking->n_skipped++ == 0)
		unpacking->first_skipped = g_strndup(name, LONGEST_PATH);

	// The data of a skipped entry is stored too, so that it counts against the limits.
	const LttFile *store = unpacking->archive->store;
	uint64_t offset = store->size;
	if (!store_data(unpacking, path ? path : "an entry", is_over, error))
		return false;
	if (entry && is_file) {
		entry->offset = offset;
		entry->size = store->size - offset;
	}
	return true;
}

static bool unpack_all(Unpacking *unpacking, GError **error)
{
	LttArchive *archive = unpacking->archive;
	struct archive_entry *header;
	int status = archive_read_open1(unpacking->reader);
	if (status >= ARCHIVE_WARN)
		status = archive_read_next_header(unpacking->reader, &header);
	if (status < ARCHIVE_WARN)
		return ltt_fail(error, LTT_ERROR_INVALID, "offset 0: cannot unpack it: %s",
				complaint_of(unpacking->reader));
	bool is_over = false;
	if (archive_format(unpacking->reader) == ARCHIVE_FORMAT_RAW)
		return store_data(unpacking, "it", &is_over, error);

	archive->root = g_strconcat(unpacking->file->path, "/", NULL);
	add_entry(unpacking, "", true);
	for (; status != ARCHIVE_EOF; status = archive_read_next_header(unpacking->reader, &header)) {
		if (status < ARCHIVE_WARN || status == ARCHIVE_RETRY) {
			note_damage(unpacking, "the rest of it");
			break;
		}
		if (!unpack_entry(unpacking, header, &is_over, error))
			return false;
		if (is_over)
			break;
	}
	if (unpacking->n_skipped > 0)
		add_notice(
			archive, LTT_NOTICE_WARNING,
			g_strdup_printf("links, devices and entries with unusable paths are skipped: %" PRIu64
					", the first being %s",
					unpacking->n_skipped, unpacking->first_skipped));
	return true;
}

static struct archive *reader_new(Unpacking *unpacking)
{
	struct archive *reader = archive_read_new();
	archive_read_support_filter_gzip(reader);
	archive_read_support_filter_xz(reader);
	archive_read_support_filter_zstd(reader);
	archive_read_support_filter_bzip2(reader);
	archive_read_support_format_tar(reader);
	archive_read_support_format_zip(reader);
	archive_read_support_format_raw(reader);
	archive_read_support_format_empty(reader);
	archive_read_set_read_callback(reader, read_input);
	archive_read_set_seek_callback(reader, seek_input);
	archive_read_set_callback_data(reader, unpacking);
	return reader;
}

static void clear_notice(void *notice)
{
	g_free((char *)((LttNotice *)notice)->message);
}

LttArchive *ltt_archive_unpack(const LttFile *file, LttUnpacked *total, GError **error)
{
	LttFile *store = ltt_file_new_temporary(file->path, error);
	if (!store)
		return NULL;
	LttArchive *archive = g_new(LttArchive, 1);
	*archive =
		(LttArchive){ store,
			      .entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_free),
			      .notices = g_array_new(false, false, sizeof(LttNotice)) };
	g_array_set_clear_func(archive->notices, clear_notice);
	g_autofree uint8_t *in = g_malloc(CHUNK), *out = g_malloc(CHUNK);
	Unpacking unpacking = { archive, .file = file, .total = total, .in = in, .out = out };
	unpacking.reader = reader_new(&unpacking);
	if (!unpack_all(&unpacking, error)) {
		g_prefix_error(error, "%s: ", file->path);
		g_clear_pointer(&archive, ltt_archive_free);
	}
	archive_read_free(unpacking.reader);
	g_free(unpacking.first_skipped);
	return archive;
}

#else

LttArchive *ltt_archive_unpack(const LttFile *file, LttUnpacked *total G_GNUC_UNUSED, GError **error)
{
	g_set_error(error, LTT_ERROR, LTT_ERROR_UNSUPPORTED,
		    "%s: it is an archive or is compressed, and lttv was built without libarchive; unpack it "
		    "first",
		    file->path);
	return NULL;
}

#endif
