#include "groups.h"

#include <inttypes.h>
#include <ltt/limits.h>

enum { KEY_KIND, KEY_NAME, KEY_CELL_KINDS, KEY_CELLS };

void groups_init(Groups *groups, LttvContext *context, const char *const *by, size_t row_size,
		 GDestroyNotify clear)
{
	size_t n_by = by ? g_strv_length((char **)by) : 0;
	*groups =
		(Groups){ context, by, n_by, lttv_accumulator_new(context, KEY_CELLS + n_by, row_size, clear),
			  lttv_names_new(context) };
}

bool groups_keep_text(Groups *groups, LttvCell *cell)
{
	if (cell->kind != LTTV_CELL_TEXT)
		return true;
	const char *text = lttv_names_add(groups->names, cell->text, cell->length);
	*cell = lttv_text(text ? text : "(other)");
	return text;
}

static void append_value(GString *label, LttvCell cell, const LttField *field)
{
	const char *symbol = field && field->kind == LTT_KIND_ENUM ? ltt_field_label(field, cell.i) : NULL;
	char number[G_ASCII_DTOSTR_BUF_SIZE];
	if (cell.kind == LTTV_CELL_NULL)
		g_string_append_c(label, '-');
	else if (cell.kind == LTTV_CELL_TEXT)
		g_string_append_len(label, cell.text, cell.length);
	else if (cell.kind == LTTV_CELL_REAL)
		g_string_append(label, g_ascii_dtostr(number, sizeof number, cell.f));
	else if (symbol)
		g_string_append(label, symbol);
	else if (field && field->display == LTT_DISPLAY_HEX)
		g_string_append_printf(label, "0x%" PRIx64, cell.u);
	else
		g_string_append_printf(label, cell.kind == LTTV_CELL_INT ? "%" PRId64 : "%" PRIu64, cell.i);
}

static const char *make_label(const Groups *groups, const char *kind, const char *name,
			      const Grouping *grouping)
{
	if (groups->n_by == 0)
		return name ? name : kind;
	g_autoptr(GString) label = g_string_new(name);
	for (size_t i = 0; i < groups->n_by; i++) {
		g_string_append_printf(label, "%s%s=", label->len > 0 ? " " : "", groups->by[i]);
		append_value(label, grouping->cells[i], grouping->fields[i]);
	}
	return lttv_names_add(groups->names, label->str, label->len);
}

static Group *overflow_row(Groups *groups, const char *kind)
{
	const uint64_t key[KEY_CELLS + MAX_FIELDS] = { (uintptr_t)kind, 0, UINT64_MAX };
	Group *group = lttv_accumulator_get(groups->rows, key);
	*group = (Group){ kind, "(other)" };
	groups->n_overflowed++;
	return group;
}

void *groups_get(Groups *groups, const char *kind, const char *name, const Grouping *grouping)
{
	const char *kept = name ? lttv_names_add(groups->names, name, strlen(name)) : NULL;
	if (LTT_UNLIKELY(name && !kept))
		return overflow_row(groups, kind);
	uint64_t key[KEY_CELLS + MAX_FIELDS] = { (uintptr_t)kind, (uintptr_t)kept };
	for (size_t i = 0; i < groups->n_by; i++) {
		LttvCell cell = grouping->cells[i];
		if (!groups_keep_text(groups, &cell))
			return overflow_row(groups, kind);
		key[KEY_CELL_KINDS] = key[KEY_CELL_KINDS] << 8 | cell.kind;
		key[KEY_CELLS + i] = cell.kind == LTTV_CELL_TEXT ? (uintptr_t)cell.text : cell.u;
	}
	Group *group = lttv_accumulator_find(groups->rows, key);
	if (LTT_LIKELY(group))
		return group;
	const char *label = groups->count < LTTV_MAX_GROUPS ? make_label(groups, kind, kept, grouping) : NULL;
	if (!label)
		return overflow_row(groups, kind);
	groups->count++;
	group = lttv_accumulator_get(groups->rows, key);
	*group = (Group){ kind, label };
	return group;
}

void groups_add_note(const Groups *groups, LttvTable *table)
{
	lttv_table_counted_note(
		table, groups->n_overflowed, 0, NULL,
		"The limit on distinct names was reached; {count} more are counted as (other).");
}
