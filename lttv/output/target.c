#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <lttv/module.h>
#include <lttv/output/target.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A link to a file that does not exist yet is followed, too. */
static char *resolve(const char *path)
{
	char *resolved = realpath(path, NULL);
	g_autofree char *link = resolved || errno != ENOENT ? NULL : g_file_read_link(path, NULL);
	if (link) {
		g_autofree char *directory = g_path_get_dirname(path);
		g_autofree char *next =
			g_path_is_absolute(link) ? g_strdup(link) : g_build_filename(directory, link, NULL);
		return resolve(next);
	}
	char *copy = resolved ? g_strdup(resolved) : g_canonicalize_filename(path, NULL);
	free(resolved);
	return copy;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool lttv_path_is_standard_output(const char *path)
{
	struct stat status, standard;
	return stat(path, &status) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
	       is_same_file(&status, &standard);
}

bool lttv_path_replaces(const char *path, const char *input)
{
	struct stat output, source;
	if (stat(path, &output) < 0 || !S_ISREG(output.st_mode))
		return false;
	if ((strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &source) : stat(input, &source)) < 0)
		return false;
	if (!S_ISDIR(source.st_mode))
		return is_same_file(&output, &source);
	g_autofree char *file = resolve(path), *directory = resolve(input);
	return g_str_has_prefix(file, directory) && file[strlen(directory)] == '/';
}

/* A hidden name beside the destination, which is on the same file system. */
static char *scratch_name(const LttvTarget *target)
{
	g_autofree char *directory = g_path_get_dirname(target->destination);
	return g_strdup_printf("%s/.lttv-%08x%08x", directory, g_random_int(), g_random_int());
}

static int create(const char *path)
{
	return open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

static int open_nameless(LttvTarget *target)
{
	g_autofree char *directory = g_path_get_dirname(target->destination);
	int fd = access("/proc/self/fd", X_OK) == 0 ? open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666)
						    : -1;
	target->is_linkable = fd >= 0;
	if (fd >= 0)
		return fd;
	g_autofree char *name = scratch_name(target);
	fd = create(name);
	if (fd >= 0)
		unlink(name);
	return fd;
}

int lttv_open_temporary(GError **error)
{
	int fd = open(g_get_tmp_dir(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	if (fd >= 0)
		return fd;
	g_autofree char *path = NULL;
	fd = g_file_open_tmp("lttv-XXXXXX", &path, error);
	if (fd >= 0)
		unlink(path);
	return fd;
}

static int open_path(LttvTarget *target, const char *path)
{
	struct stat status;
	if (lttv_path_is_standard_output(path))
		return STDOUT_FILENO; // as for /dev/stdout: the shell's file must not be swapped for another
	bool exists = stat(path, &status) == 0;
	if ((!exists && g_str_has_suffix(path, "/")) || (exists && !S_ISREG(status.st_mode)))
		return open(path, O_WRONLY | O_CLOEXEC);
	if (exists ? access(path, W_OK) < 0 : errno != ENOENT)
		return -1;
	target->destination = resolve(path);
	int fd = open_nameless(target);
	if (fd >= 0 && exists)
		fchmod(fd, status.st_mode & 0777);
	return fd;
}

static bool fail_to_write(const LttvTarget *target, int failure, GError **error)
{
	return lttv_fail(error, LTTV_ERROR_FAILED, "%s: cannot write: %s", target->name, g_strerror(failure));
}

LttvTarget *lttv_target_open(const char *path, GError **error)
{
	g_autoptr(LttvTarget) target = g_new0(LttvTarget, 1);
	target->name = g_strdup(path ? path : "standard output");
	target->buffer.fd = path ? open_path(target, path) : STDOUT_FILENO;
	if (target->buffer.fd < 0) {
		fail_to_write(target, errno, error);
		return NULL;
	}
	lttv_buffer_init(&target->buffer, target->buffer.fd);
	return g_steal_pointer(&target);
}

bool lttv_target_check(const LttvTarget *target, GError **error)
{
	if (target->buffer.failure == EPIPE)
		return lttv_fail(error, LTTV_ERROR_DONE, "%s", "");
	return !target->buffer.failure || fail_to_write(target, target->buffer.failure, error);
}

/* For file systems that have no nameless files that can be linked. Returns an errno. */
static int copy_to(int from, const char *path)
{
	struct stat status;
	int fd = fstat(from, &status) == 0 ? create(path) : -1;
	if (fd < 0)
		return errno;
	fchmod(fd, status.st_mode & 0777);
	g_auto(LttvBuffer) copy;
	lttv_buffer_init(&copy, fd);
	for (off_t offset = 0; offset < status.st_size && !copy.failure;) {
		ssize_t got = pread(from, copy.start, (size_t)(copy.out.end - copy.start), offset);
		if (got <= 0)
			copy.failure = got < 0 ? errno : EIO;
		copy.out.at += MAX(got, 0);
		offset += got;
		lttv_buffer_flush(&copy);
	}
	return close(fd) < 0 && !copy.failure ? errno : copy.failure;
}

static int give_name(const LttvTarget *target)
{
	g_autofree char *scratch = scratch_name(target);
	g_autofree char *self = g_strdup_printf("/proc/self/fd/%d", target->buffer.fd);
	bool is_linked =
		target->is_linkable && linkat(AT_FDCWD, self, AT_FDCWD, scratch, AT_SYMLINK_FOLLOW) == 0;
	int failure = is_linked ? 0 : copy_to(target->buffer.fd, scratch);
	if (!failure && rename(scratch, target->destination) < 0)
		failure = errno;
	if (failure)
		unlink(scratch);
	return failure;
}

bool lttv_target_commit(LttvTarget *target, GError **error)
{
	lttv_buffer_flush(&target->buffer);
	if (target->destination && !target->buffer.failure) {
		sigset_t all, before; // no signal may come while the scratch name exists
		sigfillset(&all);
		pthread_sigmask(SIG_BLOCK, &all, &before);
		target->buffer.failure = give_name(target);
		pthread_sigmask(SIG_SETMASK, &before, NULL);
	}
	return lttv_target_check(target, error);
}

void lttv_target_free(LttvTarget *target)
{
	if (!target)
		return;
	if (target->buffer.fd >= 0 && target->buffer.fd != STDOUT_FILENO)
		close(target->buffer.fd);
	lttv_buffer_clear(&target->buffer);
	g_free(target->destination);
	g_free(target->name);
	g_free(target);
}
