/* The workload of doc/sample-slow.dat. A client sends five requests to a server, which needs a mutex for
 * each. During the third, a logger holds that mutex while it syncs a file to a slow disk. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { REQUESTS = 5, SLOW_REQUEST = 3, SYNCS = 6, WORK = 400000 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int requests[2], replies[2], log_requests[2], log_started[2];

static void post(const int channel[2])
{
	if (write(channel[1], "", 1) != 1)
		exit(1);
}

static void await(const int channel[2])
{
	char byte;
	if (read(channel[0], &byte, 1) != 1)
		exit(1);
}

static void *serve(void *unused)
{
	pthread_setname_np(pthread_self(), "server");
	for (int i = 0; i < REQUESTS; i++) {
		await(requests);
		pthread_mutex_lock(&mutex);
		for (volatile int step = 0; step < WORK; step++)
			continue;
		pthread_mutex_unlock(&mutex);
		post(replies);
	}
	return unused;
}

static void *write_log(void *path)
{
	static const char block[4096];
	pthread_setname_np(pthread_self(), "logger");
	int fd = open(path, O_WRONLY | O_CREAT, 0600);
	await(log_requests);
	pthread_mutex_lock(&mutex);
	post(log_started);
	for (int i = 0; i < SYNCS; i++)
		if (write(fd, block, sizeof block) < 0 || fsync(fd) < 0)
			exit(1);
	pthread_mutex_unlock(&mutex);
	return NULL;
}

int main(int argc, char **argv)
{
	int marker = open("/sys/kernel/tracing/trace_marker", O_WRONLY);
	if (argc != 2 || marker < 0 || pipe(requests) || pipe(replies) || pipe(log_requests) ||
	    pipe(log_started))
		return 1;
	pthread_t server, logger;
	pthread_create(&server, NULL, serve, NULL);
	pthread_create(&logger, NULL, write_log, argv[1]);
	pthread_setname_np(pthread_self(), "client");
	for (int i = 1; i <= REQUESTS; i++) {
		usleep(20000);
		if (i == SLOW_REQUEST) {
			post(log_requests);
			await(log_started);
		}
		dprintf(marker, "B|%d|request %d", getpid(), i);
		post(requests);
		await(replies);
		dprintf(marker, "E|%d", getpid());
	}
	return pthread_join(server, NULL) || pthread_join(logger, NULL);
}
