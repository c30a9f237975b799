#include "functions.h"

#include <glib.h>
#include <stdbool.h>

typedef struct {
	GArray *values; // of double
	double percent;
} Sample;

static bool is_number(sqlite3_value *value)
{
	int type = sqlite3_value_numeric_type(value);
	return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

static void percentile_step(sqlite3_context *context, int argc, sqlite3_value **argv)
{
	Sample *sample = sqlite3_aggregate_context(context, sizeof *sample);
	double percent = argc < 2 ? 50 : is_number(argv[1]) ? sqlite3_value_double(argv[1]) : -1;
	if (!sample) {
		sqlite3_result_error_nomem(context);
	} else if (percent < 0 || percent > 100 || (sample->values && percent != sample->percent)) {
		sqlite3_result_error(context, "percentile() needs a constant percentage from 0 to 100", -1);
	} else if (is_number(argv[0])) {
		if (!sample->values)
			*sample = (Sample){ g_array_new(false, false, sizeof(double)), percent };
		double value = sqlite3_value_double(argv[0]);
		g_array_append_val(sample->values, value);
	} else if (sqlite3_value_type(argv[0]) != SQLITE_NULL) {
		sqlite3_result_error(context, "percentile() and median() need numbers", -1);
	}
}

static int compare_doubles(const void *a, const void *b)
{
	double left = *(const double *)a, right = *(const double *)b;
	return (left > right) - (left < right);
}

/* It interpolates between the two nearest values, as percentile_cont of standard SQL does. */
static void percentile_final(sqlite3_context *context)
{
	const Sample *sample = sqlite3_aggregate_context(context, 0);
	if (!sample || !sample->values)
		return;
	g_autoptr(GArray) values = sample->values;
	g_array_sort(values, compare_doubles);
	double rank = sample->percent * (values->len - 1) / 100;
	guint below = (guint)rank;
	double result = g_array_index(values, double, below);
	if (rank > below)
		result += (g_array_index(values, double, below + 1) - result) * (rank - below);
	sqlite3_result_double(context, result);
}

/* SQLite reads `text REGEXP pattern` as regexp(pattern, text). */
static void regexp(sqlite3_context *context, G_GNUC_UNUSED int argc, sqlite3_value **argv)
{
	const char *pattern = (const char *)sqlite3_value_text(argv[0]);
	const char *text = (const char *)sqlite3_value_text(argv[1]);
	if (!pattern || !text)
		return;
	if (!g_utf8_validate(pattern, -1, NULL) || !g_utf8_validate(text, -1, NULL)) {
		sqlite3_result_error(context, "regexp() needs UTF-8", -1);
		return;
	}
	g_autoptr(GError) error = NULL;
	GRegex *cached = sqlite3_get_auxdata(context, 0);
	GRegex *regex = cached ? cached : g_regex_new(pattern, 0, 0, &error);
	if (regex)
		sqlite3_result_int(context, g_regex_match_full(regex, text, -1, 0, 0, NULL, &error));
	if (error)
		sqlite3_result_error(context, error->message, -1);
	if (regex && !cached)
		sqlite3_set_auxdata(context, 0, regex, (GDestroyNotify)g_regex_unref);
}

void functions_add(sqlite3 *db)
{
	int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
	sqlite3_create_function(db, "percentile", 2, flags, NULL, NULL, percentile_step, percentile_final);
	sqlite3_create_function(db, "median", 1, flags, NULL, NULL, percentile_step, percentile_final);
	sqlite3_create_function(db, "regexp", 2, flags, NULL, regexp, NULL, NULL);
}
