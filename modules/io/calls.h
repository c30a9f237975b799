/* Follows the system calls that use, open, duplicate and close file descriptors. */
#ifndef IO_CALLS_H
#define IO_CALLS_H

#include "descriptors.h"
#include "errors.h"
#include "files.h"

typedef enum {
	ARG_FD,
	ARG_SENDFILE_IN,
	ARG_SPLICE_OUT,
	ARG_PATH,
	ARG_FLAGS,
	ARG_COMMAND,
	ARG_VALUE,
	ARG_LAST_FD,
	N_ARGUMENTS
} Argument;

typedef struct {
	const Run *run;
	Descriptors descriptors;
	Files files;
	Errors errors;
	LttvArgument *arguments[N_ARGUMENTS];
	GArray *kinds; // by the index of a system call
	size_t place;  // of each thread's open call
	const LttvSubmode *last_exit;
	bool has_transfers;
	uint64_t n_unfinished, n_unbegun, n_without_fd, n_across_loss;
} Calls;

void calls_init(Calls *calls, const Run *run);
void calls_bind(Calls *calls, const LttEventType *type);
void calls_finish(Calls *calls);
void calls_clear(Calls *calls);

#endif
