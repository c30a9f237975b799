/* From the text of an event's format to a description of its fields. libtraceevent does the parsing. */
#include "config.h"

#include <ltt/kernel-format.h>

const LttKernelField *ltt_kernel_format_field(const LttKernelFormat *format, const char *name)
{
	for (uint32_t i = 0; i < format->n_fields; i++)
		if (strcmp(format->fields[i].name, name) == 0)
			return &format->fields[i];
	return NULL;
}

unsigned ltt_kernel_type_size(const char *name, unsigned long_size)
{
	static const struct {
		const char *word;
		unsigned size; // 0: a long
	} types[] = { { "*", 0 },	 { "long long", 8 }, { "long", 0 },    { "size_t", 0 },
		      { "intptr_t", 0 }, { "cpumask_t", 0 }, { "64", 8 },      { "32", 4 },
		      { "16", 2 },	 { "short", 2 },     { "8", 1 },       { "char", 1 },
		      { "int", 4 },	 { "pid_t", 4 },     { "unsigned", 4 } };
	for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
		if (strstr(name, types[i].word))
			return types[i].size ? types[i].size : long_size;
	return 0;
}

#ifdef HAVE_TRACEEVENT
#include <event-parse.h>

/* The formats of the tracer's own events do not tell all. */
static const struct {
	const char *event, *field;
	const char *named_as; // the field that is added for what lies at its address
} addresses[] = {
	{ "function", "ip", "symbol" },
	{ "function", "parent_ip", "parent_symbol" },
	{ "funcgraph_entry", "func", "symbol" },
	{ "funcgraph_exit", "func", "symbol" },
	{ "kernel_stack", "caller", "symbols" },
	{ "print", "ip", "symbol" },
	{ "bprint", "ip", "symbol" },
	{ "bputs", "ip", "symbol" },
	{ "bputs", "str", "text" },
};

static bool is_number_size(uint32_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/* Where the format gives no count, only the C type tells the size of an element. */
static unsigned element_size(const struct tep_format_field *field, unsigned long_size)
{
	unsigned size = (unsigned)field->size, count = field->arraylen;
	if (!(field->flags & TEP_FIELD_IS_DYNAMIC) && count > 0 && size % count == 0 &&
	    is_number_size(size / count))
		return size / count;
	g_autofree char *type = g_strndup(field->type, strcspn(field->type, "["));
	return MAX(1, ltt_kernel_type_size(type, long_size));
}

static bool is_char(const char *type)
{
	return strstr(type, "char") && !strstr(type, "unsigned") && !strchr(type, '*');
}

static bool is_address(const struct tep_format_field *field)
{
	static const char *const names[] = { "ip",	     "parent_ip",      "func",
					     "caller",	     "call_site",      "__probe_ip",
					     "__probe_func", "__probe_ret_ip", NULL };
	return strchr(field->type, '*') ||
	       (strstr(field->type, "long") && g_strv_contains(names, field->name));
}

static LttKernelExtent field_extent(const struct tep_format_field *field)
{
	// A synthetic event pads every field to 8 bytes.
	if ((field->size == 4 || field->size == 8) && g_str_has_prefix(field->type, "__data_loc"))
		return LTT_KERNEL_DATA_LOC;
	if (field->size == 4 && g_str_has_prefix(field->type, "__rel_loc"))
		return LTT_KERNEL_REL_LOC;
	// A stack is declared with 8 entries, and has any number.
	bool is_stack = strcmp(field->name, "caller") == 0 && strcmp(field->event->name, "kernel_stack") == 0;
	return field->size == 0 || is_stack ? LTT_KERNEL_REST : LTT_KERNEL_FIXED;
}

static LttKernelField describe_field(const LttKernelEvents *kernel, const struct tep_format_field *from)
{
	LttKernelField field = { .name = ltt_trace_intern(kernel->trace, from->name),
				 .offset = (uint32_t)from->offset,
				 .size = (uint32_t)from->size,
				 .extent = field_extent(from),
				 .is_signed = from->flags & TEP_FIELD_IS_SIGNED,
				 .is_address = is_address(from),
				 .swap = kernel->swap };
	if (field.extent == LTT_KERNEL_FIXED && !(from->flags & TEP_FIELD_IS_ARRAY) &&
	    is_number_size(field.size)) {
		field.shape = LTT_KERNEL_NUMBER;
		field.number_size = (uint8_t)field.size;
		return field;
	}
	bool is_binary = strcmp(from->event->name, "raw_data") == 0;
	field.shape = is_char(from->type) && !is_binary ? LTT_KERNEL_TEXT : LTT_KERNEL_LIST;
	field.is_signed &= !is_binary;
	field.number_size = (uint8_t)element_size(from, kernel->long_size);
	if (field.extent == LTT_KERNEL_FIXED && field.size % field.number_size != 0)
		field.number_size = 1;
	return field;
}

static void add_names(LttKernelFormat *format)
{
	for (size_t i = 0; i < G_N_ELEMENTS(addresses); i++) {
		if (strcmp(format->name, addresses[i].event) != 0)
			continue;
		const LttKernelField *address = ltt_kernel_format_field(format, addresses[i].field);
		if (!address || address->shape == LTT_KERNEL_TEXT)
			continue;
		LttKernelField *name = &format->fields[format->n_fields++];
		*name = *address;
		name->name = addresses[i].named_as;
		name->shape = address->shape == LTT_KERNEL_LIST ? LTT_KERNEL_NAMES : LTT_KERNEL_NAME;
		name->names =
			strcmp(name->name, "text") == 0 ? format->kernel->strings : format->kernel->symbols;
	}
}

static bool are_sound(const struct tep_format_field *fields)
{
	for (const struct tep_format_field *field = fields; field; field = field->next)
		if (!field->name || !field->type || (unsigned)field->offset > LTT_MAX_RECORD ||
		    (unsigned)field->size > LTT_MAX_RECORD)
			return false;
	return true;
}

static LttKernelFormat *describe_event(LttKernelEvents *kernel, const char *system, struct tep_event *event)
{
	enum { MOST_NAMES = 2 };
	if (event->id < 0 || event->id > UINT16_MAX || !are_sound(event->format.common_fields) ||
	    !are_sound(event->format.fields))
		return NULL;
	bool is_own = strcmp(system, "ftrace") == 0;
	size_t room = (size_t)event->format.nr_fields + (is_own ? MOST_NAMES : 0);
	const struct tep_format_field *pid = tep_find_common_field(event, "common_pid");
	LttKernelFormat *format =
		ltt_trace_alloc(kernel->trace, sizeof *format + room * sizeof(LttKernelField));
	*format =
		(LttKernelFormat){ .kernel = kernel,
				   .id = (uint32_t)event->id,
				   .system = ltt_trace_intern(kernel->trace, system),
				   .name = ltt_trace_intern(kernel->trace, event->name),
				   .pid_offset = pid && pid->size == 4 ? (uint32_t)pid->offset : LTT_VARIABLE,
				   .fields = (LttKernelField *)(format + 1) };
	for (const struct tep_format_field *field = event->format.fields; field; field = field->next)
		format->fields[format->n_fields++] = describe_field(kernel, field);
	if (is_own)
		add_names(format);
	return format;
}

/* libtraceevent stops at a line that it cannot parse, and calls that a success. A field is an indented line
 * with an offset; damage seldom takes both marks. */
static bool has_all_fields(const struct tep_event *event, const char *text)
{
	int n_lines = 0;
	for (const char *line = text; (line = strchr(line, '\n')); line++)
		n_lines += line[1] == '\t';
	int n_offsets = 0;
	for (const char *offset = text; (offset = strstr(offset, "offset:")); offset++)
		n_offsets++;
	return event->format.nr_common + event->format.nr_fields >= MAX(n_lines, n_offsets);
}

LttKernelFormat *ltt_kernel_format_parse(LttKernelEvents *kernel, const char *system, LttCursor text)
{
	g_autofree char *whole = g_strndup((const char *)text.data, text.left);
	// Reading fields needs no print rule, and a damaged one can crash libtraceevent.
	const char *rule = strstr(whole, LTT_KERNEL_RULE);
	g_autoptr(GString) fields = g_string_new_len(whole, rule ? rule - whole : -1);
	g_string_append(fields, LTT_KERNEL_RULE " \"\"\n");

	static GMutex lock; // libtraceevent keeps its parser's state in globals
	g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
	struct tep_handle *tep = tep_alloc();
	if (!tep)
		return NULL;
	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_long_size(tep, (int)kernel->long_size);
	struct tep_event *event = NULL;
	LttKernelFormat *format = NULL;
	if (tep_parse_format(tep, &event, fields->str, fields->len, system) == 0 &&
	    has_all_fields(event, fields->str))
		format = describe_event(kernel, system, event);
	tep_free(tep);
	if (format)
		format->text = ltt_trace_own(kernel->trace, g_steal_pointer(&whole), g_free);
	return format;
}

#else

LttKernelFormat *ltt_kernel_format_parse(LttKernelEvents *kernel G_GNUC_UNUSED,
					 const char *system G_GNUC_UNUSED, LttCursor text G_GNUC_UNUSED)
{
	return NULL;
}

#endif
