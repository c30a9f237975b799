#include "store.h"

#include <errno.h>
#include <ltt/limits.h>
#include <unistd.h>

/* Blocks are appended to one log, a chunk at a time. Its first chunks stay in memory. */
enum {
	FIRST_CAPACITY = 4,
	BLOCK_RECORDS = 256,
	CHUNK_SIZE = 1 << 20,
	CHUNKS_IN_MEMORY = LTTV_MAX_PATH_MEMORY / CHUNK_SIZE,
	CACHED_BLOCKS = 2048,
};

typedef struct {
	int64_t end; // of its last record
	uint64_t offset : 48, n_records : 16;
} Block;

typedef struct {
	uint64_t offset; // 0 while it is empty, as the file begins after the chunks in memory
	Record records[BLOCK_RECORDS];
} CachedBlock;

struct Store {
	LttvContext *context;
	uint8_t *chunks[CHUNKS_IN_MEMORY];
	uint8_t *last_chunk; // once those are full
	uint64_t size;
	int fd;
	CachedBlock *cache[CACHED_BLOCKS];
	GError *error;
};

Store *store_new(LttvContext *context)
{
	Store *store = g_new0(Store, 1);
	store->context = context;
	store->fd = -1;
	return store;
}

void store_free(Store *store)
{
	for (size_t i = 0; i < CHUNKS_IN_MEMORY; i++)
		g_free(store->chunks[i]);
	for (size_t i = 0; i < CACHED_BLOCKS; i++)
		g_free(store->cache[i]);
	g_free(store->last_chunk);
	if (store->fd >= 0)
		close(store->fd);
	g_clear_error(&store->error);
	g_free(store);
}

static void fail_on_file(Store *store, ssize_t result)
{
	g_set_error(&store->error, LTTV_ERROR, LTTV_ERROR_FAILED, "temporary file in %s: %s", g_get_tmp_dir(),
		    g_strerror(result < 0 ? errno : ENOSPC));
}

static off_t file_offset(uint64_t offset)
{
	return (off_t)(offset - (uint64_t)CHUNKS_IN_MEMORY * CHUNK_SIZE);
}

static void write_last_chunk(Store *store, uint64_t offset)
{
	if (store->error)
		return;
	if (store->fd < 0)
		store->fd = lttv_open_temporary(&store->error);
	ssize_t written = store->error
				  ? CHUNK_SIZE
				  : pwrite(store->fd, store->last_chunk, CHUNK_SIZE, file_offset(offset));
	if (written != CHUNK_SIZE)
		fail_on_file(store, written);
	if (store->error)
		lttv_abort(store->context, g_error_copy(store->error));
}

/* Returns: the offset of @size bytes in one chunk, which @at points to. */
static uint64_t reserve(Store *store, size_t size, uint8_t **at)
{
	uint64_t used = store->size % CHUNK_SIZE;
	if (used + size >= CHUNK_SIZE) {
		if (store->size / CHUNK_SIZE >= CHUNKS_IN_MEMORY)
			write_last_chunk(store, store->size - used);
		store->size += CHUNK_SIZE - used;
	}
	uint64_t offset = store->size, index = offset / CHUNK_SIZE;
	uint8_t **chunk = index < CHUNKS_IN_MEMORY ? &store->chunks[index] : &store->last_chunk;
	if (!*chunk)
		*chunk = g_malloc0(CHUNK_SIZE);
	*at = *chunk + offset % CHUNK_SIZE;
	store->size += size;
	return offset;
}

static void add_block(Store *store, Series *series)
{
	size_t size = series->n_open * sizeof(Record);
	uint8_t *at;
	Block block = { series->end, reserve(store, size, &at), series->n_open };
	memcpy(at, series->open, size);
	if (!series->blocks)
		series->blocks = g_array_sized_new(false, false, sizeof block, 1);
	g_array_append_val(series->blocks, block);
	series->n_open = 0;
}

void series_make_space(Store *store, Series *series)
{
	if (series->open_capacity == BLOCK_RECORDS) {
		add_block(store, series);
		return;
	}
	series->open_capacity = MAX(FIRST_CAPACITY, 4 * series->open_capacity);
	series->open = g_renew(Record, series->open, series->open_capacity);
}

void series_close(Store *store, Series *series)
{
	if (series->n_open > 0)
		add_block(store, series);
	g_clear_pointer(&series->open, g_free);
	series->open_capacity = 0;
}

void series_clear(Series *series)
{
	g_free(series->open);
	g_clear_pointer(&series->blocks, g_array_unref);
}

/* Returns: (nullable): its records, valid until the next call. */
static const Record *load(Store *store, const Block *block)
{
	uint64_t offset = block->offset, index = offset / CHUNK_SIZE;
	if (index < CHUNKS_IN_MEMORY)
		return (const Record *)(store->chunks[index] + offset % CHUNK_SIZE);
	if (index == store->size / CHUNK_SIZE)
		return (const Record *)(store->last_chunk + offset % CHUNK_SIZE);
	CachedBlock **slot = &store->cache[(offset * 0x9e3779b97f4a7c15 >> 32) % CACHED_BLOCKS];
	if (!*slot)
		*slot = g_new0(CachedBlock, 1);
	if ((*slot)->offset != offset && !store->error) {
		size_t size = block->n_records * sizeof(Record);
		ssize_t n_read = pread(store->fd, (*slot)->records, size, file_offset(offset));
		if (n_read != (ssize_t)size)
			fail_on_file(store, n_read);
		(*slot)->offset = offset;
	}
	return store->error ? NULL : (*slot)->records;
}

/* Returns: the index of the first of @n items, @stride bytes apart, whose end lies after @time. A path goes
 * forward, so that is mostly the one at @hint or the next. */
static uint32_t first_after(const int64_t *first_end, size_t stride, uint32_t n, uint32_t hint, int64_t time)
{
#define END(i) (*(const int64_t *)((const char *)first_end + (i)*stride))
	uint32_t low = hint < n && END(hint) <= time ? hint + 1 : 0, high = n;
	if (low == 0 && hint < n && (hint == 0 || END(hint - 1) <= time))
		return hint;
	if (low > 0 && low < n && END(low) > time)
		return low;
	while (low < high) {
		uint32_t middle = low + (high - low) / 2;
		if (END(middle) <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
#undef END
}

bool series_find(Store *store, Series *series, int64_t time, Record *record)
{
	if (!series->blocks || series->end <= time)
		return false;
	const Block *blocks = (const Block *)series->blocks->data;
	series->block_hint =
		first_after(&blocks->end, sizeof *blocks, series->blocks->len, series->block_hint, time);
	const Block *block = &blocks[series->block_hint];
	const Record *records = load(store, block);
	if (!records)
		return false;
	series->record_hint =
		first_after(&records->end, sizeof *records, block->n_records, series->record_hint, time);
	*record = records[series->record_hint];
	return true;
}

bool store_check(Store *store, GError **error)
{
	if (store->error)
		g_propagate_error(error, g_error_copy(store->error));
	return !store->error;
}
