/* Saving, loading, combining and comparing. Results that Python holds never change. */
#include "bind.h"

FUNCTION(load)
{
	const char *bytes;
	Py_ssize_t size;
	if (!PyArg_ParseTuple(args, "y#", &bytes, &size))
		return NULL;
	GError *error = NULL;
	LttvResults *results = NULL;
	WITHOUT_GIL
		results = lttv_results_load(bytes, (size_t)size, &error);
	return wrap(CAPSULE_RESULTS, results, error);
}

FUNCTION(save)
{
	LttvResults *results;
	if (!PyArg_ParseTuple(args, "O&", to_results, &results))
		return NULL;
	g_autoptr(GBytes) saved = NULL;
	WITHOUT_GIL
		saved = lttv_results_save(results);
	return PyBytes_FromStringAndSize(g_bytes_get_data(saved, NULL), (Py_ssize_t)g_bytes_get_size(saved));
}

FUNCTION(combine)
{
	PyObject *parts;
	if (!PyArg_ParseTuple(args, "O", &parts))
		return NULL;
	g_autoptr(PyObject) iterator = PyObject_GetIter(parts);
	g_autoptr(LttvResults) total = lttv_results_new();
	while (iterator) {
		g_autoptr(PyObject) item = PyIter_Next(iterator);
		LttvResults *part;
		if (!item || !to_results(item, (void *)&part))
			break;
		GError *error = NULL;
		WITHOUT_GIL
			lttv_results_combine(total, part, &error);
		if (error)
			return none_or_raise(error);
	}
	return PyErr_Occurred() ? NULL : wrap(CAPSULE_RESULTS, g_steal_pointer(&total), NULL);
}

FUNCTION(compare)
{
	LttvResults *results, *base;
	int per_second;
	if (!PyArg_ParseTuple(args, "O&O&p", to_results, &results, to_results, &base, &per_second))
		return NULL;
	GError *error = NULL;
	g_autoptr(LttvResults) copy = lttv_results_new();
	bool ok = false;
	WITHOUT_GIL
		ok = lttv_results_combine(copy, results, &error) &&
		     lttv_results_compare(copy, base, per_second, &error);
	return wrap(CAPSULE_RESULTS, ok ? g_steal_pointer(&copy) : NULL, error);
}

FUNCTION(count_damaged)
{
	LttvResults *results;
	if (!PyArg_ParseTuple(args, "O&", to_results, &results))
		return NULL;
	return PyLong_FromUnsignedLongLong(lttv_results_n_damaged(results));
}

static PyObject *notes_of(const LttvTable *table)
{
	PyObject *list = PyList_New(0);
	for (size_t i = 0; list; i++) {
		g_autofree char *note = lttv_table_note_text(table, i);
		if (!note)
			break;
		append(&list, to_str(note));
	}
	return list;
}

FUNCTION(result_tables)
{
	LttvResults *results;
	if (!PyArg_ParseTuple(args, "O&", to_results, &results))
		return NULL;
	PyObject *list = PyList_New(0);
	LttvTable *table;
	for (size_t i = 0; list && (table = lttv_results_table(results, i)); i++) {
		Source *source = NULL;
		WITHOUT_GIL
			source = source_from_results(results, table);
		const LttvTableSpec *spec = lttv_table_spec(table);
		append(&list, Py_BuildValue("NNNN", wrap(CAPSULE_SOURCE, source, NULL), to_str(spec->name),
					    to_str(spec->title), notes_of(table)));
	}
	return list;
}

PyMethodDef results_functions[] = {
	EXPORT(load),	       EXPORT(save),	      EXPORT(combine), EXPORT(compare),
	EXPORT(count_damaged), EXPORT(result_tables), { NULL },
};
