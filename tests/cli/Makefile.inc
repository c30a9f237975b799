check_PROGRAMS += tests/cli/test-bad-input tests/cli/test-ltt-corners tests/cli/test-modules \
	tests/cli/test-sample tests/cli/test-text-dump
check_PROGRAMS += tests/cli/test-damage tests/cli/test-limits tests/cli/test-surroundings
EXTRA_DIST += tests/cli/parse-outputs.py

# Modules for test-modules to load. Without -rpath libtool would not make shared objects of them.
TEST_MODULE_LINKING = -module -avoid-version -rpath $(abs_builddir)

check_LTLIBRARIES += tests/cli/modules/libcounter.la
tests_cli_modules_libcounter_la_SOURCES = tests/cli/modules/counter.c
tests_cli_modules_libcounter_la_LDFLAGS = $(TEST_MODULE_LINKING)
tests_cli_modules_libcounter_la_LIBADD = $(MODULE_LIBS)

check_LTLIBRARIES += tests/cli/modules/libfollower.la
tests_cli_modules_libfollower_la_SOURCES = tests/cli/modules/follower.c
tests_cli_modules_libfollower_la_LDFLAGS = $(TEST_MODULE_LINKING)
tests_cli_modules_libfollower_la_LIBADD = $(MODULE_LIBS)

check_LTLIBRARIES += tests/cli/modules/libegg.la
tests_cli_modules_libegg_la_SOURCES = tests/cli/modules/egg.c
tests_cli_modules_libegg_la_LDFLAGS = $(TEST_MODULE_LINKING)

check_LTLIBRARIES += tests/cli/modules/libhen.la
tests_cli_modules_libhen_la_SOURCES = tests/cli/modules/hen.c
tests_cli_modules_libhen_la_LDFLAGS = $(TEST_MODULE_LINKING)

check_LTLIBRARIES += tests/cli/modules/libfuture.la
tests_cli_modules_libfuture_la_SOURCES = tests/cli/modules/future.c
tests_cli_modules_libfuture_la_LDFLAGS = $(TEST_MODULE_LINKING)

check_LTLIBRARIES += tests/cli/modules/libstranger.la
tests_cli_modules_libstranger_la_SOURCES = tests/cli/modules/stranger.c
tests_cli_modules_libstranger_la_LDFLAGS = $(TEST_MODULE_LINKING)
check_PROGRAMS += tests/cli/test-warnings

check_PROGRAMS += tests/cli/test-tracks
check_LTLIBRARIES += tests/cli/modules/libpublisher.la tests/cli/modules/libchildren.la
tests_cli_modules_libpublisher_la_SOURCES = tests/cli/modules/publisher.c
tests_cli_modules_libpublisher_la_LDFLAGS = $(TEST_MODULE_LINKING)
tests_cli_modules_libpublisher_la_LIBADD = $(MODULE_LIBS)
tests_cli_modules_libchildren_la_SOURCES = tests/cli/modules/children.c
tests_cli_modules_libchildren_la_LDFLAGS = $(TEST_MODULE_LINKING)
tests_cli_modules_libchildren_la_LIBADD = $(MODULE_LIBS)
