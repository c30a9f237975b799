/* Archives and compressed files. All that one holds is unpacked into a single temporary file without a name,
 * so no entry reaches the file system, and nothing is left behind however the process ends. */
#ifndef LTT_ARCHIVE_H
#define LTT_ARCHIVE_H

#include <ltt/io/file.h>

typedef struct LttArchive LttArchive;

/** What the archives in one input, nested ones included, have taken so far. */
typedef struct {
	uint64_t input_size;
	uint64_t size, n_entries;
} LttUnpacked;

/** Returns "tar", "zip", "gzip", "xz", "zstd" or "bzip2" if a file that begins with @head is one; else NULL.
 */
const char *ltt_archive_kind(const uint8_t *head, size_t size);

/** Fails with %LTT_ERROR_LIMIT if @size bytes are too many to come from @packed_size. */
bool ltt_check_unpacked_size(uint64_t size, uint64_t packed_size, GError **error);

/** Returns: (transfer full) (nullable): what could be unpacked of @file. Errors name the file. */
LttArchive *ltt_archive_unpack(const LttFile *file, LttUnpacked *total, GError **error);
void ltt_archive_free(LttArchive *archive);

/** Returns: (transfer none) (nullable): the content of a compressed file; NULL for an archive. */
LttFile *ltt_archive_content(const LttArchive *archive);

/** Returns: (transfer none): the path of the top directory, which is the archive's own and a slash. */
const char *ltt_archive_root(const LttArchive *archive);

/** Returns: (transfer none): an LttNotice, with only a kind and a message, for each part that was skipped. */
const GArray *ltt_archive_notices(const LttArchive *archive);

/** Between these two, the calls of file.h on this thread find the entries below the root. Mounts nest. */
void ltt_archive_mount(LttArchive *archive);
void ltt_archive_unmount(LttArchive *archive);

/* For file.c. */

typedef struct {
	const LttFile *store;
	uint64_t offset, size;
	GPtrArray *names; // of a directory; NULL for a file
	uint64_t number;  // unique in the archive
} LttEntry;

/** Returns: (transfer none) (nullable): the entry at @path in a mounted archive. */
const LttEntry *ltt_archive_find(const char *path);

#endif
