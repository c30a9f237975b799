/* For the tests that write a small perf.data and read its folded stacks. */
#ifndef TESTS_PROFILES_H
#define TESTS_PROFILES_H

#include <tests/support/cli.h>
#include <tests/support/perf-writer.h>
#include <tests/support/suite.h>

#define KERNEL UINT64_C(0xffffffff81000000)

enum { PID = 7, FEATURE_ARCH = 6 };

#define PUT_WORDS(r, bytes, ...) \
	put_words(r, bytes, (const uint64_t[]){ __VA_ARGS__ }, sizeof((const uint64_t[]){ __VA_ARGS__ }) / 8)

static inline GString *put_words(const Recording *r, GString *bytes, const uint64_t *words, size_t n)
{
	for (size_t i = 0; i < n; i++)
		recording_put(r, bytes, words[i], 8);
	return bytes;
}

/** Adds a sample of PID, and takes its @tail, which may be NULL. */
static inline void add_sample(Recording *r, unsigned event, uint64_t time, uint64_t ip, GString *tail)
{
	recording_sample(r, &(RecordedSample){ event, time, .pid = PID, .tid = PID, .ip = ip,
					       .in_kernel = ip >= KERNEL, .tail = tail });
	if (tail)
		g_string_free(tail, true);
}

/** Saves @r in @directory, which is also the home and the root of all files, and folds it. */
static inline Run *fold(Recording *r, const char *directory, const char *options)
{
	g_free(recording_save(r, directory));
	g_autofree char *command = g_strconcat("HOME=. lttv -m flameGraph --folded --symfs . perf.data ",
					       options ? options : "", NULL);
	return run_shell(directory, command);
}

/** @message is a pattern, or NULL for none. */
static inline void assert_folded(const Run *run, const char *stacks, const char *message)
{
	assert_status(run, 0);
	assert_same_text(run->out, stacks);
	if (message)
		assert_one_message(run, message);
	else
		ck_assert_str_eq(run->err, "");
}

#endif
