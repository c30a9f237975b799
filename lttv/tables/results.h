/* All tables of one run, or of many that were combined, and the traces that they are about. */
#ifndef LTTV_RESULTS_H
#define LTTV_RESULTS_H

#include <lttv/tables/table-private.h>

typedef struct {
	int64_t begin, end;
} LttvWindow;

/** Results of the same trace fall into the same rows if their windows do not overlap. */
typedef struct {
	char *identity;
	GArray *windows; // of LttvWindow
} LttvSource;

typedef struct {
	GPtrArray *tables;
	GPtrArray *sources; // by the number in a column of traces
	GHashTable *latest; // identity -> its last number
	uint64_t n_flawed;  // traces that were damaged, or failed and are left out
	LttvTableSubject subject;
} LttvResults;

LttvResults *lttv_results_new(void);
void lttv_results_free(LttvResults *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LttvResults, lttv_results_free)

/** @clock_unit is NULL for ns. Returns the source, which has no window yet. */
LttvSource *lttv_results_add_source(LttvResults *results, const char *identity, const char *clock_unit);
/** Makes the traces of @reader the sources. */
void lttv_results_add_traces(LttvResults *results, const LttReader *reader, LttvWindow window);

/** Returns: (transfer none) (nullable): the table called @name that is printed. */
LttvTable *lttv_results_find(const LttvResults *results, const char *name);
/** Returns: (transfer none): a new table of @module, a name that must outlive it. */
LttvTable *lttv_results_add_table(LttvResults *results, const char *module, bool is_printed,
				  const LttvTableSpec *spec);
LttvTable *lttv_results_module_table(const LttvResults *results, const char *module, size_t index);

/** Adds the printed tables of @from, or fails and adds nothing. */
bool lttv_results_combine(LttvResults *into, const LttvResults *from, GError **error);

#endif
