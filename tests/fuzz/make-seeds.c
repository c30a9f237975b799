/* make-seeds TO FROM...: sorts the small traces and texts below each FROM into a directory TO/TARGET. */
#include "config.h"

#include <ltt/io/archive.h>
#include <stdlib.h>
#include <tests/fuzz/pack.h>
#include <tests/support/cli.h>

enum { MAX_SEED = 48 << 10 };

static const struct {
	const char *start, *target;
} texts[] = {
	{ "<?xml", "facility" },	 { "<facility", "facility" }, { "/* CTF", "ctf-metadata" },
	{ "typealias", "ctf-metadata" }, { "\x1e", "ctf-metadata" },  { "lttv-tables", "tables" },
};

static void save(const char *to, const char *target, const GString *seed)
{
	if (seed->len > MAX_SEED)
		return;
	g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA1, seed->str, (gssize)seed->len);
	g_autofree char *name = g_build_filename(target, sum, NULL);
	write_file(to, name, seed->str, (gssize)seed->len);
}

static void gather(const char *to, const char *path)
{
	bool is_file = g_file_test(path, G_FILE_TEST_IS_REGULAR);
	g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
	if (g_file_test(path, G_FILE_TEST_IS_SYMLINK) || (!is_file && !directory))
		return;
	g_autoptr(GString) seed = pack_trace(path);
	g_autoptr(LttReader) reader = ltt_reader_new(1, NULL, NULL);
	const LttTrace *trace = seed->len <= MAX_SEED ? ltt_reader_open(reader, path, NULL) : NULL;
	if (trace)
		save(to, trace->format, seed);
	if (trace && ltt_archive_kind((const uint8_t *)seed->str, seed->len))
		save(to, "archive", seed);
	for (size_t i = 0; is_file && i < G_N_ELEMENTS(texts); i++)
		if (g_str_has_prefix(seed->str, texts[i].start))
			save(to, texts[i].target, seed);
	for (const char *name; directory && (name = g_dir_read_name(directory));) {
		g_autofree char *below = g_build_filename(path, name, NULL);
		gather(to, below);
	}
}

int main(int argc, char **argv)
{
	for (int i = 2; i < argc; i++)
		gather(argv[1], argv[i]);
	return argc > 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
