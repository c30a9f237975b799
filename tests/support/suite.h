/* The main() of every test program. */
#ifndef TESTS_SUITE_H
#define TESTS_SUITE_H

#include <check.h>
#include <glib.h>

/** Runs @test once for each row of the array @rows; the row's index is _i. */
#define ADD_ROWS(tests, test, rows) tcase_add_loop_test(tests, test, 0, G_N_ELEMENTS(rows))

/** Each test program defines it. */
void add_tests(TCase *tests);

#endif
