#include "config.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ltt/io/archive.h>
#include <ltt/io/cursor.h>
#include <ltt/io/file.h>
#include <ltt/limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SPOOL_CHUNK = 1 << 17 };

static bool fail_on_path(const char *path, GError **error)
{
	return ltt_fail(error, LTT_ERROR_IO, "%s: %s", path, g_strerror(errno));
}

static int open_for_reading(const char *path)
{
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); // a stray FIFO must not block us
}

static LttFile *file_new(const char *path, int fd)
{
	LttFile *file = g_new(LttFile, 1);
	*file = (LttFile){ .path = g_strdup(path), .fd = fd };
	return file;
}

LttFile *ltt_file_open(const char *path, GError **error)
{
	g_autoptr(LttFile) file = file_new(path, -1);
	const LttEntry *entry = ltt_archive_find(path);
	if (entry && !entry->names) {
		*file = (LttFile){ file->path, entry->size, entry->store->fd, true, entry->offset };
		return g_steal_pointer(&file);
	}
	struct stat status;
	file->fd = open_for_reading(path);
	if (file->fd < 0 || fstat(file->fd, &status) < 0) {
		fail_on_path(path, error);
		return NULL;
	}
	if (!S_ISREG(status.st_mode)) {
		g_set_error(error, LTT_ERROR, LTT_ERROR_IO, "%s: not a regular file", path);
		return NULL;
	}
	file->size = (uint64_t)status.st_size;
	return g_steal_pointer(&file);
}

void ltt_file_rest(LttFile *file)
{
	if (file->is_entry)
		return;
	if (file->fd >= 0)
		close(file->fd);
	file->fd = -1;
}

void ltt_file_free(LttFile *file)
{
	if (!file)
		return;
	ltt_file_rest(file);
	g_free(file->path);
	g_free(file);
}

LttFile *ltt_file_new_temporary(const char *path, GError **error)
{
	// Where it never has a name, no signal can leave it behind.
	int fd = open(g_get_tmp_dir(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	if (fd >= 0)
		return file_new(path, fd);
	g_autofree char *name = g_build_filename(g_get_tmp_dir(), "lttv-XXXXXX", NULL);
	fd = g_mkstemp_full(name, O_RDWR | O_CLOEXEC, 0600);
	if (fd < 0) {
		g_set_error(error, LTT_ERROR, LTT_ERROR_IO, "%s: cannot make a temporary file in %s: %s",
			    path, g_get_tmp_dir(), g_strerror(errno));
		return NULL;
	}
	unlink(name);
	return file_new(path, fd);
}

bool ltt_file_append(LttFile *temporary, const void *bytes, size_t size, GError **error)
{
	for (size_t done = 0; done < size;) {
		ssize_t wrote =
			TEMP_FAILURE_RETRY(write(temporary->fd, (const char *)bytes + done, size - done));
		if (wrote < 0)
			return ltt_fail(error, LTT_ERROR_IO, "cannot write a temporary file in %s: %s",
					g_get_tmp_dir(), g_strerror(errno));
		done += (size_t)wrote;
		temporary->size += (uint64_t)wrote;
	}
	return true;
}

LttFile *ltt_file_spool(int fd, const char *path, GError **error)
{
	g_autoptr(LttFile) file = ltt_file_new_temporary(path, error);
	g_autofree char *chunk = g_malloc(SPOOL_CHUNK);
	while (file) {
		ssize_t got = TEMP_FAILURE_RETRY(read(fd, chunk, SPOOL_CHUNK));
		if (got == 0)
			return g_steal_pointer(&file);
		if (got < 0 ? !fail_on_path(path, error) : !ltt_file_append(file, chunk, (size_t)got, error))
			break;
	}
	return NULL;
}

static uint64_t bytes_from(const LttFile *file, uint64_t offset)
{
	return offset < file->size ? file->size - offset : 0;
}

size_t ltt_file_read_some(const LttFile *file, uint64_t offset, void *bytes, size_t size, GError **error)
{
	size = MIN(size, bytes_from(file, offset));
	if (size == 0)
		return 0;
	int fd = file->fd >= 0 ? file->fd : open_for_reading(file->path);
	size_t done = 0;
	ssize_t got = fd < 0 ? -1 : 1;
	while (got > 0 && done < size) {
		got = TEMP_FAILURE_RETRY(
			pread(fd, (char *)bytes + done, size - done, (off_t)(file->start + offset + done)));
		done += (size_t)MAX(got, 0);
	}
	if (got < 0)
		g_set_error(error, LTT_ERROR, LTT_ERROR_IO, "offset %" PRIu64 ": %s", offset + done,
			    g_strerror(errno));
	if (fd != file->fd)
		close(fd);
	return done;
}

static bool fail_short(uint64_t offset, uint64_t size, uint64_t left, GError **error)
{
	return ltt_fail(error, LTT_ERROR_TRUNCATED,
			"offset %" PRIu64 ": truncated: need %" PRIu64 " bytes, %" PRIu64 " left", offset,
			size, left);
}

bool ltt_file_read(const LttFile *file, uint64_t offset, void *bytes, size_t size, GError **error)
{
	GError *failure = NULL;
	size_t got = ltt_file_read_some(file, offset, bytes, size, &failure);
	if (failure) {
		g_propagate_error(error, failure);
		return false;
	}
	return got == size || fail_short(offset, size, got, error);
}

void *ltt_file_load(const LttFile *file, uint64_t offset, uint64_t size, GError **error)
{
	if (size > bytes_from(file, offset)) {
		fail_short(offset, size, bytes_from(file, offset), error);
		return NULL;
	}
	if (size > LTT_MAX_METADATA) {
		g_set_error(error, LTT_ERROR, LTT_ERROR_LIMIT,
			    "offset %" PRIu64 ": %" PRIu64 " bytes of metadata pass the limit of %d", offset,
			    size, LTT_MAX_METADATA);
		return NULL;
	}
	g_autofree char *bytes = g_malloc(size + 1);
	bytes[size] = '\0';
	return ltt_file_read(file, offset, bytes, size, error) ? g_steal_pointer(&bytes) : NULL;
}

bool ltt_file_has_magic(const char *path, uint64_t offset, uint32_t magic)
{
	g_autoptr(LttFile) file = ltt_file_open(path, NULL);
	uint8_t bytes[sizeof magic];
	return file && ltt_file_read(file, offset, bytes, sizeof bytes, NULL) &&
	       (ltt_load_u32(bytes, false) == magic || ltt_load_u32(bytes, true) == magic);
}

bool ltt_file_is_text(const LttFile *file)
{
	uint8_t head[256];
	size_t size = ltt_file_read_some(file, 0, head, sizeof head, NULL);
	for (size_t i = 0; i < size; i++)
		if ((head[i] < ' ' && !g_ascii_isspace(head[i]) && head[i] != '\033') || head[i] == UINT8_MAX)
			return false;
	return size > 0;
}

static int compare_naturally(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

int ltt_path_stat(const char *path, struct stat *status)
{
	const LttEntry *entry = ltt_archive_find(path);
	if (!entry)
		return stat(path, status);
	*status = (struct stat){ .st_mode = entry->names ? S_IFDIR : S_IFREG,
				 .st_size = (off_t)entry->size,
				 .st_ino = entry->number };
	return 0;
}

/* 0 if there is nothing at @path. */
static mode_t mode_of(const char *path)
{
	struct stat status;
	return ltt_path_stat(path, &status) == 0 ? status.st_mode : 0;
}

bool ltt_path_exists(const char *path)
{
	return mode_of(path) != 0;
}

bool ltt_path_is_file(const char *path)
{
	return S_ISREG(mode_of(path));
}

bool ltt_path_is_directory(const char *path)
{
	return S_ISDIR(mode_of(path));
}

static void add_name(GPtrArray *names, const char *name)
{
	if (name[0] != '.')
		g_ptr_array_add(names, g_strdup(name));
}

GPtrArray *ltt_directory_list(const char *path, GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	const LttEntry *unpacked = ltt_archive_find(path);
	if (unpacked && unpacked->names) {
		for (guint i = 0; i < unpacked->names->len; i++)
			add_name(names, unpacked->names->pdata[i]);
	} else {
		DIR *directory = opendir(path);
		if (!directory) {
			fail_on_path(path, error);
			return NULL;
		}
		for (const struct dirent *entry; (entry = readdir(directory));)
			add_name(names, entry->d_name);
		closedir(directory);
	}
	g_ptr_array_sort(names, compare_naturally);
	return g_steal_pointer(&names);
}
