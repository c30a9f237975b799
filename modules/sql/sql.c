/* Module sql: any trace as tables of SQLite, for a query or as a database. */
#include "query.h"

#define SCHEMA_QUERY                                                                               \
	"SELECT t.name AS \"table\", (SELECT group_concat(rtrim(name || ' ' || type), ', ') FROM " \
	"pragma_table_info(t.name)) AS columns"                                                    \
	" FROM sqlite_master t ORDER BY t.rowid"

typedef struct {
	const char *query;
	bool wants_schema;

	Database *database;
	Model *model;
	Events *events;
} Sql;

static bool sql_configure(void *state, LttvContext *context, GError **error)
{
	const Sql *sql = state;
	const char *path = lttv_output_path(context);
	if (sql->query && sql->wants_schema)
		return lttv_fail(error, LTTV_ERROR_USAGE, "give --query or --schema, not both");
	if (sql->query || sql->wants_schema)
		return !path || !g_regex_match_simple("\\.(db|sqlite)3?$", path, G_REGEX_RAW, 0) ||
		       lttv_fail(error, LTTV_ERROR_USAGE,
				 "%s would get the answer, not a database; leave out --%s to write one", path,
				 sql->query ? "query" : "schema");
	lttv_set_writes(context, LTTV_WRITES_DOCUMENT);
	return path || lttv_fail(error, LTTV_ERROR_USAGE,
				 "sql needs --query SQL, --schema, or -o FILE for a database");
}

static bool sql_start(void *state, LttvContext *context, GError **error)
{
	Sql *sql = state;
	sql->database = database_new(context, sql->query, error);
	if (!sql->database)
		return false;
	lttv_warn_of_clock_units(context);
	LttvState *model = lttv_state_get(context);
	sql->model = model_new(sql->database, model, !sql->wants_schema);
	sql->events = events_new(sql->database, sql->model, model, !sql->wants_schema);
	return true;
}

static void sql_bind(void *state, G_GNUC_UNUSED LttvContext *context, const LttEventType *type)
{
	const Sql *sql = state;
	model_bind(sql->model, type);
	events_bind(sql->events, type);
}

static bool sql_ready(void *state, LttvContext *context, GError **error)
{
	const Sql *sql = state;
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(lttv_reader(context), i)); i++)
		if (trace->has_late_types) // a table may yet come
			return true;
	return !sql->query || sql->database->has_failed ||
	       query_check(sql->database, sql->events, sql->query, error);
}

static bool sql_finish(void *state, LttvContext *context, GError **error)
{
	const Sql *sql = state;
	model_finish(sql->model);
	database_run(sql->database, "COMMIT");
	if (sql->database->has_failed) // which has ended the run
		return true;
	if (sql->wants_schema)
		return query_run(sql->database, sql->events, SCHEMA_QUERY, "schema", error);
	if (sql->query)
		return query_run(sql->database, sql->events, sql->query, "query", error);
	return database_copy(sql->database, lttv_output(context), error);
}

static void sql_clear(void *state)
{
	Sql *sql = state;
	g_clear_pointer(&sql->events, events_free);
	g_clear_pointer(&sql->model, model_free);
	g_clear_pointer(&sql->database, database_free);
}

static const LttvOption options[] = {
	{ "query", LTTV_OPTION_TEXT, offsetof(Sql, query),
	  "Answer this query; without one, -o writes a database", 0, "SQL",
	  "--query 'SELECT tid, sum(dur) FROM sched WHERE dur > 0 GROUP BY tid'" },
	{ "schema", LTTV_OPTION_FLAG, offsetof(Sql, wants_schema), "List the tables and their columns",
	  .example = "--schema" },
	{ .name = NULL },
};

LTTV_MODULE(sql, .summary = "Ask a trace questions in SQL, or export it to SQLite",
	    .needs = LTTV_NEEDS("state"), .options = options, .state_size = sizeof(Sql),
	    .configure = sql_configure, .start = sql_start, .bind = sql_bind, .ready = sql_ready,
	    .finish = sql_finish, .clear = sql_clear);
