#include "json.h"
#include "sources.h"

enum { MOST_COLUMNS = 1000, UNKEPT = MOST_COLUMNS }; // a slot for what no query reads
enum { TS, CPU, TID, UTID, TRACE, N_COMMON };

static const char *const common_columns[N_COMMON] = { "ts", "cpu", "tid", "utid", "trace" };

/** Types of one name share it, and it has the fields of them all. */
typedef struct {
	Table *table;
	GHashTable *columns; // their indexes, by name in lower case, as SQL compares them
} EventTable;

struct Events {
	Catalog *catalog;
	LttvState *state;
	bool lists_all;
	GHashTable *by_name; // of EventTable
	GPtrArray *fillers;  // by type id
	LttValues *values;
	GPtrArray *texts; // of GString
	LttvCell cells[UNKEPT + 1];
};

typedef struct {
	Events *events;
	const LttEventType *type;
	EventTable *target;
	uint32_t *columns; // by a field's index; 0 for one that has none. NULL until the columns are added

	// From the first event on:
	const LttField **kept; // the fields that have a slot, ending in NULL
	uint32_t *slots;       // by a field's index
	uint32_t common_slots[N_COMMON];
} Filler;

static void event_table_free(void *data)
{
	EventTable *target = data;
	g_hash_table_unref(target->columns);
	g_free(target);
}

static void text_free(void *text)
{
	g_string_free(text, true);
}

static GHashTable *name_set_new(void)
{
	GHashTable *set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (unsigned i = 0; i < N_COMMON; i++)
		g_hash_table_insert(set, g_strdup(common_columns[i]), NULL);
	return set;
}

static LttvCellKind column_type(const LttField *field)
{
	if (field->kind <= LTT_KIND_ENUM && !field->is_signed && field->bits == 64)
		return LTTV_CELL_UINT;
	return field->kind <= LTT_KIND_ENUM	 ? LTTV_CELL_INT
	       : field->kind == LTT_KIND_FLOAT	 ? LTTV_CELL_REAL
	       : field->kind == LTT_KIND_VARIANT ? LTTV_CELL_NULL
						 : LTTV_CELL_TEXT;
}

/* @taken has the names that this type has used. */
static void add_scope(Filler *filler, const LttField *scope, const char *prefix, GHashTable *taken)
{
	Table *table = filler->target->table;
	for (uint32_t i = 0; scope && i < scope->n_members; i++) {
		const LttField *field = scope->members[i];
		g_autofree char *name = take_name(taken, field->name ? field->name : "", prefix);
		g_autofree char *key = g_ascii_strdown(name, -1);
		uint32_t column = GPOINTER_TO_UINT(g_hash_table_lookup(filler->target->columns, key));
		if (!column && table->columns->len == MOST_COLUMNS) {
			lttv_warn(filler->events->catalog->context,
				  "table %s: the fields from %s on are skipped, past the limit of %d columns",
				  table->name, name, MOST_COLUMNS);
			return;
		}
		if (!column) {
			column = table->columns->len;
			g_hash_table_insert(filler->target->columns, g_steal_pointer(&key),
					    GUINT_TO_POINTER(column));
			table_add_column(table, name, column_type(field),
					 field->display == LTT_DISPLAY_HEX ? LTTV_UNIT_ADDRESS
									   : LTTV_UNIT_NONE);
		}
		Column *shared = &g_array_index(table->columns, Column, column);
		if (shared->type == LTTV_CELL_UINT && field->is_signed) // another type of this name differs
			shared->type = LTTV_CELL_INT;
		filler->columns[field->index] = column;
	}
}

static void add_columns(Filler *filler)
{
	Table *table = filler->target->table;
	for (unsigned i = table->columns->len; i < N_COMMON; i++)
		table_add_column(table, common_columns[i], LTTV_CELL_INT,
				 i == TS ? LTTV_UNIT_TIME : LTTV_UNIT_NONE);
	filler->columns =
		lttv_alloc(filler->events->catalog->context, (filler->type->n_fields + 1) * sizeof(uint32_t));
	g_autoptr(GHashTable) taken = name_set_new();
	add_scope(filler, filler->type->fields, "field_", taken);
	add_scope(filler, filler->type->context, "context_", taken);
}

static void declare(Events *events, const LttEventType *type)
{
	EventTable *target = g_hash_table_lookup(events->by_name, type->name);
	if (!target) {
		target = g_new(EventTable, 1);
		*target = (EventTable){ catalog_add(events->catalog, type->name, "event_", NULL),
					g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
		g_hash_table_insert(events->by_name, (char *)type->name, target);
	}
	Filler *filler = lttv_alloc(events->catalog->context, sizeof *filler);
	*filler = (Filler){ events, type, target };
	g_ptr_array_add(events->fillers, filler);
	if (catalog_may_name(events->catalog, target->table))
		add_columns(filler);
}

Events *events_new(Catalog *catalog, bool lists_all)
{
	Events *events = g_new0(Events, 1);
	events->catalog = catalog;
	events->state = lttv_state_get(catalog->context);
	events->lists_all = lists_all;
	events->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, event_table_free);
	events->fillers = g_ptr_array_new();
	events->values = ltt_values_new();
	events->texts = g_ptr_array_new_with_free_func(text_free);
	for (const LttEventType *type;
	     (type = ltt_reader_type(lttv_reader(catalog->context), events->fillers->len));)
		declare(events, type);
	return events;
}

void events_free(Events *events)
{
	g_ptr_array_unref(events->texts);
	ltt_values_free(events->values);
	g_ptr_array_unref(events->fillers);
	g_hash_table_unref(events->by_name);
	g_free(events);
}

/* A compound value becomes JSON, in a string that is kept for its @slot in the row. */
static LttvCell cell_of(GPtrArray *texts, uint32_t slot, const LttValue *value)
{
	value = chosen(value);
	LttKind kind = value->field->kind;
	if (kind <= LTT_KIND_FLOAT)
		return kind == LTT_KIND_FLOAT ? lttv_real(value->f) : lttv_int(value->i);
	if (kind == LTT_KIND_STRING || kind == LTT_KIND_VARIANT)
		return kind == LTT_KIND_STRING
			       ? lttv_text_sized(value->length ? value->text : "", value->length)
			       : lttv_null();
	while (texts->len <= slot)
		g_ptr_array_add(texts, g_string_new(NULL));
	GString *json = g_string_truncate(texts->pdata[slot], 0);
	append_json(json, value);
	return lttv_text_sized(json->str, (uint32_t)json->len);
}

static uint32_t slot_of(const Table *table, uint32_t column)
{
	uint32_t slot = table_column(table, column)->slot;
	return slot == NO_SLOT ? UNKEPT : slot;
}

static void prepare(Filler *filler)
{
	if (!filler->columns)
		add_columns(filler);
	const LttEventType *type = filler->type;
	const Table *table = filler->target->table;
	LttvContext *context = filler->events->catalog->context;
	for (uint32_t i = 0; i < N_COMMON; i++)
		filler->common_slots[i] = slot_of(table, i);
	filler->slots = lttv_alloc(context, (type->n_fields + 1) * sizeof(uint32_t));
	const LttField **kept = filler->kept = lttv_alloc(context, (type->n_fields + 1) * sizeof(LttField *));
	const LttField *scopes[] = { type->fields, type->context };
	for (size_t i = 0; i < G_N_ELEMENTS(scopes) && scopes[i]; i++) {
		for (uint32_t j = 0; j < scopes[i]->n_members; j++) {
			const LttField *field = scopes[i]->members[j];
			uint32_t column = filler->columns[field->index];
			filler->slots[field->index] = column ? slot_of(table, column) : UNKEPT;
			if (filler->slots[field->index] != UNKEPT)
				*kept++ = field;
		}
	}
}

/* Returns false unless each kept field is an integer that needs no decoding. */
static bool load_fields(const Filler *filler, const LttEvent *event, LttvCell *cells)
{
	for (const LttField *const *field = filler->kept; *field; field++) {
		if ((*field)->shortcut.int_end > event->size)
			return false;
		cells[filler->slots[(*field)->index]] =
			lttv_int(ltt_shortcut_int(event, &(*field)->shortcut));
	}
	return true;
}

static void decode_fields(const Filler *filler, const LttEvent *event, LttvCell *cells)
{
	const LttField *scopes[] = { event->type->fields, event->type->context };
	for (size_t i = 0; i < G_N_ELEMENTS(scopes) && scopes[i]; i++) {
		const LttValue *scope = ltt_event_decode(event, scopes[i], filler->events->values);
		LTT_FOR_EACH_PART(part, scope) {
			uint32_t slot = filler->slots[part->field->index];
			if (slot != UNKEPT)
				cells[slot] = cell_of(filler->events->texts, slot, part);
		}
	}
}

static void add_event(void *data, const LttEvent *event)
{
	Filler *filler = data;
	if (LTT_UNLIKELY(!filler->kept))
		prepare(filler);
	const Table *table = filler->target->table;
	if (!table->is_wanted)
		return;
	LttvCell *cells = memset(filler->events->cells, 0, table->kept->len * sizeof(LttvCell));
	const LttvThread *thread = lttv_state_thread(filler->events->state);
	const uint32_t *slots = filler->common_slots;
	cells[slots[TS]] = lttv_time(event->time);
	cells[slots[CPU]] = lttv_id(event->cpu);
	cells[slots[TID]] = lttv_id(lttv_event_tid(event, thread));
	cells[slots[UTID]] = utid_cell(event->tid, thread);
	cells[slots[TRACE]] = lttv_int(thread->trace->index);
	if (!load_fields(filler, event, cells))
		decode_fields(filler, event, cells);
	rows_add(table->rows, cells, table->kept->len);
}

void events_bind(Events *events, const LttEventType *type)
{
	if (type->id == events->fillers->len)
		declare(events, type);
	Filler *filler = events->fillers->pdata[type->id];
	if (catalog_wants(events->catalog, filler->target->table) || events->lists_all)
		lttv_add_hook(events->catalog->context, type, LTTV_PRIORITY_DEFAULT, add_event, filler);
}
