/* Input files. They are read with pread, so a file that shrinks gives a short read and no SIGBUS. */
#ifndef LTT_FILE_H
#define LTT_FILE_H

#include <ltt/reader.h>
#include <sys/stat.h>

/** Any thread may read one. */
typedef struct {
	char *path;
	uint64_t size;	// when it was opened; what is added later is not read
	int fd;		// -1: opened for each read, so that thousands of files need few descriptors
	bool is_entry;	// of an archive, whose descriptor it borrows
	uint64_t start; // of an entry
} LttFile;

/** Errors of all these calls are %LTT_ERROR; those of opening name the path, the others the offset. */
LttFile *ltt_file_open(const char *path, GError **error);
void ltt_file_free(LttFile *file);

/** Gives up the descriptor; the file can still be read. */
void ltt_file_rest(LttFile *file);

/** An empty file with no name on disk, for what must be read twice and cannot be. @path is for messages. */
LttFile *ltt_file_new_temporary(const char *path, GError **error);
bool ltt_file_append(LttFile *temporary, const void *bytes, size_t size, GError **error);

/** Copies all of a pipe to a temporary file. */
LttFile *ltt_file_spool(int fd, const char *path, GError **error);

/** Reads up to @size bytes. Returns how many; fewer at the end of the file, or with @error set. */
size_t ltt_file_read_some(const LttFile *file, uint64_t offset, void *bytes, size_t size, GError **error);

/** Reads exactly @size bytes, else fails with %LTT_ERROR_TRUNCATED. */
bool ltt_file_read(const LttFile *file, uint64_t offset, void *bytes, size_t size, GError **error);

/** Returns: (transfer full): @size bytes and a NUL. @size is checked against the file and LTT_MAX_METADATA
 * first. */
void *ltt_file_load(const LttFile *file, uint64_t offset, uint64_t size, GError **error);

/** Whether the file has these 32 bits at @offset, in either byte order. */
bool ltt_file_has_magic(const char *path, uint64_t offset, uint32_t magic);

/** Whether it begins like text, in any encoding but UTF-16. */
bool ltt_file_is_text(const LttFile *file);

/** As stat() and g_file_test(), but these also see into a mounted archive, as the other calls here do. */
int ltt_path_stat(const char *path, struct stat *status);
bool ltt_path_exists(const char *path);
bool ltt_path_is_file(const char *path);
bool ltt_path_is_directory(const char *path);

/** Returns: (transfer full): the names in a directory, without hidden ones, in natural order (cpu_2 before
 * cpu_10). */
GPtrArray *ltt_directory_list(const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LttFile, ltt_file_free)

#endif
