/* The tables and the track of disk requests. */
#ifndef IO_DISKS_H
#define IO_DISKS_H

#include "run.h"

enum { SECTOR_SIZE = 512, MINOR_BITS = 20 };

typedef enum { OP_READ, OP_WRITE, OP_DISCARD, OP_FLUSH, OP_OTHER } Operation;

typedef struct {
	Actor submitter;
	uint32_t device; // in the kernel's encoding
	Operation operation;
	uint64_t sector, n_sectors;
	int64_t queued, issued; // the first may be LTT_NO_TIME
	uint32_t n_merges, n_requeues;
	int32_t error;
} Request;

typedef struct {
	LttvTable *table;
	LttvAccumulator *rows;
	size_t count;
	uint64_t n_overflowed;
} Breakdown;

typedef struct {
	const Run *run;
	Breakdown by_disk, by_process;
	LttvTable *worst_table;
	LttvTrack *track;
	LttvAccumulator *devices;
	size_t n_devices;
	LttvWorst *worst;
} Disks;

void disks_init(Disks *disks, const Run *run);
void disks_set_name(Disks *disks, const LttTrace *trace, uint32_t device, const char *name, size_t length);

/** Adds @request to the track. */
void disks_publish(Disks *disks, const Request *request, int64_t end, LttvClip end_clip);
/** Adds @request to the tables. */
void disks_count(Disks *disks, const Request *request, int64_t completed);

void disks_finish(Disks *disks);

#endif
