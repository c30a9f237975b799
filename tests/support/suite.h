/* The main() of every test program. */
#ifndef TESTS_SUITE_H
#define TESTS_SUITE_H

#include <check.h>
#include <glib.h>
#include <stdbool.h>

/** Runs @test once for each row of the array @rows; the row's index is _i. */
#define ADD_ROWS(tests, test, rows) tcase_add_loop_test(tests, test, 0, G_N_ELEMENTS(rows))

/** Adds @test if the line of sh @probe succeeds, as in "command -v protoc". Else reports it as skipped. */
#define ADD_IF(tests, test, probe)                   \
	do {                                         \
		if (can_run(#test, probe))           \
			tcase_add_test(tests, test); \
	} while (0)
bool can_run(const char *test, const char *probe);

/** Each test program defines it. */
void add_tests(TCase *tests);

#endif
