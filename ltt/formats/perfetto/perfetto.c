/* Perfetto traces. A file is far out of time order, so it is indexed when it is opened, and merged as it is
 * read. */
#include "config.h"

#include "side-band.h"
#include "stream.h"

static bool perfetto_open(LttTrace *trace, const LttInput *input, GError **error)
{
	trace->has_late_types = true;
	const LttFile *file = perfetto_unzip(trace, input, error);
	PerfettoIndex *index = file ? perfetto_index_new(trace, file, error) : NULL;
	return index && perfetto_resolve_side_band(index, error) && perfetto_add_stream(index, error);
}

const LttFormat ltt_format_perfetto = {
	.name = "perfetto",
	.probe = perfetto_probe,
	.open = perfetto_open,
};
