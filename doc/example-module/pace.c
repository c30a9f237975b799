/* Using the result of another module. */
#include <lttv/table.h>

typedef struct {
	int64_t first, last;
} Pace;

static const Pace no_events = { INT64_MAX, LTT_NO_TIME };

static void pace_event(void *state, const LttEvent *event)
{
	Pace *pace = state;
	if (event->time != LTT_NO_TIME)
		*pace = (Pace){ MIN(pace->first, event->time), MAX(pace->last, event->time) };
}

static const LttvColumn columns[] = {
	{ .name = "events", .role = LTTV_COLUMN_SUM, .unit = LTTV_UNIT_COUNT },
	{ .name = "span_ns", .role = LTTV_COLUMN_SUM, .unit = LTTV_UNIT_DURATION },
	{ "each_ns", LTTV_COLUMN_RATIO, LTTV_UNIT_DURATION, .of = "span_ns", .per = "events" },
	{ .name = NULL },
};

static bool pace_finish(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	const Pace *pace = state;
	LttvTable *count = lttv_module_table(context, "count", 0);
	LttvTable *table = LTTV_TABLE(context, "pace", .columns = columns);
	if (lttv_table_finish(count) > 0 && pace->first <= pace->last)
		LTTV_ROW(table, lttv_table_cell(count, 0, 0), lttv_int(pace->last - pace->first));
	return true;
}

LTTV_MODULE(pace, .summary = "Tell how often events come", .needs = LTTV_NEEDS("count"),
	    .state_size = sizeof(Pace), .defaults = &no_events, .event = pace_event, .finish = pace_finish);
