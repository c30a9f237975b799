/* A trace that is a directory, as one input: each file follows a line ">>>NAME". */
#ifndef FUZZ_PACK_H
#define FUZZ_PACK_H

#include <glib.h>

/** Returns: (transfer full): the files below @path, or its content if it is a file. */
GString *pack_trace(const char *path);

/** Makes @directory/trace. Any bytes will do: a name that could leave the directory is passed over. */
void unpack_trace(const char *directory, const char *bytes, size_t size);

#endif
