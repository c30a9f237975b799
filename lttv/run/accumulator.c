/* A chained hash table whose entries are recycled. GHashTable would call through a pointer for each hash and
 * comparison, and leaves the allocation of keys and values to its user. */
#include "config.h"

#include <lttv/accumulator.h>
#include <lttv/run/session.h>
#include <stdalign.h>

enum { INITIAL_BITS = 4, LARGEST_SLAB = 64 << 10 };

typedef struct Entry {
	struct Entry *next; // in its bucket, or in the free list
	bool is_used;
	uint64_t key[]; // followed by the value
} Entry;

struct LttvAccumulator {
	size_t key_length, value_offset, value_size;
	GDestroyNotify clear;
	Entry **buckets;
	unsigned bits;	    // of a bucket's index
	GPtrArray *entries; // used or free
	Entry *free_list;
	GPtrArray *slabs;	 // the memory of the entries
	char *unused, *slab_end; // in the last slab
};

static size_t aligned(size_t size)
{
	return (size + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
}

static void *value_of(const LttvAccumulator *accumulator, Entry *entry)
{
	return (char *)entry + accumulator->value_offset;
}

static Entry **bucket_of(const LttvAccumulator *accumulator, const uint64_t *key)
{
	uint64_t hash = 0;
	for (size_t i = 0; i < accumulator->key_length; i++)
		hash = (hash ^ hash >> 32 ^ key[i]) * UINT64_C(0x9e3779b97f4a7c15);
	return &accumulator->buckets[hash >> (64 - accumulator->bits)];
}

static void link_entry(LttvAccumulator *accumulator, Entry *entry)
{
	Entry **bucket = bucket_of(accumulator, entry->key);
	entry->next = *bucket;
	*bucket = entry;
}

/* Only when no entry is free. */
static void rehash(LttvAccumulator *accumulator, unsigned bits)
{
	g_free(accumulator->buckets);
	accumulator->bits = bits;
	accumulator->buckets = g_new0(Entry *, (size_t)1 << bits);
	for (unsigned i = 0; i < accumulator->entries->len; i++)
		link_entry(accumulator, accumulator->entries->pdata[i]);
}

static void accumulator_free(void *data)
{
	LttvAccumulator *accumulator = data;
	void *value;
	for (size_t i = 0; accumulator->clear && (value = lttv_accumulator_next(accumulator, &i, NULL));)
		accumulator->clear(value);
	g_ptr_array_unref(accumulator->entries);
	g_ptr_array_unref(accumulator->slabs);
	g_free(accumulator->buckets);
	g_free(accumulator);
}

LttvAccumulator *lttv_accumulator_new(LttvContext *context, size_t key_length, size_t value_size,
				      GDestroyNotify clear)
{
	LttvAccumulator *accumulator = g_new(LttvAccumulator, 1);
	*accumulator = (LttvAccumulator){
		.key_length = key_length,
		.value_offset = aligned(sizeof(Entry) + key_length * sizeof(uint64_t)),
		.value_size = value_size,
		.clear = clear,
		.entries = g_ptr_array_new(),
		.slabs = g_ptr_array_new_with_free_func(g_free),
	};
	rehash(accumulator, INITIAL_BITS);
	lttv_session_own(context->session, accumulator, accumulator_free);
	return accumulator;
}

static bool has_key(const Entry *entry, const uint64_t *key, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (entry->key[i] != key[i])
			return false;
	return true;
}

void *lttv_accumulator_find(const LttvAccumulator *accumulator, const uint64_t *key)
{
	for (Entry *entry = *bucket_of(accumulator, key); entry; entry = entry->next)
		if (has_key(entry, key, accumulator->key_length))
			return value_of(accumulator, entry);
	return NULL;
}

/* Each slab doubles the number of entries, up to a size, so a small accumulator stays small. */
static Entry *new_entry(LttvAccumulator *accumulator)
{
	size_t size = accumulator->value_offset + aligned(accumulator->value_size);
	if (accumulator->unused == accumulator->slab_end) {
		size_t n = 1 + MIN(accumulator->entries->len, LARGEST_SLAB / size);
		accumulator->unused = g_malloc_n(n, size);
		accumulator->slab_end = accumulator->unused + n * size;
		g_ptr_array_add(accumulator->slabs, accumulator->unused);
	}
	Entry *entry = (Entry *)accumulator->unused;
	accumulator->unused += size;
	g_ptr_array_add(accumulator->entries, entry);
	return entry;
}

static Entry *take_entry(LttvAccumulator *accumulator)
{
	Entry *entry = accumulator->free_list;
	if (entry) {
		accumulator->free_list = entry->next;
		return entry;
	}
	if (accumulator->entries->len >= (size_t)1 << (accumulator->bits - 1))
		rehash(accumulator, accumulator->bits + 1);
	return new_entry(accumulator);
}

void *lttv_accumulator_get(LttvAccumulator *accumulator, const uint64_t *key)
{
	void *value = lttv_accumulator_find(accumulator, key);
	if (value)
		return value;
	Entry *entry = take_entry(accumulator);
	entry->is_used = true;
	for (size_t i = 0; i < accumulator->key_length; i++)
		entry->key[i] = key[i];
	link_entry(accumulator, entry);
	return memset(value_of(accumulator, entry), 0, accumulator->value_size);
}

void lttv_accumulator_remove(LttvAccumulator *accumulator, void *value)
{
	Entry *entry = (Entry *)((char *)value - accumulator->value_offset);
	g_return_if_fail(entry->is_used);
	if (accumulator->clear)
		accumulator->clear(value);
	Entry **link = bucket_of(accumulator, entry->key);
	while (*link != entry)
		link = &(*link)->next;
	*link = entry->next;
	entry->is_used = false;
	entry->next = accumulator->free_list;
	accumulator->free_list = entry;
}

void *lttv_accumulator_next(const LttvAccumulator *accumulator, size_t *position, const uint64_t **key)
{
	while (*position < accumulator->entries->len) {
		Entry *entry = accumulator->entries->pdata[(*position)++];
		if (!entry->is_used)
			continue;
		if (key)
			*key = entry->key;
		return value_of(accumulator, entry);
	}
	return NULL;
}
