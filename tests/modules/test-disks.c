/* The disk requests of io, on every tracer that has block events. */
#include "config.h"

#include "projection.h"

#include <inttypes.h>
#include <ltt/limits.h>
#include <tests/support/suite.h>

typedef struct {
	TempDir *directory;
	Script *script;
	const char *format;
} Story;

static Story story_start(int format)
{
	Story story = { temp_dir_new(), .format = script_formats[format] };
	story.script = start_app(story.directory, story.format);
	return story;
}

static void story_clear(Story *story)
{
	script_free(story->script);
	temp_dir_free(story->directory);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Story, story_clear)

/* Writes block_@step for the disk 259,300, as the story's tracer does. */
static void block_error(const Story *story, uint64_t time, int cpu, const char *step, const char *rwbs,
			int64_t sector, int64_t n_sectors, int error)
{
	bool is_lttng = g_str_equal(story->format, "lttng"), has_error = g_str_equal(step, "rq_complete");
	int64_t device = g_str_equal(story->format, "perfetto") ? 0x11032c : 259 << 20 | 300;
	int bits = strchr(rwbs, 'W') ? 1 : strchr(rwbs, 'D') ? 2 : strchr(rwbs, 'R') ? 4 : 256;
	g_autofree char *name = g_strconcat("block:block_", step, NULL);
	g_autofree char *fields =
		g_strconcat("dev:u32 sector:u64 nr_sector:u32 rwbs:", is_lttng ? "u32" : "string",
			    has_error ? " error:i32" : NULL, NULL);
	script_event(story->script, time, cpu, name, fields,
		     VALUES({ device }, { sector }, { n_sectors },
			    is_lttng ? (WriterValue){ bits } : (WriterValue){ .text = rwbs }, { error }));
}

static void block(const Story *story, uint64_t time, int cpu, const char *step, const char *rwbs,
		  int64_t sector, int64_t n_sectors)
{
	block_error(story, time, cpu, step, rwbs, sector, n_sectors, 0);
}

START_TEST(test_merges_and_splits)
{
	g_auto(Story) s = story_start(_i);
	block(&s, 100, 0, "bio_queue", "WS", 80, 8);
	block(&s, 110, 0, "rq_insert", "WS", 80, 8);
	block(&s, 120, 1, "bio_queue", "WS", 88, 8);
	block(&s, 121, 1, "bio_backmerge", "WS", 88, 8);
	block(&s, 130, 1, "bio_queue", "WS", 72, 8);
	block(&s, 131, 1, "bio_frontmerge", "WS", 72, 8);
	block(&s, 200, 1, "rq_issue", "WS", 72, 24);
	block(&s, 700, 1, "rq_complete", "WS", 72, 24);
	block(&s, 1000, 1, "bio_queue", "RA", 500, 24);
	block(&s, 1010, 0, "rq_issue", "RA", 500, 16);
	block(&s, 1030, 0, "rq_issue", "RA", 516, 8);
	block(&s, 1100, 0, "rq_complete", "RA", 516, 8);
	block(&s, 1210, 0, "rq_complete", "RA", 500, 16);
	script_finish(s.script);
	assert_rows(s.directory, "-m io t", "disks", "device operation count bytes total_ns queue_ns merges",
		    "259,300 write 1 12288 500 100 2\n259,300 read 2 12288 270 40 0\n");
	assert_rows(s.directory, "-m io t", "worst_requests", "duration_ns sector comm window",
		    "600 72 app --begin 0.000000100 --end 0.000000701\n"
		    "210 500 worker --begin 0.000001000 --end 0.000001211\n"
		    "100 516 worker --begin 0.000001000 --end 0.000001101\n");
	// The thread that submits owns a request, whoever issues or completes it.
	assert_rows(s.directory, "-m io --tid 10 t", "disks", "operation count total_ns", "write 1 500\n");
	assert_rows(s.directory, "-m io -e event.name=block_rq_issue t", "disks", "operation count",
		    "write 1\nread 2\n");
	assert_rows(s.directory, "-m io --begin 300ns --end 1150ns t", "disks", "operation count total_ns",
		    "write 1 500\nread 1 70\n");
	assert_rows(s.directory, "-m io --begin 1150ns t", "disks", "operation count total_ns",
		    "read 1 200\n");
	assert_rows(s.directory, "-m io -m spans --track disk_request t", "spans", "name total_ns",
		    "write 500\nread 270\n");
	assert_rows(s.directory, "-m io --each t t", "disks", "operation count", "write 2\nread 4\n");
}
END_TEST

START_TEST(test_requeue_and_partial_completion)
{
	g_auto(Story) s = story_start(_i);
	block(&s, 100, 0, "bio_queue", "W", 80, 32);
	block(&s, 110, 0, "rq_issue", "W", 80, 32);
	block(&s, 200, 1, "rq_complete", "W", 80, 8);
	block(&s, 210, 1, "rq_requeue", "W", 88, 24);
	block(&s, 220, 1, "rq_insert", "W", 88, 24);
	block(&s, 300, 1, "rq_issue", "W", 88, 24);
	block_error(&s, 400, 1, "rq_complete", "W", 88, 16, -5);
	block(&s, 450, 1, "rq_complete", "W", 104, 8);
	script_finish(s.script);
	assert_rows(s.directory, "-m io t", "submitters",
		    "comm count bytes total_ns queue_ns requeues errors", "app 1 16384 150 200 1 1\n");
}
END_TEST

START_TEST(test_flushes)
{
	g_auto(Story) s = story_start(_i);
	block(&s, 100, 0, "bio_queue", "FWS", 0, 0);
	block(&s, 110, 1, "rq_issue", "FF", 0, 0);
	block(&s, 200, 1, "rq_complete", "FF", -1, 0);
	block(&s, 205, 0, "rq_issue", "FF", 0, 0);
	block(&s, 210, 1, "rq_complete", "WS", 0, 0); // the empty write that waited for the first flush
	block(&s, 505, 1, "rq_complete", "FF", -1, 0);
	block(&s, 600, 0, "rq_issue", "FWFS", 0, 8);
	block(&s, 650, 0, "rq_complete", "WFS", 0, 8);
	block(&s, 660, 0, "rq_complete", "WFS", 0, 0);
	block(&s, 700, 0, "rq_issue", "D", 64, 2048);
	block(&s, 710, 0, "rq_complete", "D", 64, 2048);
	script_finish(s.script);
	assert_rows(s.directory, "-m io t", "disks", "operation count bytes total_ns queue_ns",
		    "flush 2 0 390 -\nwrite 1 4096 50 -\ndiscard 1 1048576 10 -\n");
}
END_TEST

START_TEST(test_unmatched_halves_are_counted)
{
	g_auto(Story) s = story_start(_i);
	block(&s, 100, 0, "rq_complete", "R", 8, 8);
	block(&s, 200, 0, "rq_issue", "R", 16, 8);
	block(&s, 300, 0, "rq_issue", "R", 16, 8);
	block(&s, 350, 0, "rq_complete", "R", 16, 8);
	block(&s, 400, 0, "rq_issue", "R", 24, 8);
	lose_before(s.script, 800, 0);
	block(&s, 900, 0, "rq_complete", "R", 24, 8);
	block(&s, 950, 0, "rq_issue", "R", 32, 8);
	script_switch(s.script, 990, 0, 0, SCRIPT_IN_IO);
	script_finish(s.script);
	assert_rows(s.directory, "-m io t", "disks", "count total_ns", "1 50\n");
	assert_prints(s.directory, "-m io t",
		      "  1 request was unfinished after 40 ns and is excluded.\n"
		      "  1 issue has no matching completion and is excluded.\n"
		      "  1 completion has no matching issue and is excluded.\n"
		      "  1 request spans lost events and is excluded.\n");
}
END_TEST

/* Several requests are in flight, each made of a few bios, and complete in any order and in pieces. */
START_TEST(test_random_requests_equal_the_truth)
{
	enum { SLOTS = 8, SPACING = 1000 };
	g_auto(Story) s = story_start(_i);
	g_autoptr(GRand) random = g_rand_new_with_seed(17);
	struct {
		int64_t sector, n_left, issued;
	} slots[SLOTS] = { 0 };
	int64_t time = 100, count = 0, sectors = 0, total = 0, queue = 0, merges = 0;
	for (int step = 0, n_open = 0; step < 5000 || n_open > 0; step++) {
		int i = g_rand_int_range(random, 0, SLOTS), cpu = g_rand_int_range(random, 0, 2);
		time += g_rand_int_range(random, 1, 500);
		if (slots[i].n_left > 0) {
			int64_t n = g_rand_boolean(random) ? 8 : slots[i].n_left;
			block(&s, time, cpu, "rq_complete", "W", slots[i].sector, n);
			slots[i].sector += n;
			slots[i].n_left -= n;
			total += slots[i].n_left == 0 ? time - slots[i].issued : 0;
			n_open -= slots[i].n_left == 0;
		} else if (step < 5000) {
			int64_t n_bios = g_rand_int_range(random, 1, 5), first = (int64_t)i * SPACING,
				queued = time;
			bool is_descending = g_rand_boolean(random);
			for (int64_t bio = 0; bio < n_bios; bio++, time += 7)
				block(&s, time, cpu, "bio_queue", "W",
				      first + 8 * (is_descending ? n_bios - 1 - bio : bio), 8);
			block(&s, time, cpu, "rq_issue", "W", first, 8 * n_bios);
			slots[i].sector = first;
			slots[i].n_left = 8 * n_bios;
			slots[i].issued = time;
			count++;
			n_open++;
			sectors += 8 * n_bios;
			queue += time - queued;
			merges += n_bios - 1;
		}
	}
	script_finish(s.script);
	g_autofree char *truth =
		g_strdup_printf("%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 "\n", count,
				512 * sectors, total, queue, merges);
	assert_rows(s.directory, "-m io t", "disks", "count bytes total_ns queue_ns merges", truth);
}
END_TEST

START_TEST(test_state_dump_names_earlier_requests)
{
	g_auto(Story) s = story_start(SCRIPT_FIRST_NEWER);
	ck_assert_str_eq(s.format, "lttng");
	block(&s, 100, 0, "rq_issue", "R", 8, 8);
	block(&s, 200, 0, "rq_complete", "R", 8, 8);
	script_event(s.script, 300, 0, "lttng:lttng_statedump_block_device", "dev:u32 diskname:string",
		     VALUES({ 259 << 20 | 300 }, { .text = "nvme0n1" }));
	script_finish(s.script);
	assert_rows(s.directory, "-m io t", "disks", "device", "nvme0n1\n");
	assert_rows(s.directory, "-m io t", "worst_requests", "device", "nvme0n1\n");
}
END_TEST

START_TEST(test_open_requests_are_limited)
{
	g_auto(Story) s = story_start(SCRIPT_FIRST_NEWER);
	int64_t n = LTTV_MAX_OPEN_PAIRS + 3;
	for (int64_t i = 0; i < n; i++)
		block(&s, 100 + i, 0, "rq_issue", "R", 8 * i, 8);
	block(&s, 109 + n, 0, "rq_complete", "R", 8 * (n - 1), 8);
	script_finish(s.script);
	assert_rows(s.directory, "-m io t", "disks", "count total_ns", "1 10\n");
	assert_prints(s.directory, "-m io t", "3 issues have no matching completion");
}
END_TEST

#if defined(HAVE_TRACEEVENT) && defined(HAVE_ZSTD)
/* Over this recording, /proc/diskstats grew by 4 sectors read, 140 written and 12 flushes. */
START_TEST(test_recording_agrees_with_diskstats)
{
	assert_rows(in_source("doc"), "-m io sample-io.dat", "disks", "operation bytes",
		    "write 71680\nflush 0\nread 2048\n");
	assert_rows(in_source("doc"), "-m io sample-io.dat | grep -e count -e flush", "disks", "count",
		    "12\n");
}
END_TEST
#endif

START_TEST(test_names_the_events_to_record)
{
	assert_prints(in_source("doc"), "-m io sample", "Record block_rq_issue and block_rq_complete");
}
END_TEST

void add_tests(TCase *tests)
{
	const TTest *const on_each_tracer[] = { test_merges_and_splits, test_requeue_and_partial_completion,
						test_flushes, test_unmatched_halves_are_counted,
						test_random_requests_equal_the_truth };
	for (size_t i = 0; i < G_N_ELEMENTS(on_each_tracer); i++)
		tcase_add_loop_test(tests, on_each_tracer[i], SCRIPT_FIRST_NEWER, script_n_formats);
	tcase_add_test(tests, test_state_dump_names_earlier_requests);
	tcase_add_test(tests, test_open_requests_are_limited);
#if defined(HAVE_TRACEEVENT) && defined(HAVE_ZSTD)
	tcase_add_test(tests, test_recording_agrees_with_diskstats);
#endif
	tcase_add_test(tests, test_names_the_events_to_record);
}
