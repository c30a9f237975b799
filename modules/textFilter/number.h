/* The numbers of a filter. Signed and unsigned values of 64 bits are compared exactly, in one wider type. */
#ifndef FILTER_NUMBER_H
#define FILTER_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

__extension__ typedef __int128 Wide;

/** Further from 0 than any value. */
#define WIDE_FAR ((Wide)1 << 100)

/** The integers around a number; both the same if it is whole. */
typedef struct {
	Wide floor, ceiling;
} Number;

/** Reads "-12", "0x1f" or "1.5". Fails on any other text, and beyond 64 bits. */
bool number_parse(const char *text, Number *number);

/** Reads seconds, or a number with the unit s, ms, us or ns, as ns. */
bool number_parse_time(const char *text, Number *number);

bool number_is_hex(const char *text);

#endif
