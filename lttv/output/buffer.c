#include "config.h"

#include <errno.h>
#include <lttv/output/buffer.h>
#include <poll.h>
#include <unistd.h>

enum { FILE_BUFFER = 64 << 10, FIRST_MEMORY = 256 };

static void resize(LttvBuffer *buffer, size_t length, size_t capacity)
{
	buffer->start = g_realloc(buffer->start, capacity);
	buffer->out = (LttvOutput){ buffer->start + length, buffer->start + capacity };
}

void lttv_buffer_init(LttvBuffer *buffer, int fd)
{
	*buffer = (LttvBuffer){ .fd = fd };
	resize(buffer, 0, fd < 0 ? FIRST_MEMORY : FILE_BUFFER);
}

void lttv_buffer_clear(LttvBuffer *buffer)
{
	g_clear_pointer(&buffer->start, g_free);
}

static void write_all(LttvBuffer *buffer, const char *bytes, size_t size)
{
	for (size_t done = 0; done < size && !buffer->failure;) {
		ssize_t wrote = write(buffer->fd, bytes + done, size - done);
		if (wrote >= 0)
			done += (size_t)wrote;
		else if (errno == EAGAIN) // whoever shares the pipe made it non-blocking
			poll(&(struct pollfd){ .fd = buffer->fd, .events = POLLOUT }, 1, -1);
		else if (errno != EINTR)
			buffer->failure = errno;
	}
}

void lttv_buffer_flush(LttvBuffer *buffer)
{
	if (buffer->fd < 0)
		return;
	write_all(buffer, buffer->start, lttv_buffer_length(buffer));
	buffer->out.at = buffer->start;
}

void lttv_buffer_drain(LttvBuffer *buffer, LttvBuffer *from)
{
	lttv_buffer_flush(buffer);
	if (buffer->fd < 0)
		lttv_output_bytes(&buffer->out, from->start, lttv_buffer_length(from));
	else
		write_all(buffer, from->start, lttv_buffer_length(from));
	from->out.at = from->start;
}

void lttv_output_make_room(LttvOutput *out, size_t size)
{
	LttvBuffer *buffer = (LttvBuffer *)out;
	lttv_buffer_flush(buffer);
	size_t length = lttv_buffer_length(buffer), capacity = (size_t)(out->end - buffer->start);
	if (size > capacity - length)
		resize(buffer, length, MAX(length + size, capacity * 2));
}

void lttv_output_printf(LttvOutput *out, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	lttv_output_string(out, text);
}
