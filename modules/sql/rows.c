#include "config.h"

#include "rows.h"

#include <errno.h>
#include <unistd.h>

/* A cell is a tag and what that announces. Tags 1 to 8 are the size of an integer in zigzag form, and
 * those from TAG_SMALL up are such an integer themselves. A row begins with its number of cells. */
enum { TAG_NULL, TAG_REAL = 9, TAG_TEXT, TAG_LATE, TAG_SMALL };
enum { CELL_SIZE = 1 + sizeof(uint64_t), FIRST_CAPACITY = 32, MEMORY_BUDGET = 8 << 20 };

typedef struct {
	uint64_t offset;
	size_t size;
} Extent;

struct Store {
	LttvContext *context;
	GPtrArray *buffered; // the Rows that hold memory
	size_t memory;
	int fd;
	uint64_t file_size;
	bool has_failed;
};

struct Rows {
	Store *store;
	uint8_t *data;
	size_t size, capacity; // there is always space for one more cell, so an integer is one load
	GArray *spilled;       // of Extent
	uint64_t count;
};

struct Scan {
	const Rows *rows;
	guint next_extent;
	const uint8_t *row, *at, *end;
	uint8_t *buffer;
	GPtrArray *repaired; // late names of the current row that were not UTF-8
	size_t n_cells;
	LttvCell cells[];
};

Store *store_new(LttvContext *context)
{
	Store *store = g_new(Store, 1);
	*store = (Store){ context, g_ptr_array_new(), .fd = -1 };
	return store;
}

void store_free(Store *store)
{
	if (store->fd >= 0)
		close(store->fd);
	g_ptr_array_unref(store->buffered);
	g_free(store);
}

bool store_has_failed(const Store *store)
{
	return store->has_failed;
}

Rows *rows_new(Store *store)
{
	Rows *rows = g_new(Rows, 1);
	*rows = (Rows){ store, .spilled = g_array_new(false, false, sizeof(Extent)) };
	return rows;
}

void rows_free(Rows *rows)
{
	g_array_unref(rows->spilled);
	g_free(rows->data);
	g_free(rows);
}

uint64_t rows_count(const Rows *rows)
{
	return rows->count;
}

static bool fail_on_file(GError **error)
{
	return lttv_fail(error, LTTV_ERROR_FAILED, "temporary file in %s: %s", g_get_tmp_dir(),
			 g_strerror(errno));
}

static bool write_extent(Store *store, Rows *rows, GError **error)
{
	if (store->fd < 0)
		store->fd = lttv_open_temporary(error);
	if (store->fd < 0)
		return false;
	Extent extent = { store->file_size, rows->size };
	for (size_t done = 0; done < extent.size;) {
		ssize_t n = pwrite(store->fd, rows->data + done, extent.size - done,
				   (off_t)(extent.offset + done));
		if (n < 0)
			return fail_on_file(error);
		done += (size_t)n;
	}
	store->file_size += extent.size;
	g_array_append_val(rows->spilled, extent);
	return true;
}

static void spill(Store *store)
{
	g_autoptr(GError) error = NULL;
	for (guint i = 0; i < store->buffered->len; i++) {
		Rows *rows = store->buffered->pdata[i];
		store->has_failed = store->has_failed || !write_extent(store, rows, &error);
		g_clear_pointer(&rows->data, g_free);
		rows->size = rows->capacity = 0;
	}
	g_ptr_array_set_size(store->buffered, 0);
	store->memory = 0;
	if (error && store->context)
		lttv_abort(store->context, g_steal_pointer(&error));
}

static void grow(Rows *rows, size_t more)
{
	if (!rows->data)
		g_ptr_array_add(rows->store->buffered, rows);
	size_t growth = MAX(rows->capacity / 2, FIRST_CAPACITY) + more;
	rows->capacity += growth;
	rows->store->memory += growth;
	rows->data = g_realloc(rows->data, rows->capacity);
}

static inline uint8_t *reserve(Rows *rows, size_t size)
{
	if (LTT_UNLIKELY(rows->capacity - rows->size < size + CELL_SIZE))
		grow(rows, size + CELL_SIZE);
	return rows->data + rows->size;
}

static inline void put_tagged(Rows *rows, uint8_t tag, uint64_t bits, size_t n_bytes)
{
	uint8_t *at = reserve(rows, CELL_SIZE);
	*at = tag;
	memcpy(at + 1, &bits, sizeof bits);
	rows->size += 1 + n_bytes;
}

/* Returns: the size of the cell. @at must have space for the largest. */
static inline size_t write_int(uint8_t *at, int64_t value)
{
	uint64_t zigzag = (uint64_t)value << 1 ^ (uint64_t)(value >> 63);
	size_t n_bytes = zigzag <= UINT8_MAX - TAG_SMALL ? 0 : 8 - (size_t)__builtin_clzll(zigzag) / 8;
	*at = (uint8_t)(n_bytes ? n_bytes : TAG_SMALL + zigzag);
	zigzag = GUINT64_TO_LE(zigzag);
	memcpy(at + 1, &zigzag, sizeof zigzag);
	return 1 + n_bytes;
}

static inline void put_int(Rows *rows, int64_t value)
{
	uint8_t *at = reserve(rows, CELL_SIZE);
	rows->size += write_int(at, value);
}

static void put_text(Rows *rows, const char *text, size_t length)
{
	g_autofree char *repaired = !length || g_utf8_validate_len(text, length, NULL)
					    ? NULL
					    : g_utf8_make_valid(text, (gssize)length);
	length = repaired ? strlen(repaired) : length;
	put_tagged(rows, TAG_TEXT, 0, 0);
	put_int(rows, (int64_t)length);
	if (length)
		memcpy(reserve(rows, length), repaired ? repaired : text, length);
	rows->size += length;
}

static inline void count_row(Rows *rows)
{
	if (LTT_UNLIKELY(rows->store->memory > MEMORY_BUDGET))
		spill(rows->store);
	rows->count++;
}

void rows_begin(Rows *rows, size_t n_cells)
{
	count_row(rows);
	put_int(rows, (int64_t)n_cells);
}

void rows_put(Rows *rows, LttvCell cell)
{
	if (cell.kind == LTTV_CELL_INT || cell.kind == LTTV_CELL_UINT)
		put_int(rows, cell.i);
	else if (cell.kind == LTTV_CELL_TEXT)
		put_text(rows, cell.text, cell.length);
	else if (cell.kind == LTTV_CELL_REAL)
		put_tagged(rows, TAG_REAL, cell.u, sizeof cell.u);
	else
		put_tagged(rows, TAG_NULL, 0, 0);
}

void rows_add(Rows *rows, const LttvCell *cells, size_t n_cells)
{
	rows_begin(rows, n_cells);
	for (const LttvCell *cell = cells, *end = cells + n_cells; cell != end;) {
		uint8_t *at = reserve(rows, (size_t)(end - cell) * CELL_SIZE);
		for (; cell != end && cell->kind == LTTV_CELL_INT; cell++)
			at += write_int(at, cell->i);
		rows->size = (size_t)(at - rows->data);
		if (cell != end)
			rows_put(rows, *cell++);
	}
}

void rows_put_late(Rows *rows, const char *const *name)
{
	uint64_t bits = 0;
	memcpy(&bits, (const void *)&name, sizeof name);
	put_tagged(rows, TAG_LATE, bits, sizeof name);
}

Scan *scan_new(const Rows *rows, size_t n_cells)
{
	Scan *scan = g_malloc0(sizeof *scan + n_cells * sizeof(LttvCell));
	scan->rows = rows;
	scan->repaired = g_ptr_array_new_with_free_func(g_free);
	scan->n_cells = n_cells;
	return scan;
}

void scan_free(Scan *scan)
{
	g_ptr_array_unref(scan->repaired);
	g_free(scan->buffer);
	g_free(scan);
}

/* The spilled extents come first, then what is still in memory. */
static bool next_extent(Scan *scan, GError **error)
{
	const Rows *rows = scan->rows;
	if (scan->next_extent < rows->spilled->len) {
		Extent extent = g_array_index(rows->spilled, Extent, scan->next_extent++);
		scan->buffer = g_realloc(scan->buffer, extent.size + CELL_SIZE);
		errno = EIO; // for a short read
		if (pread(rows->store->fd, scan->buffer, extent.size, (off_t)extent.offset) !=
		    (ssize_t)extent.size)
			return fail_on_file(error);
		scan->at = scan->buffer;
		scan->end = scan->buffer + extent.size;
		return true;
	}
	if (scan->next_extent > rows->spilled->len || !rows->data)
		return false;
	scan->next_extent++;
	scan->at = rows->data;
	scan->end = rows->data + rows->size;
	return true;
}

static inline int64_t take_int(const uint8_t **at)
{
	unsigned tag = *(*at)++;
	uint64_t zigzag = tag - TAG_SMALL;
	if (tag < TAG_SMALL) {
		memcpy(&zigzag, *at, sizeof zigzag);
		zigzag = GUINT64_FROM_LE(zigzag) & UINT64_MAX >> (64 - 8 * MAX(tag, 1));
		*at += tag;
	}
	return (int64_t)(zigzag >> 1 ^ -(zigzag & 1));
}

static LttvCell late_cell(Scan *scan, const uint8_t *at)
{
	const char *const *name;
	memcpy((void *)&name, at, sizeof name);
	if (g_utf8_validate(*name, -1, NULL))
		return lttv_text(*name);
	g_ptr_array_add(scan->repaired, g_utf8_make_valid(*name, -1));
	return lttv_text(scan->repaired->pdata[scan->repaired->len - 1]);
}

static inline LttvCell take_cell(Scan *scan, const uint8_t **at)
{
	LttvCell cell = lttv_null();
	switch (*(*at)++) {
	case TAG_NULL:
		break;
	case TAG_REAL:
		cell.kind = LTTV_CELL_REAL;
		memcpy(&cell.f, *at, sizeof cell.f);
		*at += sizeof cell.f;
		break;
	case TAG_TEXT:
		cell = lttv_text_sized(NULL, (uint32_t)take_int(at));
		cell.text = (const char *)*at;
		*at += cell.length;
		break;
	case TAG_LATE:
		cell = late_cell(scan, *at);
		*at += sizeof(void *);
		break;
	default:
		--*at;
		cell = lttv_int(take_int(at));
	}
	return cell;
}

const LttvCell *scan_next(Scan *scan, GError **error)
{
	if (scan->at == scan->end && !next_extent(scan, error))
		return NULL;
	if (LTT_UNLIKELY(scan->repaired->len))
		g_ptr_array_set_size(scan->repaired, 0);
	const uint8_t *at = scan->row = scan->at;
	size_t n_stored = (size_t)take_int(&at);
	for (size_t i = 0; i < scan->n_cells; i++)
		scan->cells[i] = i < n_stored ? take_cell(scan, &at) : lttv_null();
	scan->at = at;
	return scan->cells;
}

void scan_copy_row(const Scan *scan, Rows *rows)
{
	size_t size = (size_t)(scan->at - scan->row);
	count_row(rows);
	memcpy(reserve(rows, size), scan->row, size);
	rows->size += size;
}
