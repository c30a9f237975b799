/* The producer's side of Arrow's C stream interface. Its specification fixes these three structures. */
#ifndef PYTHON_ARROW_H
#define PYTHON_ARROW_H

#include "source.h"

typedef struct ArrowSchema {
	const char *format, *name, *metadata;
	int64_t flags, n_children;
	struct ArrowSchema **children, *dictionary;
	void (*release)(struct ArrowSchema *);
	void *private_data;
} ArrowSchema;

typedef struct ArrowArray {
	int64_t length, null_count, offset, n_buffers, n_children;
	const void **buffers;
	struct ArrowArray **children, *dictionary;
	void (*release)(struct ArrowArray *);
	void *private_data;
} ArrowArray;

typedef struct ArrowArrayStream {
	int (*get_schema)(struct ArrowArrayStream *, ArrowSchema *);
	int (*get_next)(struct ArrowArrayStream *, ArrowArray *);
	const char *(*get_last_error)(struct ArrowArrayStream *);
	void (*release)(struct ArrowArrayStream *);
	void *private_data;
} ArrowArrayStream;

/** Returns: a stream that owns @reader. It never calls Python, so any thread may read and release it. */
ArrowArrayStream arrow_stream_new(Reader *reader);

#endif
