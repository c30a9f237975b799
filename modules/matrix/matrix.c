/* The module matrix: the events as parallel columns, for numpy. */
#include "config.h"

#include <lttv/state.h>
#include <modules/matrix/column.h>
#include <modules/matrix/selector.h>

enum { EVENT, CPU, PID, OFFSET, TIME, STREAM, N_FIXED };

static const struct {
	const char *name;
	NumberType type;
} fixed[N_FIXED] = {
	[EVENT] = { "event", { 'i', 4 } }, [CPU] = { "cpu", { 'i', 4 } },
	[PID] = { "pid", { 'i', 4 } },	   [OFFSET] = { "offset", { 'u', 8 } },
	[TIME] = { "time", { 'i', 8 } },   [STREAM] = { "stream", { 'i', 4 } },
};

typedef struct {
	const char *const *field_options;
	bool wants_thread_names;

	GPtrArray *fields;  // their names, each once
	GPtrArray *columns; // the fixed ones, one for each field, a mask for each field, and these:
	Column *tid, *comm;
	LttValues *values;
	GPtrArray *event_names;
	LttvState *state;
	uint64_t n_rows;
} Matrix;

typedef struct {
	Matrix *matrix;
	int32_t event; // its place in event_names, from its first event on; else -1
	Selector selectors[];
} Binding;

static bool configure(void *data, LttvContext *context G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
#ifndef HAVE_ZLIB
	return lttv_fail(error, LTTV_ERROR_FAILED, "matrix needs zlib, which was left out of this build");
#endif
	Matrix *matrix = data;
	matrix->fields = g_ptr_array_new();
	for (const char *const *name = matrix->field_options; name && *name; name++)
		if (!g_ptr_array_find_with_equal_func(matrix->fields, *name, g_str_equal, NULL))
			g_ptr_array_add(matrix->fields, (char *)*name);
	return true;
}

static bool is_taken(const Matrix *matrix, const char *name)
{
	for (guint i = 0; i < matrix->columns->len; i++)
		if (strcmp(((const Column *)matrix->columns->pdata[i])->name, name) == 0)
			return true;
	return strcmp(name, "event_names") == 0;
}

/* @prefix is repeated until the name is free. */
static Column *add_column(Matrix *matrix, const char *wanted, const char *prefix, NumberType type,
			  GError **error)
{
	g_autoptr(GString) name = g_string_new(wanted);
	while (is_taken(matrix, name->str))
		g_string_prepend(name, prefix);
	Column *column = column_new(name->str, type, error);
	if (column)
		g_ptr_array_add(matrix->columns, column);
	return column;
}

/* The order decides who keeps a name: `--field tid` has always made the column `tid`. */
static bool add_columns(Matrix *matrix, GError **error)
{
	for (unsigned i = 0; i < N_FIXED; i++)
		if (!add_column(matrix, fixed[i].name, "", fixed[i].type, error))
			return false;
	for (guint i = 0; i < matrix->fields->len; i++)
		if (!add_column(matrix, matrix->fields->pdata[i], "field_", ANY_TYPE, error))
			return false;
	for (guint i = 0; i < matrix->fields->len; i++) {
		const Column *field = matrix->columns->pdata[N_FIXED + i];
		g_autofree char *name = g_strconcat("has_", field->name, NULL);
		if (!add_column(matrix, name, "has_", (NumberType){ 'b', sizeof(bool) }, error))
			return false;
	}
	matrix->tid = add_column(matrix, "tid", "thread_", fixed[PID].type, error);
	if (matrix->tid && matrix->wants_thread_names)
		return (matrix->comm = add_column(matrix, "comm", "thread_", ANY_TYPE, error));
	return matrix->tid;
}

static bool start(void *data, LttvContext *context, GError **error)
{
	Matrix *matrix = data;
	matrix->state = lttv_state_get(context);
	matrix->values = ltt_values_new();
	matrix->event_names = g_ptr_array_new();
	matrix->columns = g_ptr_array_new_with_free_func((GDestroyNotify)column_free);
	if (!add_columns(matrix, error))
		return false;
	if (matrix->comm)
		matrix->comm->has_text = true; // even with no rows
	return true;
}

/* Types of one name, as several traces have, share a number: pandas wants its categories unique. */
static int32_t number_event(Matrix *matrix, const char *name)
{
	guint index = matrix->event_names->len;
	if (!g_ptr_array_find_with_equal_func(matrix->event_names, name, g_str_equal, &index))
		g_ptr_array_add(matrix->event_names, (char *)name);
	return (int32_t)index;
}

static void add_row(void *data, const LttEvent *event)
{
	Binding *binding = data;
	Matrix *matrix = binding->matrix;
	Column *const *columns = (Column *const *)matrix->columns->pdata;
	if (LTT_UNLIKELY(binding->event < 0))
		binding->event = number_event(matrix, event->type->name);
	const LttvThread *thread = lttv_state_thread(matrix->state);
	int32_t tid = lttv_event_tid(event, thread);
	column_add_bytes(columns[EVENT], &binding->event, sizeof binding->event);
	column_add_bytes(columns[CPU], &event->cpu, sizeof event->cpu);
	column_add_bytes(columns[PID], &tid, sizeof tid);
	column_add_bytes(columns[OFFSET], &event->position, sizeof event->position);
	column_add_bytes(columns[TIME], &event->time, sizeof event->time);
	column_add_bytes(columns[STREAM], &ltt_event_stream(event)->index, sizeof(uint32_t));
	for (guint i = 0; i < matrix->fields->len; i++) {
		LttValue value;
		bool has_value = selector_read(&binding->selectors[i], event, matrix->values, &value) &&
				 value.field->kind <= LTT_KIND_STRING;
		column_add_value(columns[N_FIXED + i], has_value ? &value : NULL);
		column_add_bytes(columns[N_FIXED + matrix->fields->len + i], &has_value, sizeof has_value);
	}
	column_add_bytes(matrix->tid, &tid, sizeof tid);
	if (matrix->comm) {
		const char *comm = lttv_event_comm(event, thread);
		column_add_text(matrix->comm, comm ? comm : "", comm ? strlen(comm) : 0);
	}
	matrix->n_rows++;
}

static void bind(void *data, LttvContext *context, const LttEventType *type)
{
	Matrix *matrix = data;
	Binding *binding = lttv_alloc(context, sizeof *binding + matrix->fields->len * sizeof(Selector));
	binding->matrix = matrix;
	binding->event = -1;
	for (guint i = 0; i < matrix->fields->len; i++)
		binding->selectors[i] = selector_find(type, matrix->fields->pdata[i]);
	lttv_add_hook(context, type, LTTV_PRIORITY_DEFAULT, add_row, binding);
}

static bool check_field(const LttReader *reader, const char *name, GError **error)
{
	g_autoptr(GPtrArray) known = g_ptr_array_new();
	bool is_compound = false;
	const LttEventType *type;
	for (uint32_t id = 0; (type = ltt_reader_type(reader, id)); id++) {
		Selector selector = selector_find(type, name);
		const LttField *field = selector_target(&selector);
		if (field && (field->kind <= LTT_KIND_STRING || field->kind == LTT_KIND_VARIANT))
			return true;
		is_compound |= field != NULL;
		for (uint32_t i = 0; i < type->fields->n_members; i++)
			if (type->fields->members[i]->name)
				g_ptr_array_add(known, (char *)type->fields->members[i]->name);
	}
	if (is_compound)
		return lttv_fail(error, LTTV_ERROR_USAGE,
				 "--field %s: a column holds numbers or text, not lists or structs; select a "
				 "part with [0] or .member",
				 name);
	g_ptr_array_add(known, NULL);
	const char *nearest = lttv_likely_meant(name, (const char *const *)known->pdata);
	return lttv_fail(error, LTTV_ERROR_USAGE, "--field %s: no event has such a field%s%s%s", name,
			 nearest ? "; did you mean " : "", nearest ? nearest : "", nearest ? "?" : "");
}

static bool check_fields(const Matrix *matrix, const LttvContext *context, GError **error)
{
	for (guint i = 0; i < matrix->fields->len; i++)
		if (!check_field(lttv_reader(context), matrix->fields->pdata[i], error))
			return false;
	return true;
}

/* Where types come among the events, only the end can tell that a field is unknown. */
static bool ready(void *data, LttvContext *context, GError **error)
{
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(lttv_reader(context), i)); i++)
		if (trace->has_late_types)
			return true;
	return check_fields(data, context, error);
}

static void write_event_names(const GPtrArray *names, Npz *npz)
{
	size_t width = 1;
	for (guint i = 0; i < names->len; i++)
		width = MAX(width, strlen(names->pdata[i]));
	npz_add_array(npz, "event_names", 'U', width, names->len);
	for (guint i = 0; i < names->len; i++)
		npz_write_text(npz, names->pdata[i], strlen(names->pdata[i]), width);
}

static bool finish(void *data, LttvContext *context, GError **error)
{
	Matrix *matrix = data;
	if (!check_fields(matrix, context, error))
		return false;
	Npz *npz = npz_new(lttv_output(context));
	bool ok = true;
	for (guint i = 0; ok && i < matrix->columns->len; i++) {
		Column *column = matrix->columns->pdata[i];
		if (column->has_huge && column->has_negative && !column->has_float && !column->has_text)
			lttv_warn(context,
				  "matrix: %s has negative values, so those from 2^63 read as negative too",
				  column->name);
		ok = column_write(column, npz, matrix->n_rows, error);
	}
	write_event_names(matrix->event_names, npz);
	npz_close(npz);
	return ok;
}

static void clear(void *data)
{
	Matrix *matrix = data;
	g_clear_pointer(&matrix->values, ltt_values_free);
	g_clear_pointer(&matrix->fields, g_ptr_array_unref);
	g_clear_pointer(&matrix->columns, g_ptr_array_unref);
	g_clear_pointer(&matrix->event_names, g_ptr_array_unref);
}

LTTV_MODULE(matrix, .summary = "Write the events as columns for numpy (.npz)", .needs = LTTV_NEEDS("state"),
	    .state_size = sizeof(Matrix), .writes = LTTV_WRITES_DOCUMENT,
	    .options = LTTV_OPTIONS({ "field", LTTV_OPTION_LIST, offsetof(Matrix, field_options),
				      "Add a column for this field, or for an element such as args[0]",
				      .argument = "NAME", .example = "--field next_pid" },
				    { "thread-names", LTTV_OPTION_FLAG, offsetof(Matrix, wants_thread_names),
				      "Add the column comm: the name of each event's thread",
				      .example = "--thread-names" }),
	    .configure = configure, .start = start, .bind = bind, .ready = ready, .finish = finish,
	    .clear = clear);
