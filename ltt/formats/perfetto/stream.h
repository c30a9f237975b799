/* The second pass: merges the extents of an index, opening each when its earliest time is reached. */
#ifndef PERFETTO_STREAM_H
#define PERFETTO_STREAM_H

#include "index.h"

bool perfetto_add_stream(PerfettoIndex *index, GError **error);

#endif
