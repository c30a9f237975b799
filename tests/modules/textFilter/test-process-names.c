/* --comm matches the full name of a process, where the trace has one. */
#include <tests/support/rows.h>
#include <tests/support/script.h>
#include <tests/support/suite.h>

static const struct {
	const char *option;
	int64_t cpu_ns; // each thread runs for another power of two
} selections[] = {
	{ "--comm=com.example.longname.app", 100 + 200 },
	{ "--comm=com.example.lon", 100 },
	{ "--comm=RenderThread", 200 + 800 },
	{ "--comm=logd", 400 },
};

START_TEST(test_comm)
{
	static const struct {
		int tid, pid;
		const char *name;
	} threads[] = { { 10, 10, "com.example.longname.app" },
			{ 11, 10, "RenderThread" },
			{ 20, 20, "logd" },
			{ 21, 20, "RenderThread" } };
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *path = g_build_filename(directory, "t", NULL);
	g_autoptr(Script) script = script_new(path, &(WriterOptions){ .version = "perfetto" });
	uint64_t time = 1000;
	for (size_t i = 0; i < G_N_ELEMENTS(threads); time += 100 << i++) {
		script_dump_thread(script, 0, 0, threads[i].tid, threads[i].pid, 1, threads[i].name);
		script_switch(script, time, 0, threads[i].tid, SCRIPT_SLEEPING);
	}
	script_switch(script, time, 0, 0, SCRIPT_SLEEPING);
	script_finish(script);

	g_autoptr(Rows) rows = ROWS("threads", "-m", "stats", selections[_i].option, path);
	ck_assert_int_eq(rows_sum(rows, "cpu_ns"), selections[_i].cpu_ns);
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_comm, selections);
}
