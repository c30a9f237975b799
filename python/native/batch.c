#include "batch.h"

/* What a batch may hold in values, and again in strings. */
enum { BATCH_BYTES = 8 << 20 };

typedef struct {
	const char *text; // NULL once it is in its dictionary, whose bytes may move
	const GString *bytes;
	size_t offset;
	uint32_t length;
	int32_t index;
} Entry;

typedef struct {
	Batch *batch;
	const Field *fields;
	GHashTable **entries; // by column: the set of Entry, for text
	const Entry **recent; // by column: the last that was found, or NULL
	size_t text_bytes;
} Builder;

static const char *entry_text(const Entry *entry)
{
	return entry->text ? entry->text : entry->bytes->str + entry->offset;
}

static guint hash_entry(const void *data)
{
	const Entry *entry = data;
	const char *text = entry_text(entry);
	guint hash = 0;
	for (uint32_t i = 0; i < entry->length; i++)
		hash = hash * 33 + (uint8_t)text[i];
	return hash;
}

static gboolean entries_are_equal(const void *left, const void *right)
{
	const Entry *a = left, *b = right;
	return a->length == b->length && memcmp(entry_text(a), entry_text(b), a->length) == 0;
}

static int32_t encode_text(Builder *builder, size_t column, const char *text, size_t length)
{
	const Entry sought = { .text = length ? text : "", .length = (uint32_t)length };
	const Entry *known = builder->recent[column];
	if (!known || !entries_are_equal(known, &sought))
		known = builder->recent[column] = g_hash_table_lookup(builder->entries[column], &sought);
	if (known)
		return known->index;
	if (!g_utf8_validate_len(text, length, NULL)) {
		g_autofree char *valid = g_utf8_make_valid(text, (gssize)length);
		return encode_text(builder, column, valid, strlen(valid));
	}
	const Dictionary *dictionary = &builder->batch->vectors[column].dictionary;
	g_assert(dictionary->bytes); // every column of text has one
	Entry entry = { NULL, dictionary->bytes, dictionary->bytes->len, (uint32_t)length,
			(int32_t)dictionary->offsets->len - 1 };
	g_string_append_len(dictionary->bytes, text, (gssize)length);
	g_array_append_vals(dictionary->offsets, &(int64_t){ (int64_t)dictionary->bytes->len }, 1);
	g_hash_table_add(builder->entries[column], g_memdup2(&entry, sizeof entry));
	builder->text_bytes += length;
	return entry.index;
}

/* A number among strings becomes its digits. */
static int32_t encode_cell(Builder *builder, size_t column, const LttvCell *cell)
{
	if (cell->kind == LTTV_CELL_TEXT)
		return encode_text(builder, column, cell->text, cell->length);
	char digits[LTTV_NUMBER_ROOM];
	const char *end = cell->kind == LTTV_CELL_REAL	? lttv_put_double(digits, cell->f, false)
			  : cell->kind == LTTV_CELL_INT ? lttv_put_int(digits, cell->i)
							: lttv_put_uint(digits, cell->u);
	return encode_text(builder, column, digits, (size_t)(end - digits));
}

static double as_double(const LttvCell *cell)
{
	return cell->kind == LTTV_CELL_REAL  ? cell->f
	       : cell->kind == LTTV_CELL_INT ? (double)cell->i
					     : (double)cell->u;
}

static void add_row(Builder *builder, const LttvCell *cells)
{
	Batch *batch = builder->batch;
	size_t row = batch->n_rows++;
	for (size_t i = 0; i < batch->n_vectors; i++) {
		Vector *vector = &batch->vectors[i];
		if (cells[i].kind == LTTV_CELL_NULL) {
			vector->n_nulls++;
			continue;
		}
		if (vector->validity)
			vector->validity[row / 8] |= 1U << row % 8;
		if (builder->fields[i].type == LTTV_CELL_TEXT)
			((int32_t *)vector->values)[row] = encode_cell(builder, i, &cells[i]);
		else if (builder->fields[i].type == LTTV_CELL_REAL)
			((double *)vector->values)[row] = as_double(&cells[i]);
		else
			((uint64_t *)vector->values)[row] = cells[i].u;
	}
}

static Builder builder_new(const Source *source, size_t n_rows)
{
	Builder builder = { g_malloc0(sizeof(Batch) + source->n_fields * sizeof(Vector)), source->fields,
			    g_new0(GHashTable *, source->n_fields + 1),
			    g_new0(const Entry *, source->n_fields + 1) };
	builder.batch->n_vectors = source->n_fields;
	for (size_t i = 0; i < source->n_fields; i++) {
		Vector *vector = &builder.batch->vectors[i];
		vector->values = g_malloc0_n(n_rows, value_size(source->fields[i].type));
		if (source->fields[i].has_nulls)
			vector->validity = g_malloc0(n_rows / 8 + 1);
		if (source->fields[i].type != LTTV_CELL_TEXT)
			continue;
		vector->dictionary =
			(Dictionary){ g_string_new(NULL), g_array_new(false, true, sizeof(int64_t)) };
		g_array_set_size(vector->dictionary.offsets, 1);
		builder.entries[i] = g_hash_table_new_full(hash_entry, entries_are_equal, g_free, NULL);
	}
	return builder;
}

static Batch *builder_end(Builder *builder)
{
	for (size_t i = 0; i < builder->batch->n_vectors; i++)
		g_clear_pointer(&builder->entries[i], g_hash_table_unref);
	g_free((void *)builder->entries);
	g_free((void *)builder->recent);
	return builder->batch;
}

Batch *batch_read(Reader *reader, size_t max_rows, GError **error)
{
	const Source *source = reader->source;
	size_t n_rows = MIN(max_rows, source->n_rows - reader->n_read);
	n_rows = MIN(n_rows, BATCH_BYTES / sizeof(int64_t) / MAX(source->n_fields, 1));

	Builder builder = builder_new(source, n_rows);
	while (builder.batch->n_rows < n_rows && builder.text_bytes < BATCH_BYTES) {
		const LttvCell *cells = reader_next(reader, error);
		if (!cells) { // the rows were counted, so this is not the end
			batch_free(builder_end(&builder));
			return NULL;
		}
		add_row(&builder, cells);
	}
	return builder_end(&builder);
}

void batch_free(Batch *batch)
{
	for (size_t i = 0; i < batch->n_vectors; i++) {
		Vector *vector = &batch->vectors[i];
		g_free(vector->validity);
		g_free(vector->values);
		if (vector->dictionary.bytes)
			g_string_free(vector->dictionary.bytes, true);
		g_clear_pointer(&vector->dictionary.offsets, g_array_unref);
	}
	g_free(batch);
}
