#include "config.h"

#include "projection.h"

#include <ltt/limits.h>
#include <tests/support/suite.h>

enum { WAIT = 128, WAKE = 129, WAIT_BITSET_REALTIME = 128 | 256 | 9, MUTEX = 4096, CONDITION = 8192 };
enum { SPIN = 1, WRITE = 4, IS_MUTEX = 32 };

static void futex(Script *script, uint64_t time, int cpu, int64_t address, int operation)
{
	script_call(script, time, cpu, &(ScriptCall){ SCRIPT_FUTEX, { address, operation } });
}

static void wake(Script *script, uint64_t time, int cpu, int64_t address, int woken)
{
	futex(script, time, cpu, address, WAKE);
	if (woken)
		script_wakeup(script, time + 1, cpu, woken, 1);
	script_return(script, time + 2, cpu, SCRIPT_FUTEX, woken != 0);
}

static void write_futexes(Script *script)
{
	futex(script, 100, 1, MUTEX, WAIT);
	script_switch(script, 110, 1, 0, SCRIPT_SLEEPING);
	wake(script, 500, 0, MUTEX, 11);
	script_switch(script, 590, 1, 11, SCRIPT_PREEMPTED);
	script_return(script, 600, 1, SCRIPT_FUTEX, 0);
	futex(script, 700, 1, MUTEX, WAIT);
	script_return(script, 705, 1, SCRIPT_FUTEX, -11);
	futex(script, 1000, 1, CONDITION, WAIT_BITSET_REALTIME);
	script_return(script, 9000, 1, SCRIPT_FUTEX, -110);
	futex(script, 9100, 1, CONDITION, WAIT);
	script_return(script, 9130, 1, SCRIPT_FUTEX, -4);
	futex(script, 9200, 0, MUTEX, WAIT);
	script_switch(script, 9900, 0, 0, SCRIPT_SLEEPING);
	script_finish(script);
}

START_TEST(test_futex_outcomes)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Script) script = start_app(directory, script_formats[_i]);
	write_futexes(script);
	assert_rows(directory, "-m locks t", "futexes",
		    "address count total_ns timeouts timeout_ns no_sleep unfinished unfinished_ns",
		    "4096 1 500 0 0 1 1 700\n8192 1 30 1 8000 0 0 0\n");
	assert_rows(directory, "-m locks t", "futex_waiters",
		    "address tid comm waker_tid waker_comm total_ns",
		    "4096 11 worker 10 app 500\n8192 11 worker - - 30\n");
	assert_rows(directory, "-m locks --tid 11 --end 1us t", "worst_lock_waits",
		    "wait_ns waker_tid window", "500 10 --begin 0.000000100 --end 0.000000601\n");
	assert_rows(directory, "-m locks --tid 10 t", "futexes", "count unfinished", "0 1\n");
	assert_rows(directory, "-m locks --begin 400ns --end 650ns t", "futexes", "count total_ns",
		    "1 200\n");
	assert_rows(directory, "-m locks --begin 200ns --end 550ns t", "futexes", "count unfinished_ns",
		    "0 350\n");
	assert_rows(directory, "-m locks -m spans --track futex_wait --by outcome t", "spans",
		    "name total_ns",
		    "outcome=timeout 8000\noutcome=woken 500\noutcome=interrupted "
		    "30\noutcome=no sleep 5\n");
}
END_TEST

/* Two threads wake the futex during one wait. Only the scheduler's events show which of them woke the waiter.
 */
START_TEST(test_waker_is_not_guessed)
{
	static const char *const wakers[] = { "10\n10\n", "-\n10\n" };
	for (int is_omitted = 0; is_omitted < 2; is_omitted++) {
		g_autoptr(TempDir) directory = temp_dir_new();
		g_autoptr(Script) script = start_app(directory, script_formats[_i]);
		script_dump_thread(script, 30, 2, 12, 10, 1, "third");
		script_switch(script, 40, 2, 12, SCRIPT_PREEMPTED);
		if (is_omitted)
			script_omit(script, "sched_waking");
		futex(script, 100, 1, MUTEX, WAIT);
		wake(script, 200, 0, MUTEX, 11);
		wake(script, 300, 2, MUTEX, 0);
		script_return(script, 400, 1, SCRIPT_FUTEX, 0);
		futex(script, 500, 1, MUTEX, WAIT);
		wake(script, 510, 0, MUTEX, 11);
		script_return(script, 520, 1, SCRIPT_FUTEX, 0);
		script_finish(script);
		assert_rows(directory, "-m locks t", "worst_lock_waits", "waker_tid", wakers[is_omitted]);
	}
}
END_TEST

START_TEST(test_processes_have_their_own_futexes)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Script) script = start_app(directory, "lttng");
	script_switch(script, 50, 0, 20, SCRIPT_SLEEPING);
	futex(script, 100, 0, MUTEX, WAIT);
	futex(script, 110, 1, MUTEX, WAIT);
	script_return(script, 120, 1, SCRIPT_FUTEX, 0);
	script_return(script, 400, 0, SCRIPT_FUTEX, 0);
	script_finish(script);
	assert_rows(directory, "-m locks t", "futexes", "pid comm total_ns", "20 other 300\n10 app 10\n");
}
END_TEST

static void begin(Script *script, uint64_t time, int cpu, int64_t address, int flags)
{
	script_event(script, time, cpu, "lock:contention_begin", "lock_addr:u64 flags:u32",
		     VALUES({ address }, { flags }));
}

static void end(Script *script, uint64_t time, int cpu, int64_t address, int result)
{
	script_event(script, time, cpu, "lock:contention_end", "lock_addr:u64 ret:i32",
		     VALUES({ address }, { result }));
}

START_TEST(test_kernel_locks)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Script) script = start_app(directory, script_formats[_i]);
	end(script, 50, 0, 64, 0);
	begin(script, 100, 1, 16, IS_MUTEX | SPIN);
	begin(script, 120, 1, 24, SPIN);
	end(script, 125, 1, 24, 0);
	begin(script, 130, 1, 16, IS_MUTEX);
	script_switch(script, 140, 1, 0, SCRIPT_IN_IO);
	script_switch(script, 400, 2, 11, SCRIPT_PREEMPTED);
	end(script, 500, 2, 16, 0);
	begin(script, 600, 0, 32, WRITE);
	end(script, 650, 0, 32, -4);
	begin(script, 700, 0, 32, WRITE);
	lose_before(script, 4000, 0);
	end(script, 5000, 0, 32, 0);
	script_finish(script);
	assert_rows(directory, "-m locks t", "kernel_locks", "address type count total_ns failed",
		    "16 mutex 1 400 0\n32 rwsem:W 1 50 1\n24 spinlock 1 5 0\n");
	assert_rows(directory, "-m locks --cpu 1 t", "kernel_locks", "type total_ns",
		    "mutex 400\nspinlock 5\n");
	assert_prints(directory, "-m locks t", "an end but no beginning");
}
END_TEST

#if defined(HAVE_TRACEEVENT) && defined(HAVE_ZSTD)
/* The differences of the timestamps that `trace-cmd report -t` prints. */
START_TEST(test_recorded_contention)
{
	assert_rows(in_source("doc"), "-m locks sample-io.dat", "kernel_locks", "type count min_ns max_ns",
		    "rwsem:W 2 21534057 23310444\nrwlock:R 1 731739 731739\n");
}
END_TEST
#endif

START_TEST(test_addresses_are_limited)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Script) script = start_app(directory, "lttng");
	for (int64_t i = 0; i < LTTV_MAX_GROUPS + 2; i++) {
		futex(script, 100 + 10 * i, 0, 8 * i, WAIT);
		begin(script, 101 + 10 * i, 0, 8 * i, SPIN);
		end(script, 102 + 10 * i, 0, 8 * i, 0);
		script_return(script, 103 + 10 * i, 0, SCRIPT_FUTEX, 0);
	}
	script_finish(script);
	assert_rows(directory, "-m locks t | head -n 2", "futexes", "comm address count", "(other) - 2\n");
	assert_rows(directory, "-m locks t | head -n 2", "kernel_locks", "type address count",
		    "(other) - 2\n");
}
END_TEST

START_TEST(test_names_the_events_to_record)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Script) script = start_app(directory, "2.6");
	write_futexes(script);
	assert_prints(directory, "-m locks t", "6 futex calls have no recorded arguments");
	assert_prints(directory, "-m locks t", "Record lock:contention_begin and lock:contention_end.");
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, test_futex_outcomes, SCRIPT_FIRST_NEWER, script_n_formats);
	tcase_add_loop_test(tests, test_waker_is_not_guessed, SCRIPT_FIRST_NEWER, script_n_formats);
	tcase_add_test(tests, test_processes_have_their_own_futexes);
	tcase_add_loop_test(tests, test_kernel_locks, SCRIPT_FIRST_NEWER, script_n_formats);
#if defined(HAVE_TRACEEVENT) && defined(HAVE_ZSTD)
	tcase_add_test(tests, test_recorded_contention);
#endif
	tcase_add_test(tests, test_addresses_are_limited);
	tcase_add_test(tests, test_names_the_events_to_record);
}
