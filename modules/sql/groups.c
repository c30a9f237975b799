#include "groups.h"

enum { MOST_GROUPS = 1 << 16, LONGEST_KEY = 256 };

typedef struct {
	LttvCell key; // null, an integer, or a text that points to the end of this structure
	Rows *rows;
	char text[];
} Group;

struct Groups {
	Store *store;
	GPtrArray *all;
};

static guint hash_key(const void *data)
{
	const LttvCell *key = data;
	if (key->kind != LTTV_CELL_TEXT)
		return (guint)(key->u ^ key->u >> 32);
	guint hash = 0;
	for (uint32_t i = 0; i < key->length; i++)
		hash = hash * 31 + (uint8_t)key->text[i];
	return hash;
}

static int compare_keys(const LttvCell *a, const LttvCell *b)
{
	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	if (a->kind != LTTV_CELL_TEXT)
		return (a->i > b->i) - (a->i < b->i);
	int order = memcmp(a->text, b->text, MIN(a->length, b->length));
	return order ? order : (a->length > b->length) - (a->length < b->length);
}

static gboolean are_equal_keys(const void *a, const void *b)
{
	return compare_keys(a, b) == 0;
}

static int compare_groups(const void *a, const void *b)
{
	return compare_keys(&(*(const Group *const *)a)->key, &(*(const Group *const *)b)->key);
}

static void group_free(void *data)
{
	rows_free(((Group *)data)->rows);
	g_free(data);
}

static Group *add_group(const Groups *groups, GHashTable *by_key, const LttvCell *key)
{
	if (groups->all->len == MOST_GROUPS || key->kind == LTTV_CELL_REAL || key->length > LONGEST_KEY)
		return NULL;
	Group *group = g_malloc(sizeof *group + key->length);
	*group = (Group){ *key, rows_new(groups->store) };
	if (key->kind == LTTV_CELL_TEXT)
		group->key.text = memcpy(group->text, key->text, key->length);
	g_ptr_array_add(groups->all, group);
	g_hash_table_add(by_key, group);
	return group;
}

static bool distribute(const Groups *groups, Scan *scan, uint32_t slot)
{
	g_autoptr(GHashTable) by_key = g_hash_table_new(hash_key, are_equal_keys);
	g_autoptr(GError) error = NULL;
	for (const LttvCell *row; (row = scan_next(scan, &error));) {
		Group *group = g_hash_table_lookup(by_key, &row[slot]);
		group = group ? group : add_group(groups, by_key, &row[slot]);
		if (!group)
			return false;
		scan_copy_row(scan, group->rows);
	}
	return !error && !store_has_failed(groups->store);
}

Groups *groups_new(const Table *table, uint32_t column)
{
	Groups *groups = g_new(Groups, 1);
	*groups = (Groups){ store_new(NULL), g_ptr_array_new_with_free_func(group_free) };
	Scan *scan = scan_new(table->rows, table->kept->len);
	if (distribute(groups, scan, table_column(table, column)->slot))
		g_ptr_array_sort(groups->all, compare_groups);
	else
		groups_free(g_steal_pointer(&groups));
	scan_free(scan);
	return groups;
}

void groups_free(Groups *groups)
{
	g_ptr_array_unref(groups->all);
	store_free(groups->store);
	g_free(groups);
}

const Rows *groups_at(const Groups *groups, size_t index)
{
	return index < groups->all->len ? ((const Group *)groups->all->pdata[index])->rows : NULL;
}
