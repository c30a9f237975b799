/* An event type for each format of the file. */
#include "config.h"

#include <ltt/formats/tracedat/tracedat.h>

static bool decode(const LttEvent *event, const LttField *scope, LttValues *values)
{
	return ltt_kernel_fields_decode(scope->members, scope->n_members, event->data, event->size, values);
}

static bool read_field(const LttEvent *event, const LttField *field, LttValue *value)
{
	return ltt_kernel_field_read(field, event->data, event->size, value);
}

static bool print(const LttEvent *event, GString *text)
{
	return ltt_kernel_format_print(event->type->layout, event->data, event->size, text);
}

/* A bprint has one field more, its text. A value must live as long as its event, so the text is made when
 * the event is read, and kept right after a copy of its payload. */
static bool decode_bprint(const LttEvent *event, const LttField *scope, LttValues *values)
{
	uint32_t last = scope->n_members - 1;
	if (!ltt_kernel_fields_decode(scope->members, last, event->data, event->size, values))
		return false;
	LttValue *value = ltt_values_add(values, scope->members[last]);
	if (value) {
		value->text = (const char *)event->data + event->size;
		value->length = (uint32_t)strlen(value->text);
	}
	return value;
}

void ltt_dat_add_texts(const Dat *dat, LttBatch *batch)
{
	g_autoptr(GString) text = NULL;
	for (uint32_t i = 0; dat->bprint && i < batch->n_events; i++) {
		LttEvent *event = &batch->events[i];
		if (LTT_LIKELY(event->type != dat->bprint))
			continue;
		text = text ? g_string_truncate(text, 0) : g_string_new(NULL);
		ltt_kernel_format_printk(event->type->layout, event->data, event->size, text);
		uint8_t *copy = ltt_batch_extend(batch, event->size + text->len + 1);
		memcpy(copy, event->data, event->size);
		memcpy(copy + event->size, text->str, text->len + 1);
		event->data = copy;
	}
}

static bool is_bprint(const LttKernelFormat *format)
{
	return strcmp(format->system, "ftrace") == 0 && strcmp(format->name, "bprint") == 0;
}

static bool add_type(Dat *dat, const LttKernelFormat *format, GError **error)
{
	static const LttDecoder decoder = { .decode = decode, .read = read_field, .print = print };
	static const LttDecoder bprint_decoder = { .decode = decode_bprint,
						   .read = read_field,
						   .print = print };
	LttEventType *type = ltt_event_type_new(dat->trace, format->system, format->name);
	type->decoder = &decoder;
	type->layout = (void *)format;
	ltt_kernel_format_add_fields(format, type);
	if (is_bprint(format) && !dat->bprint) {
		ltt_field_add(dat->trace, type->fields, ltt_field_new(dat->trace, "text", LTT_KIND_STRING));
		type->decoder = &bprint_decoder;
		dat->bprint = type;
	}
	if (!ltt_trace_add_type(dat->trace, type, error))
		return false;
	dat->types[format->id].pid_offset = format->pid_offset;
	g_atomic_pointer_set(&dat->types[format->id].type, type);
	return true;
}

/* A file describes every event of its kernel, so most of the memory of many small traces would be types. */
bool ltt_dat_add_types(Dat *dat, GError **error)
{
	dat->n_types = dat->kernel->formats->len;
	dat->types = ltt_trace_alloc(dat->trace, dat->n_types * sizeof(DatType));
	g_mutex_init(&dat->types_lock);
	ltt_trace_own(dat->trace, &dat->types_lock, (GDestroyNotify)g_mutex_clear);
	dat->trace->has_late_types = ltt_trace_should_defer_types(dat->trace);
	for (uint32_t id = 0; id < dat->n_types; id++) {
		const LttKernelFormat *format = ltt_kernel_events_find(dat->kernel, id);
		if (format && (!dat->trace->has_late_types || is_bprint(format)) &&
		    !add_type(dat, format, error))
			return false;
	}
	return true;
}

const LttEventType *ltt_dat_add_late_type(const Dat *dat, uint32_t id)
{
	const LttKernelFormat *format = ltt_kernel_events_find(dat->kernel, id);
	if (!format)
		return NULL;
	DatType *entry = &dat->types[id];
	g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&((Dat *)dat)->types_lock);
	if (!entry->type && !entry->has_failed)
		entry->has_failed = !add_type((Dat *)dat, format, NULL);
	return entry->type;
}
