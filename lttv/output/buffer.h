/* What lies behind an LttvOutput: memory that grows, or a buffer in front of a descriptor. */
#ifndef LTTV_BUFFER_H
#define LTTV_BUFFER_H

#include <lttv/output.h>

typedef struct {
	LttvOutput out; // first, so that an LttvOutput is its buffer
	char *start;
	int fd;	     // -1: all stays in memory
	int failure; // the errno of the first write that failed; what follows is dropped
} LttvBuffer;

void lttv_buffer_init(LttvBuffer *buffer, int fd);
void lttv_buffer_clear(LttvBuffer *buffer);
void lttv_buffer_flush(LttvBuffer *buffer);

/** Moves all that @from holds to the end of @buffer. */
void lttv_buffer_drain(LttvBuffer *buffer, LttvBuffer *from);

static inline size_t lttv_buffer_length(const LttvBuffer *buffer)
{
	return (size_t)(buffer->out.at - buffer->start);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LttvBuffer, lttv_buffer_clear)

#endif
