#include "config.h"

#include <tests/fuzz/pack.h>
#include <tests/support/cli.h>

#define MARK "\n>>>"

enum { MARK_SIZE = sizeof MARK - 1, MAX_FILES = 32, MAX_NAME = 80 };

GString *pack_trace(const char *path)
{
	GString *packed = g_string_new(NULL);
	g_autoptr(GPtrArray) names = list_files(path);
	for (guint i = 0; i < names->len; i++) {
		const char *name = names->pdata[i];
		size_t size;
		g_autofree char *content = read_file(path, name, &size);
		if (*name)
			g_string_append_printf(packed, MARK "%s\n", name);
		g_string_append_len(packed, content, (gssize)size);
	}
	return packed;
}

static void unpack_file(const char *directory, const char *start, const char *end)
{
	const char *line_end = memchr(start, '\n', MIN(end - start, MAX_NAME));
	if (!line_end)
		return;
	g_autofree char *name = g_strndup(start, line_end - start);
	if (strstr(name, ".."))
		return;
	g_autofree char *path = g_build_filename(directory, "trace", name, NULL);
	g_autofree char *parent = g_path_get_dirname(path);
	g_mkdir_with_parents(parent, 0777);
	// This fails where a file and a directory have the same name.
	g_file_set_contents_full(path, line_end + 1, end - line_end - 1, G_FILE_SET_CONTENTS_NONE, 0666,
				 NULL);
}

void unpack_trace(const char *directory, const char *bytes, size_t size)
{
	if (size < MARK_SIZE || memcmp(bytes, MARK, MARK_SIZE) != 0) {
		write_file(directory, "trace", size ? bytes : "", (gssize)size);
		return;
	}
	const char *end = bytes + size;
	for (int n = 0; bytes && n < MAX_FILES; n++) {
		const char *start = bytes + MARK_SIZE;
		bytes = memmem(start, end - start, MARK, MARK_SIZE);
		unpack_file(directory, start, bytes ? bytes : end);
	}
}
