/* Follows each disk request from its submission to its completion. */
#ifndef IO_REQUESTS_H
#define IO_REQUESTS_H

#include "disks.h"

/** The requests in one stage, by device, operation and next sector. */
typedef struct {
	LttvAccumulator *by_key;
	GQueue by_age;
} Stage;

typedef struct {
	const Run *run;
	Disks disks;
	Stage queued, in_flight;
	bool *has_libc_devices; // by trace
	bool has_issues, has_completions;
	uint64_t n_unissued, n_uncompleted, n_across_loss, n_passthrough;
} Requests;

void requests_init(Requests *requests, const Run *run);
void requests_bind(Requests *requests, const LttEventType *type);
void requests_finish(Requests *requests);

#endif
