#include <lttv/table.h>

typedef struct {
	uint64_t events;
} Count;

static void count_event(void *state, G_GNUC_UNUSED const LttEvent *event)
{
	((Count *)state)->events++;
}

static bool count_finish(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	LttvTable *table = LTTV_TABLE(context, "count", LTTV_COLUMNS({ "events", .role = LTTV_COLUMN_SUM }));
	LTTV_ROW(table, lttv_uint(((Count *)state)->events));
	return true;
}

LTTV_MODULE(count, .summary = "Count the events", .state_size = sizeof(Count), .event = count_event,
	    .finish = count_finish);
