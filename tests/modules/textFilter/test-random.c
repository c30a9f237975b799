/* Random filters on a random trace. Each is evaluated here while its text is made, with no parser. */
#include "config.h"

#include "selection.h"
#include <tests/support/script.h>
#include <tests/support/suite.h>

enum { N_EVENTS = 64, N_FILTERS = 40, ABSENT = -99 };
enum { TIME, CPU, PID, FD, COUNT, N_NUMBERS };
enum { NAME, FACILITY, PROCESS, FILENAME, N_TEXTS };

typedef struct {
	int64_t numbers[N_NUMBERS];
	const char *texts[N_TEXTS];
} Event;

/* A bit for each event. */
typedef uint64_t Selection;

static const char *const number_fields[] = { "event.time", "state.cpu", "state.pid", "event.field.fd",
					     "event.field.count" };
static const char *const text_fields[] = { "event.name", "event.facility", "state.process_name",
					   "event.field.filename" };
static const char *const processes[] = { "", "sh", "ssh", "a b" };
static const char *const paths[] = { "/etc/hosts", "/etc", "/tmp/(x)" };

#define PICK(rand, array) ((array)[g_rand_int_range(rand, 0, G_N_ELEMENTS(array))])

static Event write_event(Script *script, GRand *rand, int time, int running[2])
{
	int cpu = g_rand_int_range(rand, 0, 2), fd = g_rand_int_range(rand, 0, 4);
	Event event = { { time, cpu, running[cpu], fd, ABSENT }, { "close", "fs" } };
	switch (g_rand_int_range(rand, 0, 4)) {
	case 0:
		event.numbers[PID] = running[cpu] = 6 - running[0] - running[1]; // the third thread
		event.numbers[FD] = ABSENT;
		event.texts[NAME] = "sched_schedule";
		event.texts[FACILITY] = "kernel";
		script_switch(script, time, cpu, running[cpu], SCRIPT_PREEMPTED);
		break;
	case 1:
		event.texts[NAME] = "open";
		script_open(script, time, cpu, fd, event.texts[FILENAME] = PICK(rand, paths));
		break;
	case 2:
		event.texts[NAME] = "read";
		script_read(script, time, cpu, fd,
			    event.numbers[COUNT] = (int64_t)g_rand_int_range(rand, 0, 4) << 32);
		break;
	default:
		script_close(script, time, cpu, fd);
	}
	event.texts[PROCESS] = processes[event.numbers[PID]];
	return event;
}

static void write_trace(const char *directory, const char *version, GRand *rand, Event *events)
{
	g_autoptr(Script) script = script_new(directory, &(WriterOptions){ .version = version });
	int running[2] = { 1, 2 };
	for (int tid = 1; tid <= 3; tid++)
		script_dump_thread(script, tid, 0, tid, tid, 0, processes[tid]);
	script_dump_end(script, 10, 0);
	script_switch(script, 20, 0, running[0], SCRIPT_PREEMPTED);
	script_switch(script, 30, 1, running[1], SCRIPT_PREEMPTED);
	for (int i = 0; i < N_EVENTS; i++)
		events[i] = write_event(script, rand, FIRST_TIME + 10 * i, running);
	script_finish(script);
}

static Selection add_number_test(GString *text, GRand *rand, const Event *events)
{
	static const struct {
		const char *text;
		bool less, equal, more;
	} operators[] = { { "=", 0, 1, 0 },  { "==", 0, 1, 0 }, { "!=", 1, 0, 1 }, { "<", 1, 0, 0 },
			  { "<=", 1, 1, 0 }, { ">", 0, 0, 1 },	{ ">=", 0, 1, 1 } };
	int field = g_rand_int_range(rand, 0, N_NUMBERS),
	    op = g_rand_int_range(rand, 0, G_N_ELEMENTS(operators));
	gint64 value = events[g_rand_int_range(rand, 0, N_EVENTS)].numbers[field];
	g_string_append_printf(text, "%s%s", number_fields[field], operators[op].text);
	if (field == TIME)
		g_string_append_printf(text, "0.%08" G_GINT64_FORMAT, value / 10);
	else if (value > 0 && g_rand_boolean(rand))
		g_string_append_printf(text, "0x%" G_GINT64_MODIFIER "x", value);
	else
		g_string_append_printf(text, "%" G_GINT64_FORMAT, value);

	Selection selection = 0;
	for (int i = 0; i < N_EVENTS; i++) {
		int64_t own = events[i].numbers[field];
		bool passes = own < value   ? operators[op].less
			      : own > value ? operators[op].more
					    : operators[op].equal;
		selection |= (Selection)(own != ABSENT && passes) << i;
	}
	return selection;
}

static Selection add_text_test(GString *text, GRand *rand, const Event *events)
{
	int field = g_rand_int_range(rand, 0, N_TEXTS);
	const char *value = events[g_rand_int_range(rand, 0, N_EVENTS)].texts[field];
	bool is_negated = g_rand_boolean(rand), is_glob = g_rand_boolean(rand);
	const char *quote = g_rand_boolean(rand) ? "\"" : "";
	value = !value ? "other" : is_glob ? value + strlen(value) - 2 : value;
	quote = strchr(value, ')') ? "'" : quote;
	g_string_append_printf(text, "%s %s%s %s%s%s", text_fields[field], is_negated ? "!" : "",
			       is_glob ? "~" : "=", quote, is_glob ? "*" : "", value);
	g_string_append(text, quote);

	Selection selection = 0;
	for (int i = 0; i < N_EVENTS; i++) {
		const char *own = events[i].texts[field];
		if (own && (is_glob ? g_str_has_suffix(own, value) : strcmp(own, value) == 0) != is_negated)
			selection |= (Selection)1 << i;
	}
	return selection;
}

enum { OR, XOR, AND, NOT, TEST };

/* Writes only the brackets that precedence asks for inside @outer, and a few more. */
static Selection add_expression(GString *text, GRand *rand, const Event *events, int outer, int depth)
{
	static const char *const joints[][2] = { { "|", " || " }, { "^", " ^ " }, { "&", " && " } };
	static const char *const brackets[] = { "()", "[]", "{}" };
	int kind = depth == 0 ? TEST : g_rand_int_range(rand, OR, TEST + 1);
	const char *pair = kind < outer || g_rand_int_range(rand, 0, 8) == 0 ? PICK(rand, brackets) : "  ";
	g_string_append_c(text, pair[0]);
	Selection selection;
	if (kind == TEST) {
		selection = (g_rand_boolean(rand) ? add_number_test : add_text_test)(text, rand, events);
	} else if (kind == NOT) {
		selection = ~add_expression(g_string_append_c(text, '!'), rand, events, NOT, depth - 1);
	} else {
		Selection left = add_expression(text, rand, events, kind, depth - 1);
		g_string_append(text, PICK(rand, joints[kind]));
		Selection right = add_expression(text, rand, events, kind, depth - 1);
		selection = kind == OR ? left | right : kind == XOR ? left ^ right : left & right;
	}
	g_string_append_c(text, pair[1]);
	return selection;
}

static const char *const versions[] = { "0.8", "0.8", "0.8", "2.3", "2.6" };

START_TEST(test_random_filters)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(_i);
	g_autoptr(TempDir) trace = temp_dir_new();
	Event events[N_EVENTS];
	write_trace(trace, versions[_i], rand, events);
	for (int n = 0; n < N_FILTERS; n++) {
		g_autoptr(GString) text = g_string_new(NULL);
		g_autoptr(GString) wanted = g_string_new(NULL);
		Selection selection = add_expression(text, rand, events, OR, 4);
		for (int i = 0; i < N_EVENTS; i++)
			if (selection >> i & 1)
				g_string_append_printf(wanted, "%s%d", wanted->len ? " " : "",
						       (int)events[i].numbers[TIME]);
		g_autoptr(Run) run = DUMP(trace, "-e", text->str);
		assert_status(run, 0);
		g_autofree char *times = dumped_times(run);
		ck_assert_msg(strcmp(times, wanted->str) == 0, "%s\nselects %s\nand not %s", text->str, times,
			      wanted->str);
	}
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_random_filters, versions);
}
