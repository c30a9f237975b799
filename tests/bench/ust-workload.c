/* What record-ust traces: threads that pretend to serve requests, until they have written a
 * number of events. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "tests/bench/ust-provider.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { N_THREADS = 4, MOST_KEYS = 8 };

typedef struct {
	pthread_t thread;
	unsigned seed;
	uint64_t n_events;
} Worker;

static void write_event(uint64_t number, unsigned *seed)
{
	static const char *const paths[] = { "/", "/login", "/api/v1/orders", "/static/images/logo.png" };
	unsigned chance = (unsigned)rand_r(seed);
	uint16_t keys[MOST_KEYS];
	switch (number % 4) {
	case 0:
		lttng_ust_tracepoint(server, begin, number / 4, paths[chance % 4]);
		break;
	case 1:
		lttng_ust_tracepoint(server, allocate, 0x7f0000000000 + (uintptr_t)chance * 16,
				     chance % 4096);
		break;
	case 2:
		for (int i = 0; i < MOST_KEYS; i++)
			keys[i] = (uint16_t)rand_r(seed);
		lttng_ust_tracepoint(server, fetch, keys, chance % MOST_KEYS);
		break;
	default:
		lttng_ust_tracepoint(server, end, number / 4, (int)(chance % 4), chance / 1e7);
	}
}

static void *work(void *data)
{
	Worker *worker = data;
	for (uint64_t number = 0; number < worker->n_events; number++)
		write_event(number, &worker->seed);
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc != 2) {
		fputs("usage: ust-workload EVENTS\n", stderr);
		return 2;
	}
	uint64_t n_events = strtoull(argv[1], NULL, 10);
	Worker workers[N_THREADS];
	for (unsigned i = 0; i < N_THREADS; i++) {
		workers[i] = (Worker){ .seed = i + 1, .n_events = (n_events + i) / N_THREADS };
		if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0) {
			fputs("ust-workload: cannot start a thread\n", stderr);
			return 1;
		}
	}
	for (unsigned i = 0; i < N_THREADS; i++)
		pthread_join(workers[i].thread, NULL);
	return 0;
}
