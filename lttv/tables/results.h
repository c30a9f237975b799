/* All tables of one run, or of many that were combined, and the traces that they are about. */
#ifndef LTTV_RESULTS_H
#define LTTV_RESULTS_H

#include <lttv/run.h>
#include <lttv/tables/table-private.h>

typedef struct {
	int64_t begin, end;
} LttvWindow;

/** Results of the same trace fall into the same rows if their windows do not overlap. */
typedef struct {
	char *identity;
	GArray *windows; // of LttvWindow
} LttvSource;

struct LttvResults {
	GPtrArray *tables;
	GPtrArray *sources;    // by the number in a column of traces
	GHashTable *latest;    // identity -> its last number
	uint64_t n_damaged;    // traces that were damaged, or failed and are left out
	uint64_t span_ns;      // the time that the runs cover, added up; 0 if that of any is unknown
	bool has_unknown_span; // version 1 of the saved form has none
	LttvTableSubject subject;
};

/** @clock_unit is NULL for ns. Returns the source, which has no window yet. */
LttvSource *lttv_results_add_source(LttvResults *results, const char *identity, const char *clock_unit);
/** Makes the traces of @reader the sources. */
void lttv_results_add_traces(LttvResults *results, const LttReader *reader, LttvWindow window);

/** Returns: (transfer none): a new table. If @spec is invalid, it is a stand-in that records the error. */
LttvTable *lttv_results_add_table(LttvResults *results, LttvTableOrigin origin, const LttvTableSpec *spec);

/** These also find tables that are not printed. */
LttvTable *lttv_results_module_table(const LttvResults *results, const char *module, size_t index);
LttvTable *lttv_results_find_own(const LttvResults *results, const char *module, const char *name);

/** Fails if a module has made a mistake in creating or filling a table. */
bool lttv_results_check(const LttvResults *results, GError **error);

#endif
