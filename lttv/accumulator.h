/* Totals by key, cheap enough to update for each event.
 *
 *	disks = lttv_accumulator_new(context, 2, sizeof(Disk), disk_clear);         // in start()
 *
 *	Disk *disk = lttv_accumulator_get(disks, LTTV_KEY(device, operation));      // in a hook
 *	disk->bytes += bytes;
 *
 *	const uint64_t *key;                                                        // in finish()
 *	for (size_t position = 0; (disk = lttv_accumulator_next(disks, &position, &key));)
 *		LTTV_ROW(table, lttv_uint(key[0]), lttv_uint(key[1]), lttv_uint(disk->bytes));
 */
#ifndef LTTV_ACCUMULATOR_H
#define LTTV_ACCUMULATOR_H

#include <lttv/module.h>

G_BEGIN_DECLS
#pragma GCC visibility push(default)

typedef struct LttvAccumulator LttvAccumulator;

/** A key is an array of integers. To use a string, intern it and cast the pointer to uintptr_t. */
#define LTTV_KEY(...) ((const uint64_t[]){ __VA_ARGS__ })

/**
 * lttv_accumulator_new:
 * Creates a map from keys of @key_length integers to values of @value_size bytes.
 * @clear: (nullable): frees what a value points to, when it is removed or after the module's clear().
 * Returns: (transfer none): the accumulator, which lives as long as the context.
 */
LttvAccumulator *lttv_accumulator_new(LttvContext *context, size_t key_length, size_t value_size,
				      GDestroyNotify clear);

/** Returns: (transfer none): the value of @key, zeroed if the key is new. A value never moves. */
void *lttv_accumulator_get(LttvAccumulator *accumulator, const uint64_t *key);

/** Returns: (transfer none) (nullable): the value of @key, if it has one. Safe in lttv_parallel_for(). */
void *lttv_accumulator_find(const LttvAccumulator *accumulator, const uint64_t *key);

/** Removes @value, also during iteration. Its memory is reused, so pairing events allocates nothing. */
void lttv_accumulator_remove(LttvAccumulator *accumulator, void *value);

/**
 * lttv_accumulator_next:
 * Iterates from a @position of 0: in insertion order, except that new keys take the places of removed ones.
 * @key: (out) (optional): the key of the value.
 * Returns: (transfer none) (nullable): the next value, or NULL after the last.
 */
void *lttv_accumulator_next(const LttvAccumulator *accumulator, size_t *position, const uint64_t **key);

/**
 * lttv_intern:
 * Hashes up to @length bytes of @text, stopping at a NUL. Equal strings return the same pointer.
 * Returns: (transfer none): a NUL-terminated copy that lives as long as the context.
 */
const char *lttv_intern(LttvContext *context, const char *text, size_t length);

#pragma GCC visibility pop
G_END_DECLS
#endif
