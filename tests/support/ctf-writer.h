/* Writes CTF streams bit by bit, and whole traces in the shape that LTTng gives them. */
#ifndef TESTS_CTF_WRITER_H
#define TESTS_CTF_WRITER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
	GByteArray *bytes;
	uint64_t at;	 // bits
	uint64_t packet; // where the last one began
	uint64_t clock;
	bool is_big_endian;
} CtfWriter;

CtfWriter *ctf_writer_new(void);
void ctf_writer_free(CtfWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CtfWriter, ctf_writer_free)

/**
 * Adds what the words of a script say:
 *	5:-3	the number -3 in 5 bits		@32	zeros up to a multiple of 32 bits into the packet
 *	'text	text and a NUL			=text	text alone
 *	#00ff	bytes				be, le	the byte order from here on
 */
void ctf_put(CtfWriter *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);

void ctf_writer_save(const CtfWriter *writer, const char *directory, const char *name);

/** Writes a trace of one stream, from a script. */
void ctf_write_trace(const char *directory, const char *metadata, const char *script);

/** Writes @text as the file "metadata", @chunk bytes to a packet. */
void ctf_write_metadata_packets(const char *directory, const char *text, unsigned major, bool is_big_endian,
				size_t chunk);

/** Types for TSDL: u8, u16, u32, u64, s32 and text. They take one line. */
#define CTF_TYPES                                                                            \
	"typealias integer { size = 8; } := u8; typealias integer { size = 16; } := u16; "   \
	"typealias integer { size = 32; } := u32; typealias integer { size = 64; } := u64; " \
	"typealias integer { size = 32; signed = 1; } := s32; "                              \
	"typealias integer { size = 8; encoding = UTF8; } := text;\n"

/* LTTng's shape: packets of CTF_PACKET_SIZE bytes, a clock in ns, and compact headers. */

enum { CTF_PACKET_SIZE = 512, CTF_PACKET_HEAD = 56, CTF_CONTENT_SIZE_AT = 32, CTF_PACKET_SIZE_AT = 36 };

typedef struct {
	uint32_t cpu;
	uint64_t begin, end;
	uint32_t number, discarded;
} CtfPacketHead;

/** @environment and @stream are more settings for those blocks. The last digit of the UUID is @uuid. */
void ctf_write_lttng_metadata(const char *directory, unsigned uuid, const char *environment,
			      const char *stream, const char *events);
void ctf_begin_packet(CtfWriter *writer, CtfPacketHead head);
void ctf_put_header(CtfWriter *writer, uint32_t id, uint64_t time);
/** Pads the packet to a multiple of CTF_PACKET_SIZE. */
void ctf_end_packet(CtfWriter *writer);

#endif
