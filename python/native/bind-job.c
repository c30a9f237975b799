/* Setting up a run, completing it, and filling the tables of analyses written in Python. */
#include "bind.h"

FUNCTION(new_job)
{
	return PyArg_ParseTuple(args, "") ? wrap(CAPSULE_JOB, job_new(), NULL) : NULL;
}

FUNCTION(add_module_path)
{
	Job *job;
	const char *directory;
	if (!PyArg_ParseTuple(args, "O&y", to_job, &job, &directory))
		return NULL;
	lttv_run_add_module_path(job->run, directory);
	return none_or_raise(NULL);
}

FUNCTION(add_module)
{
	Job *job;
	const char *name;
	if (!PyArg_ParseTuple(args, "O&s", to_job, &job, &name))
		return NULL;
	GError *error = NULL;
	lttv_run_add_module(job->run, name, &error);
	return none_or_raise(error);
}

FUNCTION(add_trace)
{
	Job *job;
	const char *path;
	if (!PyArg_ParseTuple(args, "O&y", to_job, &job, &path))
		return NULL;
	lttv_run_add_trace(job->run, path);
	return none_or_raise(NULL);
}

FUNCTION(set_option)
{
	Job *job;
	const char *name, *value = NULL;
	if (!PyArg_ParseTuple(args, "O&s|y", to_job, &job, &name, &value))
		return NULL;
	GError *error = NULL;
	lttv_run_set_option(job->run, name, value, &error);
	return none_or_raise(error);
}

FUNCTION(keep)
{
	Job *job;
	const char *query;
	if (!PyArg_ParseTuple(args, "O&z", to_job, &job, &query))
		return NULL;
	g_ptr_array_add(job->queries, job_own(job, g_strdup(query)));
	return none_or_raise(NULL);
}

FUNCTION(declare_table)
{
	Job *job;
	const char *name, *title, *sort;
	PyObject *list;
	if (!PyArg_ParseTuple(args, "O&szzO!", to_job, &job, &name, &title, &sort, &PyList_Type, &list))
		return NULL;
	LttvColumn *columns = job_own(job, g_new0(LttvColumn, PyList_Size(list) + 1));
	for (Py_ssize_t i = 0; i < PyList_Size(list); i++) {
		const char *column;
		int role, unit;
		if (!PyArg_ParseTuple(PyList_GetItem(list, i), "sii", &column, &role, &unit))
			return NULL;
		columns[i] = (LttvColumn){ job_own(job, g_strdup(column)), (LttvRole)role, (LttvUnit)unit };
	}
	LttvTableSpec spec = { sizeof spec, job_own(job, g_strdup(name)), columns,
			       job_own(job, g_strdup(title)), job_own(job, g_strdup(sort)) };
	g_array_append_val(job->specs, spec);
	return PyLong_FromLong(job->specs->len - 1);
}

FUNCTION(complete)
{
	Job *job;
	if (!PyArg_ParseTuple(args, "O&", to_job, &job))
		return NULL;
	GError *error = NULL;
	WITHOUT_GIL
		job_complete(job, &error);
	return none_or_raise(error);
}

FUNCTION(cancel)
{
	Job *job;
	if (!PyArg_ParseTuple(args, "O&", to_job, &job))
		return NULL;
	lttv_run_cancel(job->run);
	return none_or_raise(NULL);
}

FUNCTION(messages)
{
	Job *job;
	if (!PyArg_ParseTuple(args, "O&", to_job, &job))
		return NULL;
	PyObject *list = PyList_New(0);
	for (guint i = 0; list && i < job->messages->len; i++) {
		const Message *message = &g_array_index(job->messages, Message, i);
		append(&list, Py_BuildValue("NN", PyBool_FromLong(message->level == LTTV_MESSAGE_ERROR),
					    to_str(message->text)));
	}
	return list;
}

FUNCTION(job_results)
{
	Job *job;
	if (!PyArg_ParseTuple(args, "O&", to_job, &job))
		return NULL;
	return wrap(CAPSULE_RESULTS, lttv_run_results(job->run), NULL);
}

FUNCTION(sql_tables)
{
	Job *job;
	if (!PyArg_ParseTuple(args, "O&", to_job, &job))
		return NULL;
	PyObject *list = PyList_New(0);
	const char *name;
	for (size_t i = 0; list && (name = lttv_sql_table(job->sql, i)); i++)
		append(&list, to_str(name));
	return list;
}

FUNCTION(sql_store)
{
	Job *job;
	const char *query, *name = NULL;
	if (!PyArg_ParseTuple(args, "O&s", to_job, &job, &query))
		return NULL;
	GError *error = NULL;
	WITHOUT_GIL
		name = lttv_sql_store(job->sql, query, &error);
	return name ? to_str(name) : none_or_raise(error);
}

FUNCTION(add_row)
{
	Job *job;
	unsigned index;
	PyObject *row;
	if (!PyArg_ParseTuple(args, "O&IO!", to_job, &job, &index, &PyTuple_Type, &row))
		return NULL;
	LttvTable *table = job->tables->pdata[index];
	const LttvColumn *columns = lttv_table_spec(table)->columns;
	Py_ssize_t n_cells = 0;
	while (columns[n_cells].name)
		n_cells++;
	if (PyTuple_Size(row) != n_cells)
		return PyErr_Format(PyExc_ValueError, "a row has %zd values, not %zd", PyTuple_Size(row),
				    n_cells);

	g_autofree LttvCell *cells = g_new(LttvCell, n_cells);
	for (Py_ssize_t i = 0; i < n_cells; i++) {
		if (!to_cell(PyTuple_GetItem(row, i), &cells[i]))
			return NULL;
		if (cells[i].kind == LTTV_CELL_TEXT && columns[i].role > LTTV_COLUMN_KEY)
			return PyErr_Format(PyExc_TypeError, "column %s takes numbers", columns[i].name);
	}
	lttv_table_add(table, cells, (size_t)n_cells);
	return none_or_raise(NULL);
}

PyMethodDef job_functions[] = {
	EXPORT(new_job),       EXPORT(add_module_path), EXPORT(add_module),
	EXPORT(add_trace),     EXPORT(set_option),	EXPORT(keep),
	EXPORT(declare_table), EXPORT(complete),	EXPORT(cancel),
	EXPORT(messages),      EXPORT(job_results),	EXPORT(sql_tables),
	EXPORT(sql_store),     EXPORT(add_row),		{ NULL },
};
