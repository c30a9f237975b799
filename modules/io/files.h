/* The tables and the track of reads, writes and syncs. */
#ifndef IO_FILES_H
#define IO_FILES_H

#include "run.h"

typedef enum { ACCESS_READ, ACCESS_WRITE, ACCESS_SYNC, N_ACCESSES } Access;

/** What one system call did to one file. */
typedef struct {
	Actor actor;
	const LttvSubmode *syscall;
	Access access;
	int32_t fd;
	const char *path; // or NULL
	int64_t begin, end;
	bool has_result;
	int64_t result;
} Transfer;

typedef struct {
	const Run *run;
	LttvTable *table, *worst_table;
	LttvTrack *track;
	LttvAccumulator *rows;
	size_t n_rows;
	uint64_t n_overflowed;
	LttvWorst *worst;
	bool has_paths;
	struct {
		LttvHistogram *histogram;
		uint64_t duration;
	} deferred[64];
	size_t n_deferred;
} Files;

void files_init(Files *files, const Run *run);

/** Adds @transfer, which @thread made, to the track. */
void files_publish(const Files *files, const Transfer *transfer, const LttvThread *thread);
/** Adds @transfer to the tables. */
void files_count(Files *files, const Transfer *transfer);

void files_finish(Files *files);

#endif
