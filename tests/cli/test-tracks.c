/* A module's tracks reach sql, timeline and perfetto, which do not know them. */
#include "config.h"

#include <tests/support/cli.h>
#include <tests/support/proto-writer.h>
#include <tests/support/suite.h>

#define SWITCH(time, from, to) \
	"2{1:" #time " 2:" #from " 4{1\"t" #from "\" 2:" #from " 4:1 5\"t" #to "\" 6:" #to "}} "
#define FORK(time, parent, child) \
	"2{1:" #time " 2:" #parent " 239{1\"t" #parent "\" 2:" #parent " 3\"t" #parent "\" 4:" #child "}} "
#define EXIT(time, tid) "2{1:" #time " 2:" #tid " 238{1\"t" #tid "\" 2:" #tid "}} "

/* Thread 7 forks 8, which lives for 300 ns, and 9, which lives for 500 ns. 8 forks 10, for 350 ns. */
#define FAMILY                                                                                          \
	"1{1{1:0 " SWITCH(100, 0, 7) FORK(200, 7, 8) FORK(300, 7, 9) SWITCH(400, 7, 8) FORK(450, 8, 10) \
		EXIT(500, 8) SWITCH(600, 8, 10) EXIT(800, 10) SWITCH(800, 10, 9) EXIT(800, 9)           \
			SWITCH(900, 9, 0) "}}"

#define CSV " --format csv | tr -d '\\r'"
#define ASK(query) " -m sql --table query --query '" query "'" CSV
#define EXPORTED " -m perfetto -o perfetto=e >/dev/null && lttv -m marks e | grep -vF '[t]' | sort"

// clang-format off
static const struct {
	const char *name, *command, *output;
} uses[] = {
	{ "a track that nobody wants", "lttv -m publisher t 2>&1", "lttv: nobody wants depth\n" },
	{ "a taken name", "lttv -m state -m publisher --mistake slice t 2>&1; echo $?",
	  "lttv: module publisher: track slice: another track has that name\n1\n" },
	{ "a column without a type", "lttv -m publisher --mistake x t 2>&1; echo $?",
	  "lttv: module publisher: track x: column untyped has no type, and is no member of an item\n1\n" },

	{ "Perfetto gets overlapping intervals with their own ends", "lttv t -m publisher" EXPORTED,
	  "100 value 0 -1/-1 CPU 3: depth on [CPU 3: depth]\n"
	  "100-150 depth 0 -1/-1 early on [request: sda]\n"
	  "101 value 1e+06 -1/-1 CPU 3: depth on [CPU 3: depth]\n"
	  "102 value 2 -1/-1 CPU 3: depth on [CPU 3: depth]\n"
	  "200-400 depth 0 -1/-1 read on [request: sda]\n"
	  "300-500 depth 0 -1/-1 write on [request: sda]\n"
	  "600-900> depth 0 -1/-1 open on [request: sda]\n" },
	{ "the timeline gets a row and a graph",
	  "lttv t -m timeline -m publisher -o p && grep -oE '\"request: sda\"|\"CPU 3: depth\"|\"graph\".*2\\]\\]' p",
	  "\"request: sda\"\n\"CPU 3: depth\"\n\"graph\":{\"step\":0,\"points\":[[0,0],[1,1000000],[2,2]]\n" },
	{ "a summarised graph keeps its peak",
	  "lttv t -m timeline -m publisher --values 1000000 -o p && grep -c '\"points\":\\[\\[0,[0-6],0,1000000\\]' p && "
	  "test $(wc -c <p) -lt 1000000", "1\n" },

	{ "the tutorial pairs across threads", "lttv t -m children" CSV, "parent,count,max_ns\nt7,2,500\nt8,1,350\n" },
	{ "its filter judges the fork alone", "lttv t -m children --comm t7" CSV, "parent,count,max_ns\nt7,2,500\n" },
	{ "its table combines", "lttv t -m children --save s >/dev/null && lttv --combine s s" CSV,
	  "parent,count,max_ns\nt7,4,500\nt8,2,350\n" },
	{ "it is in the timeline", "lttv t -m children -m timeline -o timeline=p >/dev/null && grep -oF -e '\"child\",\"columns' -e '\"10\\u0009' p | sort",
	  "\"10\\u0009\n\"child\",\"columns\n" },
	{ "it is in Perfetto", "lttv t -m children" EXPORTED,
	  "200-500 depth 0 7/7 t7 on [child]\n300-800 depth 0 7/7 t7 on [child]\n450-800 depth 0 8/8 t8 on [child]\n" },
#ifdef HAVE_SQLITE
	{ "it is in SQL", "lttv t -m children" ASK("SELECT ts, dur, tid, child_tid FROM child ORDER BY ts"),
	  "ts,dur,tid,child_tid\n200,300,7,8\n300,500,7,9\n450,350,8,10\n" },
	{ "a consumer that is loaded first gets what is added in finish()",
	  "lttv t -q -m sql -m publisher" ASK("SELECT * FROM request"),
	  "ts,dur,name,order,elapsed,lane,trace\n200,200,read,1,200,sda,0\n300,200,write,2,200,sda,0\n600,-1,open,3,300,sda,0\n" },
	{ "the window clips items",
	  "lttv t -q -m publisher --begin 0.00000045 --end 0.0000007" ASK("SELECT ts, dur, name FROM request"),
	  "ts,dur,name\n450,50,write\n600,100,open\n" },
	{ "a counter is a table", "lttv t -m publisher" ASK("SELECT * FROM depth WHERE ts = 102"),
	  "ts,cpu,value,trace\n102,3,2,0\n" },
#endif
};
// clang-format on

START_TEST(test_uses)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(GString) bytes = proto_compile(FAMILY);
	write_file(directory, "t", bytes->str, (gssize)bytes->len);
	g_autofree char *command = g_strdup_printf("export LTTV_MODULE_PATH='%s'; %s",
						   in_build("tests/cli/modules/.libs"), uses[_i].command);
	g_autoptr(Run) run = run_shell(directory, command);
	ck_assert_msg(run->status == 0 && g_str_equal(run->out, uses[_i].output), "%s: status %d\n%s%s",
		      uses[_i].name, run->status, run->out, run->err);
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_uses, uses);
}
