/*
 * Writes protobuf, and so Perfetto traces, from a short notation. It shares no code with the reader.
 *
 *	3:-5		a varint		3{ ... }	a message, with its length padded to 4 bytes
 *	3"text"		a string, as in C	3( ... )	a message, with the shortest length
 *	3=1.5		a double		3[1 2 3]	packed varints
 *	3#7		a fixed64		3z{ ... }	a message in zlib; 3Z{ ... } in zstd
 *	<0a ff>		these bytes
 */
#ifndef TESTS_PROTO_WRITER_H
#define TESTS_PROTO_WRITER_H

#include <glib.h>
#include <stdint.h>

/** Returns: (transfer full): the bytes that @notation stands for. */
GString *proto_compile(const char *notation);

void proto_number(GString *out, unsigned field, uint64_t value);
void proto_string(GString *out, unsigned field, const char *text);

/** Begins a message. Returns what proto_close() takes. */
size_t proto_open(GString *out, unsigned field);
void proto_close(GString *out, size_t start);

#endif
