/* Module perfetto: writes any trace, or a window of it, for ui.perfetto.dev. */
#include "export.h"

enum {
	PACKET_SYSTEM_INFO = 45,
	SYSTEM_UTSNAME = 1,
	UTSNAME_SYSTEM = 1,
	UTSNAME_RELEASE = 3,
	UTSNAME_MACHINE = 4
};

/* The release decides how the states in switches are numbered, so an old kernel's cannot be given. */
static const char *release_of(const LttTrace *trace)
{
	const char *release = trace ? ltt_trace_property(trace, "kernel") : NULL;
	return release && g_ascii_strtoull(release, NULL, 10) >= 5 ? release : "5.0.0";
}

static void write_system(const Export *export)
{
	const LttTrace *trace = ltt_reader_trace(lttv_reader(export->context), 0);
	GString *packet = begin_packet(export);
	put_int(packet, PACKET_FLAGS, SEQUENCE_STARTS);
	size_t system = begin_message(packet, PACKET_SYSTEM_INFO),
	       utsname = begin_message(packet, SYSTEM_UTSNAME);
	put_string(packet, UTSNAME_SYSTEM, "Linux");
	put_string(packet, UTSNAME_RELEASE, release_of(trace));
	put_string(packet, UTSNAME_MACHINE, trace ? ltt_trace_property(trace, "arch") : NULL);
	end_message(packet, utsname);
	end_message(packet, system);
	write_packet(export);
}

static bool export_end(void *data, G_GNUC_UNUSED LttvContext *context, G_GNUC_UNUSED GError **error)
{
	sched_finish(data);
	ftrace_finish(data);
	items_finish(data);
	events_finish(data);
	return true;
}

static bool export_start(void *data, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	Export *export = data;
	export->context = context;
	export->state = lttv_state_get(context);
	export->out = lttv_output(context);
	export->packet = g_string_new(NULL);
	export->described = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	lttv_window(context, &export->window_begin, &export->window_end);
	lttv_warn_of_clock_units(context);
	threads_start(export);
	ftrace_start(export);
	sched_start(export);
	items_start(export);
	samples_start(export);
	events_start(export);
	lttv_tracks_subscribe(context, items_offer, export_end, export);
	write_system(export);
	return true;
}

static void export_bind(void *data, LttvContext *context, const LttEventType *type)
{
	sched_bind(data, type);
	if (!type->is_side_band)
		lttv_add_hook(context, type, LTTV_PRIORITY_DEFAULT + 1, events_add, data);
}

static void export_clear(void *data)
{
	Export *export = data;
	if (!export->context)
		return;
	g_string_free(export->packet, true);
	g_hash_table_unref(export->shown_pids);
	g_hash_table_unref(export->used_tids);
	g_ptr_array_unref(export->cpus);
	g_hash_table_unref(export->kernel_symbols);
	g_hash_table_unref(export->profiles);
	for (uint32_t i = 0; i < export->n_inputs; i++)
		g_string_free(export->inputs[i].held_events, true);
	g_hash_table_unref(export->described);
	g_hash_table_unref(export->held);
	g_hash_table_unref(export->rows);
	ltt_values_free(export->values);
}

LTTV_MODULE(perfetto, .summary = "Write the trace for ui.perfetto.dev",
	    .needs = LTTV_NEEDS("state", "symbols"),
	    .options = LTTV_OPTIONS({ "with-events", LTTV_OPTION_FLAG, offsetof(Export, with_events),
				      "Also show every event, with its fields, as an instant",
				      .example = "--with-events" }),
	    .state_size = sizeof(Export), .writes = LTTV_WRITES_DOCUMENT, .start = export_start,
	    .bind = export_bind, .clear = export_clear);
