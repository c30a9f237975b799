/* numpy loads what the module matrix writes, and finds the events of the dump in it. */
#include "config.h"

#include <stdio.h>
#include <tests/support/cli.h>
#include <tests/support/dat-writer.h>
#include <tests/support/suite.h>

static const char *python_with_numpy(void)
{
	static const char *const pythons[] = { "/usr/bin/python3", "python3" };
	for (size_t i = 0; i < G_N_ELEMENTS(pythons); i++) {
		g_autoptr(Run) run = RUN("env", pythons[i], "-c", "import numpy");
		if (run->status == 0)
			return pythons[i];
	}
	return NULL;
}

/* Runs @command beside "ltt" and "dat", the samples, and "odd", which has three events of awkward values. */
static Run *run_beside_traces(const char *command)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(DatWriter) writer = dat_writer_new(&(DatShape){ 0 });
	dat_format(writer, "demo", "one", 1,
		   DAT_FIELD("u64 big", 8, 8, 0) DAT_FIELD("char either[16]", 16, 16, 1), "\"\"");
	dat_format(writer, "demo", "two", 2,
		   DAT_FIELD("int either", 8, 4, 1) DAT_FIELD("int time", 12, 4, 1)
			   DAT_FIELD("u8 list[4]", 8, 4, 0),
		   "\"\"");
	dat_event(writer, 1, 1, 5, "8c", UINT64_MAX - 1, "caf\xc3\xa9 \xff!");
	dat_event(writer, 2, 2, 5, "44", -7, -8);
	dat_event(writer, 3, 1, 5, "8c", UINT64_C(3), "");
	const GByteArray *file = dat_finish(writer);
	write_file(directory, "odd", file->data, file->len);
	g_autofree char *doc = g_shell_quote(in_source("doc"));
	g_autofree char *line =
		g_strdup_printf("ln -s %s/sample ltt && ln -s %s/sample.dat dat && %s", doc, doc, command);
	return run_shell(directory, line);
}

/* The counts of the recording are trace-cmd's. */
static const struct {
	const char *selection, *options, *columns;
	const char *count; // NULL: more than none
} loads[] = {
	{ "-t ltt", "", "" },
	{ "-t ltt -t ltt", "--field next_pid --field next_pid", "next_pid=next_pid:i" },
	{ "-t ltt", "--thread-names", "comm=@comm:U" },
#ifdef HAVE_TRACEEVENT
	{ "-t odd", "--field 'list[0]' --field 'list[3]'", "'list[0]=list[0]:i' 'list[3]=list[3]:i'", "3\n" },
	{ "-t odd", "--field big --field either --field time", "big=big:u either=either:U field_time=time:i",
	  "3\n" },
	{ "-t odd --begin 0.000000002 --end 0.000000003", "", "", "1\n" },
	{ "-t odd --begin 5", "--field big", "big=big:i", "0\n" },
#ifdef HAVE_ZSTD
	{ "-t dat", "--field pid --field next_comm", "field_pid=pid:i next_comm=next_comm:U", "15709\n" },
	{ "-t dat", "--field 'args[4]' --field ret", "'args[4]=args[4]:u' ret=ret:i", "15709\n" },
	{ "-t dat", "--thread-names --field comm", "comm=comm:U thread_comm=@comm:U", "15709\n" },
	{ "-t dat -e event.name=sched_switch", "--field prev_state", "prev_state=prev_state:i", "873\n" },
#endif
#endif
};

START_TEST(test_numpy_finds_the_dump)
{
	g_autofree char *script = g_shell_quote(in_source("tests/modules/matrix-against-dump.py"));
	g_autofree char *command =
		g_strdup_printf("lttv -m matrix %s %s -o m.npz && lttv -m textDump --format json %s -o dump "
				"&& %s %s m.npz dump %s",
				loads[_i].selection, loads[_i].options, loads[_i].selection,
				python_with_numpy(), script, loads[_i].columns);
	g_autoptr(Run) run = run_beside_traces(command);
	assert_status(run, 0);
	if (loads[_i].count)
		ck_assert_str_eq(run->out, loads[_i].count);
	else
		ck_assert_int_gt(g_ascii_strtoll(run->out, NULL, 10), 0);
}
END_TEST

static const struct {
	const char *command;
	int status;
	const char *message;
} refusals[] = {
	{ "lttv -m matrix -t ltt --field next_pi -o m.npz", 2, "next_pi: no event.*did you mean next_pid" },
	{ "TMPDIR=missing lttv -m matrix -t ltt -o m.npz", 1, "missing" },
#ifdef HAVE_TRACEEVENT
	{ "lttv -m matrix -t odd --field list -o m.npz", 2, "not lists" },
	{ "lttv -m matrix -t odd --field 'list[4]' -o m.npz", 2, "no event has such a field" },
#endif
};

START_TEST(test_refusal_leaves_no_file)
{
	g_autofree char *command = g_strdup_printf("%s; status=$?; ls; exit $status", refusals[_i].command);
	g_autoptr(Run) run = run_beside_traces(command);
	assert_status(run, refusals[_i].status);
	assert_one_message(run, refusals[_i].message);
	ck_assert_str_eq(run->out, "dat\nltt\nodd\n");
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_refusal_leaves_no_file, refusals);
	if (python_with_numpy())
		ADD_ROWS(tests, test_numpy_finds_the_dump, loads);
	else
		puts("SKIPPED: loading the matrix needs numpy");
}
