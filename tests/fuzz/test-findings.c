/* Replays findings/TARGET/NAME, the inputs with which the fuzzer once found a fault. */
#include "config.h"

#include <sys/resource.h>
#include <tests/fuzz/targets.h>
#include <tests/support/cli.h>
#include <tests/support/suite.h>

#define FINDINGS in_source("tests/fuzz/findings")

enum { MAX_SECONDS = 10, MAX_RESIDENT_KB = 1 << 20 };

START_TEST(test_finding)
{
	g_autoptr(GPtrArray) names = list_files(FINDINGS);
	const char *name = names->pdata[_i];
	g_autofree char *target_name = g_path_get_dirname(name);
	g_autoptr(TempDir) directory = temp_dir_new();
	const Target *target = target_open(target_name, directory);
	ck_assert_msg(target, "%s: no such target", name);
	size_t size;
	g_autofree char *bytes = read_file(FINDINGS, name, &size);
	target->run(directory, bytes, size);

	struct rusage used;
	getrusage(RUSAGE_SELF, &used);
	ck_assert_msg(used.ru_utime.tv_sec < MAX_SECONDS, "%s takes too long", name);
	ck_assert_msg(used.ru_maxrss < MAX_RESIDENT_KB, "%s takes too much memory", name);
}
END_TEST

void add_tests(TCase *tests)
{
	g_autoptr(GPtrArray) names = list_files(FINDINGS);
	tcase_add_loop_test(tests, test_finding, 0, (int)names->len);
}
