/* Writes traces whose shape could make an analysis quadratic. Prints the number of events. */
#include "config.h"

#include <inttypes.h>
#include <stdio.h>
#include <tests/support/script.h>

enum { FIRST_TID = 1000, STEP_NS = 1000 };

/* One thread wakes @n others, which then run in turn. */
static void write_thundering_herd(Script *script, int n)
{
	uint64_t time = 0;
	for (int round = 0; round < 10; round++) {
		script_switch(script, time += STEP_NS, 0, FIRST_TID, SCRIPT_SLEEPING);
		for (int i = 1; i <= n; i++)
			script_wakeup(script, time += STEP_NS, 0, FIRST_TID + i, 0);
		for (int i = 1; i <= n; i++)
			script_switch(script, time += STEP_NS, 0, FIRST_TID + i, SCRIPT_SLEEPING);
	}
}

/* @n event types, with a few events each. */
static void write_event_types(Script *script, int n)
{
	for (int i = 0; i < 10 * n; i++) {
		g_autofree char *name = g_strdup_printf("test:event_%d", i % n);
		script_event(script, (uint64_t)(i + 1) * STEP_NS, 0, name, "n:i32", VALUES({ i }));
	}
}

static const struct {
	const char *name, *format;
	void (*write)(Script *script, int n);
} shapes[] = {
	{ "thundering-herd", "perfetto", write_thundering_herd },
	{ "event-types", "lttng", write_event_types },
};

int main(int argc, char **argv)
{
	guint64 n;
	bool is_valid = argc == 4 && g_ascii_string_to_unsigned(argv[2], 10, 1, 10000000, &n, NULL);
	for (size_t i = 0; is_valid && i < G_N_ELEMENTS(shapes); i++) {
		if (!g_str_equal(shapes[i].name, argv[1]))
			continue;
		g_autoptr(Script) script =
			script_new(argv[3], &(WriterOptions){ .version = shapes[i].format });
		shapes[i].write(script, (int)n);
		script_finish(script);
		printf("%" PRIu64 " events\n", script_totals(script)->events);
		return 0;
	}
	g_printerr("usage: make-shape SHAPE N PATH; the shapes are:\n");
	for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
		g_printerr("  %s\n", shapes[i].name);
	return 2;
}
