#include "config.h"

#include <inttypes.h>
#include <lttv/output/buffer.h>
#include <lttv/tables/saved.h>

const char *const lttv_saved_roles[] = { "label",      "key",	"sum",	 "min",	       "max", "histogram",
					 "percentile", "share", "ratio", "difference", NULL };
const char *const lttv_saved_units[] = { "none",    "count",   "duration", "time", "bytes",
					 "percent", "address", "trace",	   NULL };
const char *const lttv_saved_shows[] = { "always", "if-used", "never", "drawn", NULL };

static void write_distribution(LttvOutput *out, const LttvDistribution *distribution)
{
	lttv_output_printf(out, "[%" PRIu64 ",%" PRIu64, distribution->min, distribution->max);
	for (uint32_t i = 0; i < distribution->n_buckets; i++) {
		lttv_output_string(out, ",");
		lttv_output_uint(out, distribution->buckets[i].index);
		lttv_output_string(out, ":");
		lttv_output_uint(out, distribution->buckets[i].count);
	}
	lttv_output_string(out, "]");
}

static void write_cell(LttvOutput *out, LttvCell cell)
{
	char digits[G_ASCII_DTOSTR_BUF_SIZE];
	lttv_output_string(out, " ");
	switch (cell.kind) {
	case LTTV_CELL_NULL:
		lttv_output_string(out, "null");
		break;
	case LTTV_CELL_INT:
		lttv_output_int(out, cell.i);
		break;
	case LTTV_CELL_UINT:
		lttv_output_uint(out, cell.u);
		break;
	case LTTV_CELL_REAL:
		lttv_output_string(out, "~");
		lttv_output_string(out, g_ascii_dtostr(digits, sizeof digits, cell.f));
		break;
	case LTTV_CELL_TEXT:
		lttv_output_string(out, "\"");
		lttv_output_escaped(out, cell.text, cell.length, LTTV_ESCAPE_QUOTED);
		lttv_output_string(out, "\"");
		break;
	case LTTV_CELL_HISTOGRAM:
		write_distribution(out, lttv_cell_distribution(cell));
		break;
	}
}

static void write_line(LttvOutput *out, const char *keyword, const LttvCell *cells, size_t n_cells)
{
	lttv_output_string(out, keyword);
	for (size_t i = 0; i < n_cells; i++)
		write_cell(out, cells[i]);
	lttv_output_string(out, "\n");
}

#define WRITE_LINE(out, keyword, ...)                               \
	write_line(out, keyword, (const LttvCell[]){ __VA_ARGS__ }, \
		   G_N_ELEMENTS(((const LttvCell[]){ __VA_ARGS__ })))

static void write_note(LttvOutput *out, const LttvNote *note)
{
	if (note->singular)
		WRITE_LINE(out, "counted", lttv_text(note->singular), lttv_text(note->text),
			   lttv_uint(note->count), lttv_uint(note->total_ns), lttv_uint(note->max_ns));
	else
		WRITE_LINE(out, "note", lttv_text(note->text));
}

static void write_table(LttvOutput *out, LttvTable *table)
{
	const LttvTableSpec *spec = &table->spec;
	WRITE_LINE(out, "table", lttv_text(spec->name), lttv_text(spec->title), lttv_text(spec->sort),
		   lttv_text(spec->section), lttv_uint(spec->keep), lttv_uint(spec->is_whole),
		   lttv_uint(spec->is_detail));
	for (const LttvColumn *column = spec->columns; column->name; column++)
		WRITE_LINE(out, "column", lttv_text(column->name), lttv_text(lttv_saved_roles[column->role]),
			   lttv_text(lttv_saved_units[column->unit]),
			   lttv_text(lttv_saved_shows[column->show]), lttv_text(column->of),
			   lttv_text(column->per), lttv_real(column->percent), lttv_text(column->heading),
			   lttv_text(column->whole));
	if (spec->match)
		WRITE_LINE(out, "match", lttv_text(spec->match));
	for (unsigned i = 0; i < table->notes->len; i++)
		write_note(out, &g_array_index(table->notes, LttvNote, i));
	lttv_table_finish(table);
	for (size_t row = 0; row < table->rows->len; row++)
		write_line(out, "row", lttv_table_row(table, row)->cells, table->n_slots);
}

void lttv_saved_write(const LttvResults *results, LttvOutput *out)
{
	WRITE_LINE(out, LTTV_SAVED_MAGIC, lttv_int(LTTV_SAVED_VERSION));
	if (!results->has_unknown_span)
		WRITE_LINE(out, "span", lttv_uint(results->span_ns));
	if (results->n_damaged > 0)
		WRITE_LINE(out, "flawed", lttv_uint(results->n_damaged));
	for (unsigned i = 0; i < results->sources->len; i++) {
		const LttvSource *source = g_ptr_array_index(results->sources, i);
		WRITE_LINE(out, "trace", lttv_text(source->identity), lttv_text(results->subject.clock_unit));
		for (unsigned j = 0; j < source->windows->len; j++) {
			LttvWindow window = g_array_index(source->windows, LttvWindow, j);
			WRITE_LINE(out, "window", lttv_int(window.begin), lttv_int(window.end));
		}
	}
	for (unsigned i = 0; i < results->tables->len; i++) {
		LttvTable *table = g_ptr_array_index(results->tables, i);
		if (table->origin.is_printed)
			write_table(out, table);
	}
	lttv_output_string(out, "end\n");
}

GBytes *lttv_results_save(const LttvResults *results)
{
	LttvBuffer buffer;
	lttv_buffer_init(&buffer, -1);
	lttv_saved_write(results, &buffer.out);
	return g_bytes_new_take(buffer.start, lttv_buffer_length(&buffer));
}
