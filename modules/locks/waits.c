#include "waits.h"

enum { WORST_KEPT = 100 };

typedef struct {
	int64_t begin, end;
	const char *type;
	uint64_t address;
	uint32_t trace;
	Party waiter, waker;
} Wait;

// clang-format off
static const LttvColumn columns[] = {
	{ "wait_ns",    .unit = LTTV_UNIT_DURATION },
	{ .name = "type" },
	{ "address",    .unit = LTTV_UNIT_ADDRESS },
	{ "trace",      .unit = LTTV_UNIT_TRACE },
	{ .name = "tid" },
	{ .name = "comm" },
	{ "waker_tid",  .show = LTTV_SHOW_IF_USED, .heading = "woken by" },
	{ "waker_comm", .show = LTTV_SHOW_IF_USED, .heading = "" },
	{ "begin_ns",   .unit = LTTV_UNIT_TIME, .show = LTTV_SHOW_NEVER },
	{ "end_ns",     .unit = LTTV_UNIT_TIME, .show = LTTV_SHOW_NEVER },
	{ "window",     .heading = "to see it" },
	{ NULL },
};
// clang-format on

void waits_init(Waits *waits, LttvContext *context)
{
	*waits = (Waits){ context, lttv_state_get(context), lttv_losses_new(context),
			  .worst = lttv_worst_new(context, WORST_KEPT, sizeof(Wait)) };
	lttv_window(context, &waits->window_begin, &waits->window_end);
}

void waits_add_table(Waits *waits)
{
	waits->worst_table =
		LTTV_TABLE(waits->context, "worst_lock_waits", .columns = columns,
			   .title = "The longest waits", .sort = "-wait_ns,begin_ns", .keep = WORST_KEPT);
}

bool waits_accept(const Waits *waits, Exceptions *exceptions, int64_t begin, const LttEvent *end)
{
	if (begin < waits->window_begin && end->time <= waits->window_begin)
		return false;
	bool spans_loss = begin < lttv_losses_latest(waits->losses, end->type->trace, end->time);
	exceptions->n_across_loss += spans_loss;
	exceptions->n_clipped += !spans_loss && begin < waits->window_begin;
	return !spans_loss;
}

LttvItem waits_item(const Waits *waits, const LttvThread *thread, int64_t begin, int64_t end)
{
	int64_t clipped_begin = MAX(begin, waits->window_begin);
	LttvItem item =
		lttv_thread_item(thread, clipped_begin, MAX(MIN(end, waits->window_end), clipped_begin));
	item.begin_clip = begin < clipped_begin ? LTTV_CLIP_WINDOW : LTTV_CLIP_NONE;
	return item;
}

void waits_rank(Waits *waits, const LttvItem *item, uint64_t address, Party waker)
{
	Wait *wait = lttv_worst_offer(waits->worst, item->end - item->begin);
	if (LTT_UNLIKELY(wait))
		*wait = (Wait){ item->begin, item->end,		 item->name,
				address,     item->trace->index, party_of(item->thread),
				waker };
}

void waits_add_notes(const Exceptions *exceptions, LttvTable *table)
{
	lttv_table_counted_note(table, exceptions->n_clipped, 0,
				"1 wait began before the window and is clipped.",
				"{count} waits began before the window and are clipped.");
	lttv_table_counted_note(table, exceptions->n_unbegun, 0,
				"1 wait has an end but no beginning and is excluded.",
				"{count} waits have an end but no beginning and are excluded.");
	lttv_table_counted_note(table, exceptions->n_across_loss, 0,
				"1 wait spans lost events and is excluded.",
				"{count} waits span lost events and are excluded.");
	lttv_table_counted_note(table, exceptions->n_overflowed, 0, NULL,
				"The limit on rows was reached; {count} more waits are counted as (other).");
}

void waits_finish(const Waits *waits)
{
	const Wait *wait;
	for (size_t i = 0; (wait = lttv_worst_at(waits->worst, i)); i++)
		LTTV_ROW(waits->worst_table, lttv_int(wait->end - wait->begin), lttv_text(wait->type),
			 lttv_uint(wait->address), lttv_uint(wait->trace), lttv_id(wait->waiter.tid),
			 lttv_text(wait->waiter.comm), lttv_id(wait->waker.tid), lttv_text(wait->waker.comm),
			 lttv_time(wait->begin), lttv_time(wait->end),
			 lttv_text(lttv_window_options(waits->context, wait->begin, wait->end)));
}
