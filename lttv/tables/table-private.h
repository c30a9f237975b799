/* The inside of a table, for what prints, saves and combines it. */
#ifndef LTTV_TABLE_PRIVATE_H
#define LTTV_TABLE_PRIVATE_H

#include <lttv/tables/cell.h>

#define LTTV_NO_SLOT UINT32_MAX

/** What text needs to know of the traces that tables are about. */
typedef struct {
	size_t n_traces;
	char *clock_unit; // NULL if times are ns
} LttvTableSubject;

typedef struct {
	const LttvTable *table;
	uint64_t serial;
	LttvCell cells[]; // by slot: what is derived has none
} LttvRow;

typedef struct {
	uint32_t slot;		 // or LTTV_NO_SLOT
	uint32_t of, per, whole; // the slots that it is derived from
	GHashTable *totals;	 // of a share: by the cell in `per`
} LttvColumnPlan;

typedef struct {
	uint32_t column;
	int direction;
} LttvSortKey;

struct LttvTable {
	LttvTableSpec spec;
	const LttvTableSubject *subject;
	const char *module; // that made it, or NULL
	bool is_printed;

	uint32_t n_columns, n_slots;
	LttvColumnPlan *plans;	  // by column
	const LttvColumn **given; // by slot
	GArray *order;		  // of LttvSortKey
	GStringChunk *strings;	  // of the spec and the notes
	GPtrArray *notes;

	GPtrArray *rows;
	GHashTable *by_keys; // NULL for a list
	LttvRow *probe;
	uint64_t n_added;
	bool is_finished;
};

/** Fails if @spec makes no sense. */
LttvTable *lttv_table_create(const LttvTableSpec *spec, const LttvTableSubject *subject, GError **error);
void lttv_table_free(LttvTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LttvTable, lttv_table_free)

/** Copies @cells, one for each slot, whose histograms are distributions. */
void lttv_table_put(LttvTable *table, const LttvCell *cells);

/** Whether the rows of one can go into the other. */
bool lttv_table_is_like(const LttvTable *a, const LttvTable *b);

static inline const LttvRow *lttv_table_row(const LttvTable *table, size_t index)
{
	return g_ptr_array_index(table->rows, index);
}

/** In RFC 4180. No text is a formula. */
void lttv_table_write_csv(LttvTable *table, LttvOutput *out);

/** Writes the first @max_rows rows as a list of objects, escaped for JSON or for a script. */
void lttv_table_write_json(LttvTable *table, size_t max_rows, LttvOutput *out, LttvEscape escape);

/** Writes the table as --format text does, escaped for a terminal or for markup. */
void lttv_table_write_text(LttvTable *table, size_t max_rows, LttvOutput *out, LttvEscape escape);

#endif
