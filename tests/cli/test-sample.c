#include "config.h"

#include <tests/support/cli.h>
#include <tests/support/suite.h>

START_TEST(test_sample_is_what_the_generator_writes)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Run) make =
		RUN("sh", "-c", "\"$0\" $(cat \"$1\") \"$2\"", in_build("tests/support/make-trace"),
		    in_source("tests/support/sample-options"), directory);
	assert_status(make, 0);
	g_autoptr(Run) diff = RUN("diff", "-rq", directory, SAMPLE_TRACE);
	ck_assert_msg(diff->status == 0, "doc/sample is out of date; run `make sample`:\n%.1500s", diff->out);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, test_sample_is_what_the_generator_writes);
}
