/* Side-band events, resolved in the order of the file and kept in sorted runs in a temporary file. */
#ifndef PERFETTO_RECORDS_H
#define PERFETTO_RECORDS_H

#include "index.h"
#include "types.h"

/** Its message follows it. */
typedef struct {
	int64_t time;
	int32_t tid, pid;
	PerfettoMade type;
	uint32_t size;
} PerfettoRecord;

typedef struct PerfettoRecords PerfettoRecords;

/** The runs become stretches of @index. */
PerfettoRecords *perfetto_records_new(PerfettoIndex *index);
void perfetto_records_add(PerfettoRecords *records, PerfettoRecord record, LttProto message);
/** Writes what is left, and frees @records. Fails if any of them could not be written. */
bool perfetto_records_finish(PerfettoRecords *records, GError **error);

/** Adds the events of a stretch of records, whose first byte has @position, to @out. */
void perfetto_records_read(PerfettoTypes *types, LttProto bytes, uint64_t position, LttBatch *out);

#endif
