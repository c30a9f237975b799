/* Mappings by address, none overlapping. A copy shares its nodes with the original, and a change copies only
 * the path to what it changes. So a fork takes constant time, and a new mapping logarithmic time and memory.
 */
#ifndef STATE_ADDRESS_SPACE_H
#define STATE_ADDRESS_SPACE_H

#include <lttv/state.h>

/** Empty if zeroed. */
typedef struct {
	struct MappingNode *root;
	uint32_t n_added;

	/* The last search, which holds for these addresses. Most of the kernel is in the gap below its
	 * modules. */
	uint64_t found_start, found_size;
	const LttvMapping *found;
} AddressSpace;

AddressSpace address_space_copy(const AddressSpace *space);
void address_space_clear(AddressSpace *space);

/** Older mappings lose the addresses from @start to @end. */
void address_space_unmap(AddressSpace *space, uint64_t start, uint64_t end);
/** Likewise, to a new one. */
void address_space_map(AddressSpace *space, const LttvMapping *mapping);

const LttvMapping *address_space_search(AddressSpace *space, uint64_t address);
/** Does not remember the search, so several threads may call it at once. */
const LttvMapping *address_space_peek(const AddressSpace *space, uint64_t address);

/** Returns: (nullable): the mapping at @address, valid until @space is changed. */
static inline const LttvMapping *address_space_find(AddressSpace *space, uint64_t address)
{
	return address - space->found_start < space->found_size ? space->found
								: address_space_search(space, address);
}

#endif
