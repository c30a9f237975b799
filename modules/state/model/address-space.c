/* A treap with reference counts. The static functions take over the references that they are given. */
#include "address-space.h"

typedef struct MappingNode {
	struct MappingNode *below, *above;
	uint32_t references, priority;
	LttvMapping mapping;
} Node;

static Node *retain(Node *node)
{
	if (node)
		node->references++;
	return node;
}

static void release(Node *node)
{
	if (!node || --node->references > 0)
		return;
	release(node->below);
	release(node->above);
	g_free(node);
}

/* Returns: a node like @node that may be changed. */
static Node *unshare(Node *node)
{
	if (node->references == 1)
		return node;
	node->references--;
	Node *copy = g_new(Node, 1);
	*copy = (Node){ retain(node->below), retain(node->above), 1, node->priority, node->mapping };
	return copy;
}

/* The priorities must look random, and not depend on the addresses. */
static Node *node_new(AddressSpace *space, const LttvMapping *mapping)
{
	const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
	uint64_t bits = ++space->n_added * odd;
	Node *node = g_new(Node, 1);
	*node = (Node){ .references = 1,
			.priority = (uint32_t)((bits ^ bits >> 29) * odd >> 32),
			.mapping = *mapping };
	return node;
}

/* A mapping that lies across @address is clipped there, and goes @below. */
static void split(Node *node, uint64_t address, Node **below, Node **above)
{
	while (node) {
		node = unshare(node);
		if (node->mapping.start < address) {
			node->mapping.end = MIN(node->mapping.end, address);
			*below = node;
			below = &node->above;
			node = node->above;
		} else {
			*above = node;
			above = &node->below;
			node = node->below;
		}
	}
	*below = *above = NULL;
}

static Node *join(Node *below, Node *above)
{
	if (!below || !above)
		return below ? below : above;
	if (below->priority > above->priority) {
		below = unshare(below);
		below->above = join(below->above, above);
		return below;
	}
	above = unshare(above);
	above->below = join(below, above->below);
	return above;
}

AddressSpace address_space_copy(const AddressSpace *space)
{
	return (AddressSpace){ retain(space->root), space->n_added };
}

void address_space_clear(AddressSpace *space)
{
	release(space->root);
	*space = (AddressSpace){ NULL };
}

const LttvMapping *address_space_search(AddressSpace *space, uint64_t address)
{
	uint64_t start = 0, end = UINT64_MAX;
	const Node *node = space->root;
	while (node && address - node->mapping.start >= node->mapping.end - node->mapping.start) {
		bool is_below = address < node->mapping.start;
		end = is_below ? node->mapping.start : end;
		start = is_below ? start : node->mapping.end;
		node = is_below ? node->below : node->above;
	}
	space->found = node ? &node->mapping : NULL;
	space->found_start = node ? node->mapping.start : start;
	space->found_size = (node ? node->mapping.end : end) - space->found_start;
	return space->found;
}

const LttvMapping *address_space_peek(const AddressSpace *space, uint64_t address)
{
	AddressSpace view = { space->root };
	return address_space_search(&view, address);
}

/* @node may be NULL. */
static void replace(AddressSpace *space, uint64_t start, uint64_t end, Node *node)
{
	const LttvMapping *across = address_space_search(space, end);
	Node *rest = across && across->start < end ? node_new(space, across) : NULL;
	if (rest) {
		rest->mapping.offset += end - rest->mapping.start;
		rest->mapping.start = end;
	}
	Node *below, *covered, *above;
	split(space->root, start, &below, &above);
	split(above, end, &covered, &above);
	release(covered);
	space->root = join(join(below, node), join(rest, above));
	space->found_size = 0;
}

void address_space_unmap(AddressSpace *space, uint64_t start, uint64_t end)
{
	if (start < end)
		replace(space, start, end, NULL);
}

void address_space_map(AddressSpace *space, const LttvMapping *mapping)
{
	if (mapping->start < mapping->end)
		replace(space, mapping->start, mapping->end, node_new(space, mapping));
}
