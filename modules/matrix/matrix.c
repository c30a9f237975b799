/* The module matrix: the events as parallel columns, for numpy. */
#include "config.h"

#include <lttv/state.h>
#include <modules/matrix/column.h>

enum { EVENT, CPU, PID, OFFSET, TIME, STREAM, N_FIXED };

static const struct {
	const char *name;
	char kind;
	size_t size;
} fixed[N_FIXED] = {
	[EVENT] = { "event", 'i', 4 },	 [CPU] = { "cpu", 'i', 4 },   [PID] = { "pid", 'i', 4 },
	[OFFSET] = { "offset", 'u', 8 }, [TIME] = { "time", 'i', 8 }, [STREAM] = { "stream", 'i', 4 },
};

typedef struct {
	const char *const *field_options;
	GPtrArray *fields;  // their names, each once
	GPtrArray *columns; // the fixed ones, then one for each field
	GPtrArray *event_names;
	LttvState *state;
	uint64_t n_rows;
} Matrix;

typedef struct {
	Matrix *matrix;
	int32_t event; // its place in event_names, from its first event on; else -1
	const LttField *fields[];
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

static bool start(void *data, LttvContext *context, GError **error)
{
	Matrix *matrix = data;
	matrix->state = lttv_state_get(context);
	matrix->event_names = g_ptr_array_new();
	matrix->columns = g_ptr_array_new_with_free_func((GDestroyNotify)column_free);
	for (guint i = 0; i < N_FIXED + matrix->fields->len; i++) {
		g_autoptr(GString) name =
			g_string_new(i < N_FIXED ? fixed[i].name : matrix->fields->pdata[i - N_FIXED]);
		while (is_taken(matrix, name->str))
			g_string_prepend(name, "field_");
		Column *column = column_new(name->str, error);
		if (!column)
			return false;
		g_ptr_array_add(matrix->columns, column);
	}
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
	int32_t tid = lttv_event_tid(event, lttv_state_thread(matrix->state));
	column_add_bytes(columns[EVENT], &binding->event, sizeof binding->event);
	column_add_bytes(columns[CPU], &event->cpu, sizeof event->cpu);
	column_add_bytes(columns[PID], &tid, sizeof tid);
	column_add_bytes(columns[OFFSET], &event->position, sizeof event->position);
	column_add_bytes(columns[TIME], &event->time, sizeof event->time);
	column_add_bytes(columns[STREAM], &ltt_event_stream(event)->index, sizeof(uint32_t));
	for (guint i = 0; i < matrix->fields->len; i++) {
		LttValue value;
		bool has_value = binding->fields[i] && ltt_event_value(event, binding->fields[i], &value);
		column_add_value(columns[N_FIXED + i], has_value ? &value : NULL);
	}
	matrix->n_rows++;
}

static void bind(void *data, LttvContext *context, const LttEventType *type)
{
	Matrix *matrix = data;
	Binding *binding = lttv_alloc(context, sizeof *binding + matrix->fields->len * sizeof(LttField *));
	binding->matrix = matrix;
	binding->event = -1;
	for (guint i = 0; i < matrix->fields->len; i++)
		binding->fields[i] = ltt_event_type_field(type, matrix->fields->pdata[i]);
	lttv_add_hook(context, type, LTTV_PRIORITY_DEFAULT, add_row, binding);
}

static bool check_field(const LttReader *reader, const char *name, GError **error)
{
	g_autoptr(GPtrArray) known = g_ptr_array_new();
	bool is_compound = false;
	const LttEventType *type;
	for (uint32_t id = 0; (type = ltt_reader_type(reader, id)); id++) {
		const LttField *field = ltt_event_type_field(type, name);
		if (field && (field->kind <= LTT_KIND_STRING || field->kind == LTT_KIND_VARIANT))
			return true;
		is_compound |= field != NULL;
		for (uint32_t i = 0; i < type->fields->n_members; i++)
			if (type->fields->members[i]->name)
				g_ptr_array_add(known, (char *)type->fields->members[i]->name);
	}
	if (is_compound)
		return lttv_fail(error, LTTV_ERROR_USAGE,
				 "--field %s: a column holds numbers or text, not lists or structs", name);
	g_ptr_array_add(known, NULL);
	const char *nearest = lttv_nearest(name, (const char *const *)known->pdata);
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
		ok = i < N_FIXED ? column_write_numbers(column, npz, fixed[i].kind, fixed[i].size,
							matrix->n_rows, error)
				 : column_write_values(column, npz, matrix->n_rows, error);
	}
	write_event_names(matrix->event_names, npz);
	npz_close(npz);
	return ok;
}

static void clear(void *data)
{
	Matrix *matrix = data;
	g_clear_pointer(&matrix->fields, g_ptr_array_unref);
	g_clear_pointer(&matrix->columns, g_ptr_array_unref);
	g_clear_pointer(&matrix->event_names, g_ptr_array_unref);
}

LTTV_MODULE(matrix, .summary = "Write the events as columns for numpy (.npz)", .needs = LTTV_NEEDS("state"),
	    .state_size = sizeof(Matrix), .writes = LTTV_WRITES_DOCUMENT,
	    .options = LTTV_OPTIONS({ "field", LTTV_OPTION_LIST, offsetof(Matrix, field_options),
				      "Add a column for this field of the events", .argument = "NAME",
				      .example = "--field next_pid" }),
	    .configure = configure, .start = start, .bind = bind, .ready = ready, .finish = finish,
	    .clear = clear);
