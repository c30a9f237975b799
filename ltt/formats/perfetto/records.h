/* Side-band events, resolved in the order of the file and kept in sorted runs in a temporary file. */
#ifndef PERFETTO_RECORDS_H
#define PERFETTO_RECORDS_H

#include "index.h"
#include "types.h"

/** Its message follows it. */
typedef struct {
	int64_t time;
	int32_t cpu, tid, pid;
	PerfettoMade type;
	uint64_t size;
} PerfettoRecord;

static inline PerfettoRecord perfetto_record(PerfettoMade type, int64_t time, int32_t tid, int32_t pid)
{
	return (PerfettoRecord){ .time = time, .cpu = LTT_UNKNOWN, .tid = tid, .pid = pid, .type = type };
}

typedef struct PerfettoRecords PerfettoRecords;

/** The runs become extents of @index. */
PerfettoRecords *perfetto_records_new(PerfettoIndex *index);
void perfetto_records_add(PerfettoRecords *records, PerfettoRecord record, LttProto message);
/** Writes what is left, and frees @records. Fails if any of them could not be written. */
bool perfetto_records_finish(PerfettoRecords *records, GError **error);

/** Adds the events of an extent of records, whose first byte has @position, to @out. */
void perfetto_records_read(PerfettoTypes *types, LttProto bytes, uint64_t position, LttBatch *out);

#endif
