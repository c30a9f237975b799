/* The modules report and symbols, and the names and mappings that state keeps for them. */
#include "config.h"

#include <tests/support/cli.h>
#include <tests/support/perf-writer.h>
#include <tests/support/suite.h>

#define KERNEL UINT64_C(0xffffffff81000000)

static Recording *new_recording(const RecordingOptions *options)
{
	Recording *r = recording_new(options);
	recording_event(r, &(RecordedEvent){ .name = "tick", .more = RECORDED_CALLCHAIN });
	return r;
}

static void hit(Recording *r, uint64_t time, int pid, int tid, uint64_t ip)
{
	recording_sample(r,
			 &(RecordedSample){
				 .time = time, .pid = pid, .tid = tid, .ip = ip, .in_kernel = ip >= KERNEL });
}

/* Gives the rows of the report, less the event, with @options. In them, perf.data is @r. */
static Run *report(Recording *r, const char *directory, const char *options)
{
	g_free(recording_save(r, directory));
	g_autofree char *command = g_strdup_printf(
		"HOME=. lttv -m report --format csv --table report %s -t perf.data >out; "
		"status=$?; tr -d '\\r' <out | sed 1d | cut -d, -f3- | LC_ALL=C sort; exit $status",
		options);
	return run_shell(directory, command);
}

static void names_follow_time(Recording *r)
{
	hit(r, 30, 7, 7, 1);
	hit(r, 10, 7, 7, 1);
	recording_comm(r, 20, 7, 7, "new");
	hit(r, 40, 7, 8, 1);
	hit(r, 50, 0, 0, 1);
}

static void children_inherit(Recording *r)
{
	recording_comm(r, 0, 7, 7, "sh");
	recording_mmap(r, 0, 7, 0x1000, 0x1000, 0, "/sh");
	recording_fork(r, 10, 9, 9, 7);
	recording_fork(r, 11, 7, 8, 7);
	recording_mmap(r, 12, 7, 0x1000, 0x1000, 0, "/later");
	hit(r, 20, 9, 9, 0x1000);
	hit(r, 21, 7, 8, 0x1000);
}

static void exit_forgets_nothing(Recording *r)
{
	recording_comm(r, 0, 7, 7, "gone");
	recording_mmap(r, 0, 7, 0x1000, 0x1000, 0, "/gone");
	recording_exit(r, 10, 7, 7);
	hit(r, 20, 7, 7, 0x1000);
}

static void tid_is_used_again(Recording *r)
{
	exit_forgets_nothing(r);
	recording_comm(r, 25, 1, 1, "init");
	recording_fork(r, 30, 7, 7, 1);
	hit(r, 40, 7, 7, 0x1000);
}

static void mapping_is_split(Recording *r)
{
	recording_mmap(r, 1, 7, 0x1000, 0x3000, 0, "/old");
	recording_mmap(r, 2, 7, 0x2000, 0x1000, 0, "/new");
	for (uint64_t ip = 0xfff; ip < 0x5000; ip += 0x1000)
		hit(r, ip, 7, 7, ip);
}

static void mode_picks_the_mappings(Recording *r)
{
	recording_mmap(r, 0, -1, 0, UINT64_MAX, 0, "[bpf]");
	recording_mmap(r, 0, -1, 0x3000, 0x1000, 0, "/ext4.ko");
	recording_mmap(r, 0, -1, 0x1000, UINT64_MAX - 0x1000, 0, "[kernel.kallsyms]_text");
	recording_mmap(r, 0, 7, 0x1000, 0x1000, 0, "/sh");
	hit(r, 1, 7, 7, 0x1000);
	hit(r, 2, 7, 7, 0x3000);
	for (uint64_t ip = 0x1000; ip <= 0x5000; ip += 0x2000)
		recording_sample(
			r, &(RecordedSample){ .time = ip, .pid = 7, .tid = 7, .ip = ip, .in_kernel = true });
}

/* The rows are samples, period, comm, tid and dso. */
static const struct {
	void (*record)(Recording *r);
	const char *rows;
} stories[] = {
	{ names_follow_time,
	  "1,1,:7,7,[unknown]\n1,1,:8,8,[unknown]\n1,1,new,7,[unknown]\n1,1,swapper,0,[unknown]\n" },
	{ children_inherit, "1,1,sh,8,/later\n1,1,sh,9,/sh\n" },
	{ exit_forgets_nothing, "1,1,gone,7,/gone\n" },
	{ tid_is_used_again, "1,1,gone,7,/gone\n1,1,init,7,[unknown]\n" },
	{ mapping_is_split, "1,1,:7,7,/new\n2,2,:7,7,/old\n2,2,:7,7,[unknown]\n" },
	{ mode_picks_the_mappings,
	  "1,1,:7,7,/ext4.ko\n1,1,:7,7,/sh\n1,1,:7,7,[unknown]\n2,2,:7,7,[kernel.kallsyms]\n" },
};

START_TEST(test_story)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Recording) r = new_recording(NULL);
	stories[_i].record(r);
	g_autoptr(Run) run = report(r, directory, "--sort comm,tid,dso");
	assert_status(run, 0);
	assert_same_text(run->out, stories[_i].rows);
	ck_assert_str_eq(run->err, "");
}
END_TEST

/* main calls walk, which calls itself, and then leaf: 30 in leaf, 10 in main. The table is
 * of another boot. */
START_TEST(test_children)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_file(directory, "kallsyms",
		   "\xef\xbb\xbf"
		   "1000 T _text\r\n1100 T main \r\n1200 t walk\r\n1300 t leaf\r\n",
		   -1);
	g_autoptr(Recording) r = new_recording(NULL);
	recording_mmap(r, 0, -1, KERNEL, 0x1000, KERNEL, "[kernel.kallsyms]_text");
	recording_sample(r, &(RecordedSample){ .time = 1,
					       .ip = KERNEL + 0x300,
					       .period = 30,
					       .in_kernel = true,
					       .callchain = { CHAIN_KERNEL, KERNEL + 0x300, KERNEL + 0x210,
							      KERNEL + 0x220, KERNEL + 0x110 } });
	recording_sample(
		r, &(RecordedSample){ .time = 2, .ip = KERNEL + 0x100, .period = 10, .in_kernel = true });
	g_free(recording_save(r, directory));
	g_autoptr(Run) run = run_shell(
		directory, "lttv -m report --sort symbol --children --kallsyms kallsyms -t perf.data");
	assert_status(run, 0);
	ck_assert_msg(g_regex_match_simple("tick +2 +40\n.*100.00% +25.00% +1 +main\n *75.00% +75.00% +1 "
					   "+leaf\n *75.00% +0.00% +0 +walk\n",
					   run->out, G_REGEX_DOTALL, 0),
		      "%s", run->out);
}
END_TEST

static const struct {
	const char *options, *rows;
} jit_names[] = {
#if defined(HAVE_LIBIBERTY) || defined(HAVE_CXA_DEMANGLE)
	{ "--sort symbol --symfs .", "1,1,LazyCompile: run a.js\n1,1,[unknown]\n1,1,ns::f(int)\n" },
#endif
	{ "--sort symbol --symfs . --no-demangle",
	  "1,1,LazyCompile: run a.js\n1,1,[unknown]\n1,1,_ZN2ns1fEi\n" },
};

START_TEST(test_jit_map)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_file(directory, "tmp/perf-7.map", "1000 10 LazyCompile: run a.js \r\n0x9000 0x10 _ZN2ns1fEi\n",
		   -1);
	g_autoptr(Recording) r = new_recording(NULL);
	recording_mmap(r, 0, 7, 0x1000, 0x1000, 0x1000, "//anon");
	hit(r, 1, 7, 8, 0x100f);
	hit(r, 2, 7, 8, 0x1010);
	hit(r, 3, 7, 8, 0x9000);
	g_autoptr(Run) run = report(r, directory, jit_names[_i].options);
	assert_same_text(run->out, jit_names[_i].rows);
}
END_TEST

/* The answer that is kept for a process without a map must not serve one that has a map. */
START_TEST(test_unmapped_addresses_of_two_processes)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_file(directory, "tmp/perf-7.map", "9000 10 run\n", -1);
	g_autoptr(Recording) r = new_recording(NULL);
	const struct {
		int pid;
		uint64_t ip;
	} hits[] = {
		{ 9, 0x9000 }, { 9, 0x9000 }, { 7, 0x5000 }, { 7, 0x9000 }, { 9, 0x9000 }, { 7, 0x9001 }
	};
	for (size_t i = 0; i < G_N_ELEMENTS(hits); i++)
		hit(r, i + 1, hits[i].pid, hits[i].pid, hits[i].ip);
	g_autoptr(Run) run = report(r, directory, "--sort symbol --symfs .");
	assert_same_text(run->out, "2,2,run\n4,4,[unknown]\n");
}
END_TEST

/* simpleperf's FILE feature, and the same as FILE2: /app has "hot" at 0x5100, and 0x5000 lies at its offset
 * 0x2000. */
static const struct {
	unsigned feature;
	size_t size;
	const char *entry;
} embedded[] = {
	{ 128, 45,
	  "/app\0"
	  "\2\0\0\0"
	  "\0\x50\0\0\0\0\0\0"
	  "\1\0\0\0"
	  "\0\x51\0\0\0\0\0\0"
	  "\x10\0\0\0"
	  "hot\0"
	  "\0\x20\0\0\0\0\0\0" },
	{ 132, 30,
	  "\x0a\4/app"
	  "\x10\2"
	  "\x18\x80\xa0\1"
	  "\x22\x0b\x08\x80\xa2\1\x10\x10\x1a\3hot"
	  "\x32\3\x08\x80\x40" },
};

START_TEST(test_embedded_symbols)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Recording) r = new_recording(NULL);
	g_autoptr(GString) bytes = g_string_new(NULL);
	recording_put(r, bytes, embedded[_i].size, 4);
	recording_feature(r, embedded[_i].feature,
			  g_string_append_len(bytes, embedded[_i].entry, (gssize)embedded[_i].size));
	recording_mmap(r, 0, 7, 0x70000, 0x3000, 0x1000, "/app");
	recording_mmap(r, 0, 7, 0x70000, 0x1000, 0, "/other"); // the rest of /app keeps its place in the file
	hit(r, 1, 7, 7, 0x71100);
	hit(r, 2, 7, 7, 0x71110);
	g_autoptr(Run) run = report(r, directory, "--sort symbol");
	assert_status(run, 0);
	assert_same_text(run->out, "1,1,[unknown]\n1,1,hot\n");
}
END_TEST

#ifdef HAVE_ELF
enum {
	RIGHT_ID = 0x11,
	WRONG_ID = 0x22
}; // each byte of it; the Makefile links tests/modules/hot with the first

static const struct {
	uint8_t id;
	const char *host, *place, *options;
	const char *message; // NULL: the function is found
} programs[] = {
	{ RIGHT_ID, "elsewhere", "root/opt/hot", "--symfs root", NULL },
	{ RIGHT_ID, NULL, ".debug/.build-id/11/11111111111111111111111111111111111111/elf", "", NULL },
	{ 0, "elsewhere", "root/opt/hot", "--symfs root", NULL },
	{ 0, NULL, NULL, "", NULL },
	{ 0, "elsewhere", NULL, "", "recorded on another machine" },
	{ WRONG_ID, NULL, "root/opt/hot", "--symfs root", "/opt/hot: the build id is not the recorded one" },
	{ RIGHT_ID, NULL, "root/other", "--symfs root", "/opt/hot: not found" },
};

/* The program tells where its hot function ran, and how that was mapped. */
static void record_hot(Recording *r, const char *path)
{
	g_autoptr(Run) run = RUN(in_build("tests/modules/hot"));
	assert_status(run, 0);
	char *rest = run->out;
	uint64_t numbers[4];
	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
		numbers[i] = g_ascii_strtoull(rest, &rest, 16);
	recording_mmap(r, 0, 7, numbers[1], numbers[2] - numbers[1], numbers[3], path);
	hit(r, 1, 7, 7, numbers[0] + 4);
}

START_TEST(test_hot_function)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Recording) r = new_recording(NULL);
	const char *path = programs[_i].place ? "/opt/hot" : in_build("tests/modules/hot");
	record_hot(r, path);
	size_t size;
	g_autofree char *program = read_file(in_build("tests/modules"), "hot", &size);
	if (programs[_i].place)
		write_file(directory, programs[_i].place, program, (gssize)size);
	uint8_t id[20];
	recording_build_id(r, path, memset(id, programs[_i].id, sizeof id));
	if (programs[_i].host) {
		g_autoptr(GString) host = g_string_new(NULL);
		recording_put(r, host, strlen(programs[_i].host), 4);
		recording_feature(r, 3, g_string_append(host, programs[_i].host));
	}
	g_autofree char *options = g_strconcat("--sort symbol ", programs[_i].options, NULL);
	g_autoptr(Run) run = report(r, directory, options);
	assert_status(run, 0);
	assert_same_text(run->out, programs[_i].message ? "1,1,[unknown]\n" : "1,1,burn_cycles\n");
	if (programs[_i].message)
		assert_one_message(run, programs[_i].message);
}
END_TEST
#endif

static const struct {
	RecordingOptions options;
	const char *command;
	int status;
	const char *out, *message;
} commands[] = {
	{ { .pipe = true }, "cat perf.data | lttv -m report -t -", 0, "100.00%", NULL },
	{ { .killed = true },
	  "lttv -m report -t perf.data",
	  3,
	  "100.00%",
	  "perf.data: offset 320: .*killed" },
	{ { .pipe = true }, "head -c -1 perf.data | lttv -m report -t -", 3, "", "truncated" },
	{ { .pipe = true },
	  "(cat perf.data; echo '[ perf record: Woken up 1 times ]') | lttv -m report -t -",
	  0,
	  "100.00%",
	  NULL },
	{ { .pipe = false },
	  "lttv -m report --sort dso,symbl -t perf.data",
	  2,
	  "",
	  "'symbl'.*did you mean symbol" },
	{ { .pipe = false }, "lttv -m report --kallsyms none -t perf.data", 1, "", "none" },
	{ { .pipe = false }, "lttv -m report --symfs none -t perf.data", 1, "", "none: no such directory" },
};

START_TEST(test_command)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Recording) r = new_recording(&commands[_i].options);
	hit(r, 1, 7, 7, 1);
	g_free(recording_save(r, directory));
	g_autoptr(Run) run = run_shell(directory, commands[_i].command);
	assert_status(run, commands[_i].status);
	assert_contains(run->out, commands[_i].out);
	if (commands[_i].message)
		ck_assert_msg(g_regex_match_simple(commands[_i].message, run->err, 0, 0), "%s", run->err);
	else
		ck_assert_str_eq(run->err, "");
}
END_TEST

START_TEST(test_no_samples)
{
	g_autoptr(Run) run = LTTV("-m", "report", "-t", SAMPLE_TRACE);
	assert_status(run, 0);
	assert_one_message(run, "no samples.*stats");
}
END_TEST

/* perf report counts 800 samples in the sample recording. */
START_TEST(test_real_recording)
{
	g_autoptr(Run) run = LTTV("-m", "report", "--format", "csv", "--table", "sampled", "-t",
				  in_source("doc/sample-perf.data"));
	assert_status(run, 0);
	assert_contains(run->out, "cpu-clock,800,1603206400");
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_story, stories);
	tcase_add_test(tests, test_children);
	ADD_ROWS(tests, test_jit_map, jit_names);
	tcase_add_test(tests, test_unmapped_addresses_of_two_processes);
	ADD_ROWS(tests, test_embedded_symbols, embedded);
#ifdef HAVE_ELF
	ADD_ROWS(tests, test_hot_function, programs);
#endif
	ADD_ROWS(tests, test_command, commands);
	tcase_add_test(tests, test_no_samples);
	tcase_add_test(tests, test_real_recording);
}
