/* Finding the format of an input, and telling the user what is there when it has none. */
#ifndef LTT_PROBE_H
#define LTT_PROBE_H

#include <ltt/reader/trace.h>

enum { LTT_HEAD_SIZE = 4096 };

/** Reads the start of @input into @head. Returns NULL if no format claims it. */
const LttFormat *ltt_probe(LttInput *input, uint8_t head[LTT_HEAD_SIZE]);
const LttFormat *ltt_probe_path(const char *path);

/** Returns: (transfer full): why @input, which was to become @trace, cannot be read. */
char *ltt_describe_stranger(const LttTrace *trace, const LttInput *input);

#endif
