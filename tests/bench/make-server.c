/* Writes the trace of a server in which every event is work for io, locks or spans. Prints their number. */
#include "config.h"

#include <inttypes.h>
#include <stdio.h>
#include <tests/support/script.h>

enum { PID = 1000, N_CPUS = 4, N_THREADS = 64, N_FILES = 500, N_MUTEXES = 50, FD = 3 };
enum { FUTEX_WAIT = 128, FUTEX_WAKE = 129 };

typedef struct {
	Script *script;
	GRand *random;
	bool is_lttng;
	uint64_t time;
	int cpu, tid;
} Server;

static uint64_t tick(Server *server)
{
	return server->time += (uint64_t)g_rand_int_range(server->random, 200, 5000);
}

static void call(Server *server, ScriptCall what, int64_t result)
{
	script_call(server->script, tick(server), server->cpu, &what);
	script_return(server->script, tick(server), server->cpu, what.id, result);
}

static void mark(Server *server, const char *text)
{
	script_marker(server->script, tick(server), server->cpu, text);
}

static void block(Server *server, const char *name, int64_t sector)
{
	script_event(server->script, tick(server), server->cpu, name,
		     server->is_lttng ? "dev:u32 sector:u64 nr_sector:u32 rwbs:u32"
				      : "dev:u32 sector:u64 nr_sector:u32 rwbs:comm",
		     VALUES({ 8 << 20 }, { sector }, { 8 },
			    server->is_lttng ? (WriterValue){ 1 } : (WriterValue){ .text = "WS" }));
}

static void resume(Server *server, int id)
{
	script_switch(server->script, tick(server), server->cpu, server->tid, SCRIPT_PREEMPTED);
	script_return(server->script, tick(server), server->cpu, id, 0);
}

static void wait_for_mutex(Server *server)
{
	int64_t address = 0x7f0000001000 + 64 * (int64_t)g_rand_int_range(server->random, 0, N_MUTEXES);
	script_call(server->script, tick(server), server->cpu,
		    &(ScriptCall){ SCRIPT_FUTEX, { address, FUTEX_WAIT } });
	script_switch(server->script, tick(server), server->cpu, PID, SCRIPT_SLEEPING);
	script_call(server->script, tick(server), server->cpu,
		    &(ScriptCall){ SCRIPT_FUTEX, { address, FUTEX_WAKE } });
	script_wakeup(server->script, tick(server), server->cpu, server->tid, server->cpu);
	script_return(server->script, tick(server), server->cpu, SCRIPT_FUTEX, 1);
	resume(server, SCRIPT_FUTEX);
}

static void sync_file(Server *server)
{
	int64_t sector = 8 * (int64_t)g_rand_int_range(server->random, 0, 1 << 20);
	script_call(server->script, tick(server), server->cpu, &(ScriptCall){ SCRIPT_FSYNC, { FD } });
	script_event(server->script, tick(server), server->cpu, "lock:contention_begin",
		     "lock_addr:u64 flags:u32", VALUES({ 4096 }, { 1 }));
	script_event(server->script, tick(server), server->cpu, "lock:contention_end",
		     "lock_addr:u64 ret:i32", VALUES({ 4096 }, { 0 }));
	block(server, "block:block_bio_queue", sector);
	block(server, "block:block_rq_issue", sector);
	script_switch(server->script, tick(server), server->cpu, 0, SCRIPT_IN_IO);
	script_irq_entry(server->script, tick(server), server->cpu, 14);
	block(server, "block:block_rq_complete", sector);
	script_wakeup(server->script, tick(server), server->cpu, server->tid, server->cpu);
	script_irq_exit(server->script, tick(server), server->cpu);
	resume(server, SCRIPT_FSYNC);
}

static void serve(Server *server)
{
	char path[32];
	g_snprintf(path, sizeof path, "/srv/data/%d", g_rand_int_range(server->random, 0, N_FILES));
	server->cpu = g_rand_int_range(server->random, 0, N_CPUS);
	server->tid = PID + g_rand_int_range(server->random, 1, N_THREADS);
	script_wakeup(server->script, tick(server), server->cpu, server->tid, server->cpu);
	script_switch(server->script, tick(server), server->cpu, server->tid, SCRIPT_PREEMPTED);
	mark(server, "B|1000|request");
	call(server, (ScriptCall){ SCRIPT_OPENAT, .path = path }, FD);
	call(server, (ScriptCall){ SCRIPT_READ, { FD } }, 4096);
	wait_for_mutex(server);
	mark(server, "B|1000|commit");
	call(server, (ScriptCall){ SCRIPT_WRITE, { FD } }, 4096);
	sync_file(server);
	mark(server, "E|1000");
	call(server, (ScriptCall){ SCRIPT_CLOSE, { FD } }, 0);
	mark(server, "E|1000");
	script_switch(server->script, tick(server), server->cpu, 0, SCRIPT_SLEEPING);
}

int main(int argc, char **argv)
{
	guint64 n_events;
	if (argc != 5 || !g_str_equal(argv[1], "--events") ||
	    !g_ascii_string_to_unsigned(argv[2], 10, 1, G_MAXINT64, &n_events, NULL) ||
	    !script_knows_format(argv[3])) {
		g_printerr("usage: make-server --events N lttng|trace.dat|perfetto PATH\n");
		return 2;
	}
	g_autoptr(Script) script = script_new(argv[4], &(WriterOptions){ .version = argv[3] });
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	Server server = { script, random, g_str_equal(argv[3], "lttng") };
	for (int i = 0; i < N_THREADS; i++)
		script_dump_thread(script, tick(&server), 0, PID + i, PID, 1, "server");
	script_dump_end(script, tick(&server), 0);
	while (script_totals(script)->events < n_events)
		serve(&server);
	script_finish(script);
	printf("%" PRIu64 " events\n", script_totals(script)->events);
	return 0;
}
