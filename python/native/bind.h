/* What the files of the extension lttv._native share. Its objects are capsules, which the package wraps in
 * classes; _native.pyi describes its functions. Only Python's stable ABI is used. */
#ifndef PYTHON_BIND_H
#define PYTHON_BIND_H

#define Py_LIMITED_API 0x030a0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "source.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PyObject, Py_DecRef)

/** Releases the GIL for the statement that follows, which must not jump out. */
#define WITHOUT_GIL \
	for (PyThreadState *gil_ = PyEval_SaveThread(); gil_; PyEval_RestoreThread(gil_), gil_ = NULL)

#define FUNCTION(name) static PyObject *name(G_GNUC_UNUSED PyObject *module, PyObject *args)
#define EXPORT(name)                                                        \
	{                                                                   \
		.ml_name = #name, .ml_meth = name, .ml_flags = METH_VARARGS \
	}

typedef enum { CAPSULE_JOB, CAPSULE_RESULTS, CAPSULE_SOURCE, CAPSULE_READER, CAPSULE_STREAM } CapsuleKind;

/** Returns: a capsule that owns @pointer. If that is NULL, raises @error, which it frees. */
PyObject *wrap(CapsuleKind kind, void *pointer, GError *error);

/** Converters for the format "O&". */
int to_job(PyObject *object, void *job);
int to_results(PyObject *object, void *results);
int to_source(PyObject *object, void *source);
int to_reader(PyObject *object, void *reader);

/** Converts None, a str or a number; NaN becomes null. A text borrows from @object. */
bool to_cell(PyObject *object, LttvCell *cell);

/** Returns: None if @error is NULL. Otherwise raises it as lttv.Error, and frees it. */
PyObject *none_or_raise(GError *error);

/** Returns: a str in which invalid UTF-8 is replaced; None for NULL. */
PyObject *to_str(const char *text);

/** Appends @item, which it takes. On any failure *@list becomes NULL, with the exception set. */
void append(PyObject **list, PyObject *item);

extern PyMethodDef job_functions[], results_functions[], source_functions[];

#endif
