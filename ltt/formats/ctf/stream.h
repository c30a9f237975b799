/* A stream of CTF: the packets of one or more files, in order. */
#ifndef LTT_CTF_STREAM_H
#define LTT_CTF_STREAM_H

#include "layout.h"

/** Adds the stream of the @n_files @files, which the trace owns. */
bool ctf_stream_add(const CtfLayout *layout, const char *name, const LttFile *const *files, guint n_files,
		    GError **error);

#endif
