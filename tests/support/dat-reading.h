/* Reads what a DatWriter wrote, for the tests of trace.dat and of the kernel's formats. */
#ifndef TESTS_DAT_READING_H
#define TESTS_DAT_READING_H

#include <ltt/reader.h>
#include <tests/support/cli.h>
#include <tests/support/dat-writer.h>

typedef struct {
	TempDir *directory;
	LttReader *reader;
	LttTrace *trace;   // NULL if the file was refused
	GString *events;   // a line each: "TIME STREAM TID NAME FIELD=VALUE ..."
	GString *printed;  // a line each: what the print fmt gives, or "?"
	GString *messages; // a line each: "refused: ", "damage: ", "warning: " or "lost: ", and the rest
} DatReading;

/** Opens @file and reads it to its end. */
DatReading *dat_read(const GByteArray *file);
void dat_reading_free(DatReading *reading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DatReading, dat_reading_free)

#endif
