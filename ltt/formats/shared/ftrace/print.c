/* A kernel event as its print fmt shows it. */
#include "config.h"

#include <ltt/formats/shared/ftrace/rule.h>

typedef struct {
	LttPrintk printk;
	const LttKernelFormat *format;
	const uint8_t *payload;
	uint32_t size;
	const LttRuleNode *argument; // the next
	GString *made;		     // the text that a helper gave; NULL until one does
} Printer;

static bool evaluate(Printer *printer, const LttRuleNode *node, LttPrintkValue *value);

static bool load_element(const Printer *printer, LttPrintkValue *value, uint64_t index)
{
	unsigned size = MAX(value->element_size, 1), spare = 64 - size * 8;
	if (!value->bytes || index >= value->size / size)
		return false;
	uint64_t number = ltt_load_uint(value->bytes + index * size, size, printer->format->kernel->swap);
	*value =
		(LttPrintkValue){ .number = value->is_signed ? (uint64_t)((int64_t)(number << spare) >> spare)
							     : number,
				  .is_signed = value->is_signed || size < 4 };
	return true;
}

static bool load_field(const Printer *printer, const LttKernelField *field, LttPrintkValue *value)
{
	LttCursor bytes;
	if (!field || !ltt_kernel_field_locate(field, printer->payload, printer->size, &bytes))
		return false;
	*value = (LttPrintkValue){ 0, bytes.data, bytes.left, field->number_size, field->is_signed };
	return field->shape != LTT_KERNEL_NUMBER || load_element(printer, value, 0);
}

/* The names in a table are constants. An entry whose value the kernel left as a name is of no use. */
static const char *entry_name(const LttRuleNode *entry, uint64_t *number)
{
	const LttRuleNode *key = entry->operands;
	if (entry->kind != LTT_RULE_PAIR || key->kind != LTT_RULE_CONSTANT || !key->next)
		return NULL;
	*number = key->value.number;
	return (const char *)key->next->value.bytes;
}

static void put_flags(GString *text, uint64_t flags, const LttRuleNode *separator)
{
	const char *between = separator->value.bytes ? (const char *)separator->value.bytes : "";
	for (const LttRuleNode *entry = separator->next; entry && text->len < LTT_MAX_PRINTK;
	     entry = entry->next) {
		uint64_t mask;
		const char *name = entry_name(entry, &mask);
		if (!name || mask == 0 || (flags & mask) != mask)
			continue;
		g_string_append(g_string_append(text, text->len ? between : ""), name);
		flags &= ~mask;
	}
	if (flags != 0)
		g_string_append_printf(text, "%s0x%" PRIx64, text->len ? between : "", flags);
}

static void put_symbolic(GString *text, uint64_t wanted, const LttRuleNode *entry)
{
	for (; entry; entry = entry->next) {
		uint64_t number;
		const char *name = entry_name(entry, &number);
		if (name && (number == wanted || number == (uint64_t)(int32_t)wanted)) {
			g_string_append(text, name);
			return;
		}
	}
	g_string_append_printf(text, "0x%" PRIx64, wanted);
}

/* Groups of 32 bits, the highest first. The mask is an array of the kernel's longs. */
static void put_bitmask(const Printer *printer, GString *text, LttPrintkValue mask)
{
	unsigned long_size = printer->format->kernel->long_size, per_long = long_size / 4;
	mask.element_size = (uint8_t)long_size;
	for (size_t group = mask.size / long_size * per_long; group-- > 0;) {
		LttPrintkValue word = mask;
		load_element(printer, &word, group / per_long);
		g_string_append_printf(text, "%08" PRIx32 "%s",
				       (uint32_t)(word.number >> group % per_long * 32),
				       group > 0 ? "," : "");
	}
}

static bool put_array(const Printer *printer, GString *text, LttPrintkValue array, uint64_t count,
		      uint64_t size)
{
	if (size != 1 && size != 2 && size != 4 && size != 8)
		return false;
	array.element_size = (uint8_t)size;
	array.is_signed = false;
	for (uint64_t i = 0; i < count; i++) {
		LttPrintkValue element = array;
		if (!load_element(printer, &element, i))
			return false;
		g_string_append_printf(text, "%s%" PRIu64, i > 0 ? " " : "", element.number);
	}
	return true;
}

/* @value is the first operand, and becomes the text. Helpers do not nest, so one text at a time is enough. */
static bool call_helper(Printer *printer, const LttRuleNode *call, LttPrintkValue *value)
{
	const LttRuleNode *second = call->operands->next;
	LttPrintkValue count = { 0 }, size = { 0 };
	if ((call->kind >= LTT_RULE_HEX && !evaluate(printer, second, &count)) ||
	    (call->kind == LTT_RULE_ARRAY && !evaluate(printer, second->next, &size)) ||
	    (printer->made && value->bytes == (const uint8_t *)printer->made->str))
		return false;
	GString *text = printer->made =
		printer->made ? g_string_truncate(printer->made, 0) : g_string_new(NULL);
	if (call->kind == LTT_RULE_FLAGS)
		put_flags(text, value->number, second);
	else if (call->kind == LTT_RULE_SYMBOLIC)
		put_symbolic(text, value->number, second);
	else if (call->kind == LTT_RULE_BITMASK)
		put_bitmask(printer, text, *value);
	else if (call->kind != LTT_RULE_ARRAY)
		ltt_printk_hex(text, value->bytes, MIN(value->size, count.number),
			       call->kind == LTT_RULE_HEX ? " " : "");
	else if (!put_array(printer, text, *value, count.number, size.number))
		return false;
	*value = (LttPrintkValue){ .bytes = (const uint8_t *)text->str, .size = text->len };
	return true;
}

static bool is_true(LttPrintkValue value)
{
	return value.bytes || value.number != 0;
}

/* @value is the first operand, and becomes the result. */
static bool operate(Printer *printer, const LttRuleNode *node, LttPrintkValue *value)
{
	const LttRuleNode *second = node->operands->next;
	LttPrintkValue right;
	switch (node->kind) {
	case LTT_RULE_FIRST:
		return true;
	case LTT_RULE_LENGTH:
		*value = (LttPrintkValue){ .number = value->size };
		return true;
	case LTT_RULE_CAST:
		ltt_rule_cast(node, value);
		return true;
	case LTT_RULE_INDEX:
		return evaluate(printer, second, &right) && load_element(printer, value, right.number);
	case LTT_RULE_CHOICE:
		return evaluate(printer, is_true(*value) ? second : second->next, value);
	case LTT_RULE_BINARY:
		return evaluate(printer, second, &right) && ltt_rule_apply(node->sign, value, right);
	case LTT_RULE_PAIR:
	case LTT_RULE_OTHER_CALL:
		return false;
	default:
		return call_helper(printer, node, value);
	}
}

static bool evaluate(Printer *printer, const LttRuleNode *node, LttPrintkValue *value)
{
	if (node->kind == LTT_RULE_FIELD)
		return load_field(printer, node->field, value);
	if (node->operands)
		return evaluate(printer, node->operands, value) && operate(printer, node, value);
	*value = node->value; // a name that is unknown counts as 0, as it does for trace-cmd
	return true;
}

static bool take_argument(LttPrintk *printk, char letter, unsigned size G_GNUC_UNUSED, LttPrintkValue *value)
{
	Printer *printer = (Printer *)printk;
	const LttRuleNode *argument = printer->argument;
	if (!argument)
		return false;
	printer->argument = argument->next;
	return evaluate(printer, argument, value) && (!value->bytes || letter == 's' || letter == 'p');
}

/* The rules of the tracer's own events are stand-ins for code in the kernel. */

static bool load_named(const Printer *printer, const char *name, LttPrintkValue *value)
{
	return load_field(printer, ltt_kernel_format_field(printer->format, name), value);
}

static void put_symbol(const Printer *printer, uint64_t address)
{
	const LttAddress *symbol = ltt_addresses_find(printer->format->kernel->symbols, address);
	if (symbol)
		g_string_append(printer->printk.text, symbol->text);
	else
		g_string_append_printf(printer->printk.text, "0x%" PRIx64, address);
}

static bool print_bprint(const Printer *printer)
{
	LttPrintkValue ip;
	if (!load_named(printer, "ip", &ip))
		return false;
	put_symbol(printer, ip.number);
	GString *text = g_string_append(printer->printk.text, ": ");
	size_t length = text->len;
	ltt_kernel_format_printk(printer->format, printer->payload, printer->size, text);
	return text->len > length;
}

static bool print_stack(const Printer *printer)
{
	LttPrintkValue callers;
	if (!load_named(printer, "caller", &callers))
		return false;
	g_string_append(printer->printk.text, "<stack trace>");
	LttPrintkValue caller = callers;
	for (uint64_t i = 0; load_element(printer, &caller, i) && caller.number != 0; i++, caller = callers) {
		g_string_append(printer->printk.text, " => ");
		put_symbol(printer, caller.number);
	}
	return true;
}

static bool print_graph(const Printer *printer)
{
	enum { DEEPEST = 100 };
	GString *text = printer->printk.text;
	LttPrintkValue function, depth, begin, end;
	if (!load_named(printer, "func", &function) || !load_named(printer, "depth", &depth))
		return false;
	bool is_exit = strcmp(printer->format->name, "funcgraph_exit") == 0;
	if (load_named(printer, "calltime", &begin) && load_named(printer, "rettime", &end))
		g_string_append_printf(text, "%7" PRIu64 ".%03" PRIu64 " us",
				       (end.number - begin.number) / 1000,
				       (end.number - begin.number) % 1000);
	else
		g_string_append_printf(text, "%14s", "");
	g_string_append_printf(text, " |  %*s%s", (int)CLAMP((int64_t)depth.number, 0, DEEPEST) * 2, "",
			       is_exit ? "} /* " : "");
	put_symbol(printer, function.number);
	g_string_append(text, is_exit ? " */" : "() {");
	return true;
}

static bool print_by_rule(Printer *printer)
{
	static const LttRuleNode unusable;
	LttKernelFormat *format = (LttKernelFormat *)printer->format;
	if (g_once_init_enter(&format->rule)) {
		const LttRuleNode *rule = ltt_rule_parse(format);
		g_once_init_leave(&format->rule, rule ? rule : &unusable);
	}
	if (format->rule == &unusable)
		return false;
	printer->printk.format = (const char *)format->rule->value.bytes;
	printer->printk.format += strspn(printer->printk.format, " ");
	printer->argument = format->rule->next;
	return ltt_printk(&printer->printk);
}

static bool print(Printer *printer)
{
	const char *name = strcmp(printer->format->system, "ftrace") == 0 ? printer->format->name : "";
	if (strcmp(name, "bprint") == 0)
		return print_bprint(printer);
	if (strcmp(name, "kernel_stack") == 0 || strcmp(name, "user_stack") == 0)
		return print_stack(printer);
	return g_str_has_prefix(name, "funcgraph_") ? print_graph(printer) : print_by_rule(printer);
}

bool ltt_kernel_format_print(const LttKernelFormat *format, const uint8_t *payload, uint32_t size,
			     GString *text)
{
	Printer printer = { { format->kernel, "", text, take_argument }, format, payload, size, NULL, NULL };
	size_t start = text->len;
	bool ok = print(&printer);
	if (printer.made)
		g_string_free(printer.made, true);
	if (!ok || (text->len > start && text->str[text->len - 1] == '\n'))
		g_string_truncate(text, ok ? text->len - 1 : start);
	return ok;
}
