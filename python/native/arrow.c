/* A consumer may move any child out of its parent, so each schema and array owns its own memory. */
#include "arrow.h"
#include "batch.h"

#include <errno.h>

enum { ARROW_NULLABLE = 2, BATCH_ROWS = 1 << 16 };

typedef struct {
	Reader *reader;
	GError *error;
} Stream;

static void free_schema(ArrowSchema *schema)
{
	if (schema && schema->release)
		schema->release(schema);
	g_free(schema);
}

static void release_schema(ArrowSchema *schema)
{
	for (int64_t i = 0; i < schema->n_children; i++)
		free_schema(schema->children[i]);
	g_free((void *)schema->children);
	free_schema(schema->dictionary);
	g_free((char *)schema->name);
	schema->release = NULL;
}

static ArrowSchema *schema_new(const char *format, const char *name)
{
	ArrowSchema schema = { format, g_strdup(name), .flags = ARROW_NULLABLE, .release = release_schema };
	return g_memdup2(&schema, sizeof schema);
}

static int get_schema(ArrowArrayStream *stream, ArrowSchema *out)
{
	static const char *const formats[] = { [LTTV_CELL_NULL] = "n",
					       [LTTV_CELL_INT] = "l",
					       [LTTV_CELL_UINT] = "L",
					       [LTTV_CELL_REAL] = "g",
					       [LTTV_CELL_TEXT] = "i" };
	const Source *source = ((const Stream *)stream->private_data)->reader->source;
	*out = (ArrowSchema){ "+s", g_strdup(""), .n_children = (int64_t)source->n_fields,
			      .children = g_new(ArrowSchema *, source->n_fields), .release = release_schema };
	for (size_t i = 0; i < source->n_fields; i++) {
		const Field *field = &source->fields[i];
		out->children[i] = schema_new(formats[field->type], field->name);
		if (field->type == LTTV_CELL_TEXT)
			out->children[i]->dictionary = schema_new("U", "");
	}
	return 0;
}

static void free_array(ArrowArray *array)
{
	if (array && array->release)
		array->release(array);
	g_free(array);
}

static void release_array(ArrowArray *array)
{
	for (int64_t i = 0; i < array->n_children; i++)
		free_array(array->children[i]);
	g_free((void *)array->children);
	free_array(array->dictionary);
	for (int64_t i = 0; i < array->n_buffers; i++)
		g_free((void *)array->buffers[i]);
	g_free((void *)array->buffers);
	array->release = NULL;
}

/* Its buffers are NULL. */
static ArrowArray *array_new(size_t length, int64_t n_nulls, int64_t n_buffers)
{
	ArrowArray array = { (int64_t)length, n_nulls, .n_buffers = n_buffers,
			     .buffers = g_new0(const void *, n_buffers + 1), .release = release_array };
	return g_memdup2(&array, sizeof array);
}

static ArrowArray *take_dictionary(Dictionary *dictionary)
{
	ArrowArray *array = array_new(dictionary->offsets->len - 1, 0, 3);
	array->buffers[1] = g_array_free(g_steal_pointer(&dictionary->offsets), false);
	array->buffers[2] = g_string_free(g_steal_pointer(&dictionary->bytes), false);
	return array;
}

static ArrowArray *take_vector(Vector *vector, LttvCellKind type, size_t n_rows)
{
	if (type == LTTV_CELL_NULL)
		return array_new(n_rows, vector->n_nulls, 0);
	ArrowArray *array = array_new(n_rows, vector->n_nulls, 2);
	array->buffers[0] = g_steal_pointer(&vector->validity);
	array->buffers[1] = g_steal_pointer(&vector->values);
	if (type == LTTV_CELL_TEXT)
		array->dictionary = take_dictionary(&vector->dictionary);
	return array;
}

static int get_next(ArrowArrayStream *base, ArrowArray *out)
{
	Stream *stream = base->private_data;
	g_autoptr(Batch) batch =
		stream->error ? NULL : batch_read(stream->reader, BATCH_ROWS, &stream->error);
	if (!batch)
		return EIO;
	if (batch->n_rows == 0) {
		*out = (ArrowArray){ .release = NULL }; // the end
		return 0;
	}
	g_autofree ArrowArray *array = array_new(batch->n_rows, 0, 1);
	array->n_children = (int64_t)batch->n_vectors;
	array->children = g_new(ArrowArray *, batch->n_vectors);
	for (size_t i = 0; i < batch->n_vectors; i++)
		array->children[i] = take_vector(&batch->vectors[i], stream->reader->source->fields[i].type,
						 batch->n_rows);
	*out = *array;
	return 0;
}

static const char *get_last_error(ArrowArrayStream *stream)
{
	const GError *error = ((const Stream *)stream->private_data)->error;
	return error ? error->message : NULL;
}

static void release_stream(ArrowArrayStream *base)
{
	Stream *stream = base->private_data;
	reader_free(stream->reader);
	g_clear_error(&stream->error);
	g_free(stream);
	base->release = NULL;
}

ArrowArrayStream arrow_stream_new(Reader *reader)
{
	return (ArrowArrayStream){ get_schema, get_next, get_last_error, release_stream,
				   g_memdup2(&(Stream){ reader }, sizeof(Stream)) };
}
