/* The top rows of the tables of the analyses, with what the page needs to know of their columns. */
#include "timeline.h"

#include <lttv/table.h>

enum { MOST_ROWS = 100 };

static void write_cell(LttvCell cell, LttvOutput *out)
{
	if (cell.kind == LTTV_CELL_TEXT || cell.kind == LTTV_CELL_NULL) {
		write_text(out, cell.kind == LTTV_CELL_TEXT ? cell.text : NULL);
		return;
	}
	// In a list of its own, as text: JSON's numbers would round a time.
	lttv_output_string(out, "[\"");
	if (cell.kind == LTTV_CELL_INT)
		lttv_output_int(out, cell.i);
	else if (cell.kind == LTTV_CELL_UINT)
		lttv_output_uint(out, cell.u);
	else
		out->at = lttv_put_double(lttv_output_reserve(out, LTTV_NUMBER_ROOM), cell.f, false);
	lttv_output_string(out, "\"]");
}

void write_name_and_unit(const char *name, LttvUnit unit, LttvOutput *out)
{
	static const char *const units[] = {
		[LTTV_UNIT_COUNT] = "count",	 [LTTV_UNIT_DURATION] = "duration",
		[LTTV_UNIT_TIME] = "time",	 [LTTV_UNIT_BYTES] = "bytes",
		[LTTV_UNIT_PERCENT] = "percent", [LTTV_UNIT_ADDRESS] = "address",
		[LTTV_UNIT_TRACE] = "trace",
	};
	lttv_output_string(out, "\"name\":");
	write_text(out, name);
	lttv_output_string(out, ",\"unit\":");
	write_text(out, unit < G_N_ELEMENTS(units) ? units[unit] : NULL);
}

static void write_column(const LttvTable *table, size_t index, size_t n_rows, LttvOutput *out)
{
	const LttvColumn *column = &lttv_table_spec(table)->columns[index];
	const char *show = column->show == LTTV_SHOW_IF_USED ? "used" : "always";
	if (column->show == LTTV_SHOW_NEVER || column->role == LTTV_COLUMN_HISTOGRAM)
		show = "never";

	lttv_output_printf(out, "{\"show\":\"%s\",", show);
	write_name_and_unit(column->name,
			    column->role == LTTV_COLUMN_SHARE ? LTTV_UNIT_PERCENT : column->unit, out);
	lttv_output_string(out, ",\"heading\":");
	write_text(out, column->heading);
	lttv_output_string(out, ",\"cells\":[");
	for (size_t row = 0; row < n_rows; row++) {
		lttv_output_string(out, row ? "," : "");
		write_cell(lttv_table_cell(table, row, index), out);
	}
	lttv_output_string(out, "]}");
}

static void write_table(LttvTable *table, LttvOutput *out)
{
	const LttvTableSpec *spec = lttv_table_spec(table);
	size_t n_rows = lttv_table_finish(table);
	lttv_output_printf(out, "{\"length\":%zu,\"name\":", n_rows);
	write_text(out, spec->name);
	lttv_output_string(out, ",\"title\":");
	write_text(out, spec->title);
	lttv_output_string(out, ",\"prose\":");
	write_text(out, lttv_table_prose(table));
	lttv_output_string(out, ",\"columns\":[");
	for (size_t i = 0; spec->columns[i].name; i++) {
		lttv_output_string(out, i ? "," : "");
		write_column(table, i, MIN(n_rows, MOST_ROWS), out);
	}
	lttv_output_string(out, "]}");
}

void write_tables(const LttvContext *context, LttvOutput *out)
{
	static const char *const modules[] = { "stats", "latency", "criticalPath", "io", "locks", "spans" };
	const char *separator = "";
	lttv_output_string(out, "[");
	for (size_t m = 0; m < G_N_ELEMENTS(modules); m++) {
		LttvTable *table;
		for (size_t i = 0; (table = lttv_module_table(context, modules[m], i)); i++) {
			lttv_output_string(out, separator);
			write_table(table, out);
			separator = ",\n";
		}
	}
	lttv_output_string(out, "]");
}
