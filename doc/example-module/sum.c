/* An option, a payload field, the running thread, and a table whose rows combine. */
#include <lttv/state.h>
#include <lttv/table.h>

typedef struct {
	const char *field_name;
	LttvState *model;
	size_t place; // of a Total in each thread
	LttvTable *table;
} Sum;

typedef struct {
	uint64_t events, sum;
} Total;

/* What the hook of one event type needs. */
typedef struct {
	const Sum *sum;
	const LttField *field;
} Source;

static bool sum_configure(void *state, G_GNUC_UNUSED LttvContext *context, GError **error)
{
	const Sum *sum = state;
	return sum->field_name || lttv_fail(error, LTTV_ERROR_USAGE, "sum needs --sum FIELD");
}

static void add_event(void *data, const LttEvent *event)
{
	const Source *source = data;
	const LttvThread *thread = lttv_state_thread(source->sum->model);
	Total *total = lttv_thread_data(thread, source->sum->place);
	total->events++;
	total->sum += (uint64_t)ltt_event_int(event, source->field);
}

static void sum_bind(void *state, LttvContext *context, const LttEventType *type)
{
	const Sum *sum = state;
	const LttField *field = ltt_event_type_field(type, sum->field_name);
	if (!field)
		return;
	Source *source = lttv_alloc(context, sizeof *source);
	*source = (Source){ sum, field };
	lttv_add_hook(context, type, LTTV_PRIORITY_DEFAULT, add_event, source);
}

static void add_row(void *data, const LttvFact *fact)
{
	const Sum *sum = data;
	const Total *total = lttv_thread_data(fact->thread, sum->place);
	if (total->events > 0)
		LTTV_ROW(sum->table, lttv_text(fact->thread->name), lttv_uint(total->events),
			 lttv_uint(total->sum));
}

static const LttvColumn columns[] = {
	{ .name = "comm", .role = LTTV_COLUMN_KEY },
	{ .name = "events", .role = LTTV_COLUMN_SUM, .unit = LTTV_UNIT_COUNT },
	{ .name = "sum", .role = LTTV_COLUMN_SUM, .unit = LTTV_UNIT_COUNT },
	{ .name = "share", .role = LTTV_COLUMN_SHARE, .unit = LTTV_UNIT_PERCENT, .of = "sum" },
	{ .name = NULL },
};

static bool sum_start(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	Sum *sum = state;
	sum->table = LTTV_TABLE(context, "sum", .columns = columns, .sort = "-sum");
	sum->model = lttv_state_get(context);
	sum->place = lttv_state_reserve(sum->model, sizeof(Total));
	lttv_state_on_fact(sum->model, LTTV_FACT_FORGET, add_row, sum);
	return true;
}

LTTV_MODULE(sum, .summary = "Add up a field for each command", .needs = LTTV_NEEDS("state"),
	    .options = LTTV_OPTIONS({ "sum", LTTV_OPTION_TEXT, offsetof(Sum, field_name),
				      .help = "Add up this field", .argument = "FIELD" }),
	    .state_size = sizeof(Sum), .configure = sum_configure, .start = sum_start, .bind = sum_bind);
