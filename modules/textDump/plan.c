/* Works out, once, the text that depends only on an event's type or stream. */
#include "dump.h"

static const LttvLineStyle usual_line_style = { .no_name = "UNNAMED", .no_brand = "UNBRANDED" };

static Piece piece_new(LttvContext *context, const Dump *dump, const char *before, const char *text,
		       const char *after)
{
	char *start = lttv_alloc(context, strlen(before) + LTTV_ESCAPE_GROWTH * strlen(text) + strlen(after) +
						  PIECE_BLOCK);
	char *at = lttv_put_bytes(start, before, strlen(before));
	at = lttv_put_escaped(at, text, strlen(text),
			      dump->style == STYLE_JSON ? LTTV_ESCAPE_JSON : LTTV_ESCAPE_TERMINAL);
	return (Piece){ start, (size_t)(lttv_put_bytes(at, after, strlen(after)) - start) };
}

static Piece label_new(LttvContext *context, const Plan *plan, const LttField *field, const char *separator)
{
	const Dump *dump = plan->dump;
	if (!field->name ||
	    (dump->style == STYLE_LTT && !dump->has_field_names && !plan->line_style->has_field_names))
		return piece_new(context, dump, separator, "", "");
	if (dump->style != STYLE_JSON)
		return piece_new(context, dump, separator, field->name,
				 dump->style == STYLE_SHORT ? "=" : " = ");
	g_autofree char *before = g_strconcat(separator, "\"", NULL);
	return piece_new(context, dump, before, field->name, "\":");
}

static Show choose_show(Style style, const LttField *field, const Conversion *conversion)
{
	if (field->kind == LTT_KIND_STRING)
		return SHOW_STRING;
	if (conversion && conversion_is_usual_hex(conversion, field))
		return SHOW_HEX_OR_ZERO;
	if (field->kind > LTT_KIND_ENUM || conversion || field->display == LTT_DISPLAY_BOOLEAN)
		return SHOW_OTHER;
	if (style != STYLE_JSON && (field->kind == LTT_KIND_ENUM || field->display != LTT_DISPLAY_DECIMAL))
		return field->kind == LTT_KIND_INTEGER && field->display == LTT_DISPLAY_HEX ? SHOW_HEX
											    : SHOW_OTHER;
	return field->is_signed ? SHOW_SIGNED : SHOW_UNSIGNED;
}

/* What stands before, between and after the parts of @parent. */
static const char *mark_of(const Plan *plan, const LttField *parent, unsigned which)
{
	static const char *const marks[][2][3] = {
		[STYLE_LTT] = { { "{ ", ", ", " }" }, { "{ ", ", ", " }" } },
		[STYLE_SHORT] = { { "[", ",", "]" }, { "{", " ", "}" } },
		[STYLE_JSON] = { { "[", ",", "]" }, { "{", ",", "}" } },
	};
	const Conversion *conversion = plan->fields[parent->index].conversion;
	return conversion ? conversion_text(conversion, which)
			  : marks[plan->dump->style][parent->kind == LTT_KIND_STRUCT][which];
}

static void plan_members(LttvContext *context, Plan *plan, const LttField *parent)
{
	if (!parent || parent->kind < LTT_KIND_ARRAY)
		return;
	Style style = plan->dump->style;
	FieldPlan *whole = &plan->fields[parent->index];
	whole->opening = piece_new(context, plan->dump, mark_of(plan, parent, 0), "", "");
	whole->closing = piece_new(context, plan->dump, mark_of(plan, parent, 2), "", "");
	whole->space = PIECE_BLOCK;
	for (uint32_t i = 0; i < parent->n_members; i++) {
		const LttField *field = parent->members[i];
		FieldPlan *planned = &plan->fields[field->index];
		planned->labels[0] = label_new(context, plan, field, "");
		planned->labels[1] = label_new(context, plan, field, mark_of(plan, parent, 1));
		planned->conversion = style == STYLE_JSON ? NULL : conversion_new(context, field);
		planned->show = field == plan->symbol_field ? SHOW_OTHER
							    : choose_show(style, field, planned->conversion);
		whole->space += planned->labels[1].length + LTTV_NUMBER_ROOM;
		plan_members(context, plan, field);
	}
}

static PlainContext find_plain_context(const Plan *plan)
{
	const LttField *context = plan->type->context;
	const PlainContext none = { .least_size = UINT32_MAX };
	int64_t begin = INT32_MAX, end = INT32_MIN;
	for (uint32_t i = 0; context && i < context->n_members; i++) {
		const LttField *field = context->members[i];
		const LttShortcut *shortcut = &field->shortcut;
		uint32_t size = shortcut->int_end != UINT32_MAX	   ? field->bits / 8
				: shortcut->text_end != UINT32_MAX ? field->length
								   : 0;
		if (size == 0 || plan->fields[field->index].show == SHOW_OTHER ||
		    plan->fields[field->index].conversion)
			return none;
		begin = MIN(begin, shortcut->offset);
		end = MAX(end, (int64_t)shortcut->offset + size);
	}
	if (begin > end || end - begin > LONGEST_PLAIN_CONTEXT)
		return none;
	return (PlainContext){ (int32_t)begin, (uint32_t)(end - begin), (uint32_t)MAX(end, 0),
			       2 * plan->fields[context->index].space +
				       (LTTV_ESCAPE_GROWTH + 2) * (size_t)LONGEST_PLAIN_CONTEXT };
}

static const Piece *plan_labels(const Plan *plan, LttvContext *context, const LttField *field)
{
	if (field->kind != LTT_KIND_ENUM || field->display == LTT_DISPLAY_BOOLEAN ||
	    plan->fields[field->index].conversion || field == plan->symbol_field)
		return NULL;
	Piece *labels = lttv_alloc(context, PLANNED_LABELS * sizeof *labels);
	for (int value = 0; value < PLANNED_LABELS; value++)
		if (ltt_field_label(field, value))
			labels[value] = piece_new(context, plan->dump, "", ltt_field_label(field, value), "");
	return labels;
}

static FlatFields flatten_fields(const Plan *plan, LttvContext *context)
{
	const LttField *scope = plan->type->fields;
	FlatField *fields = lttv_alloc(context, scope->n_members * sizeof *fields);
	FlatFields flat = { fields, fields + scope->n_members, ltt_scope_flat_size(scope),
			    plan->fields[scope->index].space };
	for (uint32_t i = 0; i < scope->n_members; i++) {
		const LttField *field = scope->members[i];
		const FieldPlan *planned = &plan->fields[field->index];
		Piece label = planned->labels[i > 0];
		fields[i] = (FlatField){ .shortcut = field->shortcut,
					 field,
					 plan_labels(plan, context, field),
					 (uint32_t)label.length,
					 planned->show };
		memcpy(fields[i].label, label.text, PIECE_BLOCK);
		if (label.length > PIECE_BLOCK || (field->kind != LTT_KIND_STRING && !field->shortcut.mask))
			flat.least_size = UINT32_MAX;
	}
	return flat;
}

void plan_type(Plan *plan, LttvContext *context)
{
	const Dump *dump = plan->dump;
	const LttEventType *type = plan->type;
	const LttvMeaning *meaning = lttv_state_meaning(dump->state, type);
	plan->line_style = meaning->style ? meaning->style : &usual_line_style;
	if (dump->style == STYLE_LTT && plan->line_style->has_symbols &&
	    (meaning->mode == LTTV_MODE_SYSCALL || meaning->mode == LTTV_MODE_SOFTIRQ))
		plan->symbol_field = meaning->number;
	if (dump->style == STYLE_JSON)
		plan->name = piece_new(context, dump, ",\"event\":\"", type->name, "\"");
	else
		plan->name = piece_new(context, dump, "", type->name, dump->style == STYLE_LTT ? ": " : ":");
	plan->fields = lttv_alloc(context, type->n_fields * sizeof(FieldPlan));
	plan_members(context, plan, type->fields);
	plan_members(context, plan, type->context);
	plan->flat = flatten_fields(plan, context);
	plan->context = find_plain_context(plan);
}

static Piece stream_piece(const Dump *dump, LttvContext *context, const LttStream *stream)
{
	const LttTrace *trace = stream->trace;
	uint32_t number;
	bool is_one_of_several = lttv_trace_number(context, trace, &number);
	if (dump->style == STYLE_LTT) {
		g_autofree char *path = g_strconcat(trace->absolute_path, "/", stream->name, NULL);
		return piece_new(context, dump, " (", path, "");
	}
	if (dump->style == STYLE_JSON) {
		g_autofree char *before = g_strdup_printf(",\"trace\":%u,\"stream\":\"", number);
		return piece_new(context, dump, before, stream->name, "\",\"cpu\":");
	}
	g_autofree char *mark = g_strdup_printf(" #%u", number);
	return piece_new(context, dump, is_one_of_several ? mark : "", "", "");
}

void plan_streams(Dump *dump, LttvContext *context)
{
	const LttReader *reader = lttv_reader(context);
	uint32_t n = 0;
	while (ltt_reader_stream(reader, n))
		n++;
	dump->streams = lttv_alloc(context, n * sizeof(Piece));
	for (uint32_t i = 0; i < n; i++)
		dump->streams[i] = stream_piece(dump, context, ltt_reader_stream(reader, i));
	for (LttvMode mode = 0; mode < LTTV_N_MODES; mode++)
		dump->modes[mode] = dump->style == STYLE_JSON
					    ? piece_new(context, dump, ",\"mode\":\"", lttv_mode_name(mode),
							"\",\"fields\":{")
					    : piece_new(context, dump, "", lttv_mode_name(mode), "");
}
