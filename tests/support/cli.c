#include "config.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <tests/support/cli.h>
#include <unistd.h>

static const char *interned_path(const char *directory, const char *name)
{
	g_autofree char *path = g_canonicalize_filename(name, directory);
	return g_intern_string(path);
}

const char *in_build(const char *name)
{
	return interned_path(TEST_BUILD_DIR, name);
}

const char *in_source(const char *name)
{
	return interned_path(TEST_SOURCE_DIR, name);
}

/* The test runner may ignore SIGPIPE; a user's shell does not. */
static void restore_signals(void *unused G_GNUC_UNUSED)
{
	(void)signal(SIGPIPE, SIG_DFL);
}

static Run *run_in(const char *directory, const char *const *argv)
{
	g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "LTTV_MODULE_PATH");
	g_autofree char *path = g_strconcat(TEST_BUILD_DIR "/lttv/.libs:", g_getenv("PATH"), NULL);
	environment = g_environ_setenv(environment, "PATH", path, true);
	g_autofree char *libraries = g_strjoin(":", TEST_BUILD_DIR "/ltt/.libs", TEST_BUILD_DIR "/lttv/.libs",
					       g_getenv("LD_LIBRARY_PATH"), NULL);
	environment = g_environ_setenv(environment, "LD_LIBRARY_PATH", libraries, true);

	Run *run = g_new0(Run, 1);
	g_autoptr(GError) error = NULL;
	int status;
	if (!g_spawn_sync(directory, (char **)argv, environment, G_SPAWN_SEARCH_PATH, restore_signals, NULL,
			  &run->out, &run->err, &status, &error))
		g_error("%s", error->message);
	run->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	return run;
}

Run *run_program(const char *const *argv)
{
	return run_in(NULL, argv);
}

Run *run_shell(const char *directory, const char *command)
{
	return run_in(directory, (const char *const[]){ "sh", "-c", command, NULL });
}

void run_free(Run *run)
{
	g_free(run->out);
	g_free(run->err);
	g_free(run);
}

TempDir *temp_dir_new(void)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *directory = g_dir_make_tmp("lttv-test-XXXXXX", &error);
	if (!directory)
		g_error("%s", error->message);
	return realpath(directory, NULL);
}

static void remove_tree(const char *path)
{
	g_autoptr(GDir) directory =
		g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(path, 0, NULL);
	for (const char *name; directory && (name = g_dir_read_name(directory));) {
		g_autofree char *entry = g_build_filename(path, name, NULL);
		remove_tree(entry);
	}
	(void)g_remove(path);
}

void temp_dir_free(TempDir *directory)
{
	if (!g_getenv("LTTV_KEEP_TEMP"))
		remove_tree(directory);
	free(directory);
}

static void add_files(GPtrArray *names, const char *top, const char *name)
{
	g_autofree char *path = g_build_filename(top, name, NULL);
	if (*name && g_file_test(path, G_FILE_TEST_IS_SYMLINK))
		return;
	if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
		g_ptr_array_add(names, g_strdup(name));
	g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
	for (const char *entry; directory && (entry = g_dir_read_name(directory));) {
		g_autofree char *below = g_build_filename(name, entry, NULL);
		add_files(names, top, below);
	}
}

static int compare_names(const void *a, const void *b)
{
	return g_strcmp0(*(char *const *)a, *(char *const *)b);
}

GPtrArray *list_files(const char *path)
{
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
	add_files(names, path, "");
	g_ptr_array_sort(names, compare_names);
	return names;
}

char *read_file(const char *directory, const char *name, size_t *size)
{
	g_autofree char *path = g_build_filename(directory, name, NULL);
	g_autoptr(GError) error = NULL;
	char *content;
	if (!g_file_get_contents(path, &content, size, &error))
		g_error("%s", error->message);
	return content;
}

void write_file(const char *directory, const char *name, const void *bytes, gssize size)
{
	g_autofree char *path = g_build_filename(directory, name, NULL);
	g_autofree char *parent = g_path_get_dirname(path);
	g_autoptr(GError) error = NULL;
	g_mkdir_with_parents(parent, 0777);
	unlink(path); // GLib 2.74 would leave the end of a longer file
	if (!g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0666, &error))
		g_error("%s", error->message);
}

void patch_file(const char *directory, const char *name, size_t offset, const void *bytes, size_t size)
{
	size_t file_size;
	g_autofree char *content = read_file(directory, name, &file_size);
	ck_assert_uint_le(offset + size, file_size);
	memcpy(content + offset, bytes, size);
	write_file(directory, name, content, (gssize)file_size);
}

size_t count_of(const char *text, const char *part)
{
	size_t count = 0, length = strlen(part);
	// Not strstr(): under AddressSanitizer each call would measure the whole text.
	for (const char *at = text; *at; at++)
		count += *at == *part && strncmp(at, part, length) == 0;
	return count;
}

bool is_one_message(const char *text, const char *pattern)
{
	return g_str_has_prefix(text, "lttv: ") && count_of(text, "\n") == 1 &&
	       g_str_has_suffix(text, "\n") && g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static int quoted_length(const char *line)
{
	return (int)MIN(strcspn(line, "\n"), 900);
}

void assert_same_text_at(const char *text, const char *wanted, const char *file, int line)
{
	size_t at = 0, line_start = 0, line_number = 1;
	for (; text[at] && text[at] == wanted[at]; at++) {
		if (text[at] == '\n') {
			line_start = at + 1;
			line_number++;
		}
	}
	const char *is = text + line_start, *should_be = wanted + line_start;
	ck_assert_msg(text[at] == wanted[at], "%s:%d: line %zu is\n%.*s\nand not\n%.*s", file, line,
		      line_number, quoted_length(is), is, quoted_length(should_be), should_be);
}
