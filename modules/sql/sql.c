/* Module sql: any trace as tables of SQLite, for queries or as a database. */
#include "database.h"
#include "results.h"
#include "sources.h"
#include "stored.h"

typedef struct {
	char *text;
	const char *source; // a file or an option; NULL if another module will run it
	Answer *answer;
} Request;

typedef struct {
	LttvSql interface;
	const char *const *queries, *const *query_files;
	bool wants_schema;

	bool wants_database, serves_modules;
	GArray *requests;
	GError *mistake; // in a query, as far as can be seen before reading
	Catalog *catalog;
	Threads *threads;
	Samples *samples;
	Events *events;
} Sql;

static void add_request(const Sql *sql, const char *text, const char *source)
{
	Request request = { g_strdup(text), source };
	g_array_append_val(sql->requests, request);
	g_ptr_array_add(sql->catalog->queries, g_ascii_strdown(text, -1));
}

static void request_clear(void *data)
{
	Request *request = data;
	g_clear_pointer(&request->answer, answer_free);
	g_free(request->text);
}

static void keep_for_module(LttvSql *interface, const char *query)
{
	Sql *sql = (Sql *)interface;
	sql->serves_modules = true;
	if (query)
		add_request(sql, query, NULL);
	else
		sql->catalog->keeps_all = true;
}

static const char *table_for_module(LttvSql *interface, size_t index)
{
	const GPtrArray *tables = ((const Sql *)interface)->catalog->tables;
	for (guint i = 0; i < tables->len; i++) {
		const Table *table = tables->pdata[i];
		if (table->is_wanted && table->columns->len > 0 && index-- == 0)
			return table->name;
	}
	return NULL;
}

static LttvSqlCursor *open_for_module(LttvSql *interface, const char *query, GError **error)
{
	return query_open(((const Sql *)interface)->catalog, query, error);
}

static const char *store_for_module(LttvSql *interface, const char *query, GError **error)
{
	return stored_add(((const Sql *)interface)->catalog, query, error);
}

static LttvSqlCursor *scan_for_module(LttvSql *interface, const char *table, GError **error)
{
	return stored_open(((const Sql *)interface)->catalog, table, error);
}

static bool read_query(const Sql *sql, const char *path, GError **error)
{
	g_autofree char *text = NULL;
	gsize size;
	if (!g_file_get_contents(path, &text, &size, error))
		return false;
	if (strlen(text) < size)
		return lttv_fail(error, LTTV_ERROR_USAGE,
				 "%s: it has NUL bytes, as UTF-16 does; save it as UTF-8", path);
	add_request(sql, text, path);
	return true;
}

static bool sql_configure(void *state, LttvContext *context, GError **error)
{
	Sql *sql = state;
	sql->interface = (LttvSql){ keep_for_module, table_for_module, open_for_module, store_for_module,
				    scan_for_module };
	sql->catalog = catalog_new(context);
	sql->requests = g_array_new(false, false, sizeof(Request));
	g_array_set_clear_func(sql->requests, request_clear);
	for (const char *const *query = sql->queries; query && *query; query++)
		add_request(sql, *query, "--query");
	for (const char *const *path = sql->query_files; path && *path; path++)
		if (!read_query(sql, *path, error))
			return false;

	const char *path = lttv_output_path(context);
	bool has_query = sql->requests->len > 0;
	if (has_query && sql->wants_schema)
		return lttv_fail(error, LTTV_ERROR_USAGE, "give --query or --schema, not both");
	if (has_query || sql->wants_schema)
		return !path || !g_regex_match_simple("\\.(db|sqlite)3?$", path, G_REGEX_RAW, 0) ||
		       lttv_fail(error, LTTV_ERROR_USAGE,
				 "%s would get the answer, not a database; omit --%s to write one", path,
				 has_query ? "query" : "schema");
	sql->wants_database = sql->catalog->keeps_all = path != NULL;
	lttv_set_writes(context, path ? LTTV_WRITES_DOCUMENT : LTTV_WRITES_NOTHING);
	return true;
}

static void plan_queries(Sql *sql)
{
	for (guint i = 0; i < sql->requests->len; i++) {
		const Request *request = &g_array_index(sql->requests, Request, i);
		g_autoptr(GError) error = NULL;
		if (query_plan(sql->catalog, request->text, &error) || sql->mistake)
			continue;
		if (request->source)
			g_prefix_error(&error, "%s: ", request->source);
		sql->mistake = g_steal_pointer(&error);
	}
	sql->catalog->is_planned = true;
}

/* A query is planned over all tables, so the first offer decides on every track. */
static void offer_track(void *state, G_GNUC_UNUSED LttvTrack *first)
{
	Sql *sql = state;
	Catalog *catalog = sql->catalog;
	if (catalog->is_planned)
		return;
	sql->threads = threads_new(catalog);
	sql->samples = samples_new(catalog);
	g_autoptr(GPtrArray) tables = g_ptr_array_new(); // by track
	for (const LttvTrack *track; (track = lttv_track_at(catalog->context, tables->len));) {
		const LttvTrackSpec *spec = lttv_track_spec(track);
		bool is_table = spec->audience != LTTV_AUDIENCE_NONE;
		g_ptr_array_add(tables,
				is_table ? catalog_add(catalog, spec->name, "track_", spec->columns) : NULL);
	}
	sql->events = events_new(catalog, sql->wants_schema);
	plan_queries(sql);

	threads_fill(sql->threads);
	samples_fill(sql->samples);
	for (guint i = 0; i < tables->len; i++)
		if (tables->pdata[i])
			track_fill(catalog, tables->pdata[i], lttv_track_at(catalog->context, i));
}

static bool sql_end(void *state, LttvContext *context, GError **error)
{
	const Sql *sql = state;
	threads_finish(sql->threads);
	if (sql->wants_schema)
		schema_list(sql->catalog);
	for (guint i = 0; i < sql->requests->len; i++) {
		Request *request = &g_array_index(sql->requests, Request, i);
		if (!request->source)
			continue;
		g_autofree char *name = i ? g_strdup_printf("query_%u", i + 1) : g_strdup("query");
		request->answer = answer_new(sql->catalog, name, request->text, request->source, error);
		if (!request->answer)
			return false;
	}
	return !sql->wants_database || database_write(sql->catalog, lttv_output(context), error);
}

static bool sql_start(void *state, LttvContext *context, GError **error)
{
	const Sql *sql = state;
	if (sql->requests->len == 0 && !sql->wants_schema && !sql->wants_database && !sql->serves_modules)
		return lttv_fail(error, LTTV_ERROR_USAGE,
				 "sql needs --query SQL, --schema, or -o FILE for a database");
	lttv_warn_of_clock_units(context);
	lttv_tracks_subscribe(context, offer_track, sql_end, state);
	return true;
}

static void sql_bind(void *state, G_GNUC_UNUSED LttvContext *context, const LttEventType *type)
{
	events_bind(((const Sql *)state)->events, type);
}

static bool sql_ready(void *state, LttvContext *context, GError **error)
{
	Sql *sql = state;
	const LttTrace *trace;
	for (uint32_t i = 0; (trace = ltt_reader_trace(lttv_reader(context), i)); i++)
		if (trace->has_late_types) // a table may yet come
			return true;
	if (!sql->mistake)
		return true;
	g_propagate_error(error, g_steal_pointer(&sql->mistake));
	return false;
}

static void sql_clear(void *state)
{
	Sql *sql = state;
	g_clear_error(&sql->mistake);
	g_clear_pointer(&sql->requests, g_array_unref);
	g_clear_pointer(&sql->events, events_free);
	g_clear_pointer(&sql->samples, samples_free);
	g_clear_pointer(&sql->catalog, catalog_free);
}

static const LttvOption options[] = {
	{ "query", LTTV_OPTION_LIST, offsetof(Sql, queries),
	  "Answer this query; may be repeated. Without one, -o writes a database", 0, "SQL",
	  "--query 'SELECT tid, sum(dur) FROM sched WHERE dur > 0 GROUP BY tid'" },
	{ "query-file", LTTV_OPTION_LIST, offsetof(Sql, query_files), "Answer the query in this file", 0,
	  "FILE", "--query-file slow.sql" },
	{ "schema", LTTV_OPTION_FLAG, offsetof(Sql, wants_schema), "List the tables and their columns",
	  .example = "--schema" },
	{ .name = NULL },
};

LTTV_MODULE(sql, .summary = "Ask a trace questions in SQL, or export it to SQLite",
	    .needs = LTTV_NEEDS("state", "symbols"), .options = options, .state_size = sizeof(Sql),
	    .configure = sql_configure, .start = sql_start, .bind = sql_bind, .ready = sql_ready,
	    .clear = sql_clear);
