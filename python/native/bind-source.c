/* Reading a table: as an Arrow stream, or as buffers for consumers that lack Arrow. */
#include "bind.h"

#include "arrow.h"
#include "batch.h"

FUNCTION(sql_source)
{
	Job *job;
	const char *table;
	if (!PyArg_ParseTuple(args, "O&s", to_job, &job, &table))
		return NULL;
	GError *error = NULL;
	Source *source = NULL;
	WITHOUT_GIL
		source = source_from_sql(job, table, &error);
	return wrap(CAPSULE_SOURCE, source, error);
}

FUNCTION(describe)
{
	Source *source;
	if (!PyArg_ParseTuple(args, "O&", to_source, &source))
		return NULL;
	PyObject *fields = PyList_New(0);
	for (size_t i = 0; fields && i < source->n_fields; i++) {
		const Field *field = &source->fields[i];
		append(&fields, Py_BuildValue("siiN", field->name, field->type, field->unit,
					      PyBool_FromLong(field->has_nulls)));
	}
	return Py_BuildValue("KN", (unsigned long long)source->n_rows, fields);
}

FUNCTION(arrow_stream)
{
	Source *source;
	if (!PyArg_ParseTuple(args, "O&", to_source, &source))
		return NULL;
	GError *error = NULL;
	Reader *reader = reader_new(source, &error);
	if (!reader)
		return none_or_raise(error);
	ArrowArrayStream stream = arrow_stream_new(reader);
	return wrap(CAPSULE_STREAM, g_memdup2(&stream, sizeof stream), NULL);
}

FUNCTION(new_reader)
{
	Source *source;
	if (!PyArg_ParseTuple(args, "O&", to_source, &source))
		return NULL;
	GError *error = NULL;
	Reader *reader = reader_new(source, &error);
	return wrap(CAPSULE_READER, reader, error);
}

static PyObject *strings_of(const Dictionary *dictionary)
{
	PyObject *list = PyList_New(0);
	for (guint i = 1; list && dictionary->offsets && i < dictionary->offsets->len; i++) {
		const int64_t *end = &g_array_index(dictionary->offsets, int64_t, i);
		append(&list, PyUnicode_FromStringAndSize(dictionary->bytes->str + end[-1], *end - end[-1]));
	}
	return list;
}

FUNCTION(read_batch)
{
	Reader *reader;
	Py_ssize_t max_rows;
	if (!PyArg_ParseTuple(args, "O&n", to_reader, &reader, &max_rows))
		return NULL;
	GError *error = NULL;
	g_autoptr(Batch) batch = NULL;
	WITHOUT_GIL
		batch = batch_read(reader, (size_t)max_rows, &error);
	if (!batch)
		return none_or_raise(error);
	PyObject *vectors = PyList_New(0);
	Py_ssize_t n_rows = (Py_ssize_t)batch->n_rows;
	for (size_t i = 0; vectors && i < batch->n_vectors; i++) {
		const Vector *vector = &batch->vectors[i];
		Py_ssize_t size = n_rows * (Py_ssize_t)value_size(reader->source->fields[i].type);
		append(&vectors, Py_BuildValue("y#y#N", vector->values, size, vector->validity,
					       (n_rows + 7) / 8, strings_of(&vector->dictionary)));
	}
	return Py_BuildValue("nN", n_rows, vectors);
}

FUNCTION(format_number)
{
	PyObject *number;
	int unit;
	if (!PyArg_ParseTuple(args, "Oi", &number, &unit))
		return NULL;
	LttvCell cell;
	if (!to_cell(number, &cell))
		return NULL;
	g_autofree char *text = lttv_format_cell(cell, (LttvUnit)unit);
	return to_str(text);
}

PyMethodDef source_functions[] = {
	EXPORT(sql_source),    EXPORT(describe), EXPORT(arrow_stream), EXPORT(new_reader), EXPORT(read_batch),
	EXPORT(format_number), { NULL },
};
