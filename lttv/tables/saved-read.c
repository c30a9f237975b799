/* Reads saved results, which may come from anywhere. Each line is a keyword and cells. */
#include "config.h"

#include <errno.h>
#include <inttypes.h>
#include <ltt/limits.h>
#include <lttv/tables/saved.h>

#define BOM "\xef\xbb\xbf"
#define WHITESPACE " \t\r"
#define LONGEST_FIRST_LINE 256

#define invalid(error, ...) lttv_fail(error, LTTV_ERROR_FAILED, __VA_ARGS__)

typedef struct {
	FILE *file;
	GString *line;
	uint64_t line_number;
	const char *keyword;
	GArray *cells;	      // of the line; their texts lie in it
	LttvResults *all;     // the runs that have ended, or NULL
	LttvResults *results; // the run that is being read, or NULL

	LttvTableSpec spec;    // of the table whose columns are being read; else it has no name
	GArray *columns;       // of that table
	GStringChunk *strings; // of both
	LttvTable *table;      // whose rows are being read
} Parser;

static bool parse_digits(char **at, uint64_t *value)
{
	const char *start = *at;
	for (*value = 0; g_ascii_isdigit(**at); ++*at)
		if (!g_uint64_checked_mul(value, *value, 10) ||
		    !g_uint64_checked_add(value, *value, (uint64_t)(**at - '0')))
			return false;
	return *at > start;
}

static bool skip(char **at, const char *text)
{
	if (strncmp(*at, text, strlen(text)) != 0)
		return false;
	*at += strlen(text);
	return true;
}

static bool parse_integer(char **at, LttvCell *cell)
{
	bool is_negative = skip(at, "-");
	uint64_t size;
	if (!parse_digits(at, &size) || (is_negative && size > (uint64_t)INT64_MAX + 1))
		return false;
	*cell = is_negative	    ? lttv_int((int64_t)-size)
		: size <= INT64_MAX ? lttv_int((int64_t)size)
				    : lttv_uint(size);
	return true;
}

static bool parse_real(char **at, LttvCell *cell)
{
	const char *start = *at;
	*cell = lttv_real(g_ascii_strtod(start, at));
	return *at > start;
}

/* Undoes the escapes in place. */
static bool parse_text(char **at, LttvCell *cell)
{
	char *start = *at, *to = start;
	while (!skip(at, "\"")) {
		if (skip(at, "\\x")) {
			if (!g_ascii_isxdigit((*at)[0]) || !g_ascii_isxdigit((*at)[1]))
				return false;
			*to++ = (char)(g_ascii_xdigit_value((*at)[0]) * 16 + g_ascii_xdigit_value((*at)[1]));
			*at += 2;
		} else if (skip(at, "\\") ? **at == '\\' || **at == '"' : **at != '\0') {
			*to++ = *(*at)++;
		} else {
			return false;
		}
	}
	*to = '\0';
	*cell = lttv_text_sized(start, (uint32_t)(to - start));
	return true;
}

static bool lies_in(uint64_t value, const LttvBucket *bucket)
{
	return lttv_bucket_lowest(bucket->index) <= value && value <= lttv_bucket_highest(bucket->index);
}

static bool parse_distribution(char **at, LttvCell *cell)
{
	g_autofree LttvDistribution *read =
		g_malloc(sizeof(LttvDistribution) + LTTV_N_BUCKETS * sizeof(LttvBucket));
	if (!parse_digits(at, &read->min) || !skip(at, ",") || !parse_digits(at, &read->max))
		return false;
	read->n_buckets = 0;
	for (uint64_t least = 0, index, count; skip(at, ","); least = index + 1) {
		if (!parse_digits(at, &index) || index < least || index >= LTTV_N_BUCKETS || !skip(at, ":") ||
		    !parse_digits(at, &count) || !count)
			return false;
		read->buckets[read->n_buckets++] = (LttvBucket){ (uint32_t)index, count };
	}
	if (!skip(at, "]") || !read->n_buckets || read->min > read->max ||
	    !lies_in(read->min, read->buckets) || !lies_in(read->max, &read->buckets[read->n_buckets - 1]))
		return false;
	*cell = lttv_cell_of_distribution(lttv_distribution_copy(read));
	return true;
}

static bool parse_cell(char **at, LttvCell *cell)
{
	if (skip(at, "\""))
		return parse_text(at, cell);
	if (skip(at, "["))
		return parse_distribution(at, cell);
	if (skip(at, "~"))
		return parse_real(at, cell);
	return skip(at, "null") || parse_integer(at, cell);
}

static void clear_parsed_cell(void *cell)
{
	if (((LttvCell *)cell)->kind == LTTV_CELL_HISTOGRAM)
		lttv_cell_clear(cell);
}

static bool split_line(Parser *parser, char *at, GError **error)
{
	g_array_set_size(parser->cells, 0);
	at += strspn(at, WHITESPACE);
	parser->keyword = at;
	at += strcspn(at, WHITESPACE);
	if (*at)
		*at++ = '\0';
	for (at += strspn(at, WHITESPACE); *at; at += strspn(at, WHITESPACE)) {
		if (parser->cells->len == LTTV_MAX_COLUMNS)
			return invalid(error, "more than the limit of %d values", LTTV_MAX_COLUMNS);
		LttvCell cell = lttv_null();
		bool is_valid = parse_cell(&at, &cell);
		g_array_append_val(parser->cells, cell);
		if (!is_valid || (*at && !strchr(WHITESPACE, *at)))
			return invalid(error, "value %u is malformed", parser->cells->len);
	}
	return true;
}

/* Leaves the line empty at the end of the file. */
static bool read_line(Parser *parser, size_t longest, GError **error)
{
	g_string_truncate(parser->line, 0);
	parser->line_number++;
	for (int byte; (byte = getc_unlocked(parser->file)) != EOF && byte != '\n';) {
		if (!byte)
			return invalid(error, "a NUL byte");
		if (parser->line->len == longest)
			return invalid(error, "longer than the limit of %zu bytes", longest);
		g_string_append_c(parser->line, (char)byte);
	}
	return !ferror(parser->file) || invalid(error, "%s", g_strerror(errno));
}

static const LttvCell *cells_of(const Parser *parser)
{
	return (const LttvCell *)parser->cells->data;
}

static const char *text_of(LttvCell cell)
{
	return cell.kind == LTTV_CELL_TEXT ? cell.text : NULL;
}

static const char *keep_text(Parser *parser, LttvCell cell)
{
	return text_of(cell) ? g_string_chunk_insert(parser->strings, cell.text) : NULL;
}

static bool take_trace(Parser *parser, const LttvCell *cells, GError **error)
{
	if (parser->table)
		return invalid(error, "a trace after a table");
	lttv_results_add_source(parser->results, cells[0].text, text_of(cells[1]));
	return true;
}

static bool take_flawed(Parser *parser, const LttvCell *cells, GError **error)
{
	parser->results->n_damaged = cells[0].u;
	return cells[0].i >= 0 || invalid(error, "value 1 is out of range");
}

static bool take_span(Parser *parser, const LttvCell *cells, GError **error G_GNUC_UNUSED)
{
	parser->results->span_ns = cells[0].u;
	parser->results->has_unknown_span = false;
	return true;
}

static bool take_window(Parser *parser, const LttvCell *cells, GError **error)
{
	GPtrArray *sources = parser->results->sources;
	if (!sources->len)
		return invalid(error, "a window before any trace");
	LttvSource *source = g_ptr_array_index(sources, sources->len - 1);
	if (source->windows->len == LTTV_MAX_WINDOWS)
		return invalid(error, "more than the limit of %d windows", LTTV_MAX_WINDOWS);
	LttvWindow window = { cells[0].i, cells[1].i };
	g_array_append_val(source->windows, window);
	return true;
}

static bool take_table(Parser *parser, const LttvCell *cells, GError **error)
{
	if (parser->results->tables->len == LTTV_MAX_TABLES)
		return invalid(error, "more than the limit of %d tables", LTTV_MAX_TABLES);
	if (lttv_results_find(parser->results, cells[0].text))
		return invalid(error, "a second table '%s'", cells[0].text);
	if (cells[4].u > UINT32_MAX)
		return invalid(error, "value 5 is out of range");
	parser->spec = (LttvTableSpec){
		.size = sizeof(LttvTableSpec),
		.name = keep_text(parser, cells[0]),
		.title = keep_text(parser, cells[1]),
		.sort = keep_text(parser, cells[2]),
		.section = keep_text(parser, cells[3]),
		.keep = (uint32_t)cells[4].u,
		.is_whole = cells[5].i != 0,
		.is_detail = cells[6].i != 0,
	};
	return true;
}

static bool look_up(const char *const *words, const char *word, unsigned *index, GError **error)
{
	for (*index = 0; words[*index]; ++*index)
		if (strcmp(words[*index], word) == 0)
			return true;
	return invalid(error, "unknown word '%.40s'", word);
}

static bool take_column(Parser *parser, const LttvCell *cells, GError **error)
{
	if (!parser->spec.name)
		return invalid(error, "a column that does not follow its table");
	if (parser->columns->len == LTTV_MAX_COLUMNS)
		return invalid(error, "more than the limit of %d columns", LTTV_MAX_COLUMNS);
	unsigned role, unit, show;
	if (!look_up(lttv_saved_roles, cells[1].text, &role, error) ||
	    !look_up(lttv_saved_units, cells[2].text, &unit, error) ||
	    !look_up(lttv_saved_shows, cells[3].text, &show, error))
		return false;
	LttvColumn column = {
		.name = keep_text(parser, cells[0]),
		.role = role,
		.unit = unit,
		.show = show,
		.of = keep_text(parser, cells[4]),
		.per = keep_text(parser, cells[5]),
		.percent = cells[6].f,
		.heading = keep_text(parser, cells[7]),
		.whole = keep_text(parser, cells[8]),
	};
	g_array_append_val(parser->columns, column);
	return true;
}

static bool take_match(Parser *parser, const LttvCell *cells, GError **error)
{
	parser->spec.match = keep_text(parser, cells[0]);
	return parser->spec.name || invalid(error, "a match that does not follow its table");
}

/* Makes the table whose columns have been read, if there is one. */
static bool end_columns(Parser *parser, GError **error)
{
	if (!parser->spec.name)
		return true;
	parser->spec.columns = (const LttvColumn *)parser->columns->data;
	parser->table = lttv_table_create(&parser->spec, &parser->results->subject, error);
	if (!parser->table)
		return false;
	g_ptr_array_add(parser->results->tables, parser->table);
	g_array_set_size(parser->columns, 0);
	parser->spec.name = NULL;
	return true;
}

static bool take_note(Parser *parser, const LttvCell *cells, GError **error)
{
	if (!parser->table)
		return invalid(error, "a note before any table");
	lttv_table_note(parser->table, "%s", cells[0].text);
	return true;
}

static bool take_counted(Parser *parser, const LttvCell *cells, GError **error)
{
	if (!parser->table)
		return invalid(error, "a note before any table");
	lttv_table_put_note(parser->table,
			    (LttvNote){ cells[1].text, cells[0].text, cells[2].u, cells[3].u, cells[4].u });
	return true;
}

static bool suits(const LttvTable *table, const LttvColumn *column, LttvCell cell)
{
	if (cell.kind == LTTV_CELL_NULL)
		return true;
	if (column->role == LTTV_COLUMN_HISTOGRAM || cell.kind == LTTV_CELL_HISTOGRAM)
		return column->role == LTTV_COLUMN_HISTOGRAM && cell.kind == LTTV_CELL_HISTOGRAM;
	if (column->unit == LTTV_UNIT_TRACE)
		return lttv_cell_is_integer(cell) && cell.u < table->subject->n_traces;
	return column->role != LTTV_COLUMN_SUM || lttv_cell_is_number(cell);
}

static bool take_row(Parser *parser, const LttvCell *cells, GError **error)
{
	LttvTable *table = parser->table;
	if (!table)
		return invalid(error, "a row before any table");
	if (parser->cells->len != table->n_slots)
		return invalid(error, "a row of %u values, not %u", parser->cells->len, table->n_slots);
	for (uint32_t slot = 0; slot < table->n_slots; slot++)
		if (!suits(table, table->given[slot], cells[slot]))
			return invalid(error, "value %u does not suit column '%s'", slot + 1,
				       table->given[slot]->name);
	lttv_table_put(table, cells);
	return true;
}

/* Version 1 records no span, but the summary of stats has that of each trace. */
static void recover_span(LttvResults *run)
{
	LttvTable *summary = lttv_results_find(run, "summary");
	int column = summary ? lttv_table_column(summary, "span_ns") : -1;
	if (column < 0 || lttv_table_finish(summary) != 1)
		return;
	LttvCell span = lttv_table_cell(summary, 0, (size_t)column);
	run->has_unknown_span = !lttv_cell_is_integer(span) || lttv_cell_is_negative(span);
	run->span_ns = run->has_unknown_span ? 0 : span.u;
}

static bool take_end(Parser *parser, const LttvCell *cells G_GNUC_UNUSED, GError **error)
{
	g_autoptr(LttvResults) run = g_steal_pointer(&parser->results);
	parser->table = NULL;
	if (run->has_unknown_span)
		recover_span(run);
	if (parser->all)
		return lttv_results_combine(parser->all, run, error);
	parser->all = g_steal_pointer(&run);
	return true;
}

/* A pattern has a letter for each cell; see has_type(). */
static const struct {
	const char *keyword, *pattern;
	bool (*take)(Parser *parser, const LttvCell *cells, GError **error);
} statements[] = {
	{ "row", NULL, take_row },
	{ "flawed", "i", take_flawed },
	{ "trace", "Tt", take_trace },
	{ "window", "ii", take_window },
	{ "table", "Ttttiii", take_table },
	{ "column", "TTTTttrtt", take_column },
	{ "note", "T", take_note },
	{ "counted", "TTuuu", take_counted },
	{ "span", "u", take_span },
	{ "match", "T", take_match },
	{ "end", "", take_end },
};

static bool has_type(LttvCell cell, char letter)
{
	switch (letter) {
	case 'i':
		return cell.kind == LTTV_CELL_INT;
	case 'u':
		return lttv_cell_is_integer(cell) && !lttv_cell_is_negative(cell);
	case 'r':
		return cell.kind == LTTV_CELL_REAL;
	case 't':
		return cell.kind == LTTV_CELL_TEXT || cell.kind == LTTV_CELL_NULL;
	default:
		return cell.kind == LTTV_CELL_TEXT;
	}
}

static bool matches(const Parser *parser, const char *pattern)
{
	if (parser->cells->len != strlen(pattern))
		return false;
	for (size_t i = 0; pattern[i]; i++)
		if (!has_type(cells_of(parser)[i], pattern[i]))
			return false;
	return true;
}

static bool take_line(Parser *parser, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(statements); i++) {
		if (strcmp(statements[i].keyword, parser->keyword) != 0)
			continue;
		if (statements[i].pattern && !matches(parser, statements[i].pattern))
			return invalid(error, "wrong values for '%s'", parser->keyword);
		bool describes_table = statements[i].take == take_column || statements[i].take == take_match;
		if (!describes_table && !end_columns(parser, error))
			return false;
		return statements[i].take(parser, cells_of(parser), error);
	}
	return invalid(error, "unknown keyword '%.40s'", parser->keyword);
}

/* Reads a line outside any run: a blank one, or the first of a run. */
static bool read_between_runs(Parser *parser, GError **error)
{
	bool has_line = read_line(parser, LONGEST_FIRST_LINE, NULL);
	if (ferror(parser->file))
		return invalid(error, "%s", g_strerror(errno));
	char *at = parser->line->str;
	skip(&at, BOM);
	bool is_split = has_line && split_line(parser, at, NULL);
	if (is_split && !*parser->keyword)
		return true;
	if (!is_split || strcmp(parser->keyword, LTTV_SAVED_MAGIC) != 0 || !matches(parser, "i"))
		return invalid(error, "not a file from --save");
	int64_t version = cells_of(parser)->i;
	if (version < 1 || version > LTTV_SAVED_VERSION)
		return invalid(error, "saved in version %" PRId64 "; this lttv reads versions 1 to %d",
			       version, LTTV_SAVED_VERSION);
	parser->results = lttv_results_new();
	parser->results->has_unknown_span = true;
	return true;
}

static bool read_within_run(Parser *parser, GError **error)
{
	if (!read_line(parser, LTTV_MAX_SAVED_LINE, error))
		return false;
	if (feof(parser->file) && strcmp(g_strstrip(parser->line->str), "end") != 0)
		return invalid(error, "the file is truncated");
	return split_line(parser, parser->line->str, error) &&
	       (!*parser->keyword || take_line(parser, error));
}

static bool read_runs(Parser *parser, GError **error)
{
	while (parser->results || !feof(parser->file))
		if (!(parser->results ? read_within_run(parser, error) : read_between_runs(parser, error)))
			return false;
	return parser->all || invalid(error, "the file is empty");
}

bool lttv_saved_probe(const char *path)
{
	char start[LONGEST_FIRST_LINE] = "", *at = start;
	FILE *file = fopen(path, "re");
	if (!file)
		return false;
	start[fread(start, 1, sizeof start - 1, file)] = '\0';
	(void)fclose(file);
	skip(&at, BOM);
	return g_str_has_prefix(at + strspn(at, WHITESPACE "\n"), LTTV_SAVED_MAGIC);
}

LttvResults *lttv_saved_read(FILE *file, GError **error)
{
	g_autoptr(GString) line = g_string_new(NULL);
	g_autoptr(GArray) cells = g_array_new(false, false, sizeof(LttvCell));
	g_autoptr(GArray) columns = g_array_new(true, false, sizeof(LttvColumn));
	g_autoptr(GStringChunk) strings = g_string_chunk_new(1024);
	g_array_set_clear_func(cells, clear_parsed_cell);
	Parser parser = {
		.file = file, .line = line, .cells = cells, .columns = columns, .strings = strings
	};
	if (!read_runs(&parser, error)) {
		g_prefix_error(error, "line %" PRIu64 ": ", parser.line_number);
		g_clear_pointer(&parser.results, lttv_results_unref);
		g_clear_pointer(&parser.all, lttv_results_unref);
	}
	return parser.all;
}

LttvResults *lttv_results_load(const void *bytes, size_t size, GError **error)
{
	FILE *file = size > 0 ? fmemopen((void *)bytes, size, "r") : NULL;
	if (!file) {
		g_set_error_literal(error, LTTV_ERROR, LTTV_ERROR_FAILED,
				    size > 0 ? g_strerror(errno) : "the saved results are empty");
		return NULL;
	}
	LttvResults *results = lttv_saved_read(file, error);
	(void)fclose(file);
	return results;
}
