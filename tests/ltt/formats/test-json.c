/* The events follow Chrome's "Trace Event Format". */
#include "config.h"

#include <tests/support/cli.h>
#include <tests/support/examples.h>
#include <tests/support/suite.h>

#define DUMP "lttv -m textDump t"
#define KEYS(keys)                                                             \
	"lttv -m textDump --format json t >out; status=$?; grep -oE '\"(" keys \
	")\":[^,}]*' out | xargs; exit $status"
#define QUERY(sql) "lttv -m sql --format csv --query '" sql "' t | tail -n +2"
#define SLICES QUERY("SELECT name, ts / 1000, dur / 1000, depth FROM slice ORDER BY ts, depth, name")

#define EVENT(phase, name, ts, more) \
	"{\"ph\":\"" phase "\",\"name\":\"" name "\",\"pid\":1,\"tid\":2,\"ts\":" #ts more "}"
#define X(name, ts, dur) EVENT("X", name, ts, ",\"dur\":" #dur)
#define B(name, ts) EVENT("B", name, ts, "")
#define E(ts) EVENT("E", "", ts, "")
#define I(ts) EVENT("i", "i", ts, "")
#define ASYNC(phase, name, ts, id) EVENT(phase, name, ts, ",\"cat\":\"c\",\"id\":" #id)

// clang-format off
static const Example examples[] = {
	/* Times are exact, and events come in their order. */
	{ "[" I(1712195495519689.047) "," I(1.5e3) "," I(2E-3) "," I(0.0025) "," I(-1) "," I("7") "]", KEYS("time"),
	  "time:-1000 time:2 time:3 time:7000 time:1500000 time:1712195495519689047\n" },
	{ "[" EVENT("i", "a\\u00e9\\\"", 1, ",\"cat\":\"c\",\"args\":{\"n\":-3,\"f\":0.5,\"s\":\"x\",\"b\":true,\"o\":{\"l m\":\n  [1, 2]}}") "]",
	  DUMP " --format json | sed 's/.*\"fields\"//'",
	  ":{\"name\":\"a\xc3\xa9\\\"\",\"category\":\"c\",\"args\":[{\"name\":\"n\",\"value\":-3},{\"name\":\"f\",\"value\":0.5},"
	  "{\"name\":\"s\",\"value\":\"x\"},{\"name\":\"b\",\"value\":1},{\"name\":\"o\",\"value\":\"{\\\"l m\\\":[1,2]}\"}]}}\n" },

	/* The forms of a file. */
	{ "\xef\xbb\xbf\r\n{\"a\":{\"traceEvents\":1},\"traceEvents\" : [ " I(1) " ],\"b\":[2]}\r\n", KEYS("time"), "time:1000\n" },
	{ "Saving the trace\n[" I(1) ",]", KEYS("time"), "time:1000\n" },
	{ "[" I(1) ",\n" I(2) ",\n", KEYS("time"), "time:1000 time:2000\n" },
	{ "[" I(1) ",{}]", KEYS("time"), "time:1000\n" },
	{ "[" I(1) ",{\"ph\":\"i\",\"ts\":2", KEYS("time"), "time:1000\n", 0, "last event is truncated" },
	{ "{\"traceEvents\":[" I(1) ",", KEYS("time"), "time:1000\n", 3, "truncated" },
	{ "{\"traceEvents\":[" I(1) "],\"beginningOfTime\":5}", DUMP " --clock realtime --format json | cut -d, -f1", "{\"time\":6000\n" },
	{ "{\"systemTraceEvents\":\"# tracer: nop\\n  a-7 [001] .... 0.000002: mine: s=\\\"x\\\"\\n\",\"traceEvents\":[" I(3) "," I(1) "]}",
	  KEYS("time|event"), "time:1000 event:json.instant time:2000 event:mine time:3000 event:json.instant\n" },

	/* Damage costs the event that it is in. */
	{ "[" I(1) ",{\"ph\":\"i\",\"ts\":2x,\"args\":{\"a\":[{\"b\":1}]}}," I(3) "]", KEYS("time"), "time:1000 time:3000\n", 3, "offset 46: invalid JSON" },
	{ "[" I(1) ",{\"ph\":\"i\"}," I(3) "]", KEYS("time"), "time:1000 time:3000\n", 3, "its ts is missing" },
	{ "[" I(1) "," I(1e30) "]", KEYS("time"), "time:1000\n", 3, "out of range" },
	{ "{\"traceEvents\":[" I(1) "]," I(3) "]}", KEYS("time"), "time:1000 time:3000\n", 3, "the events after it are read" },
	{ "[" I(1) ",{\"ph\":\"i\",\"ts\":2,\"args\":", "yes [ | head -n 100000 >>t; " KEYS("time"), "time:1000\n", 3, "deeper than the limit of 256" },

	/* What is no trace. */
	{ "{\"name\":\"package\",\"version\":1}", DUMP, "", 1, "JSON, but it has no trace events" },
	{ "[{\"ph\":7.1,\"depth\":3}]", DUMP, "", 1, "JSON, but it has no trace events" },
	{ "{\"about\":\"traceEvents\"}", DUMP, "", 1, "JSON, but it has no trace events" },

	/* Threads: one tid in two processes, no tid, and strings as ids. */
	{ "[" I(1) ",{\"ph\":\"i\",\"pid\":3,\"tid\":2,\"ts\":2},{\"ph\":\"i\",\"pid\":3.0,\"ts\":3}]", KEYS("pid|tid"),
	  "pid:1 tid:2 pid:3 tid:2000000000 pid:3 tid:3\n" },
	{ "[" I(1) "," EVENT("M", "thread_name", 0, ",\"args\":{\"name\":\"main\"}") ",{\"ph\":\"i\",\"pid\":1,\"tid\":\"stream 7\",\"ts\":2}]",
	  DUMP " -e event.name=json.instant --format json | grep -o '\"comm\":[^,]*' | xargs", "comm:main comm:stream 7\n" },

#ifdef HAVE_SQLITE
	{ "[" X("inner", 1, 2) "," X("empty", 1, 0) "," I(9) "," X("outer", 1, 5) "," X("next", 6, 1) "]", SLICES,
	  "outer,1,5,0\ninner,1,2,1\nempty,1,0,2\nnext,6,1,0\ni,9,0,0\n" },
	{ "[" E(0) "," B("b", 1) "," X("x", 2, 3) "," B("c", 3) "," E(5) "," E(5) "]", SLICES, "b,1,4,0\nx,2,3,1\nc,3,2,2\n" },
	{ "[" X("x", 1, 5) "," I(2) "," EVENT("i", "process", 3, ",\"s\":\"p\"") "]", SLICES, "x,1,5,0\ni,2,0,1\nprocess,3,0,0\n" },
	{ "[" X("x", 1, 5) "," E(2) "]", SLICES, "x,1,5,0\n" },
	{ "[" X("a", 0, 10) "," X("b", 5, 7) "]", SLICES, "a,0,10,0\nb,5,7,0\n" },
	{ "[" X("x", 1, 4) "," B("b", 2) "," E(9) "]", SLICES, "x,1,4,0\nb,2,3,1\n", 0, "slices are clipped .*: 1$" },
	{ "[" ASYNC("b", "a", 1, 1) "," ASYNC("b", "a", 2, "0x2") "," ASYNC("b", "in", 3, 1) "," ASYNC("e", "in", 4, 1) "," ASYNC("e", "a", 5, 1) ","
	  ASYNC("e", "a", 9, "0x2") "," ASYNC("S", "old", 3, 1) "," ASYNC("F", "old", 8, 1) "]", SLICES, "a,1,4,0\na,2,7,0\nold,3,5,0\nin,3,1,1\n" },
	{ "[" EVENT("C", "pets", 1, ",\"args\":{\"cats\":2,\"dogs\":\"0.5\"}") "]", QUERY("SELECT name, value * 2 = 4, value * 2 = 1 FROM counter ORDER BY 1"),
	  "pets cats,1,0\npets dogs,0,1\n" },
#endif
};
// clang-format on

START_TEST(test_example)
{
	check_example(&examples[_i]);
}
END_TEST

/* The events go backwards through several chunks. Their args have decoys, at which a chunk's guess of where
 * an event begins is wrong, and one is longer than a chunk. */
START_TEST(test_many_chunks)
{
	enum { N_EVENTS = 8000, N_DECOYS = 8 };
	g_autoptr(GString) input = g_string_new("[");
	g_autoptr(GString) output = g_string_new(NULL);
	for (int i = N_EVENTS; i > 0; i--) {
		g_string_append(input, "{\"args\":{\"decoys\":[");
		for (int n = i == N_EVENTS / 2 ? 40000 : N_DECOYS; n > 0; n--)
			g_string_append(input, I(0) ",");
		g_string_append_printf(input, "0]},\"ph\":\"i\",\"ts\":%d},\n", i);
		g_string_append_printf(output, "{\"time\":%d000\n", N_EVENTS + 1 - i);
	}
	g_autofree char *command = g_strdup_printf(DUMP " --jobs %d --format json | cut -d, -f1", 1 + 3 * _i);
	check_example(&(Example){ input->str, command, output->str });
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_example, examples);
	tcase_add_loop_test(tests, test_many_chunks, 0, 2);
}
