#include "config.h"

#include <stdlib.h>
#include <tests/support/cli.h>
#include <tests/support/suite.h>

enum { SECONDS_BEFORE_A_TEST_HANGS = 300 };

/* build-aux/check counts the lines that begin with SKIPPED. */
bool can_run(const char *test, const char *probe)
{
	g_autoptr(Run) run = RUN("sh", "-c", probe);
	if (run->status != 0)
		g_printerr("SKIPPED: %s, because `%s` fails\n", test, probe);
	return run->status == 0;
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
	g_autofree char *name = g_path_get_basename(argv[0]);
	TCase *tests = tcase_create("all");
	tcase_set_timeout(tests, SECONDS_BEFORE_A_TEST_HANGS);
	add_tests(tests);
	Suite *suite = suite_create(name);
	suite_add_tcase(suite, tests);

	SRunner *runner = srunner_create(suite);
	srunner_run_all(runner, CK_ENV);
	int failed = srunner_ntests_failed(runner);
	srunner_free(runner);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
