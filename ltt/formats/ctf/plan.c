/* Planning how to step over an event in few steps, and finding the fields that lie at a fixed offset.
 *
 * Alignment counts from the start of the packet, so padding is fixed only as far as the phase is known. */
#include "config.h"

#include "walk.h"

typedef struct {
	CtfPlan *plan;
	GArray *steps;
	CtfPhase phase;
	uint32_t offset; // from the plan's start
} Planner;

static const CtfPhase UNKNOWN_PHASE = { 1, 0 };

/* Returns the padding, or CTF_VARIES. */
static uint32_t align_phase(CtfPhase *phase, uint32_t align_mask)
{
	if (align_mask >= phase->modulus) {
		*phase = (CtfPhase){ align_mask + 1, 0 };
		return CTF_VARIES;
	}
	uint32_t padding = -phase->rest & align_mask;
	phase->rest = (phase->rest + padding) % phase->modulus;
	return padding;
}

static uint32_t lowest_bit(uint32_t bits)
{
	return bits & -bits;
}

/* A number whose lowest bit divides the size of everything in @node. */
static uint32_t sizes_in(const CtfNode *node)
{
	uint32_t sizes = node->kind <= CTF_FLOAT && node->kind != CTF_VARINT ? node->size : 8;
	for (uint32_t i = 0; i < node->n_members; i++)
		sizes |= sizes_in(&node->members[i]);
	return sizes;
}

static uint32_t alignments_in(const CtfNode *node)
{
	uint32_t mask = node->align_mask;
	for (uint32_t i = 0; i < node->n_members; i++)
		mask |= alignments_in(&node->members[i]);
	return mask;
}

static CtfPhase either(CtfPhase a, CtfPhase b)
{
	uint32_t modulus = lowest_bit(a.modulus | b.modulus | (a.rest ^ b.rest));
	return (CtfPhase){ modulus, a.rest % modulus };
}

static CtfPhase phase_after(const CtfNode *node, CtfPhase start)
{
	align_phase(&start, node->align_mask);
	if (node->size != CTF_VARIES)
		return (CtfPhase){ start.modulus, (start.rest + node->size) % start.modulus };
	if (node->kind != CTF_STRUCT && node->kind != CTF_VARIANT)
		return (CtfPhase){ lowest_bit(start.modulus | start.rest | sizes_in(node)), 0 };
	CtfPhase end = start;
	for (uint32_t i = 0; i < node->n_members; i++) {
		CtfPhase next = phase_after(&node->members[i], node->kind == CTF_STRUCT ? end : start);
		end = node->kind == CTF_STRUCT || (i == 0 && !node->class->is_optional) ? next
											: either(end, next);
	}
	return end;
}

static uint32_t add_offsets(uint32_t a, uint32_t b)
{
	return (uint64_t)a + b <= (uint64_t)LTT_MAX_RECORD * 8 ? a + b : CTF_VARIES;
}

static void add_step(Planner *planner, CtfStepKind kind, const CtfNode *node, uint32_t stride)
{
	g_array_append_vals(planner->steps, &(CtfStep){ kind, 0, stride, node }, 1);
}

/* Adds to the last run of fixed size. Fails if that would be longer than any event. */
static bool extend_run(Planner *planner, uint32_t bits)
{
	GArray *steps = planner->steps;
	uint32_t *run =
		steps->len ? &g_array_index(steps, CtfStep, steps->len - 1).then_skip : &planner->plan->skip;
	if (add_offsets(*run, bits) == CTF_VARIES)
		return false;
	*run += bits;
	return true;
}

static void plan_leaf(Planner *planner, const CtfNode *node)
{
	const CtfNode *element = node->kind == CTF_ARRAY ? node->members : NULL;
	bool is_text = node->class->bits == 8 && (node->kind == CTF_STRING || node->kind == CTF_TEXT);
	if (node->slot != CTF_NO_SLOT)
		add_step(planner, node->is_plain ? CTF_STEP_SAVE : CTF_STEP_WALK, node, 0);
	else if (extend_run(planner, node->size))
		return;
	else if (is_text && node->kind == CTF_STRING)
		add_step(planner, CTF_STEP_STRING, node, 0);
	else if (is_text && node->source != CTF_NO_SLOT)
		add_step(planner, CTF_STEP_SEQUENCE, node, 8);
	else if (element && node->source != CTF_NO_SLOT && element->size != CTF_VARIES && element->size > 0 &&
		 (element->size & element->align_mask) == 0)
		add_step(planner, CTF_STEP_SEQUENCE, node, element->size);
	else
		add_step(planner, CTF_STEP_WALK, node, 0);
}

static void plan_node(Planner *planner, CtfNode *node)
{
	uint32_t padding = align_phase(&planner->phase, node->align_mask);
	if (!extend_run(planner, padding))
		add_step(planner, CTF_STEP_ALIGN, node, 0);
	node->offset = planner->offset = add_offsets(planner->offset, padding);
	if (node->kind == CTF_STRUCT) {
		for (uint32_t i = 0; i < node->n_members; i++)
			plan_node(planner, &node->members[i]);
		return;
	}
	plan_leaf(planner, node);
	planner->offset = add_offsets(planner->offset, node->size);
	planner->phase = phase_after(node, planner->phase);
}

/* Plans the scopes @first to @last and moves @phase past them. Returns their size, or CTF_VARIES. */
static uint32_t plan_scopes(CtfPlan *plan, const CtfBuilder *builder, CtfScope first, CtfScope last,
			    CtfPhase *phase)
{
	uint32_t alignments = 7;
	plan->stands_alone = true;
	for (CtfScope scope = first; scope <= last; scope++) {
		if (!builder->scopes[scope])
			continue;
		plan->scopes[plan->n_scopes++] = builder->scopes[scope];
		plan->stands_alone &= builder->earliest_source[scope] >= first;
		alignments |= alignments_in(builder->scopes[scope]);
	}
	if (plan->n_scopes > 0 && align_phase(phase, plan->scopes[0]->align_mask) != 0)
		plan->align_mask = plan->scopes[0]->align_mask;
	plan->stands_alone &= phase->modulus > alignments && phase->rest % 8 == 0;
	plan->rest = phase->rest;

	g_autoptr(GArray) steps = g_array_new(false, false, sizeof(CtfStep));
	Planner planner = { plan, steps, *phase, 0 };
	for (uint32_t i = 0; i < plan->n_scopes; i++)
		plan_node(&planner, plan->scopes[i]);
	plan->n_steps = steps->len;
	if (steps->len > 0)
		plan->steps = memcpy(ltt_trace_alloc(builder->compiler->trace, steps->len * sizeof(CtfStep)),
				     steps->data, steps->len * sizeof(CtfStep));
	*phase = planner.phase;
	return planner.offset;
}

static bool core_can_load(const CtfNode *node)
{
	const CtfClass *class = node->class;
	if (node->kind == CTF_TEXT)
		return node->size != CTF_VARIES && node->size > 0;
	if (node->kind == CTF_FLOAT)
		return !class->is_reversed && class->exponent_bits == (class->bits == 32   ? 8
								       : class->bits == 64 ? 11
											   : 0);
	return node->is_plain && node->size >= 8 && node->size == lowest_bit(node->size);
}

static void place_fields(const CtfNode *parent, int32_t start)
{
	for (const CtfNode *node = parent->members; node != parent->members + parent->n_members; node++) {
		if (node->kind == CTF_STRUCT)
			place_fields(node, start);
		else if (node->offset % 8 == 0 && core_can_load(node))
			ltt_field_place(node->field, start + (int32_t)(node->offset / 8));
	}
}

static CtfNode *find_context(const CtfPlan *context, const char *name)
{
	for (uint32_t i = 0; i < context->n_scopes; i++)
		for (uint32_t n = 0; n < context->scopes[i]->n_members; n++) {
			CtfNode *node = &context->scopes[i]->members[n];
			if (node->kind <= CTF_VARINT && g_str_equal(node->field->name, name))
				return node;
		}
	return NULL;
}

static bool is_whole_bytes(CtfPhase phase)
{
	return phase.modulus >= 8 && phase.rest % 8 == 0;
}

/* Needs the offsets that a plan of the context gives. If it takes a slot, that plan must be made again. */
static CtfTaskId plan_task_id(CtfBuilder *builder, const CtfPlan *context, bool starts_at_byte,
			      const char *name, const char *fallback)
{
	CtfNode *node = find_context(context, name);
	if (!node && (!fallback || !(node = find_context(context, fallback))))
		return (CtfTaskId){ CTF_VARIES, CTF_NO_SLOT };
	if (starts_at_byte && node->offset % 8 == 0 && node->is_plain && node->size == 32 &&
	    node->is_big_endian == LTT_HOST_IS_BIG_ENDIAN)
		return (CtfTaskId){ node->offset / 8, CTF_NO_SLOT };
	if (node->slot == CTF_NO_SLOT && builder->n_slots <= LTT_MAX_CTF_SLOTS)
		node->slot = (uint16_t)builder->n_slots++;
	return (CtfTaskId){ CTF_VARIES, node->slot };
}

static bool is_present(CtfTaskId id)
{
	return id.offset != CTF_VARIES || id.slot != CTF_NO_SLOT;
}

static void plan_task(CtfEventLayout *event, CtfBuilder *builder, CtfPhase phase)
{
	CtfPlan draft = { 0 };
	plan_scopes(&draft, builder, CTF_COMMON_CONTEXT, CTF_OWN_CONTEXT,
		    &(CtfPhase){ phase.modulus, phase.rest });
	align_phase(&phase, draft.align_mask);
	event->tid = plan_task_id(builder, &draft, is_whole_bytes(phase), "tid", "vtid");
	event->pid = plan_task_id(builder, &draft, is_whole_bytes(phase), "pid", "vpid");
	event->cpu = plan_task_id(builder, &draft, is_whole_bytes(phase), "cpu_id", NULL);
	event->names_task = is_present(event->tid) || is_present(event->pid) || is_present(event->cpu);
}

void ctf_plan_event(CtfEventLayout *event, CtfBuilder *builder)
{
	const CtfNode *header = builder->scopes[CTF_EVENT_HEADER], *payload = builder->scopes[CTF_PAYLOAD];
	CtfPhase phase = header ? phase_after(header, UNKNOWN_PHASE) : UNKNOWN_PHASE;
	plan_task(event, builder, phase);

	uint32_t lead = plan_scopes(&event->context, builder, CTF_COMMON_CONTEXT, CTF_OWN_CONTEXT, &phase);
	CtfPhase at_data = phase;
	lead = add_offsets(lead, align_phase(&at_data, payload ? payload->align_mask : 0));
	event->context.stands_alone &= lead % 8 == 0;
	event->context.lead = lead / 8;
	for (uint32_t i = 0; event->context.stands_alone && i < event->context.n_scopes; i++)
		place_fields(event->context.scopes[i], -(int32_t)event->context.lead);

	plan_scopes(&event->payload, builder, CTF_PAYLOAD, CTF_PAYLOAD, &phase);
	if (payload && is_whole_bytes(at_data))
		place_fields(payload, 0);
	event->n_slots = builder->n_slots;
	for (CtfScope scope = CTF_COMMON_CONTEXT; scope < CTF_N_SCOPES; scope++)
		event->needs_header |= builder->earliest_source[scope] <= CTF_EVENT_HEADER;
}

static bool has_only_role(const CtfNode *node, CtfRole role)
{
	return node->is_plain && !node->is_signed && node->roles == 1U << role;
}

/* LTTng's header ends in a variant. Its first option, for the ids from 0, holds just the time. */
static const CtfNode *compact_option(const CtfNode *variant, const CtfNode *id, uint64_t *last_id)
{
	if (variant->kind != CTF_VARIANT || variant->source != id->slot || variant->choices->len == 0)
		return variant;
	const CtfRange *compact = &g_array_index(variant->choices, CtfRange, 0);
	const CtfNode *option = &variant->members[compact->option];
	if (compact->low != 0 || option->kind != CTF_STRUCT || option->n_members != 1 ||
	    option->align_mask != option->members->align_mask)
		return variant;
	*last_id = compact->high;
	return option->members;
}

static CtfExtract plan_extract(const CtfNode *node, uint32_t offset)
{
	return (CtfExtract){ ctf_mask(node->size), offset / 8,
			     node->is_big_endian ? 64 - node->size - offset % 8 : offset % 8 };
}

CtfShortHeader ctf_plan_header(const CtfNode *header)
{
	if (!header || header->n_members != 2 || header->align_mask < 7)
		return (CtfShortHeader){ 0 };
	CtfShortHeader plan = { .last_id = UINT64_MAX };
	const CtfNode *first = header->members, *second = compact_option(first + 1, first, &plan.last_id);
	bool id_is_first =
		has_only_role(first, CTF_ROLE_EVENT_CLASS) && has_only_role(second, CTF_ROLE_CLOCK);
	bool id_is_last = second == first + 1 && has_only_role(first, CTF_ROLE_CLOCK) &&
			  has_only_role(second, CTF_ROLE_EVENT_CLASS);
	if ((!id_is_first && !id_is_last) || first->is_big_endian != second->is_big_endian)
		return (CtfShortHeader){ 0 };
	uint32_t offset =
		(uint32_t)ltt_align_up(first->size, MIN(second->align_mask, header->align_mask) + 1);
	if (offset % 8 + second->size > 64)
		return (CtfShortHeader){ 0 };
	plan.size = offset + second->size;
	plan.swap = first->is_big_endian != LTT_HOST_IS_BIG_ENDIAN;
	plan.id = id_is_first ? plan_extract(first, 0) : plan_extract(second, offset);
	plan.time = id_is_first ? plan_extract(second, offset) : plan_extract(first, 0);
	plan.time_align_mask = second->align_mask > header->align_mask ? second->align_mask : 0;
	return plan;
}
