/* Counts the events of one type, and tells on standard output when it is called. */
#include <lttv/module.h>
#include <stdio.h>

typedef struct {
	const char *event;
	int64_t count;
} Counter;

static void count_event(void *state, G_GNUC_UNUSED const LttEvent *event)
{
	((Counter *)state)->count++;
}

static void counter_bind(void *state, LttvContext *context, const LttEventType *type)
{
	const Counter *counter = state;
	if (g_strcmp0(type->name, counter->event) == 0)
		lttv_add_hook(context, type, LTTV_PRIORITY_DEFAULT, count_event, state);
}

static bool counter_finish(void *state, G_GNUC_UNUSED LttvContext *context, G_GNUC_UNUSED GError **error)
{
	return printf("counted %d\n", (int)((Counter *)state)->count) > 0;
}

static void counter_clear(G_GNUC_UNUSED void *state)
{
	puts("counter cleared");
}

LTTV_MODULE(counter, .summary = "Count one type of event", .state_size = sizeof(Counter),
	    .writes = LTTV_WRITES_NOTHING,
	    .options = LTTV_OPTIONS(
		    { .name = "count", LTTV_OPTION_TEXT, offsetof(Counter, event), "What to count" },
		    { .name = "count-from", LTTV_OPTION_INT, offsetof(Counter, count), "From where" }),
	    .bind = counter_bind, .finish = counter_finish, .clear = counter_clear);
