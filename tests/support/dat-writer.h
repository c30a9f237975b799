/* Writes small trace.dat files, by trace-cmd.dat.v6(5) and trace-cmd.dat.v7(5). Shares no code with the
 * reader. */
#ifndef TESTS_DAT_WRITER_H
#define TESTS_DAT_WRITER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define DAT_FIELD(declaration, offset, size, is_signed) \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:" #is_signed ";\n"

/** What is left zero is: version 6, little endian, 64 bits, pages of 4096 bytes, and no such text. */
typedef struct {
	int version;
	const char *codec; // "zstd" or "zlib"; a chunk has two pages
	bool is_big_endian;
	unsigned long_size, page_size;
	const char *clock, *uname, *kallsyms, *printk, *commands;
	unsigned cpus; // at least so many; 4 by default
} DatShape;

typedef struct DatWriter DatWriter;

DatWriter *dat_writer_new(const DatShape *shape);
void dat_writer_free(DatWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DatWriter, dat_writer_free)

/** @fields are DAT_FIELD()s. The common ones come before them, and take 8 bytes. */
void dat_format(DatWriter *writer, const char *system, const char *name, int id, const char *fields,
		const char *rule);

/* In @pack, each letter takes an argument: 1, 2 and 4 an int of that size, 8 a uint64_t, l a uint64_t that
 * is written as the kernel's long, c a string of 16 bytes, s a string with its NUL. */

void dat_option(DatWriter *writer, int id, const char *pack, ...);

/** What follows goes to this CPU. The top-level @buffer is "". At first it is its CPU 0. */
void dat_select(DatWriter *writer, const char *buffer, int cpu);

/** Begins a page or extends the time as needed. */
void dat_event(DatWriter *writer, uint64_t time, int id, int tid, const char *pack, ...);

/** The same for a @payload that begins with the common fields. */
void dat_payload(DatWriter *writer, uint64_t time, const void *payload, size_t size);

/** Replaces the shape's commands. The string must last until dat_finish(). */
void dat_set_commands(DatWriter *writer, const char *commands);

/** Adds any record to the page, after which the running time is @time. */
void dat_record(DatWriter *writer, unsigned type, uint32_t delta, uint64_t time, const char *pack, ...);

/** The next event begins a page that follows the loss of @count events; 0: of an unknown number. */
void dat_lose(DatWriter *writer, uint64_t count);

/** Returns: (transfer none): the file. Call it once. */
GByteArray *dat_finish(DatWriter *writer);

/** After dat_finish(): where a CPU's page, or its chunk if it is compressed, of that @index begins. */
size_t dat_offset(DatWriter *writer, const char *buffer, int cpu, unsigned index);

#endif
