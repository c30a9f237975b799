/* Android's binder. A call is a region of the client from its request until the reply is received, and one of
 * the server from receiving the request until it replies. A one-way call is an instant on each. */
#include "marks.h"

enum { FLAG_ONE_WAY = 1 };

/* The kernel numbers transactions in sequence, so a slot is reused only after so many later ones. */
enum { IN_FLIGHT = 1 << 16 };

static const uint64_t FIRST_FLOW = UINT64_C(0xb14de4) << 32; // apart from the small ids of programs

typedef enum { UNSEEN, REQUEST, ONE_WAY, REPLY } TransactionKind;

/** A transaction that was sent. */
struct Transaction {
	uint32_t id;
	TransactionKind kind;
};

typedef struct {
	MarkKind kind;
	MarkSource source;
	const char *name; // as in Perfetto
} Effect;

static const Effect when_sent[] = {
	[REQUEST] = { MARK_BEGIN, SOURCE_BINDER_CALL, "binder transaction" },
	[ONE_WAY] = { MARK_INSTANT, SOURCE_BINDER_CALL, "binder transaction async" },
	[REPLY] = { MARK_END, SOURCE_BINDER_REPLY, "" },
};

static const Effect when_received[] = {
	[UNSEEN] = { MARK_MAY_END, SOURCE_BINDER_CALL, "" }, // a reply, or a call back to the client
	[REQUEST] = { MARK_BEGIN, SOURCE_BINDER_REPLY, "binder reply" },
	[ONE_WAY] = { MARK_INSTANT, SOURCE_BINDER_REPLY, "binder async rcv" },
	[REPLY] = { MARK_END, SOURCE_BINDER_CALL, "" },
};

static void apply_effect(Trace *trace, const LttEvent *event, const Effect *effect, uint32_t id,
			 DetailKind flow)
{
	Cpu *cpu = event_cpu(trace, event);
	Thread *thread = event_thread(trace, cpu, event);
	if (!wants_interval(trace, LTTV_INTERVAL_REGION))
		return;
	GString *details = effect->kind == MARK_END ? NULL : mark_details_buffer(trace);
	if (details)
		details_pack_flow(details, flow, FIRST_FLOW + id);
	Mark mark = { .kind = effect->kind,
		      .source = effect->source,
		      .name = { effect->name, strlen(effect->name) },
		      .details = details,
		      .category = MARK_TEXT("binder"),
		      .tid = lttv_event_tid(event, &thread->base) };
	apply_mark(trace, cpu, event, thread, &mark);
}

static struct Transaction *slot_of(Trace *trace, uint32_t id)
{
	if (!trace->transactions)
		trace->transactions =
			lttv_alloc(trace->state->context, IN_FLIGHT * sizeof *trace->transactions);
	return &trace->transactions[id % IN_FLIGHT];
}

static void apply_sent(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	uint32_t id = (uint32_t)read_int(binding, ROLE_NUMBER, event);
	TransactionKind kind = read_int(binding, ROLE_RESULT, event)		     ? REPLY
			       : read_int(binding, ROLE_STATE, event) & FLAG_ONE_WAY ? ONE_WAY
										     : REQUEST;
	*slot_of(binding->trace, id) = (struct Transaction){ id, kind };
	apply_effect(binding->trace, event, &when_sent[kind], id, DETAIL_FLOW);
}

static void apply_received(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	uint32_t id = (uint32_t)read_int(binding, ROLE_NUMBER, event);
	struct Transaction *sent = slot_of(binding->trace, id);
	apply_effect(binding->trace, event, &when_received[sent->id == id ? sent->kind : UNSEEN], id,
		     DETAIL_ENDING_FLOW);
}

// clang-format off
const Rule binder_rules[] = {
	{ "binder_transaction", apply_sent, .fields = { [ROLE_NUMBER] = "debug_id", [ROLE_RESULT] = "reply", [ROLE_STATE] = "flags" } },
	{ "binder_transaction_received", apply_received, .fields = { [ROLE_NUMBER] = "debug_id" } },
	{ NULL },
};
// clang-format on
