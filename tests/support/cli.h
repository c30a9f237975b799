/*
 * Runs the built program as a user would.
 *
 *	g_autoptr(TempDir) directory = temp_dir_new();
 *	g_autoptr(Run) run = LTTV("-m", "textDump", "-t", directory);
 *	assert_status(run, 0);
 *	assert_contains(run->out, "sched_schedule");
 */
#ifndef TESTS_CLI_H
#define TESTS_CLI_H

#include <check.h>
#include <glib.h>
#include <stdbool.h>
#include <string.h>

/** These return the absolute path of @name in the build or the source tree. The string lives for ever. */
const char *in_build(const char *name);
const char *in_source(const char *name);

/* Not libtool's script lttv/lttv, which takes longer than most runs. */
#define LTTV_PROGRAM in_build("lttv/.libs/lttv")
#define SAMPLE_TRACE in_source("doc/sample")

typedef struct {
	char *out, *err; // as strings, so only up to the first NUL
	int status;	 // 128 + N after signal N
} Run;

/** Runs @argv, which ends with NULL, with an empty standard input. */
Run *run_program(const char *const *argv);
/** Runs a line of sh in @directory, for pipes and redirections. In it, `lttv` is the built program. */
Run *run_shell(const char *directory, const char *command);
void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

#define RUN(...) run_program((const char *const[]){ __VA_ARGS__, NULL })
#define LTTV(...) RUN(LTTV_PROGRAM, __VA_ARGS__)

/** The absolute path of a new directory, links resolved. Freeing it removes the directory and all that it
 * holds, unless LTTV_KEEP_TEMP is set. */
typedef char TempDir;
TempDir *temp_dir_new(void);
void temp_dir_free(TempDir *directory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TempDir, temp_dir_free)

/** Returns: (transfer full): the files at any depth below @path, by their sorted names; "" if it is a file.
 */
GPtrArray *list_files(const char *path);

/** Returns: the content of @directory/@name, with a NUL after it. @size may be NULL. */
char *read_file(const char *directory, const char *name, size_t *size);
/** Makes missing directories too. A @size of -1 takes @bytes as a string. */
void write_file(const char *directory, const char *name, const void *bytes, gssize size);
/** Overwrites a part of a file. */
void patch_file(const char *directory, const char *name, size_t offset, const void *bytes, size_t size);

/** Returns: how often @part is in @text. Count "\n" for lines. */
size_t count_of(const char *text, const char *part);

/* Check refuses long messages, so these quote the start of a string only. */
#define assert_status(run, wanted)                                                                      \
	ck_assert_msg((run)->status == (wanted), "status %d, not %d: %.1500s", (run)->status, (wanted), \
		      (run)->err)
#define assert_contains(text, part) ck_assert_msg(strstr(text, part), "no '%.500s' in: %.1500s", part, text)
#define assert_lacks(text, part) ck_assert_msg(!strstr(text, part), "'%.500s' in: %.1500s", part, text)
/** Standard error is one line of lttv's, in which the regular expression @pattern is found. */
#define assert_one_message(run, pattern)                                                               \
	ck_assert_msg(is_one_message((run)->err, pattern), "not one line with '%s': %.1500s", pattern, \
		      (run)->err)
bool is_one_message(const char *text, const char *pattern);

/** A row for a command that must fail, and the pattern of its one message. */
typedef struct {
	const char *command;
	int status;
	const char *message;
} Refusal;

/** Names the first line that differs. */
#define assert_same_text(text, wanted) assert_same_text_at(text, wanted, __FILE__, __LINE__)
void assert_same_text_at(const char *text, const char *wanted, const char *file, int line);

#endif
