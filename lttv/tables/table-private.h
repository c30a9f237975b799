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
	unsigned hash;	  // of its keys
	LttvCell cells[]; // by slot: what is derived has none
} LttvRow;

typedef struct {
	uint32_t slot;		 // or LTTV_NO_SLOT
	uint32_t of, per, whole; // the slots that it is derived from
	GHashTable *totals;	 // of a share: by the cell in `per`
	bool is_name;		 // it identifies a row to the user
} LttvColumnPlan;

typedef struct {
	uint32_t column;
	int direction;
} LttvSortKey;

typedef struct {
	const char *text;
	const char *singular; // NULL unless the note is counted
	uint64_t count, total_ns, max_ns;
} LttvNote;

typedef struct {
	const char *module; // NULL for a table that was loaded
	bool is_printed;
	bool is_third_party;
	bool is_new; // a later addition to a module of ours, whose name yields to a third-party table
} LttvTableOrigin;

typedef struct LttvComparison LttvComparison;

struct LttvTable {
	LttvTableSpec spec;
	const LttvTableSubject *subject;
	const char *own_name; // spec.name gains the module as a prefix if another table has that name
	LttvTableOrigin origin;
	GError *mistake;	  // the first that its module made; later rows are ignored
	bool has_partial_columns; // it was combined from tables of which some lack them

	uint32_t n_columns, n_slots;
	LttvColumnPlan *plans;	  // by column
	const LttvColumn **given; // by slot
	GArray *order;		  // of LttvSortKey
	GStringChunk *strings;	  // of the spec and the notes
	GArray *notes;		  // of LttvNote

	GPtrArray *rows;
	GHashTable *by_keys; // NULL for a list
	uint32_t *key_slots, n_keys;
	LttvRow *probe;
	uint64_t n_added;
	bool is_finished;

	const char *prose;
	LttvComparison *comparison; // if it is the result of one
	const char *why_not_compared;
	bool is_per_second;

	LttvFetchFunc fetch; // NULL unless more rows may come
	void *fetch_data;
	GError *fetch_failure;
};

/** Fails if @spec makes no sense. */
LttvTable *lttv_table_create(const LttvTableSpec *spec, const LttvTableSubject *subject, GError **error);
void lttv_table_free(LttvTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LttvTable, lttv_table_free)

/** Once the columns are known. */
void lttv_table_init_rows(LttvTable *table);

/** Copies @cells, one for each slot, whose histograms are distributions. */
void lttv_table_put(LttvTable *table, const LttvCell *cells);

/** Returns: (transfer none) (nullable): the row whose keys equal those in @cells. */
LttvRow *lttv_table_find_row(LttvTable *table, const LttvCell *cells);

int lttv_row_compare_keys(const LttvRow *a, const LttvRow *b);

/** Computes the totals that shares are of. */
void lttv_table_sum_shares(LttvTable *table);

/** Like lttv_table_finish(), but fetches no rows. */
size_t lttv_table_sort(LttvTable *table);

/** For the last use of a table: like lttv_table_first_batch(), but orders only the top of each section. */
size_t lttv_table_sort_top(LttvTable *table, size_t max_rows);

/** Returns the end of the section that begins at row @first. */
size_t lttv_table_section_end(const LttvTable *table, size_t first, size_t n_rows);

/** Like lttv_table_cell(). */
LttvCell lttv_row_cell(const LttvRow *row, size_t column);

/** Whether the column @name exists, is not derived, and has a cell of @kind. */
bool lttv_table_has_kind(const LttvTable *table, const char *name, LttvCellKind kind);

static inline LttvUnit lttv_column_unit(const LttvColumn *column)
{
	return column->role == LTTV_COLUMN_SHARE ? LTTV_UNIT_PERCENT : column->unit;
}

/** Returns the slot of the column with the name, role and unit of @column, or %LTTV_NO_SLOT. */
uint32_t lttv_table_slot_like(const LttvTable *table, const LttvColumn *column);

/** Adds @note to the one with the same text, or else copies it. */
void lttv_table_put_note(LttvTable *table, LttvNote note);

/** Returns: (transfer none) (nullable): a copy of @text, which may be NULL, that lives as long as @table. */
const char *lttv_table_keep(LttvTable *table, const char *text);

/** Of those that it holds now, without sorting them. */
static inline size_t lttv_table_n_rows(const LttvTable *table)
{
	return table->spec.keep ? MIN(table->spec.keep, table->rows->len) : table->rows->len;
}

static inline const LttvRow *lttv_table_row(const LttvTable *table, size_t index)
{
	return g_ptr_array_index(table->rows, index);
}

/** Adds the next batch of a table that streams. */
void lttv_table_fetch(LttvTable *table);

/** Like lttv_table_finish(), but fetches no more if the table can be printed in batches. */
size_t lttv_table_first_batch(LttvTable *table);

/** Replaces the rows with the next batch. Returns: their number; 0 at the end, or once @out has failed. */
size_t lttv_table_next_batch(LttvTable *table, const LttvOutput *out);

#endif
