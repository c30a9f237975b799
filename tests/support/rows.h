/*
 * One table of a run, read back from its CSV.
 *
 *	g_autoptr(Rows) threads = ROWS("threads", "-m", "stats", directory);
 *	ck_assert_int_eq(rows_int(threads, rows_find(threads, "tid", "7"), "cpu_ns"), 500);
 */
#ifndef TESTS_ROWS_H
#define TESTS_ROWS_H

#include <tests/support/cli.h>

typedef struct {
	size_t count;
	GPtrArray *lines; // of GStrv; the first holds the names of the columns
} Rows;

/** Asserts that the status is 0, and that no cell needs quotes. */
Rows *rows_of(const char *const *argv);
#define ROWS(table, ...) \
	rows_of((const char *const[]){ LTTV_PROGRAM, "--format", "csv", "--table", table, __VA_ARGS__, NULL })
void rows_free(Rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rows, rows_free)

/** These assert that the row and the column exist. A null cell is "" and 0. */
const char *rows_text(const Rows *rows, size_t row, const char *column);
int64_t rows_int(const Rows *rows, size_t row, const char *column);
int64_t rows_sum(const Rows *rows, const char *column);
size_t rows_find(const Rows *rows, const char *column, const char *text);

#endif
