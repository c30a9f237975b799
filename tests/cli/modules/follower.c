/* Needs another module, and tells on standard output in which order its hooks and callbacks come. */
#include <lttv/module.h>
#include <stdio.h>

static void tell(void *word, G_GNUC_UNUSED const LttEvent *event)
{
	puts(word);
}

static void follower_bind(G_GNUC_UNUSED void *state, LttvContext *context, const LttEventType *type)
{
	if (!g_str_equal(type->name, "app.tock"))
		return;
	lttv_add_hook(context, type, LTTV_PRIORITY_DEFAULT + 1, tell, "third");
	lttv_add_hook(context, type, LTTV_PRIORITY_STATE, tell, "first");
	lttv_add_hook(context, type, LTTV_PRIORITY_STATE, tell, "second");
}

static bool follower_finish(G_GNUC_UNUSED void *state, G_GNUC_UNUSED LttvContext *context,
			    G_GNUC_UNUSED GError **error)
{
	return puts("followed") >= 0;
}

static void follower_clear(G_GNUC_UNUSED void *state)
{
	puts("follower cleared");
}

LTTV_MODULE(follower, .needs = LTTV_NEEDS("counter"), .writes = LTTV_WRITES_NOTHING, .bind = follower_bind,
	    .finish = follower_finish, .clear = follower_clear);
