/* From the text of an event's format to a description of its fields. libtraceevent does the parsing. */
#include "config.h"

#include <ltt/formats/shared/ftrace/format.h>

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

/* The addresses in the tracer's own events. */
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

/* Where the format gives no count, only the C type gives the size of an element. */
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
	return field->size == 0 ? LTT_KERNEL_REST : LTT_KERNEL_FIXED;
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
	field.shape = is_char(from->type) ? LTT_KERNEL_TEXT : LTT_KERNEL_LIST;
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

/* The formats of the tracer's own events are incomplete. */
static void correct_own_fields(LttKernelFormat *format)
{
	for (LttKernelField *field = format->fields; field < format->fields + format->n_fields; field++) {
		if (strcmp(format->name, "kernel_stack") == 0 && field->shape == LTT_KERNEL_LIST)
			field->extent = LTT_KERNEL_REST; // it is declared with 8 entries, and has any number
		if (strcmp(format->name, "raw_data") == 0 && field->shape == LTT_KERNEL_TEXT) {
			field->shape = LTT_KERNEL_LIST;
			field->is_signed = false;
		}
	}
}

#define WORD "[A-Z_a-z][0-9A-Z_a-z]*+"
#define LOCATED_FIELD "__(data|rel)_loc( " WORD ")++[ *]*+\\[\\] " WORD
#define PLAIN_FIELD WORD "([ *]++" WORD "(\\." WORD ")*+)++(\\[[ !%&(-:<-?A-Z^_a-z|~]*+\\])*+"

/* libtraceevent 1.7 follows a null pointer, or leaks, on some lines that no kernel writes, and on some
 * attributes. So it is shown only lines of this shape, and without their attribute. */
static bool append_field_line(LttKernelEvents *kernel, GString *text, const char *line)
{
	static const char shape[] = "^\tfield:(" LOCATED_FIELD "|" PLAIN_FIELD ");"
				    "\toffset:[0-9]++;\tsize:[0-9]++;(\tsigned:[0-9];)?$";
	if (!kernel->field_shape)
		kernel->field_shape = ltt_trace_own(kernel->trace, g_regex_new(shape, G_REGEX_RAW, 0, NULL),
						    (GDestroyNotify)g_regex_unref);
	size_t start = text->len;
	const char *attribute = strstr(line, " __attribute__(("),
		   *end = attribute ? g_strrstr(attribute, "))") : NULL;
	g_string_append_len(text, line, end ? attribute - line : -1);
	g_string_append(text, end ? end + strlen("))") : "");
	bool is_plain = !strstr(text->str + start, "__attribute__") &&
			g_regex_match(kernel->field_shape, text->str + start, 0, NULL);
	g_string_append_c(text, '\n');
	return is_plain;
}

static bool is_valid(const struct tep_format_field *field)
{
	return field->name && field->type && (unsigned)field->offset <= LTT_MAX_RECORD &&
	       (unsigned)field->size <= LTT_MAX_RECORD;
}

/* Adds the fields that @lines describe to those known, if it can. The print fmt is not shown to
 * libtraceevent: reading fields needs none of it, and a damaged one can crash it. */
static void learn_fields(LttKernelEvents *kernel, const GPtrArray *lines)
{
	g_autoptr(GString) text = g_string_new("name: any\nID: 1\nformat:\n");
	for (guint i = 0; i < lines->len; i++)
		if (!append_field_line(kernel, text, lines->pdata[i]))
			return;
	g_string_append(text, "\n" LTT_KERNEL_RULE " \"\"\n");

	static GMutex lock; // libtraceevent keeps its parser's state in globals
	g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
	struct tep_handle *tep = tep_alloc();
	if (!tep)
		return;
	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_long_size(tep, (int)kernel->long_size);
	struct tep_event *event;
	// It stops at a line that it cannot parse, and may call that a success.
	if (tep_parse_format(tep, &event, text->str, text->len, "any") == 0 &&
	    event->format.nr_common == (int)lines->len) {
		guint i = 0;
		for (const struct tep_format_field *from = event->format.common_fields;
		     from && is_valid(from); from = from->next) {
			LttKernelField field = describe_field(kernel, from);
			g_hash_table_insert(kernel->known_fields, g_strdup(lines->pdata[i++]),
					    g_memdup2(&field, sizeof field));
		}
	}
	tep_free(tep);
}

/* Three in four lines of a kernel's formats repeat an earlier one, and parsing them is most of the time that
 * opening takes. Fails unless all @lines are then known. */
static bool know_fields(LttKernelEvents *kernel, char *const *lines)
{
	g_autoptr(GPtrArray) unknown = g_ptr_array_new();
	for (char *const *line = lines; *line; line++)
		if (**line && !g_hash_table_contains(kernel->known_fields, *line))
			g_ptr_array_add(unknown, *line);
	if (unknown->len > 0)
		learn_fields(kernel, unknown);
	for (guint i = 0; i < unknown->len; i++)
		if (!g_hash_table_contains(kernel->known_fields, unknown->pdata[i]))
			return false;
	return true;
}

/* An empty line parts the common fields from the event's own. */
static void add_fields(LttKernelFormat *format, char *const *lines)
{
	bool is_common = true;
	for (char *const *line = lines; *line; line++) {
		const LttKernelField *field = g_hash_table_lookup(format->kernel->known_fields, *line);
		is_common &= field != NULL;
		if (is_common && strcmp(field->name, "common_pid") == 0 && field->size == 4)
			format->pid_offset = field->offset;
		else if (is_common && strcmp(field->name, "common_flags") == 0 && field->size == 1)
			format->flags_offset = field->offset;
		else if (!is_common && field)
			format->fields[format->n_fields++] = *field;
	}
}

LttKernelFormat *ltt_kernel_format_parse(LttKernelEvents *kernel, const char *system, LttCursor text)
{
	enum { NAME, ID, TITLE, FIRST_FIELD };
	g_autofree char *whole = g_strndup((const char *)text.data, text.left);
	const char *rule = strstr(whole, LTT_KERNEL_RULE);
	if (!rule && strlen(whole) < text.left)
		return NULL;
	g_autofree char *head = g_strndup(whole, rule ? (size_t)(rule - whole) : text.left);
	g_auto(GStrv) lines = g_strsplit(head, "\n", LTT_MAX_KERNEL_LINES);
	guint n_lines = g_strv_length(lines);
	guint64 id;
	if (n_lines <= FIRST_FIELD || n_lines == LTT_MAX_KERNEL_LINES ||
	    !g_str_has_prefix(lines[NAME], "name: ") || !g_str_has_prefix(lines[ID], "ID: ") ||
	    !g_ascii_string_to_unsigned(lines[ID] + strlen("ID: "), 10, 0, UINT16_MAX, &id, NULL) ||
	    !know_fields(kernel, lines + FIRST_FIELD))
		return NULL;

	// The lines that are no fields leave space for those that add_names() adds.
	LttKernelFormat *format =
		ltt_trace_alloc(kernel->trace, sizeof *format + n_lines * sizeof(LttKernelField));
	*format = (LttKernelFormat){ .kernel = kernel,
				     .id = (uint32_t)id,
				     .system = ltt_trace_intern(kernel->trace, system),
				     .name = ltt_trace_intern(kernel->trace, lines[NAME] + strlen("name: ")),
				     .text = ltt_trace_own(kernel->trace, g_steal_pointer(&whole), g_free),
				     .pid_offset = LTT_VARIABLE,
				     .flags_offset = LTT_VARIABLE,
				     .fields = (LttKernelField *)(format + 1) };
	add_fields(format, lines + FIRST_FIELD);
	if (strcmp(system, "ftrace") == 0) {
		correct_own_fields(format);
		add_names(format);
	}
	return format;
}

#else

LttKernelFormat *ltt_kernel_format_parse(LttKernelEvents *kernel G_GNUC_UNUSED,
					 const char *system G_GNUC_UNUSED, LttCursor text G_GNUC_UNUSED)
{
	return NULL;
}

#endif
