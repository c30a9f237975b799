#include "config.h"

#include "bind.h"

#include "arrow.h"

static void free_stream(void *data)
{
	ArrowArrayStream *stream = data;
	if (stream->release) // no consumer has taken it
		stream->release(stream);
	g_free(stream);
}

static const struct CapsuleType {
	const char *name;
	GDestroyNotify free;
} capsule_types[] = {
	[CAPSULE_JOB] = { "lttv.job", (GDestroyNotify)job_unref },
	[CAPSULE_RESULTS] = { "lttv.results", (GDestroyNotify)lttv_results_unref },
	[CAPSULE_SOURCE] = { "lttv.source", (GDestroyNotify)source_unref },
	[CAPSULE_READER] = { "lttv.reader", (GDestroyNotify)reader_free },
	[CAPSULE_STREAM] = { "arrow_array_stream", free_stream },
};

static void destroy_capsule(PyObject *capsule)
{
	const struct CapsuleType *type = PyCapsule_GetContext(capsule);
	type->free(PyCapsule_GetPointer(capsule, type->name));
}

PyObject *wrap(CapsuleKind kind, void *pointer, GError *error)
{
	if (!pointer)
		return none_or_raise(error);
	const struct CapsuleType *type = &capsule_types[kind];
	PyObject *capsule = PyCapsule_New(pointer, type->name, destroy_capsule);
	if (capsule)
		PyCapsule_SetContext(capsule, (void *)type);
	else
		type->free(pointer);
	return capsule;
}

static int unwrap(CapsuleKind kind, PyObject *capsule, void *pointer)
{
	return (*(void **)pointer = PyCapsule_GetPointer(capsule, capsule_types[kind].name)) != NULL;
}

int to_job(PyObject *object, void *job)
{
	return unwrap(CAPSULE_JOB, object, job);
}

int to_results(PyObject *object, void *results)
{
	return unwrap(CAPSULE_RESULTS, object, results);
}

int to_source(PyObject *object, void *source)
{
	return unwrap(CAPSULE_SOURCE, object, source);
}

int to_reader(PyObject *object, void *reader)
{
	return unwrap(CAPSULE_READER, object, reader);
}

static bool to_integer_cell(PyObject *object, LttvCell *cell)
{
	g_autoptr(PyObject) integer = PyNumber_Index(object);
	if (!integer)
		return false;
	int is_large;
	*cell = lttv_int(PyLong_AsLongLongAndOverflow(integer, &is_large));
	if (is_large)
		*cell = lttv_uint(PyLong_AsUnsignedLongLong(integer));
	return !PyErr_Occurred();
}

bool to_cell(PyObject *object, LttvCell *cell)
{
	if (object == Py_None) {
		*cell = lttv_null();
	} else if (PyUnicode_Check(object)) {
		Py_ssize_t length = 0;
		const char *text = PyUnicode_AsUTF8AndSize(object, &length);
		*cell = lttv_text_sized(text, (uint32_t)length);
	} else if (PyIndex_Check(object)) {
		return to_integer_cell(object, cell);
	} else {
		double value = PyFloat_AsDouble(object);
		*cell = isnan(value) ? lttv_null() : lttv_real(value);
	}
	return !PyErr_Occurred();
}

PyObject *none_or_raise(GError *error)
{
	if (!error)
		return Py_BuildValue("");
	g_autoptr(PyObject) errors = PyImport_ImportModule("lttv.errors");
	g_autoptr(PyObject) exception =
		errors ? PyObject_CallMethod(errors, "from_library", "N", to_str(error->message)) : NULL;
	if (exception)
		PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
	g_error_free(error);
	return NULL;
}

PyObject *to_str(const char *text)
{
	return text ? PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace") : Py_BuildValue("");
}

void append(PyObject **list, PyObject *item)
{
	if (*list && (!item || PyList_Append(*list, item) < 0))
		g_clear_pointer(list, Py_DecRef);
	Py_DecRef(item);
}

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
	static PyModuleDef definition = { PyModuleDef_HEAD_INIT, .m_name = "lttv._native", .m_size = -1 };
	g_autoptr(PyObject) module = PyModule_Create(&definition);
	if (!module || PyModule_AddFunctions(module, job_functions) < 0 ||
	    PyModule_AddFunctions(module, results_functions) < 0 ||
	    PyModule_AddFunctions(module, source_functions) < 0 ||
	    PyModule_AddStringConstant(module, "VERSION", PACKAGE_VERSION) < 0)
		return NULL;
	return g_steal_pointer(&module);
}
