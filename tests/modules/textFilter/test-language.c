#include "config.h"

#include "selection.h"
#include <tests/support/script.h>
#include <tests/support/suite.h>

#define LATE "1500000000"
#define LAST "5000000000"

static void write_processes(Script *script)
{
	script_dump_thread(script, 10, 0, 1, 1, 0, "init");
	script_dump_thread(script, 20, 0, 7, 7, 1, "bash");
	script_dump_thread(script, 30, 0, 8, 7, 1, "Web Content");
	script_dump_end(script, 40, 0);
	script_switch(script, 50, 0, 7, SCRIPT_PREEMPTED);
	script_switch(script, 60, 1, 8, SCRIPT_PREEMPTED);
	script_syscall_exit(script, 70, 0);
	script_syscall_exit(script, 80, 1);

	script_syscall_entry(script, 1001, 0, SCRIPT_OPEN);
	script_open(script, 1002, 0, 3, "/etc/a & \"b\"");
	script_read(script, 1003, 0, 3, 100);
	script_write(script, 1004, 1, 1, 100);
	script_open(script, 1005, 1, -2, "/tmp/x");
	script_fork(script, 1006, 0, 9, 9);
}

static TempDir *write_trace(void)
{
	TempDir *directory = temp_dir_new();
	g_autoptr(Script) script = script_new(directory, &(WriterOptions){ .full_timestamps = true });
	write_processes(script);
	Writer *writer = script_writer(script);
	WriterChannel *cpu = writer_channel(writer, "cpu");
	const WriterType *numbers =
		writer_type(writer, "my.numbers", "s:i64 u:u64 f:f32 d:f64 e:enum(RED GREEN=5) c:char");
	const WriterType *parts =
		writer_type(writer, "my.parts",
			    "bytes:text list:array(2 int) pair:struct(x:int y:int) word:string Word:int");
	writer_event(cpu, 1, 1500000000, numbers,
		     VALUES({ INT64_MIN }, { -1 }, { .real = 0.1 }, { .real = 1e20 }, { 5 }, { 'd' }));
	writer_event(cpu, 1, 2000000000, numbers,
		     VALUES({ -1 }, { 1 }, { .real = 2 }, { .real = -3 }, { 7 }, { 0 }));
	writer_event(cpu, 1, 5000000000, parts,
		     VALUES({ .text = "/bin/tar" }, { 4 }, { 5 }, { 6 }, { 7 }, { .text = "three" }, { 3 }));
	script_finish(script);
	return directory;
}

static const struct {
	const char *option, *value, *times;
} selections[] = {
	// The faults of the original.
	{ "-e", "event.name=open & state.pid=8 | event.name=read", "1003 1005" },
	{ "-e", "event.name=read | event.name=open & state.pid=8", "1003 1005" },
	{ "-e", "event.name=open ^ event.facility=fs & state.pid=8", "1002 1004" },
	{ "-e", "event.name=read | event.name=read ^ event.name=read", "1003" },
	{ "-e", "event.time=1.5", LATE },
	{ "-e", "event.time>1.000000005 & event.time<1.500000001", LATE },
	{ "-e", "event.tsc>4294967296", LAST },
	{ "-e", "event.tsc>=5000000000 & event.tsc<0xffffffffffffffff", LAST },
	{ "-e", "event.field.fs.read.fd=3", "1003" },
	{ "-e", "(state.process_name=\"Web Content\")&event.facility=fs", "1004 1005" },
	{ "-e", "event.name==read || event.name==write && state.cpu==1", "1003 1004" },
	// What it did right.
	{ "-e", "event.facility=fs & (event.name=read | event.name=write) & state.pid>0", "1003 1004" },
	{ "-e", " EVENT.Name = open\n& !{[ state.process_name = Web Content ]}", "1002" },
	{ "-e", "state.process_name=BASH", "" },
	{ "-e", "event.name=none", "" },
	{ "-e", "event.target_pid=9", "1006" },
	{ "-e", "event.target_pid=7", "1001 1002 1003" },
	{ "-e", "state.execution_mode=SYSCALL & state.execution_submode=open", "1001 1002 1003 1006" },
	{ "-e", "state.process_status!=RUN | state.thread_brand!=UNBRANDED | state.ppid!=1", "" },
	{ "-e", "state.insertion_time=30ns & state.creation_time<1us & event.time<1ms", "1004 1005" },
	{ "-e", "tracefile.name=/cpu & event.name=open", "1002 1005" },
	{ "-e", "tracefile.name=cpu_1 & event.name=open & trace.name~/*", "1005" },
	// Names.
	{ "-e", "event.name=fs.read | event.name=fs:write", "1003 1004" },
	{ "-e", "event.name~[rw]*[de]", "1003 1004" },
	{ "-e", "event.name!~'*s*'", "" },
	// Fields.
	{ "-e", "event.field.fd=3", "1002 1003" },
	{ "-e", "event.field.fd!=3", "1004 1005" },
	{ "-e", "event.field.open.FD<0", "1005" },
	{ "-e", "event.field.fd=0xfffffffe", "1005" },
	{ "-e", "event.field.word=three & event.field.Word=3", LAST },
	{ "-e", "!event.field.count=100 & event.facility=fs", "1002 1005" },
	{ "-e", "event.field.count>99.5 & event.field.count<100.5 & event.field.count!=100.1", "1003 1004" },
	{ "-e", "event.field.filename=\"/etc/a & \\\"\\x62\\\"\"", "1002" },
	{ "-e", "event.field.filename~/tmp/?", "1005" },
	{ "-e", "event.field.filename=/tmp", "" },
	{ "-e", "event.field.s=-9223372036854775808", LATE },
	{ "-e", "event.field.s=18446744073709551615 | event.field.u=-1", "" },
	{ "-e", "event.field.u>9223372036854775808", LATE },
	{ "-e", "event.field.f=0.1 & event.field.d>=1e20", LATE },
	{ "-e", "event.field.d<-2.5", "2000000000" },
	{ "-e", "event.field.e=GREEN & event.field.e=5 & event.field.e~G* & event.field.c=d", LATE },
	{ "-e", "event.field.e!=GREEN", "2000000000" },
	{ "-e", "event.field.bytes=/bin/tar & event.field.bytes~*tar", LAST },
	{ "-e", "event.field.list[1]=5 & event.field.pair.y=7", LAST },
	{ "-e", "event.field.list[2]!=0", "" },
	// The everyday options.
	{ "--tid", "7", "1001 1002 1003 1006" },
	{ "--tid", "1-6, 8", "1004 1005 " LATE " 2000000000 " LAST },
	{ "--pid", "8", "" },
	{ "--pid", "7", "1001 1002 1003 1004 1005 1006 " LATE " 2000000000 " LAST },
	{ "--comm", "init,bash", "1001 1002 1003 1006" },
	{ "--cpu", "0,2-3", "1001 1002 1003 1006" },
};

static void assert_selects(const Run *run, const char *wanted)
{
	assert_status(run, 0);
	ck_assert_msg(!*run->err || (!*wanted && is_one_message(run->err, "nothing passed --pid")), "%s",
		      run->err);
	g_autofree char *times = dumped_times(run);
	ck_assert_str_eq(times, wanted);
}

START_TEST(test_selection)
{
	g_autoptr(TempDir) trace = write_trace();
	g_autoptr(Run) run = DUMP(trace, selections[_i].option, selections[_i].value);
	assert_selects(run, selections[_i].times);
}
END_TEST

START_TEST(test_options_combine)
{
	g_autoptr(TempDir) trace = write_trace();
	g_autoptr(Run) run = DUMP(trace, "-m", "textFilter", "-e", "event.name=read|event.name=open", "-e",
				  "event.field.fd=1|event.field.fd<0", "--tid", "8", "--tid", "7");
	assert_selects(run, "1005");
}
END_TEST

/* The caret is under the text that follows "@". */
static const struct {
	const char *option, *value, *cause;
} mistakes[] = {
	{ "-e", "@event.nmae=read", "did you mean 'event.name'?" },
	{ "-e", "@comm=bash", "did you mean 'event.comm'?" },
	{ "-e", "@fd=3", "did you mean 'event.field.fd'?" },
	{ "-e", "@event.category=x", "no trace has categories" },
	{ "-e", "event.field.@filenam=x", "did you mean 'filename'?" },
	{ "-e", "event.field.@fs.raed.fd=3", "did you mean 'fs.read.fd'?" },
	{ "-e", "event.context.@fd=3", "no event has the context field" },
	{ "-e", "@event.field=3", "expected the name of a field" },
	{ "-e", "state.pid=1 & @(event.name=read", "not closed" },
	{ "-e", "event.name=read@)", "closes nothing" },
	{ "-e", "(event.name=read@]", "expected )" },
	{ "-e", "event.name@<read", "no order" },
	{ "-e", "event.field.filename@>3", "no order" },
	{ "-e", "state.pid@~1*", "~ is for text" },
	{ "-e", "state.pid@=>1", "expected one of" },
	{ "-e", "state.pid@", "expected one of" },
	{ "-e", "state.pid=@", "expected a value" },
	{ "-e", "state.pid=@1.5", "expected an integer" },
	{ "-e", "state.pid=@18446744073709551616", "expected an integer" },
	{ "-e", "event.field.count=@many", "expected an integer" },
	{ "-e", "@event.field.list=4", "as in list[0]" },
	{ "-e", "@event.field.pair=4", "has parts" },
	{ "-e", "event.time>@soon", "expected a time" },
	{ "-e", "state.execution_mode=@syscall", "did you mean 'SYSCALL'?" },
	{ "-e", "event.name=@\"read", "not closed" },
	{ "-e", "event.name=read and state.pid@=3", "expected & | or ^" },
	{ "-e", "event.name=read &@", "expected a test" },
	{ "-e", "@", "expected a test" },
	{ "--tid", "1,@x", "expected an integer" },
	{ "--cpu", "@3-1", "ends before it begins" },
	{ "--comm", "a,@", "expected a value" },
};

START_TEST(test_mistake)
{
	g_autoptr(TempDir) trace = write_trace();
	g_auto(GStrv) halves = g_strsplit(mistakes[_i].value, "@", 2);
	g_autofree char *value = g_strjoinv("", halves);
	g_autofree char *picture = g_strdup_printf("\n    %s\n    %*s^", value, (int)strlen(halves[0]), "");
	g_autoptr(Run) run = DUMP(trace, mistakes[_i].option, value);
	assert_status(run, 2);
	ck_assert_str_eq(run->out, "");
	assert_contains(run->err, mistakes[_i].cause);
	assert_contains(run->err, picture);
}
END_TEST

START_TEST(test_unknown_event_is_a_warning)
{
	g_autoptr(TempDir) trace = write_trace();
	g_autoptr(Run) run = DUMP(trace, "-e", "event.name=raed");
	assert_status(run, 0);
	ck_assert_str_eq(run->out, "");
	assert_one_message(run, "no event is named 'raed'; did you mean 'read'");
}
END_TEST

#define BYTES(text) text, sizeof(text) - 1

static const struct {
	const char *bytes;
	size_t size;
	int status;
	const char *result; // the times, or a part of the message
} files[] = {
	{ BYTES("event.name=open\n& state.process_name=bash"), 0, "1002" },
	{ BYTES("\xef\xbb\xbf# opens\r\nevent.name=open \t\r\n\r\n& state.process_name=bash # mine\r\n"), 0,
	  "1002" },
	{ BYTES("event.name=open & event.field.filename!=\" #\" & state.process_name!=bash#2\r"), 0,
	  "1002 1005" },
	{ BYTES("\xff\xfe"
		"e\0v\0e\0n\0t\0.\0t\0s\0c\0=\0"
		"1\0"
		"0\0"
		"0\0"
		"4\0"),
	  0, "1004" },
	{ BYTES("# a\r\nevent.name=open\r\nstate.pid=7\r\n"), 2, "line 3: expected & | or ^" },
	{ BYTES("# nothing\n"), 2, "expected a test" },
	{ BYTES("state.pid=7\0|"), 2, "not a text file" },
	{ BYTES("\033[2J=1"), 2, "\\x1b" },
};

START_TEST(test_file)
{
	g_autoptr(TempDir) trace = write_trace();
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *path = g_build_filename(directory, "filter", NULL);
	write_file(directory, "filter", files[_i].bytes, (gssize)files[_i].size);
	g_autoptr(Run) run = DUMP(trace, "-f", path);
	assert_status(run, files[_i].status);
	if (files[_i].status == 0)
		assert_selects(run, files[_i].result);
	else
		assert_contains(run->err, files[_i].result);
}
END_TEST

static const struct {
	const char *before;
	unsigned times;
	int status;
	const char *result;
} sizes[] = {
	{ "!", 256, 0, "1004" },
	{ "state.pid=99|", 20000, 0, "1004" },
	{ "!", 257, 2, "limit of 256" },
	{ "(", 100000, 2, "limit of 256" },
	{ " ", 1 << 20, 2, "at most 1048576 bytes" },
};

START_TEST(test_size)
{
	g_autoptr(TempDir) trace = write_trace();
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *path = g_build_filename(directory, "filter", NULL);
	g_autoptr(GString) text = g_string_new(NULL);
	for (unsigned i = 0; i < sizes[_i].times; i++)
		g_string_append(text, sizes[_i].before);
	write_file(directory, "filter", g_string_append(text, "event.name=write")->str, -1);
	g_autoptr(Run) run = DUMP(trace, "-f", path);
	assert_status(run, sizes[_i].status);
	ck_assert_uint_lt(strlen(run->err), 500);
	if (sizes[_i].status == 0)
		assert_selects(run, sizes[_i].result);
	else
		assert_contains(run->err, sizes[_i].result);
}
END_TEST

static const struct {
	const char *version;
	uint64_t frequency;
} clocks[] = { { "0.7", 2400123000 }, { "0.8", 1000000 }, { "2.6", 3000000001 } };

START_TEST(test_cycles)
{
	const uint64_t start = UINT64_C(1) << 40;
	g_autoptr(TempDir) trace = temp_dir_new();
	g_autoptr(Script) script = script_new(trace, &(WriterOptions){ .version = clocks[_i].version,
								       .frequency = clocks[_i].frequency,
								       .start_tsc = start });
	script_close(script, start + 995, 0, 1);
	g_autofree char *wanted =
		g_strdup_printf("%" G_GINT64_FORMAT, script_close(script, start + 1000, 0, 2));
	script_close(script, start + 1005, 0, 3);
	script_finish(script);
	g_autoptr(Run) run =
		DUMP(trace, "-e", "event.tsc=0x100000003e8 & event.tsc>-1 & event.tsc<0xffffffffffffffff");
	assert_selects(run, wanted);
}
END_TEST

static const char ctf_metadata[] =
	"/* CTF 1.8 */ typealias integer { size = 8; } := u8;"
	"trace { major = 1; minor = 8; byte_order = le; };"
	"clock { name = c; };"
	"stream { event.header := struct { integer { size = 16; map = clock.c.value; } timestamp; };"
	"	event.context := struct { u8 depth; u8 size; }; };"
	"event { name = \"app:put\"; fields := struct {"
	"	u8 size; enum : u8 { number, word } tag; variant <tag> { u8 number; string word; } value; u8 "
	"mac[2]; }; };";

static const struct {
	const char *filter, *times;
} scopes[] = {
	{ "event.field.depth=2", "1025" },	    { "event.field.size=9", "1024" },
	{ "event.context.size=9", "1025" },	    { "event.field.value=7", "1024" },
	{ "event.field.app.put.value~h?", "1025" }, { "event.field.value.number!=0", "1024" },
	{ "event.field.mac='\\x00\\xff'", "1025" }, { "event.name=put & event.field.tag=word", "1025" },
};

START_TEST(test_contexts_and_variants)
{
	g_autoptr(TempDir) trace = temp_dir_new();
	write_file(trace, "metadata", ctf_metadata, -1);
	write_file(trace, "stream",
		   BYTES("\0\4\1\3\11\0\7\0\1"
			 "\1\4\2\11\3\1hi\0\0\377"));
	g_autoptr(Run) run = DUMP(trace, "-e", scopes[_i].filter);
	assert_selects(run, scopes[_i].times);
}
END_TEST

START_TEST(test_late_types)
{
	// A Perfetto packet with a bundle of CPU 0, with a sched_switch at 1024 ns whose next_pid is 7.
	static const char packet[] = "\x0a\x0d\x0a\x0b\x08\x00\x12\x07\x08\x80\x08\x22\x02\x30\x07";
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *trace = g_build_filename(directory, "trace", NULL);
	write_file(directory, "trace", BYTES(packet));
	g_autoptr(Run) right = DUMP(trace, "-e", "event.name=sched_switch & event.field.next_pid=7");
	assert_selects(right, "1024");
	g_autoptr(Run) wrong = DUMP(trace, "-e", "event.field.next_pd=7");
	assert_status(wrong, 2);
	assert_contains(wrong->err, "did you mean 'next_pid'?");
	g_autoptr(Run) windowed = DUMP(trace, "-e", "event.field.next_pd=7", "--end", "1");
	assert_status(windowed, 0);
	assert_one_message(windowed, "no event has the field 'next_pd'");
}
END_TEST

START_TEST(test_list)
{
	g_autoptr(Run) run = LTTV("--list");
	assert_status(run, 0);
	assert_contains(run->out, "state.execution_submode");
	assert_contains(run->out, "event.field.NAME");
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_selection, selections);
	tcase_add_test(tests, test_options_combine);
	ADD_ROWS(tests, test_mistake, mistakes);
	tcase_add_test(tests, test_unknown_event_is_a_warning);
	ADD_ROWS(tests, test_file, files);
	ADD_ROWS(tests, test_size, sizes);
	ADD_ROWS(tests, test_cycles, clocks);
	ADD_ROWS(tests, test_contexts_and_variants, scopes);
	tcase_add_test(tests, test_late_types);
	tcase_add_test(tests, test_list);
}
