/* The lines below a table in text output. */
#include "config.h"

#include <lttv/tables/table-private.h>
#include <lttv/tables/units.h>

/* Many traces may each add notes of their own. */
#define MAX_NOTES 16

void lttv_table_put_note(LttvTable *table, LttvNote note)
{
	for (unsigned i = 0; i < table->notes->len; i++) {
		LttvNote *same = &g_array_index(table->notes, LttvNote, i);
		if (strcmp(same->text, note.text) != 0 || !same->singular != !note.singular)
			continue;
		same->count = lttv_saturated_sum(same->count, note.count);
		same->total_ns = lttv_saturated_sum(same->total_ns, note.total_ns);
		same->max_ns = MAX(same->max_ns, note.max_ns);
		return;
	}
	if (table->notes->len == MAX_NOTES)
		return;
	note.text = lttv_table_keep(table, note.text);
	note.singular = lttv_table_keep(table, note.singular);
	g_array_append_val(table->notes, note);
}

void lttv_table_note(LttvTable *table, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	lttv_table_put_note(table, (LttvNote){ .text = text });
}

void lttv_table_counted_note(LttvTable *table, uint64_t count, uint64_t ns, const char *singular,
			     const char *plural)
{
	if (count > 0)
		lttv_table_put_note(table, (LttvNote){ plural, singular ? singular : plural, count, ns, ns });
}

void lttv_table_set_prose(LttvTable *table, const char *lines)
{
	table->prose = lttv_table_keep(table, lines);
}

const char *lttv_table_prose(const LttvTable *table)
{
	return table->prose;
}

static void fill_in(GString *text, const char *placeholder, uint64_t value, LttvUnit unit)
{
	g_autofree char *number = lttv_format_cell(lttv_uint(value), unit);
	g_string_replace(text, placeholder, number, 0);
}

char *lttv_table_note_text(const LttvTable *table, size_t index)
{
	if (index >= table->notes->len)
		return NULL;
	const LttvNote *note = &g_array_index(table->notes, LttvNote, index);
	if (!note->singular)
		return g_strdup(note->text);
	GString *text = g_string_new(note->count == 1 ? note->singular : note->text);
	LttvUnit duration = table->subject->clock_unit ? LTTV_UNIT_COUNT : LTTV_UNIT_DURATION;
	fill_in(text, "{count}", note->count, LTTV_UNIT_COUNT);
	fill_in(text, "{total}", note->total_ns, duration);
	fill_in(text, "{max}", note->max_ns, duration);
	return g_string_free(text, false);
}
