/* Uses module sql as another module would: reads its table, and runs a query of its own. */
#include <inttypes.h>
#include <lttv/sql.h>

#define QUERY "SELECT max(dur) FROM sched"

static bool configure(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	*(LttvSql **)state = lttv_sql_keep(context, QUERY);
	return true;
}

static bool finish(void *state, LttvContext *context, GError **error)
{
	LttvSql *sql = *(LttvSql **)state;
	LttvOutput *out = lttv_output(context);
	g_autoptr(LttvSqlCursor) cursor = lttv_sql_open(sql, QUERY, error);
	const LttvCell *row = cursor ? lttv_sql_next(cursor, error) : NULL;
	if (!row)
		return false;
	lttv_output_printf(out, "%s: %s = %" PRId64 "\n", lttv_sql_table(sql, 0), cursor->columns[0].name,
			   row[0].i);

	LttvTable *table = lttv_module_table(context, "sql", 0);
	if (table)
		lttv_output_printf(out, "%zu rows\n", lttv_table_finish(table));
	g_autoptr(GError) refusal = NULL;
	g_autoptr(LttvSqlCursor) other = lttv_sql_open(sql, "SELECT cpu FROM sched", &refusal);
	lttv_output_printf(out, "%s\n", other ? "cpu is kept" : refusal->message);
	return true;
}

LTTV_MODULE(asker, .summary = "Ask sql", .needs = LTTV_NEEDS("sql"), .state_size = sizeof(LttvSql *),
	    .writes = LTTV_WRITES_LINES, .configure = configure, .finish = finish);
