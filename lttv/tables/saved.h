/* The form in which --save writes results and --combine reads them. doc/tables.md defines it. */
#ifndef LTTV_SAVED_H
#define LTTV_SAVED_H

#include <lttv/tables/results.h>
#include <stdio.h>

#define LTTV_SAVED_MAGIC "lttv-tables"
#define LTTV_SAVED_VERSION 2

/** The words for #LttvRole, #LttvUnit and #LttvShow. Each list ends in NULL. */
extern const char *const lttv_saved_roles[], *const lttv_saved_units[], *const lttv_saved_shows[];

void lttv_saved_write(const LttvResults *results, LttvOutput *out);

/** Whether the regular file @path begins like saved results. */
bool lttv_saved_probe(const char *path);

/** Returns: (transfer full) (nullable): all runs in @file, combined; or NULL with "line N: cause". */
LttvResults *lttv_saved_read(FILE *file, GError **error);

#endif
