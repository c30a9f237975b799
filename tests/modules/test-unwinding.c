/* DWARF unwinding: of stacks that are written by hand for each architecture, and of a real recording. */
#include "config.h"

#include "profiles.h"

#ifdef HAVE_DW

enum { BASE = 0x70000000, STACK = 0x7000, HAS_REGISTERS_AND_STACK = 3 << 12 };
enum {
	START = BASE + 0x10000,
	OUTER = START + 0x100,
	LEAF = START + 0x200,
	BARE = START + 0x300,
	JIT = 0x1000
};

#define FUNCTION(name, offset, rules) \
	".org " #offset "\n.type " #name ",%function\n" #name ":\n" rules ".skip 32\n.size " #name ",32\n"
#define WITH_CFI(name, offset, rules) FUNCTION(name, offset, ".cfi_startproc\n" rules) ".cfi_endproc\n"

/* start() calls outer(), which finds its frame through a register that leaf() has saved and overwritten. */
static const char x86_64[] =
	WITH_CFI(start, 0, ".cfi_undefined rip\n") WITH_CFI(outer, 0x100, ".cfi_def_cfa rbx, 16\n")
		WITH_CFI(leaf, 0x200, ".cfi_def_cfa_offset 16\n.cfi_offset rbx, -16\n")
			FUNCTION(bare, 0x300, "");

/* leaf() has no frame. outer() has signed its return address. */
static const char arm64[] = WITH_CFI(start, 0, ".cfi_undefined x30\n")
	WITH_CFI(outer, 0x100,
		 ".cfi_negate_ra_state\n.cfi_def_cfa x29, 16\n.cfi_offset x29, -16\n.cfi_offset x30, -8\n")
		WITH_CFI(leaf, 0x200, "");

static const struct {
	const char *arch, *source;
	uint64_t mask, registers[4]; // x86: bx, bp, sp, ip. Arm: x29, x30, sp, pc
	uint64_t ip, valid, stack[4];
	const char *stacks, *message;
} samples[] = {
#define X86(rules) "x86_64", rules, 0x1c2
	{ X86(x86_64),
	  { 0, 0, STACK, LEAF },
	  LEAF,
	  32,
	  { STACK + 16, OUTER + 8, 0, START + 8 },
	  "app;start;outer;leaf 1\n" },
	{ X86(x86_64),
	  { 0, 0, STACK, LEAF },
	  KERNEL,
	  32,
	  { STACK + 16, OUTER + 8, 0, START + 8 },
	  "app;start;outer;leaf;[unknown] 1\n" },
	// A call that is its function's last instruction returns to what follows.
	{ X86(x86_64),
	  { 0, 0, STACK, LEAF },
	  LEAF,
	  32,
	  { STACK + 16, OUTER + 32, 0, START + 8 },
	  "app;start;outer;leaf 1\n" },
	{ X86(x86_64),
	  { 0, 0, STACK, LEAF },
	  LEAF,
	  24,
	  { STACK + 16, OUTER + 8, 0, START + 8 },
	  "app;outer;leaf 1\n",
	  "1 of 1 stacks \\(100.00%\\).*deeper than its copy" },
	{ X86(x86_64),
	  { 0, 0, STACK, LEAF },
	  LEAF,
	  32,
	  { 0, BARE + 8 },
	  "app;bare;leaf 1\n",
	  "no unwind information, first in /app" },
	{ X86(x86_64),
	  { 0, 0, STACK, LEAF },
	  LEAF,
	  32,
	  { STACK, OUTER + 8 },
	  "app;outer;leaf 1\n",
	  "no unwind information" }, // a loop
	{ X86(x86_64), { 0, STACK, STACK, JIT }, JIT, 32, { 0, START + 8 }, "app;start;[anon] 1\n" },
	{ "aarch64",
	  arm64,
	  UINT64_C(0xf) << 29,
	  { STACK + 16, OUTER + 8, STACK, LEAF },
	  LEAF,
	  32,
	  { 0, 0, 0, UINT64_C(0x2b) << 48 | (START + 8) },
	  "app;start;outer;leaf 1\n" },
	{ "riscv64", NULL, 0xf, { 0 }, JIT, 32, { 0 }, "app;[anon] 1\n", "only 64-bit x86 and Arm" },
};

static void assemble(const char *directory, const char *name, const char *arch, const char *source)
{
	write_file(directory, "code.s", source, -1);
	g_autofree char *command =
		g_strdup_printf("clang --target=%s-linux-gnu -c code.s && ld.lld -shared -z "
				"max-page-size=0x10000 -z separate-code -o %s code.o",
				arch, name);
	g_autoptr(Run) built = run_shell(directory, command);
	assert_status(built, 0);
}

static Recording *begin_recording(const char *machine, uint64_t register_mask)
{
	Recording *r = recording_new(NULL);
	recording_event(
		r, &(RecordedEvent){ "tick", .more = HAS_REGISTERS_AND_STACK, .registers = register_mask });
	g_autoptr(GString) arch = g_string_new(NULL);
	recording_put(r, arch, strlen(machine), 4);
	recording_feature(r, FEATURE_ARCH, g_string_append(arch, machine));
	recording_comm(r, 0, PID, PID, "app");
	recording_mmap(r, 0, PID, BASE, 1 << 20, 0, "/app");
	recording_mmap(r, 0, PID, JIT, 0x1000, 0, "//anon");
	return r;
}

static GString *stack_copy(const Recording *r, const uint64_t registers[4], const uint64_t *stack,
			   size_t n_words, uint64_t valid)
{
	GString *tail = put_words(r, PUT_WORDS(r, g_string_new(NULL), 2), registers, 4);
	return PUT_WORDS(r, put_words(r, PUT_WORDS(r, tail, n_words * 8), stack, n_words), valid);
}

static Run *fold_copies(const char *directory, int row, unsigned copies)
{
	if (samples[row].source)
		assemble(directory, "app", samples[row].arch, samples[row].source);
	g_autoptr(Recording) r = begin_recording(samples[row].arch, samples[row].mask);
	for (unsigned time = 1; time <= copies; time++)
		add_sample(r, 0, time, samples[row].ip,
			   stack_copy(r, samples[row].registers, samples[row].stack, 4, samples[row].valid));
	return fold(r, directory, "--jobs 3");
}

START_TEST(test_written_stack)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Run) run = fold_copies(directory, _i, 1);
	assert_folded(run, samples[_i].stacks, samples[_i].message);
}
END_TEST

/* Once the rules are cached, the worker threads walk the stacks. */
START_TEST(test_repeated_stack)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Run) run = fold_copies(directory, _i, 1000);
	g_autoptr(GString) stacks = g_string_new(samples[_i].stacks),
			   message = g_string_new(samples[_i].message);
	g_string_replace(stacks, " 1\n", " 1000\n", 1);
	g_string_replace(message, "1 of 1 ", "1000 of 1000 ", 1);
	assert_folded(run, stacks->str, samples[_i].message ? message->str : NULL);
}
END_TEST

/* At the addresses of start(), outer() and leaf(), with other frames. */
static const char other_x86_64[] = WITH_CFI(first, 0, ".cfi_undefined rip\n") WITH_CFI(recurse, 0x100, "")
	WITH_CFI(last, 0x200, ".cfi_def_cfa_offset 32\n");

/* A walk that was made in advance must not outlive its mappings: neither their file nor its offset. */
START_TEST(test_code_is_replaced_between_samples)
{
	static const struct {
		const char *file;
		uint64_t offset;
	} mappings[] = { { "/app", 0 }, { "/other", 0 }, { "/app", 0 }, { "/app", BARE - LEAF } };
	g_autoptr(TempDir) directory = temp_dir_new();
	assemble(directory, "app", "x86_64", x86_64);
	assemble(directory, "other", "x86_64", other_x86_64);
	g_autoptr(Recording) r = begin_recording("x86_64", samples[0].mask);
	for (unsigned i = 0; i < 4000; i++) {
		if (i % 100 == 0)
			recording_mmap(r, 2 * i + 1, PID, BASE, 1 << 20, mappings[i / 100 % 4].offset,
				       mappings[i / 100 % 4].file);
		add_sample(r, 0, 2 * i + 2, LEAF,
			   stack_copy(r, samples[0].registers, samples[0].stack, 4, 32));
	}
	g_autoptr(Run) run = fold(r, directory, _i ? "--jobs 3" : "--jobs 1");
	assert_folded(run, "app;bare 1000\napp;first;last 1000\napp;start;outer;leaf 2000\n",
		      "1000 of 4000 stacks .*no unwind information");
}
END_TEST

START_TEST(test_stack_is_deeper_than_a_walk)
{
	enum { DEPTH = 300 };
	g_autoptr(TempDir) directory = temp_dir_new();
	assemble(directory, "app", "x86_64", other_x86_64);
	uint64_t stack[DEPTH];
	g_autoptr(GString) expected = g_string_new("app;first");
	for (size_t i = 0; i < DEPTH; i++) {
		stack[i] = i + 1 < DEPTH ? OUTER + 8 : START + 8;
		g_string_append(expected, ";recurse");
	}
	g_autoptr(Recording) r = begin_recording("x86_64", samples[0].mask);
	for (unsigned time = 1; time <= 600; time++)
		add_sample(r, 0, time, OUTER,
			   stack_copy(r, (uint64_t[]){ 0, 0, STACK, OUTER }, stack, DEPTH, sizeof stack));
	g_autoptr(Run) run = fold(r, directory, "--jobs 3");
	assert_folded(run, g_string_append(expected, " 600\n")->str, NULL);
}
END_TEST

#define RECORD "perf record -q -e cpu-clock:u -F 2000 --call-graph dwarf"

/* Finds the line of @symbol in a report. @line is a pattern with SYMBOL, and a group for each number. */
static void read_pair(const char *report, const char *line, const char *symbol, double shares[2])
{
	g_autoptr(GString) pattern = g_string_new(line);
	g_autofree char *escaped = g_regex_escape_string(symbol, -1);
	g_string_replace(pattern, "SYMBOL", escaped, 1);
	g_autoptr(GRegex) regex = g_regex_new(pattern->str, G_REGEX_MULTILINE, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	ck_assert_msg(g_regex_match(regex, report, 0, &match), "no %s in: %.1500s", symbol, report);
	for (int i = 0; i < 2; i++) {
		g_autofree char *number = g_match_info_fetch(match, i + 1);
		shares[i] = number ? g_ascii_strtod(number, NULL) : 0;
	}
}

/* The children's and the own share, as either tool prints them. */
static void read_shares(const char *report, const char *symbol, double shares[2])
{
	read_pair(report, "^ *([0-9.]+)% +([0-9.]+)% +\\S+ +SYMBOL *$", symbol, shares);
}

static TempDir *record_workload(const char *options)
{
	TempDir *directory = temp_dir_new();
	g_autofree char *command = g_strdup_printf(
		"cc -O2 -g -fomit-frame-pointer -o workload '%s' && objcopy --only-keep-debug workload "
		"workload.debug && "
		"objcopy --strip-all --add-gnu-debuglink=workload.debug workload && HOME=$PWD " RECORD
		" -o perf.data %s ./workload 1",
		in_source("tests/modules/workload.c"), options);
	g_autoptr(Run) run = run_shell(directory, command);
	assert_status(run, 0);
	return directory;
}

START_TEST(test_agrees_with_perf)
{
	g_autoptr(TempDir) directory = record_workload("");
	g_autoptr(Run) ours =
		run_shell(directory, "HOME=$PWD lttv -m report --children --sort symbol --top 0 perf.data");
	g_autoptr(Run) theirs = run_shell(directory, "HOME=$PWD DEBUGINFOD_URLS= perf report -i perf.data "
						     "--stdio --children --no-inline -g none --sort sym");
	static const char *const functions[] = { "main",	 "descend",    "heavy",
						 "medium",	 "light",      "sort_keys",
						 "compare_keys", "read_clock", "handle_signal" };
	for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
		double our[2], their[2];
		read_shares(ours->out, functions[i], our);
		read_shares(theirs->out, functions[i], their);
		ck_assert_msg(ABS(our[0] - their[0]) <= 1 && ABS(our[1] - their[1]) <= 1,
			      "%s: %g%% and %g%%, not %g%% and %g%%", functions[i], our[0], our[1], their[0],
			      their[1]);
	}
	double heavy[2], medium[2], light[2], inlined[2];
	read_shares(ours->out, "heavy", heavy);
	read_shares(ours->out, "medium", medium);
	read_shares(ours->out, "light", light);
	read_shares(ours->out, "scramble (inlined)", inlined);
	ck_assert(heavy[1] > medium[1] && medium[1] > light[1]);
	ck_assert_double_ge(inlined[0], heavy[1] + medium[1] + light[1]);
}
END_TEST

/* perf diff shows the base's share of each function, and the change in points. */
START_TEST(test_changes_agree_with_perf_diff)
{
	g_autoptr(TempDir) directory = record_workload("");
	g_autoptr(Run) ours =
		run_shell(directory, "export HOME=$PWD; " RECORD " -o new.data ./workload 0.2 && "
				     "lttv -q -m report --sort symbol --top 0 --compare perf.data new.data");
	g_autoptr(Run) theirs =
		run_shell(directory, "HOME=$PWD DEBUGINFOD_URLS= perf diff --sort symbol perf.data new.data");
	static const char *const functions[] = { "heavy", "medium", "light" };
	for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
		double our[2], their[2];
		read_pair(ours->out, "^ *SYMBOL +([0-9.]+)% +[0-9.]+% +([-+]?[0-9.]+)", functions[i], our);
		read_pair(theirs->out, "^ *([0-9.]+)% +([-+][0-9.]+)?%? +\\S+ +SYMBOL *$", functions[i],
			  their);
		ck_assert_double_eq_tol(our[0], their[0], 0.015);
		ck_assert_double_eq_tol(our[1], their[1], 0.015);
	}
}
END_TEST

/* No build id is recorded for the vDSO, and its samples must still reach main(). */
START_TEST(test_vdso_without_build_id)
{
	g_autoptr(TempDir) directory = record_workload("--buildid-mmap");
	g_autoptr(Run) run = run_shell(directory, "HOME=$PWD lttv -m flameGraph --folded perf.data");
	assert_lacks(run->err, "[vdso]");
	ck_assert(g_regex_match_simple(";main;.*;read_clock;", run->out, 0, 0));
	ck_assert(g_regex_match_simple(";main;.*;handle_signal;scramble ", run->out, 0, 0));
}
END_TEST

void add_tests(TCase *tests)
{
	if (can_run("the tests of written stacks", "command -v clang && command -v ld.lld")) {
		ADD_ROWS(tests, test_written_stack, samples);
		ADD_ROWS(tests, test_repeated_stack, samples);
		tcase_add_loop_test(tests, test_code_is_replaced_between_samples, 0, 2);
		tcase_add_test(tests, test_stack_is_deeper_than_a_walk);
	}
	ADD_IF(tests, test_agrees_with_perf, RECORD " -N -o - true >/dev/null");
	ADD_IF(tests, test_changes_agree_with_perf_diff, RECORD " -N -o - true >/dev/null");
	ADD_IF(tests, test_vdso_without_build_id, RECORD " -N --buildid-mmap -o - true >/dev/null");
}

#else

void add_tests(G_GNUC_UNUSED TCase *tests)
{
	can_run("the tests of unwinding", "false # built without libdw");
}

#endif
