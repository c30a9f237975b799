#include "config.h"

#include "namespaces.h"

#include <ltt/limits.h>

struct PerfettoNamespaces {
	GHashTable *root_tids; // by key_of()
};

static gint64 key_of(int32_t root_pid, int32_t inner_tid)
{
	return (gint64)((uint64_t)(uint32_t)root_pid << 32 | (uint32_t)inner_tid);
}

/* Every container has the same few inner ids, and GLib's own hash may ignore the upper half. */
static guint hash_key(const void *key)
{
	return (guint)(*(const uint64_t *)key * 0x9e3779b97f4a7c15 >> 32);
}

PerfettoNamespaces *perfetto_namespaces_new(void)
{
	PerfettoNamespaces *namespaces = g_new(PerfettoNamespaces, 1);
	namespaces->root_tids = g_hash_table_new_full(hash_key, g_int64_equal, g_free, NULL);
	return namespaces;
}

void perfetto_namespaces_free(PerfettoNamespaces *namespaces)
{
	g_hash_table_unref(namespaces->root_tids);
	g_free(namespaces);
}

/* @inner_ids runs from the outermost namespace below the root to the task's own. */
static bool add_task(GHashTable *root_tids, uint64_t pid, uint64_t tid, WireNumbers inner_ids)
{
	uint64_t innermost = 0;
	for (uint64_t id; wire_next_number(&inner_ids, &id);)
		innermost = id;
	if (innermost == 0)
		return true;
	gint64 key = key_of((int32_t)pid, (int32_t)innermost);
	if (g_hash_table_size(root_tids) == LTT_MAX_PERFETTO_TRACKS)
		return g_hash_table_contains(root_tids, &key);
	g_hash_table_insert(root_tids, g_memdup2(&key, sizeof key), GINT_TO_POINTER((int32_t)tid));
	return true;
}

bool perfetto_namespaces_add(PerfettoNamespaces *namespaces, LttProto tree)
{
	bool ok = true;
	for (LttProtoField field; ltt_proto_next(&tree, &field);) {
		LttProto task = field.bytes;
		if (field.tag == TREE_PROCESS)
			ok &= add_task(namespaces->root_tids, wire_number(task, TREE_PID),
				       wire_number(task, TREE_PID), wire_numbers(task, TREE_INNER_PID));
		else if (field.tag == TREE_THREAD)
			ok &= add_task(namespaces->root_tids, wire_number(task, TREE_TGID),
				       wire_number(task, TREE_TID), wire_numbers(task, TREE_INNER_TID));
	}
	return ok;
}

static int32_t find_root_tid(const PerfettoNamespaces *namespaces, int32_t root_pid, int32_t inner_tid)
{
	gint64 key = key_of(root_pid, inner_tid);
	int32_t tid = GPOINTER_TO_INT(g_hash_table_lookup(namespaces->root_tids, &key));
	return tid > 0 ? tid : LTT_UNKNOWN;
}

void perfetto_namespaces_translate(const PerfettoNamespaces *namespaces, int32_t writer, int32_t *pid,
				   int32_t *tid)
{
	if (writer <= 0 || find_root_tid(namespaces, writer, *pid) != writer)
		return;
	*pid = writer;
	*tid = find_root_tid(namespaces, writer, *tid);
}
