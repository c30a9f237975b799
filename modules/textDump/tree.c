#include "tree.h"

enum { TIME_WIDTH = 20 }; // ten columns of seconds, a point and nine digits

struct Tree {
	char *name;
	enum { TREE_BRANCH, TREE_COUNT, TREE_TIME } kind;
	uint64_t value;
	GPtrArray *parts; // NULL until there is one
	GHashTable *by_name;
};

Tree *tree_new(void)
{
	return g_new0(Tree, 1);
}

void tree_free(Tree *tree)
{
	if (tree->parts) {
		g_hash_table_unref(tree->by_name);
		g_ptr_array_unref(tree->parts);
	}
	g_free(tree->name);
	g_free(tree);
}

Tree *tree_branch(Tree *tree, const char *name)
{
	if (!tree->parts) {
		tree->parts = g_ptr_array_new_with_free_func((GDestroyNotify)tree_free);
		tree->by_name = g_hash_table_new(g_str_hash, g_str_equal);
	}
	Tree *part = g_hash_table_lookup(tree->by_name, name);
	if (!part) {
		part = tree_new();
		part->name = g_strdup(name);
		g_ptr_array_add(tree->parts, part);
		g_hash_table_insert(tree->by_name, part->name, part);
	}
	return part;
}

void tree_add_count(Tree *tree, const char *name, uint64_t count)
{
	Tree *part = tree_branch(tree, name);
	part->kind = TREE_COUNT;
	part->value += count;
}

void tree_add_time(Tree *tree, const char *name, uint64_t ns)
{
	Tree *part = tree_branch(tree, name);
	part->kind = TREE_TIME;
	part->value = MIN(part->value + MIN(ns, INT64_MAX), INT64_MAX);
}

static void print_name(TreePrinter *printer, const char *name)
{
	lttv_output_escaped(printer->out, printer->prefix->str, printer->prefix->len, LTTV_ESCAPE_TERMINAL);
	lttv_output_string(printer->out, printer->as_paths ? "/" : "");
	lttv_output_escaped(printer->out, name, strlen(name), LTTV_ESCAPE_TERMINAL);
	lttv_output_string(printer->out, ": ");
}

static void print_value(const Tree *tree, TreePrinter *printer)
{
	char text[2 * LTTV_NUMBER_ROOM];
	char *end = tree->kind == TREE_TIME ? lttv_put_seconds(text, (int64_t)tree->value)
					    : lttv_put_uint(text, tree->value);
	print_name(printer, tree->name);
	for (ptrdiff_t width = end - text; tree->kind == TREE_TIME && width < TIME_WIDTH; width++)
		lttv_output_string(printer->out, " ");
	*end++ = '\n';
	lttv_output_bytes(printer->out, text, end - text);
}

size_t tree_printer_enter(TreePrinter *printer, const char *name, bool has_line)
{
	size_t mark = printer->prefix->len;
	if (printer->as_paths) {
		g_string_append(g_string_append_c(printer->prefix, '/'), name);
		return mark;
	}
	if (has_line) {
		print_name(printer, name);
		lttv_output_string(printer->out, "\n");
	}
	g_string_append(printer->prefix, "  ");
	return mark;
}

void tree_printer_leave(TreePrinter *printer, size_t mark)
{
	g_string_truncate(printer->prefix, mark);
}

void tree_print(const Tree *tree, TreePrinter *printer)
{
	for (guint i = 0; tree->parts && i < tree->parts->len; i++) {
		const Tree *part = tree->parts->pdata[i];
		if (part->kind != TREE_BRANCH) {
			print_value(part, printer);
			continue;
		}
		size_t mark = tree_printer_enter(printer, part->name, true);
		tree_print(part, printer);
		tree_printer_leave(printer, mark);
	}
}
