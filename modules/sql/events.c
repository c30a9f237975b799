#include "events.h"

#include <math.h>

enum { MOST_COLUMNS = 1000, N_COMMON = 5 };

static const char *const common_columns[] = { "ts", "cpu", "tid", "utid", "trace", NULL };

/** Types of one name share it, and it has the fields of them all. */
typedef struct {
	char *name;
	GHashTable *columns; // in lower case, as SQL compares them; NULL until the table exists
} EventTable;

struct Events {
	Database *database;
	Model *model;
	LttvState *state;
	bool fills;
	GPtrArray *tables;
	GHashTable *by_event; // the same tables
	GHashTable *taken;    // their names, in lower case
	LttValues *values;
	GPtrArray *texts; // of GString
	GArray *cells;
};

typedef struct {
	Events *events;
	const LttEventType *type;
	EventTable *table;
	sqlite3_stmt *insert;
	uint32_t *places; // in a row, by a field's index; 0 for one that has no column. NULL until it is
			  // prepared
	uint32_t n_cells;
} Filler;

static void table_free(void *data)
{
	EventTable *table = data;
	g_clear_pointer(&table->columns, g_hash_table_unref);
	g_free(table->name);
	g_free(table);
}

static void text_free(void *text)
{
	g_string_free(text, true);
}

static GHashTable *name_set_new(const char *const *names)
{
	GHashTable *set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (; names && *names; names++)
		g_hash_table_add(set, g_strdup(*names));
	return set;
}

Events *events_new(Database *database, Model *model, LttvState *state, bool fills)
{
	Events *events = g_new(Events, 1);
	*events = (Events){ database,
			    model,
			    state,
			    fills,
			    .tables = g_ptr_array_new_with_free_func(table_free),
			    .by_event = g_hash_table_new(g_str_hash, g_str_equal),
			    .taken = name_set_new(model_tables),
			    .values = ltt_values_new(),
			    .texts = g_ptr_array_new_with_free_func(text_free),
			    .cells = g_array_new(false, true, sizeof(LttvCell)) };
	return events;
}

void events_free(Events *events)
{
	g_array_unref(events->cells);
	g_ptr_array_unref(events->texts);
	ltt_values_free(events->values);
	g_hash_table_unref(events->taken);
	g_hash_table_unref(events->by_event);
	g_ptr_array_unref(events->tables);
	g_free(events);
}

/* Returns @name; or, if that is taken, with @prefix; or else with a number too. */
static char *take_name(GHashTable *taken, const char *name, const char *prefix)
{
	g_autofree char *valid = g_utf8_make_valid(name, -1);
	for (unsigned n = !*valid || g_ascii_strncasecmp(valid, "sqlite_", strlen("sqlite_")) == 0;; n++) {
		g_autofree char *candidate = n < 2 ? g_strconcat(n ? prefix : "", valid, NULL)
						   : g_strdup_printf("%s%s_%u", prefix, valid, n);
		if (g_hash_table_add(taken, g_ascii_strdown(candidate, -1)))
			return g_steal_pointer(&candidate);
	}
}

static const char *column_type(const LttField *field)
{
	return field->kind <= LTT_KIND_ENUM	 ? "INTEGER"
	       : field->kind == LTT_KIND_FLOAT	 ? "REAL"
	       : field->kind == LTT_KIND_VARIANT ? ""
						 : "TEXT";
}

typedef struct {
	GHashTable *taken;    // by this type
	sqlite3_str *names;   // of all its columns
	sqlite3_str *missing; // the definitions of those that the table lacks
	bool is_new;
} Columns;

static void add_columns(Filler *filler, const LttField *scope, const char *prefix, Columns *columns)
{
	EventTable *table = filler->table;
	for (uint32_t i = 0; scope && i < scope->n_members; i++) {
		const LttField *field = scope->members[i];
		g_autofree char *name = take_name(columns->taken, field->name ? field->name : "", prefix);
		g_autofree char *key = g_ascii_strdown(name, -1);
		if (!g_hash_table_contains(table->columns, key)) {
			if (g_hash_table_size(table->columns) == MOST_COLUMNS) {
				lttv_warn(filler->events->database->context,
					  "table %s: the fields from %s on are left out, past the limit of "
					  "%d columns",
					  table->name, name, MOST_COLUMNS);
				return;
			}
			g_hash_table_add(table->columns, g_steal_pointer(&key));
			if (columns->is_new)
				sqlite3_str_appendf(columns->missing, ", \"%w\" %s", name,
						    column_type(field));
			else
				sqlite3_str_appendf(columns->missing, "ALTER TABLE \"%w\" ADD \"%w\" %s;",
						    table->name, name, column_type(field));
		}
		sqlite3_str_appendf(columns->names, ", \"%w\"", name);
		filler->places[field->index] = filler->n_cells++;
	}
}

static void prepare(Filler *filler)
{
	Database *database = filler->events->database;
	EventTable *table = filler->table;
	g_autoptr(GHashTable) taken = name_set_new(common_columns);
	Columns columns = { taken, sqlite3_str_new(NULL), sqlite3_str_new(NULL), .is_new = !table->columns };
	if (columns.is_new)
		table->columns = name_set_new(common_columns);
	filler->places = lttv_alloc(database->context, filler->type->n_fields * sizeof(uint32_t));
	filler->n_cells = N_COMMON;
	sqlite3_str_appendf(columns.names, "INSERT INTO \"%w\" (ts, cpu, tid, utid, trace", table->name);
	add_columns(filler, filler->type->fields, "field_", &columns);
	add_columns(filler, filler->type->context, "context_", &columns);

	char *missing = sqlite3_str_finish(columns.missing);
	if (columns.is_new)
		database_run(database,
			     "CREATE TABLE \"%w\" (ts INTEGER, cpu INTEGER, tid INTEGER, utid INTEGER, trace "
			     "INTEGER%s)",
			     table->name, missing);
	else
		database_run(database, "%s", missing);
	sqlite3_free(missing);
	for (uint32_t i = 0; i < filler->n_cells; i++)
		sqlite3_str_appendall(columns.names, i == 0 ? ") VALUES (?" : ", ?");
	sqlite3_str_appendall(columns.names, ")");
	char *insert = sqlite3_str_finish(columns.names);
	filler->insert = database_prepare(database, insert);
	sqlite3_free(insert);
}

static const LttValue *chosen(const LttValue *value)
{
	while (value->field->kind == LTT_KIND_VARIANT && value->length > 0)
		value++;
	return value;
}

static void append_json_string(GString *json, const char *text, size_t length)
{
	size_t start = g_string_append_c(json, '"')->len;
	g_string_set_size(json, start + LTTV_ESCAPE_GROWTH * length);
	g_string_truncate(json, (size_t)(lttv_put_escaped(json->str + start, text, length, LTTV_ESCAPE_JSON) -
					 json->str));
	g_string_append_c(json, '"');
}

static void append_json(GString *json, const LttValue *value)
{
	value = chosen(value);
	const LttField *field = value->field;
	char number[LTTV_NUMBER_ROOM];
	if (field->kind <= LTT_KIND_ENUM) {
		g_string_append_len(json, number,
				    (field->is_signed ? lttv_put_int(number, value->i)
						      : lttv_put_uint(number, value->u)) -
					    number);
	} else if (field->kind == LTT_KIND_FLOAT && isfinite(value->f)) {
		g_string_append_len(json, number, lttv_put_double(number, value->f, false) - number);
	} else if (field->kind == LTT_KIND_FLOAT || field->kind == LTT_KIND_VARIANT) {
		g_string_append(json, "null");
	} else if (field->kind == LTT_KIND_STRING) {
		append_json_string(json, value->text, value->length);
	} else {
		bool is_object = field->kind == LTT_KIND_STRUCT;
		g_string_append_c(json, is_object ? '{' : '[');
		LTT_FOR_EACH_PART(part, value) {
			g_string_append(json, part == value + 1 ? "" : ",");
			if (is_object) {
				append_json_string(json, part->field->name, strlen(part->field->name));
				g_string_append_c(json, ':');
			}
			append_json(json, part);
		}
		g_string_append_c(json, is_object ? '}' : ']');
	}
}

/* A compound value becomes JSON, in a string that is kept for its @place in the row. */
static LttvCell cell_of(GPtrArray *texts, uint32_t place, const LttValue *value)
{
	value = chosen(value);
	LttKind kind = value->field->kind;
	if (kind <= LTT_KIND_FLOAT)
		return kind == LTT_KIND_FLOAT ? lttv_real(value->f) : lttv_int(value->i);
	if (kind == LTT_KIND_STRING || kind == LTT_KIND_VARIANT)
		return kind == LTT_KIND_STRING
			       ? lttv_text_sized(value->length ? value->text : "", value->length)
			       : lttv_null();
	while (texts->len <= place)
		g_ptr_array_add(texts, g_string_new(NULL));
	GString *json = g_string_truncate(texts->pdata[place], 0);
	append_json(json, value);
	return lttv_text_sized(json->str, (uint32_t)json->len);
}

static void add_event(void *data, const LttEvent *event)
{
	Filler *filler = data;
	Events *events = filler->events;
	if (LTT_UNLIKELY(!filler->places))
		prepare(filler);
	if (!events->fills)
		return;
	LttvCell *cells =
		(LttvCell *)g_array_set_size(g_array_set_size(events->cells, 0), filler->n_cells)->data;
	const LttvThread *thread = lttv_state_thread(events->state);
	cells[0] = lttv_time(event->time);
	cells[1] = lttv_id(event->cpu);
	cells[2] = lttv_id(lttv_event_tid(event, thread));
	cells[3] = model_event_utid(events->model, event, thread);
	cells[4] = lttv_int(thread->trace->index);

	const LttField *scopes[] = { event->type->fields, event->type->context };
	for (size_t i = 0; i < G_N_ELEMENTS(scopes) && scopes[i]; i++) {
		const LttValue *scope = ltt_event_decode(event, scopes[i], events->values);
		LTT_FOR_EACH_PART(part, scope) {
			uint32_t place = filler->places[part->field->index];
			if (place)
				cells[place] = cell_of(events->texts, place, part);
		}
	}
	database_insert(events->database, filler->insert, cells, filler->n_cells);
}

static EventTable *table_for(Events *events, const LttEventType *type)
{
	EventTable *table = g_hash_table_lookup(events->by_event, type->name);
	if (!table) {
		table = g_new(EventTable, 1);
		*table = (EventTable){ .name = take_name(events->taken, type->name, "event_") };
		g_ptr_array_add(events->tables, table);
		g_hash_table_insert(events->by_event, (char *)type->name, table);
	}
	return table;
}

void events_bind(Events *events, const LttEventType *type)
{
	Database *database = events->database;
	EventTable *table = table_for(events, type);
	if (!database_wants(database, table->name))
		return;
	Filler *filler = lttv_alloc(database->context, sizeof *filler);
	*filler = (Filler){ .events = events, .type = type, .table = table };
	if (database->words) // a table that a query names exists, even if no such event comes
		prepare(filler);
	lttv_add_hook(database->context, type, LTTV_PRIORITY_DEFAULT, add_event, filler);
}

void events_list(const Events *events, GPtrArray *names)
{
	for (guint i = 0; i < events->tables->len; i++)
		g_ptr_array_add(names, g_strdup(((const EventTable *)events->tables->pdata[i])->name));
}
