/* Writes profiles with very many mappings. Prints the number of events. */
#include "config.h"

#include <glib/gstdio.h>
#include <tests/support/perf-writer.h>

enum { PARENT = 1000, PAGE = 4096 };

static uint64_t address_of(unsigned mapping)
{
	return UINT64_C(0x7f0000000000) - (uint64_t)mapping * 2 * PAGE;
}

/* Each is below the one before, which is how mmap() places them. Returns: the number of events. */
static unsigned write_mappings(Recording *r, unsigned n)
{
	for (unsigned i = 0; i < n; i++) {
		recording_mmap(r, 2 * i + 1, PARENT, address_of(i), PAGE, 0, "//anon");
		recording_sample(r, &(RecordedSample){ .time = 2 * i + 2,
						       .pid = PARENT,
						       .tid = PARENT,
						       .ip = address_of(i / 2) });
	}
	return 2 * n;
}

/* Three children for every twenty mappings. Each changes one, so it cannot share them all. */
static unsigned write_forks(Recording *r, unsigned n)
{
	uint64_t time = write_mappings(r, n);
	for (unsigned i = 1; i <= n * 3 / 20; i++) {
		int pid = PARENT + (int)i;
		recording_fork(r, ++time, pid, pid, PARENT);
		recording_mmap(r, ++time, pid, address_of(i), PAGE, 0, "/child");
		recording_sample(
			r, &(RecordedSample){ .time = ++time, .pid = pid, .tid = pid, .ip = address_of(i) });
	}
	return (unsigned)time;
}

int main(int argc, char **argv)
{
	guint64 n;
	if (argc != 4 || !g_ascii_string_to_unsigned(argv[2], 10, 1, 10000000, &n, NULL) ||
	    (!g_str_equal(argv[1], "mappings") && !g_str_equal(argv[1], "forks"))) {
		g_printerr("usage: make-profile mappings|forks N PATH\n");
		return 2;
	}
	g_autoptr(Recording) r = recording_new(NULL);
	recording_event(r, &(RecordedEvent){ .name = "tick" });
	unsigned events = (g_str_equal(argv[1], "forks") ? write_forks : write_mappings)(r, (unsigned)n);
	g_autofree char *directory = g_path_get_dirname(argv[3]), *saved = recording_save(r, directory);
	g_print("%u events\n", events);
	return g_rename(saved, argv[3]) != 0;
}
