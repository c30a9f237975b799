#include "blame.h"

struct Blame {
	GArray *shares;
	guint *places; // in those, plus 1, by thread id
};

Blame *blame_new(const History *history)
{
	Blame *blame = g_new(Blame, 1);
	*blame = (Blame){ g_array_new(false, true, sizeof(Share)), g_new0(guint, history_n_ids(history)) };
	return blame;
}

void blame_free(Blame *blame)
{
	g_array_unref(blame->shares);
	g_free(blame->places);
	g_free(blame);
}

void blame_reset(Blame *blame)
{
	for (guint i = 0; i < blame->shares->len; i++)
		blame->places[g_array_index(blame->shares, Share, i).task->id] = 0;
	g_array_set_size(blame->shares, 0);
}

void blame_add(Blame *blame, const Step *piece)
{
	guint *place = &blame->places[piece->task->id];
	if (LTT_UNLIKELY(*place == 0)) {
		Share share = { piece->task };
		*place = g_array_append_val(blame->shares, share)->len;
	}
	g_array_index(blame->shares, Share, *place - 1).ns[piece->state] += piece->end - piece->begin;
}

const Share *blame_share(const Blame *blame, size_t index)
{
	return index < blame->shares->len ? &g_array_index(blame->shares, Share, index) : NULL;
}

Cause blame_top_cause(const Blame *blame, bool by_name)
{
	g_autoptr(GHashTable) groups = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	Cause top = { NULL };
	const Share *share;
	for (size_t i = 0; (share = blame_share(blame, i)); i++) {
		const void *key =
			by_name && share->task->name ? (const void *)share->task->name : share->task;
		Cause *causes = g_hash_table_lookup(groups, key);
		if (!causes)
			g_hash_table_insert(groups, (void *)key, causes = g_new0(Cause, N_STATES));
		for (State state = 0; state < N_STATES; state++) {
			Cause *cause = &causes[state];
			if (share->ns[state] > 0)
				*cause = (Cause){ share->task, cause->n_tasks + 1, state,
						  cause->ns + share->ns[state] };
			top = cause->ns > top.ns ? *cause : top;
		}
	}
	return top;
}
