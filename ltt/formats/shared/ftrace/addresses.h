/* Kernel addresses and what lies there: the symbols of kallsyms, or the strings of printk_formats. */
#ifndef LTT_KERNEL_ADDRESSES_H
#define LTT_KERNEL_ADDRESSES_H

#include <ltt/reader/format.h>

typedef struct LttAddresses LttAddresses;

typedef enum { LTT_ADDRESSES_SYMBOLS, LTT_ADDRESSES_STRINGS } LttAddressesKind;

typedef struct {
	uint64_t address;
	const char *text;
} LttAddress;

/** Returns: (transfer full) (nullable): the text of the table. Called once at most, on any thread. */
typedef char *(*LttAddressesLoad)(const void *data);

/** An empty table, which the trace owns. */
LttAddresses *ltt_addresses_new(LttTrace *trace, LttAddressesKind kind);

/** A kallsyms is megabytes that most runs never look at, so it is loaded by the first look-up. */
void ltt_addresses_set_source(LttAddresses *table, LttAddressesLoad load, const void *data);

/** Returns: (transfer none) (nullable): the symbol that holds @address, or the string that begins there. */
const LttAddress *ltt_addresses_find(LttAddresses *table, uint64_t address);

#endif
