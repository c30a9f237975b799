/* Harms a trace of each format at random, and checks what must hold whatever the harm.
 * LTTV_DAMAGE_ROUNDS asks for more rounds; the first are always the same. */
#include "config.h"

#include <glib/gstdio.h>
#include <inttypes.h>
#include <stdlib.h>
#include <tests/support/cli.h>
#include <tests/support/story.h>
#include <tests/support/suite.h>

enum { USUAL_ROUNDS = 36, PAGE = 4096, MOST_FLIPS = 8, MOST_LINES = 10 };

typedef enum { CUT, ZERO, FLIP, EMPTY, DELETE } Harm;

static const char *const harm_names[] = { "cut", "zeroed", "flipped", "emptied", "deleted" };
static const Harm harms[] = { CUT, FLIP, CUT, ZERO, FLIP, CUT, EMPTY, FLIP, CUT, DELETE, ZERO };

/* Each round runs one of these besides the dump. */
static const char *const analyses[][5] = {
	{ "-m", "stats", "--format", "json" },
	{ "-m", "latency", "--format", "json" },
	{ "-m", "stats", "--format", "json" },
	{ "-m", "report", "--format", "json" },
	{ "-m", "stats", "--format", "json" },
	{ "-m", "perfetto", "-o", "/dev/null" },
	{ "-m", "stats", "--format", "json" },
	{ "-m", "timeline", "-o", "/dev/null" },
#ifdef HAVE_SQLITE
	{ "-m", "sql", "--query", "SELECT count(*) FROM sched" },
#endif
};

/* Recordings, and a richer LTT trace than the stories. */
static const char *const samples[] = {
	"doc/sample",
	"tests/samples/ctf",
	"tests/samples/sample.pftrace",
	"doc/sample-perf.data",
#ifdef HAVE_TRACEEVENT
	"doc/sample.dat",
#endif
	"doc/sample-ftrace.txt",
#ifdef HAVE_YAJL
	"doc/sample.json",
#endif
};

typedef struct {
	const Story *story; // NULL for a sample
	bool names_come_last;
	const char *directory;
	char *trace;
	GHashTable *whole; // the events of the unharmed trace
	GRand *random;

	int round;
	char what[300]; // for messages
	Harm harm;
	const char *file, *content;
	size_t size, offset;
} Trial;

/* Leaves out the thread and its mode, which may come from events that are gone. */
static char *identify(const Trial *trial, const char *line)
{
	const char *end = strstr(line, trial->names_come_last ? ",\"event\":" : ",\"pid\":");
	const char *fields = strstr(line, ",\"fields\":");
	ck_assert_msg(end && fields, "%s: %.500s", trial->what, line);
	return g_strdup_printf("%.*s%s", (int)(end - line), line, trial->names_come_last ? "" : fields);
}

static GHashTable *events_in(const Trial *trial, const char *dump)
{
	GHashTable *events = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (const char *end; (end = strchr(dump, '\n')); dump = end + 1) {
		g_autofree char *line = g_strndup(dump, end - dump);
		g_hash_table_add(events, identify(trial, line));
	}
	return events;
}

static void do_harm(Trial *trial)
{
	g_autofree char *harmed = g_memdup2(trial->content, trial->size + 1);
	size_t size = trial->harm == CUT ? trial->offset : trial->harm == EMPTY ? 0 : trial->size;
	if (trial->harm == ZERO) {
		size_t start = trial->offset / PAGE * PAGE;
		memset(harmed + start, 0, MIN(PAGE, size - start));
	}
	for (int n = trial->harm == FLIP ? g_rand_int_range(trial->random, 1, MOST_FLIPS + 1) : 0; n > 0; n--)
		((uint8_t *)harmed)[g_rand_int(trial->random) % MAX(size, 1)] ^=
			g_rand_int_range(trial->random, 1, 256);
	write_file(trial->trace, trial->file, harmed, (gssize)size);
	if (trial->harm == DELETE) {
		g_autofree char *path = g_build_filename(trial->trace, trial->file, NULL);
		g_unlink(path);
	}
}

/* A sanitizer's report, too, fails here: its lines are not ours. */
static void check_ending(const Trial *trial, const Run *run, const char *module)
{
	size_t lines = count_of(run->err, "\n");
	bool are_ours = !lines ||
			(g_str_has_prefix(run->err, "lttv: ") && count_of(run->err, "\nlttv: ") == lines - 1);
	bool is_explained = run->status == 0 || ((run->status == 1 || run->status == 3) && lines > 0);
	ck_assert_msg(is_explained && are_ours && lines <= MOST_LINES && !strchr(run->err, '\x1b'),
		      "%s: %s: status %d: %.1500s", trial->what, module, run->status, run->err);
}

static bool is_metadata(const char *file)
{
	return strstr(file, "metadata") || strstr(file, "facilities") || strstr(file, "eventdefs");
}

/* A zeroed page may alter the event that it begins in, and one that it ends in. */
static void check_nothing_invented(const Trial *trial, const char *dump)
{
	g_autoptr(GHashTable) events = events_in(trial, dump);
	int allowed = trial->harm == ZERO ? 2 : 0;
	GHashTableIter each;
	g_hash_table_iter_init(&each, events);
	for (void *event; g_hash_table_iter_next(&each, &event, NULL);)
		if (!g_hash_table_contains(trial->whole, event) && allowed-- == 0)
			ck_abort_msg("%s: the whole trace lacks %.500s", trial->what, (char *)event);
}

/* The file's own bytes tell where each mark lies. */
static void check_whole_blocks_kept(const Trial *trial, const Run *dump)
{
	size_t block = trial->story->block, cut = trial->harm == CUT ? trial->offset : 0;
	for (int turn = 0; turn < STORY_TURNS; turn++) {
		g_autofree char *mark = story_mark(turn);
		g_autofree char *start = g_strdup_printf("{\"time\":%" PRIu64 ",", story_mark_time(turn));
		if (strstr(dump->out, start))
			continue;
		const char *at = memmem(trial->content, trial->size, mark, STORY_MARK_SIZE);
		size_t end = at ? (at - trial->content + STORY_MARK_SIZE + block - 1) / block * block : 0;
		ck_assert_msg(end > cut, "%s: mark %d is missing: %.500s", trial->what, turn, dump->err);
		ck_assert_msg(dump->status != 0 || cut % block == 0, "%s: the cut is not reported",
			      trial->what);
	}
}

static void keep_json(const Trial *trial, const char *kind, const char *text)
{
	g_autofree char *name = g_strdup_printf("json/round-%d.%s", trial->round, kind);
	if (*text)
		write_file(trial->directory, name, text, -1);
}

static void check_harmed(const Trial *trial)
{
	g_autoptr(Run) dump = LTTV("-m", "textDump", "--format", "json", trial->trace);
	check_ending(trial, dump, "textDump");
	keep_json(trial, "jsonl", dump->out);
	if (trial->harm != FLIP && !is_metadata(trial->file)) {
		check_nothing_invented(trial, dump->out);
		if (trial->harm != ZERO && trial->story && trial->story->block)
			check_whole_blocks_kept(trial, dump);
	}

	const char *const *words = analyses[trial->round % G_N_ELEMENTS(analyses)];
	g_autoptr(Run) analysis = LTTV(words[0], words[1], words[2], words[3], trial->trace);
	check_ending(trial, analysis, words[1]);
	if (g_str_equal(words[3], "json"))
		keep_json(trial, "json", analysis->out);
}

static void play_round(Trial *trial, const char *name, const GPtrArray *files)
{
	do // most rounds should harm events
		trial->file = files->pdata[g_rand_int(trial->random) % files->len];
	while (is_metadata(trial->file) && g_rand_int(trial->random) % 4);
	g_autofree char *content = read_file(trial->trace, trial->file, &trial->size);
	trial->content = content;
	trial->harm = harms[trial->round % G_N_ELEMENTS(harms)];
	trial->offset = g_rand_int(trial->random) % MAX(trial->size, 1);
	g_snprintf(trial->what, sizeof trial->what, "%s, round %d, '%s' %s (%zu)", name, trial->round,
		   trial->file, harm_names[trial->harm], trial->offset);
	do_harm(trial);
	check_harmed(trial);
	write_file(trial->trace, trial->file, content, (gssize)trial->size);
}

static void play(Trial *trial, const char *name)
{
	g_autofree char *trace = g_build_filename(trial->directory, "t", NULL);
	g_autoptr(Run) unharmed = LTTV("-m", "textDump", "--format", "json", trace);
	assert_status(unharmed, 0);
	g_autoptr(GHashTable) whole = events_in(trial, unharmed->out);
	g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(name));
	g_autoptr(GPtrArray) files = list_files(trace);
	trial->trace = trace;
	trial->whole = whole;
	trial->random = random;

	const char *wanted = g_getenv("LTTV_DAMAGE_ROUNDS");
	long rounds = wanted ? strtol(wanted, NULL, 10) : USUAL_ROUNDS;
	for (trial->round = 0; trial->round < rounds; trial->round++)
		play_round(trial, name, files);

	g_autofree char *outputs = g_build_filename(trial->directory, "json", NULL);
	g_autoptr(Run) parsed = RUN("python3", in_source("tests/cli/parse-outputs.py"), outputs);
	assert_status(parsed, 0);
}

START_TEST(test_harmed_story)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	const Story *story = &stories[_i];
	story_write(story, directory, "bash");
	play(&(Trial){ story, story->names_come_last, directory }, story->name);
}
END_TEST

START_TEST(test_harmed_sample)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *copy = g_strdup_printf("cp -R '%s' t && chmod -R u+w t", in_source(samples[_i]));
	g_autoptr(Run) copied = run_shell(directory, copy);
	assert_status(copied, 0);
	play(&(Trial){ NULL, g_str_has_suffix(samples[_i], "perf.data"), directory }, samples[_i]);
}
END_TEST

#ifdef HAVE_ARCHIVE
START_TEST(test_harmed_archive)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autofree char *pack =
		g_strdup_printf("tar -cf t -C '%s' sample.pftrace", in_source("tests/samples"));
	g_autoptr(Run) packed = run_shell(directory, pack);
	assert_status(packed, 0);
	play(&(Trial){ NULL, false, directory }, "archive");
}
END_TEST
#endif

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, test_harmed_story, 0, n_stories);
	ADD_ROWS(tests, test_harmed_sample, samples);
#ifdef HAVE_ARCHIVE
	tcase_add_test(tests, test_harmed_archive);
#endif
}
