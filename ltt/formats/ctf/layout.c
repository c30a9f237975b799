/* Compiling the streams and events that a metadata file declares. */
#include "config.h"

#include "walk.h"

enum {
	SMALL_IDS = 1 << 16,
	/* A session with buffers for each process declares the same events over and over. Past this many, an
	 * event class is compiled when it occurs. */
	EAGER_TYPES = 8192,
};

typedef struct {
	GSList *classes;	      // several only in faulty metadata
	const CtfEventLayout *layout; // NULL until it is compiled
} Declaration;

static const CtfClock NS_FROM_ZERO = { .counts_ns = true };

static void declaration_free(void *declaration)
{
	g_slist_free(((Declaration *)declaration)->classes);
	g_free(declaration);
}

static GHashTable *new_id_table(LttTrace *trace, GDestroyNotify free_value)
{
	return ltt_trace_own(trace, g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_value),
			     (GDestroyNotify)g_hash_table_unref);
}

static CtfBuilder new_builder(const CtfLayout *layout, uint32_t n_slots, CtfPlace place)
{
	return (CtfBuilder){
		layout->compiler, layout->metadata, { layout->packet_header }, n_slots, .place = place
	};
}

static LttEventType *new_type(LttTrace *trace, const CtfEventClass *class)
{
	g_autofree char *name =
		class->name ? g_strdup(class->name) : g_strdup_printf("event_%" PRIu64, class->id);
	const char *colon = strchr(name, ':');
	g_autofree char *provider = g_strndup(name, colon ? (size_t)(colon - name) : 0);
	return ltt_event_type_new(trace, provider, name);
}

static const LttField *find_thread_name(const LttField *context)
{
	for (uint32_t i = 0; context && i < context->n_members; i++)
		if (context->members[i]->kind == LTT_KIND_STRING &&
		    g_str_equal(context->members[i]->name, "procname"))
			return context->members[i];
	return NULL;
}

static CtfEventLayout *compile_event(const CtfStreamLayout *stream, const CtfEventClass *class,
				     GError **error)
{
	CtfCompiler *compiler = stream->layout->compiler;
	CtfBuilder builder = new_builder(stream->layout, stream->n_slots, class->place);
	builder.scopes[CTF_PACKET_CONTEXT] = stream->packet_context;
	builder.scopes[CTF_EVENT_HEADER] = stream->header;
	LttEventType *type = new_type(compiler->trace, class);
	LttField *context = ltt_field_new(compiler->trace, NULL, LTT_KIND_STRUCT);
	if (!ctf_build_scope(&builder, CTF_COMMON_CONTEXT, stream->class->context, context, error) ||
	    !ctf_build_scope(&builder, CTF_OWN_CONTEXT, class->context, context, error) ||
	    !ctf_build_scope(&builder, CTF_PAYLOAD, class->payload, type->fields, error))
		return NULL;

	CtfEventLayout *event = ltt_trace_alloc(compiler->trace, sizeof *event);
	event->type = type;
	event->stream = stream;
	ctf_plan_event(event, &builder);
	type->context = context->n_members > 0 ? context : NULL;
	type->comm = find_thread_name(type->context);
	type->decoder = &ctf_decoder;
	type->layout = event;
	compiler->n_types++;
	return ltt_trace_add_type(compiler->trace, type, error) ? event : NULL;
}

static const CtfEventLayout *compile_declaration(const CtfStreamLayout *stream,
						 const Declaration *declaration, GError **error)
{
	const CtfEventLayout *previous = NULL;
	for (const GSList *link = declaration->classes; link; link = link->next) {
		CtfEventLayout *event = compile_event(stream, link->data, error);
		if (!event)
			return NULL;
		event->rival = previous;
		previous = event;
	}
	return previous;
}

const CtfEventLayout *ctf_layout_find_event(const CtfStreamLayout *stream, uint64_t id, GError **error)
{
	Declaration *declaration = g_hash_table_lookup(stream->events, &id);
	if (!declaration) {
		g_set_error(error, LTT_ERROR, LTT_ERROR_INVALID, "the metadata has no event of id %" PRIu64,
			    id);
		return NULL;
	}
	g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&stream->layout->compiler->lock);
	if (!declaration->layout)
		declaration->layout = compile_declaration(stream, declaration, error);
	if (id < stream->n_small_ids)
		g_atomic_pointer_set(&stream->by_small_id[id], declaration->layout);
	return declaration->layout;
}

/* A field of CTF 1.8 that has a time's name but names no clock counts on the first one, or else in ns. */
static bool find_clock(CtfStreamLayout *stream, const CtfBuilder *builder, GError **error)
{
	const GArray *clocks = builder->metadata->clocks;
	const char *name = stream->class->clock ? stream->class->clock : builder->clock;
	if (!builder->clock)
		return true;
	for (guint i = 0; !stream->clock && i < clocks->len; i++)
		if (!*name || g_str_equal(g_array_index(clocks, CtfClock, i).name, name))
			stream->clock = &g_array_index(clocks, CtfClock, i);
	if (!stream->clock && !*name)
		stream->clock = &NS_FROM_ZERO;
	return stream->clock ||
	       ctf_fail_at(error, LTT_ERROR_INVALID, builder->place, "no clock is named '%s'", name);
}

static bool add_stream(CtfLayout *layout, const CtfStreamClass *class, uint32_t n_slots, GError **error)
{
	LttTrace *trace = layout->compiler->trace;
	CtfStreamLayout *stream = ltt_trace_alloc(trace, sizeof *stream);
	*stream = (CtfStreamLayout){ class, layout, .events = new_id_table(trace, declaration_free) };
	if (!g_hash_table_insert(layout->streams, (void *)&class->id, stream))
		return ctf_fail_at(error, LTT_ERROR_INVALID, class->place,
				   "a second stream has the id %" PRIu64, class->id);
	layout->implied_id = g_hash_table_size(layout->streams) == 1 ? class->id : 0;

	CtfBuilder builder = new_builder(layout, n_slots, class->place);
	if (!ctf_build_scope(&builder, CTF_PACKET_CONTEXT, class->packet_context, NULL, error))
		return false;
	layout->n_packet_slots = MAX(layout->n_packet_slots, builder.n_slots);
	if (!ctf_build_scope(&builder, CTF_EVENT_HEADER, class->header, NULL, error))
		return false;
	stream->packet_context = builder.scopes[CTF_PACKET_CONTEXT];
	stream->header = builder.scopes[CTF_EVENT_HEADER];
	stream->short_header = ctf_plan_header(stream->header);
	stream->n_slots = builder.n_slots;
	return find_clock(stream, &builder, error);
}

static CtfStreamLayout *stream_of(const CtfLayout *layout, const CtfEventClass *class)
{
	return g_hash_table_lookup(layout->streams,
				   class->names_stream ? &class->stream_id : &layout->implied_id);
}

static bool declare_event(CtfLayout *layout, const CtfEventClass *class, GError **error)
{
	CtfStreamLayout *stream = stream_of(layout, class);
	if (!stream)
		return ctf_fail_at(error, LTT_ERROR_INVALID, class->place, "no stream has the id %" PRIu64,
				   class->stream_id);
	Declaration *declaration = g_hash_table_lookup(stream->events, &class->id);
	if (declaration) {
		LttTrace *trace = layout->compiler->trace;
		ltt_trace_notice(trace, LTT_NOTICE_DAMAGE, ltt_trace_intern(trace, layout->metadata->path),
				 "line %u, column %u: a second event of its stream has the id %" PRIu64
				 "; events with that id are skipped",
				 class->place.line, class->place.column, class->id);
	} else {
		declaration = g_new0(Declaration, 1);
		g_hash_table_insert(stream->events, (void *)&class->id, declaration);
	}
	declaration->classes = g_slist_prepend(declaration->classes, (void *)class);
	stream->implied_id = g_hash_table_size(stream->events) == 1 ? class->id : 0;
	return true;
}

/* The table holds the ids that are dense enough, so that its size follows that of the metadata. */
static void make_id_table(void *id G_GNUC_UNUSED, void *value, void *trace)
{
	CtfStreamLayout *stream = value;
	stream->n_small_ids = MIN(g_hash_table_size(stream->events) * 8 + 256, SMALL_IDS);
	stream->by_small_id = ltt_trace_alloc(trace, stream->n_small_ids * sizeof(CtfEventLayout *));
}

static bool compile(CtfLayout *layout, GError **error)
{
	const CtfMetadata *metadata = layout->metadata;
	CtfBuilder builder = new_builder(layout, CTF_NO_SLOT + 1, (CtfPlace){ 1, 1 });
	if (!ctf_build_scope(&builder, CTF_PACKET_HEADER, metadata->packet_header, NULL, error))
		return false;
	const CtfNode *header = layout->packet_header = builder.scopes[CTF_PACKET_HEADER];
	layout->has_magic = header && header->n_members > 0 && header->members->size == 32 &&
			    header->members->roles & 1U << CTF_ROLE_MAGIC;
	layout->magic_is_big_endian = layout->has_magic && header->members->is_big_endian;

	for (guint i = 0; i < metadata->streams->len; i++)
		if (!add_stream(layout, &g_array_index(metadata->streams, CtfStreamClass, i), builder.n_slots,
				error))
			return false;
	for (guint i = 0; i < metadata->events->len; i++)
		if (!declare_event(layout, &g_array_index(metadata->events, CtfEventClass, i), error))
			return false;
	g_hash_table_foreach(layout->streams, make_id_table, layout->compiler->trace);
	for (guint i = 0; i < metadata->events->len; i++) {
		if (layout->compiler->n_types >= EAGER_TYPES) {
			layout->compiler->trace->has_late_types = true;
			break;
		}
		const CtfEventClass *class = &g_array_index(metadata->events, CtfEventClass, i);
		if (!ctf_layout_find_event(stream_of(layout, class), class->id, error))
			return false;
	}
	return true;
}

CtfLayout *ctf_layout_new(CtfCompiler *compiler, const CtfMetadata *metadata, GError **error)
{
	CtfLayout *layout = ltt_trace_alloc(compiler->trace, sizeof *layout);
	*layout = (CtfLayout){ metadata, compiler, .streams = new_id_table(compiler->trace, NULL) };
	if (compile(layout, error))
		return layout;
	g_prefix_error(error, "%s: ", metadata->path);
	return NULL;
}
