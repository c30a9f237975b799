/* Turning field classes into nodes and fields, and finding the lengths and selectors that they name. */
#include "config.h"

#include "layout.h"

static const struct {
	const char *name;
	CtfScope scope;
	CtfRole role;
} named_roles[] = {
	{ "magic", CTF_PACKET_HEADER, CTF_ROLE_MAGIC },
	{ "stream_id", CTF_PACKET_HEADER, CTF_ROLE_STREAM_CLASS },
	{ "stream_instance_id", CTF_PACKET_HEADER, CTF_ROLE_STREAM },
	{ "packet_size", CTF_PACKET_CONTEXT, CTF_ROLE_PACKET_BITS },
	{ "content_size", CTF_PACKET_CONTEXT, CTF_ROLE_CONTENT_BITS },
	{ "timestamp_begin", CTF_PACKET_CONTEXT, CTF_ROLE_CLOCK },
	{ "timestamp_end", CTF_PACKET_CONTEXT, CTF_ROLE_END_CLOCK },
	{ "events_discarded", CTF_PACKET_CONTEXT, CTF_ROLE_DISCARDED },
	{ "packet_seq_num", CTF_PACKET_CONTEXT, CTF_ROLE_PACKET_NUMBER },
	{ "cpu_id", CTF_PACKET_CONTEXT, CTF_ROLE_CPU },
	{ "id", CTF_EVENT_HEADER, CTF_ROLE_EVENT_CLASS },
	{ "timestamp", CTF_EVENT_HEADER, CTF_ROLE_CLOCK },
};

static bool is_integer(const CtfNode *node)
{
	return node->kind <= CTF_VARINT;
}

static bool is_tsdl(const CtfBuilder *builder)
{
	return builder->metadata->major == 1;
}

static const char *without_underscore(const char *name)
{
	return name && *name == '_' ? name + 1 : name;
}

/* CTF 1.8 knows its special fields by name. CTF 2 marks them, but has no mark for the CPU. */
static unsigned find_roles(CtfBuilder *builder, const CtfNode *node)
{
	unsigned roles = node->class->roles;
	for (size_t i = 0; i < G_N_ELEMENTS(named_roles); i++)
		if (named_roles[i].scope == builder->scope &&
		    (is_tsdl(builder) || named_roles[i].role == CTF_ROLE_CPU) &&
		    (builder->scope == CTF_EVENT_HEADER || builder->n_structs == 1) &&
		    g_strcmp0(named_roles[i].name, without_underscore(node->name)) == 0)
			roles |= 1U << named_roles[i].role;
	if (node->class->clock && builder->scope == CTF_EVENT_HEADER)
		roles |= 1U << CTF_ROLE_CLOCK;
	if (roles & 1U << CTF_ROLE_CLOCK && (node->class->clock || !builder->clock))
		builder->clock = node->class->clock ? node->class->clock : "";
	return roles;
}

static bool give_slot(CtfBuilder *builder, CtfNode *node, GError **error)
{
	if (builder->n_slots > LTT_MAX_CTF_SLOTS)
		return ctf_fail_at(error, LTT_ERROR_LIMIT, builder->place,
				   "more header fields, lengths and selectors than the limit of %d",
				   LTT_MAX_CTF_SLOTS);
	node->slot = (uint16_t)builder->n_slots++;
	return true;
}

/* Locations. */

static CtfNode *find_member(CtfNode *parent, const char *name)
{
	for (uint32_t i = parent->n_members; i-- > 0;)
		if (g_strcmp0(parent->members[i].name, name) == 0)
			return &parent->members[i];
	return NULL;
}

/* A path that leads through a finished variant has a target in each of its options. */
static void follow(CtfNode *node, const char *const *path, guint length, GPtrArray *targets)
{
	if (!node)
		return;
	if (is_integer(node)) {
		if (length == 0)
			g_ptr_array_add(targets, node);
	} else if (node->kind == CTF_STRUCT) {
		if (length > 0)
			follow(find_member(node, *path), path + 1, length - 1, targets);
	} else if (node->kind == CTF_VARIANT && !node->class->ranges && length > 0 &&
		   find_member(node, *path)) {
		follow(find_member(node, *path), path + 1, length - 1, targets); // TSDL names the option
	} else if (node->is_open && node->n_members > 0) {
		follow(&node->members[node->n_members - 1], path, length, targets);
	} else if (node->kind == CTF_VARIANT) {
		for (uint32_t i = 0; i < node->n_members; i++)
			follow(&node->members[i], path, length, targets);
	}
}

/* CTF 2 starts at the struct around. TSDL tries the outer ones too, and then the earlier scopes. */
static CtfScope find_targets(CtfBuilder *builder, const CtfLocation *location, GPtrArray *targets)
{
	g_autofree const char **path = g_new(const char *, location->path->len + 1);
	guint length = 0;
	int64_t level = (int64_t)builder->n_structs - 1;
	for (guint i = 0; i < location->path->len; i++) {
		const char *name = g_array_index(location->path, const char *, i);
		if (name)
			path[length++] = name;
		else if (length > 0)
			length--;
		else
			level--;
	}
	if (location->origin != CTF_RELATIVE) {
		follow(builder->scopes[location->origin], path, length, targets);
		return location->origin;
	}
	for (; level >= 0 && targets->len == 0; level = is_tsdl(builder) ? level - 1 : -1)
		follow(builder->structs[level], path, length, targets);
	CtfScope scope = builder->scope;
	while (is_tsdl(builder) && targets->len == 0 && scope > 0)
		follow(builder->scopes[--scope], path, length, targets);
	return scope;
}

static const CtfNode *find_source(CtfBuilder *builder, CtfNode *node, GError **error)
{
	const CtfLocation *location = node->class->location;
	const GArray *path = location->path;
	const char *name = path->len ? g_array_index(path, const char *, path->len - 1) : NULL;
	g_autoptr(GPtrArray) targets = g_ptr_array_new();
	CtfScope scope = find_targets(builder, location, targets);
	if (!name || targets->len == 0) {
		ctf_fail_at(error, LTT_ERROR_INVALID, location->place, "no integer '%s' comes before this %s",
			    name ? name : "", node->kind == CTF_VARIANT ? "variant" : "sequence");
		return NULL;
	}
	CtfNode *first = targets->pdata[0];
	if (first->slot == CTF_NO_SLOT && !give_slot(builder, first, error))
		return NULL;
	for (guint i = 1; i < targets->len; i++) {
		CtfNode *other = targets->pdata[i];
		if (other->slot != CTF_NO_SLOT && other->slot != first->slot) {
			ctf_fail_at(error, LTT_ERROR_UNSUPPORTED, location->place,
				    "'%s' is named both in one option of a variant and in all", name);
			return NULL;
		}
		other->slot = first->slot;
	}
	node->source = first->slot;
	builder->earliest_source[builder->scope] = MIN(builder->earliest_source[builder->scope], scope);
	return first;
}

/* In TSDL an option is selected by the label of its name. Some tracers escape only one of the two. */
static bool match_labels(CtfBuilder *builder, CtfNode *variant, const CtfNode *tag, GError **error)
{
	const GArray *labels = tag->class->ranges;
	if (!labels)
		return ctf_fail_at(error, LTT_ERROR_INVALID, variant->class->location->place,
				   "the tag '%s' is no enum", tag->name);
	g_autoptr(GHashTable) options = g_hash_table_new(g_str_hash, g_str_equal);
	for (CtfNode *option = variant->members; option < variant->members + variant->n_members; option++)
		g_hash_table_insert(options, (char *)without_underscore(option->name), option);
	for (CtfNode *option = variant->members; option < variant->members + variant->n_members; option++)
		g_hash_table_insert(options, (char *)option->name, option);
	GArray *choices = g_array_new(false, false, sizeof(CtfRange));
	variant->choices = ltt_trace_own(builder->compiler->trace, choices, (GDestroyNotify)g_array_unref);
	builder->compiler->n_nodes += labels->len;
	for (guint i = 0; i < labels->len; i++) {
		CtfRange range = g_array_index(labels, CtfRange, i);
		const CtfNode *option = g_hash_table_lookup(options, range.label);
		if (!option && !(option = g_hash_table_lookup(options, without_underscore(range.label))))
			continue;
		range.option = (uint32_t)(option - variant->members);
		g_array_append_val(choices, range);
	}
	return true;
}

/* Fields. */

static LttLabels *labels_of(LttTrace *trace, CtfClass *class)
{
	if (class->labels)
		return class->labels;
	class->labels = ltt_labels_new(trace, class->is_signed);
	for (guint i = class->ranges->len; i-- > 0;) { // of labels that overlap, show the first
		const CtfRange *range = &g_array_index(class->ranges, CtfRange, i);
		ltt_labels_add(class->labels, (int64_t)range->low, (int64_t)range->high, range->label);
	}
	return class->labels;
}

static LttField *new_field(const CtfBuilder *builder, const CtfNode *node, CtfClass *class)
{
	static const LttKind kinds[] = {
		[CTF_INTEGER] = LTT_KIND_INTEGER, [CTF_BOOLEAN] = LTT_KIND_INTEGER,
		[CTF_VARINT] = LTT_KIND_INTEGER,  [CTF_FLOAT] = LTT_KIND_FLOAT,
		[CTF_STRING] = LTT_KIND_STRING,	  [CTF_TEXT] = LTT_KIND_STRING,
		[CTF_ARRAY] = LTT_KIND_ARRAY,	  [CTF_STRUCT] = LTT_KIND_STRUCT,
		[CTF_VARIANT] = LTT_KIND_VARIANT,
	};
	LttTrace *trace = builder->compiler->trace;
	const char *name = is_tsdl(builder) ? without_underscore(node->name) : node->name;
	LttField *field = ltt_field_new(trace, name, kinds[class->kind]);
	field->display = class->display;
	field->is_signed = class->is_signed;
	field->length = class->length;
	field->layout->swap = node->is_big_endian != LTT_HOST_IS_BIG_ENDIAN;
	if (class->kind <= CTF_FLOAT)
		field->bits = class->kind != CTF_FLOAT ? class->bits : class->bits <= 32 ? 32 : 64;
	if (class->kind == CTF_ARRAY && class->location)
		field->kind = LTT_KIND_SEQUENCE;
	if (is_integer(node) && class->ranges) {
		field->kind = LTT_KIND_ENUM;
		field->layout->labels = labels_of(trace, class);
	}
	return field;
}

/* Nodes. */

/* A size that no event could have counts as varying, and fails when it is walked. */
static uint32_t size_of(const CtfNode *node)
{
	uint64_t size = 0;
	if (node->source != CTF_NO_SLOT || node->kind == CTF_VARINT || node->kind == CTF_STRING)
		return CTF_VARIES;
	if (node->kind <= CTF_FLOAT)
		return node->class->bits;
	if (node->kind == CTF_TEXT) // wider units are converted when they are passed
		size = node->class->bits == 8 ? (uint64_t)node->length * 8 : CTF_VARIES;
	for (const CtfNode *member = node->members; member != node->members + node->n_members; member++) {
		if (member->size == CTF_VARIES)
			return CTF_VARIES;
		if (node->kind == CTF_STRUCT)
			size = ltt_align_up(size, member->align_mask + 1) + member->size;
		else if (node->length > 0)
			size = (node->length - 1) * ltt_align_up(member->size, member->align_mask + 1) +
			       member->size;
	}
	return size <= (uint64_t)LTT_MAX_RECORD * 8 ? (uint32_t)size : CTF_VARIES;
}

static bool build_node(CtfBuilder *builder, CtfNode *node, const CtfMember *member, LttField *parent,
		       GError **error);

static bool build_members(CtfBuilder *builder, CtfNode *node, LttField *parent, GError **error)
{
	const GArray *members = node->class->members;
	node->members = ltt_trace_alloc(builder->compiler->trace, MAX(members->len, 1) * sizeof(CtfNode));
	node->is_open = true;
	if (node->kind == CTF_STRUCT)
		builder->structs[builder->n_structs++] = node;
	while (node->n_members < members->len) {
		uint32_t i = node->n_members++;
		if (!build_node(builder, &node->members[i], &g_array_index(members, CtfMember, i), parent,
				error))
			return false;
	}
	builder->n_structs -= node->kind == CTF_STRUCT;
	node->is_open = false;
	return true;
}

static CtfNode describe(const CtfBuilder *builder, const CtfClass *class, const char *name)
{
	CtfOrder order = class->order == CTF_ORDER_OF_TRACE ? builder->metadata->order : class->order;
	return (CtfNode){
		.kind = class->kind,
		.align_mask = class->align - 1,
		.length = class->length,
		.is_big_endian = order == CTF_BIG_ENDIAN,
		.is_signed = class->is_signed,
		.is_plain = class->kind == CTF_INTEGER && !class->is_reversed,
		.name = name,
		.class = class,
		.choices = class->ranges,
		.offset = CTF_VARIES,
	};
}

static bool build_node(CtfBuilder *builder, CtfNode *node, const CtfMember *member, LttField *parent,
		       GError **error)
{
	CtfClass *class = member->class;
	if (++builder->compiler->n_nodes > LTT_MAX_FIELDS)
		return ctf_fail_at(error, LTT_ERROR_LIMIT, builder->place, "more fields than the limit of %d",
				   LTT_MAX_FIELDS);
	*node = describe(builder, class, member->name);
	if (parent) {
		node->field =
			ltt_field_add(builder->compiler->trace, parent, new_field(builder, node, class));
	} else if (is_integer(node) && node->name) {
		// Any event class may name this field, and they are compiled later.
		node->roles = (uint16_t)find_roles(builder, node);
		if (!give_slot(builder, node, error))
			return false;
	}
	const CtfNode *source = NULL;
	if (class->location && !(source = find_source(builder, node, error)))
		return false;
	if (class->members && !build_members(builder, node, node->field, error))
		return false;
	node->size = size_of(node);
	return node->kind != CTF_VARIANT || node->choices || !source ||
	       match_labels(builder, node, source, error);
}

bool ctf_build_scope(CtfBuilder *builder, CtfScope scope, const CtfClass *class, LttField *parent,
		     GError **error)
{
	builder->scope = builder->earliest_source[scope] = scope;
	builder->scopes[scope] = NULL;
	if (!class)
		return true;
	CtfNode *node = builder->scopes[scope] = ltt_trace_alloc(builder->compiler->trace, sizeof *node);
	*node = describe(builder, class, NULL);
	if (!build_members(builder, node, parent, error))
		return false;
	node->size = size_of(node);
	return true;
}
