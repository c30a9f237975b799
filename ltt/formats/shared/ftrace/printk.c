#include "config.h"

#include <arpa/inet.h>
#include <ltt/formats/shared/ftrace/printk.h>
#include <stdio.h>

enum { WIDEST = 128 };

typedef struct {
	char flags[6];
	int width, precision; // the precision is negative if there is none
	unsigned size;	      // of an integer
	char letter;
} Conversion;

static bool parse_amount(LttPrintk *printk, int *amount)
{
	uint64_t value = 0;
	if (*printk->format == '*') {
		printk->format++;
		LttPrintkValue argument;
		if (!printk->take(printk, 'd', 4, &argument))
			return false;
		value = argument.number;
	} else {
		for (; g_ascii_isdigit(*printk->format); printk->format++)
			value = MIN(value * 10 + (uint64_t)g_ascii_digit_value(*printk->format), INT32_MAX);
	}
	*amount = (int32_t)value;
	return true;
}

static unsigned parse_size(LttPrintk *printk)
{
	static const struct {
		const char *letters;
		unsigned size; // 0: a long
	} sizes[] = { { "hh", 1 }, { "h", 2 }, { "ll", 8 }, { "L", 8 },
		      { "l", 0 },  { "z", 0 }, { "Z", 0 },  { "t", 0 } };
	for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
		if (g_str_has_prefix(printk->format, sizes[i].letters)) {
			printk->format += strlen(sizes[i].letters);
			return sizes[i].size ? sizes[i].size : printk->kernel->long_size;
		}
	}
	return 4;
}

static bool parse_conversion(LttPrintk *printk, Conversion *conversion)
{
	*conversion = (Conversion){ .precision = -1 };
	size_t n_flags = strspn(printk->format, "-+ #0");
	memcpy(conversion->flags, printk->format, MIN(n_flags, sizeof conversion->flags - 1));
	printk->format += n_flags;
	if (!parse_amount(printk, &conversion->width))
		return false;
	conversion->width = CLAMP(conversion->width, -WIDEST, WIDEST);
	if (*printk->format == '.') {
		printk->format++;
		if (!parse_amount(printk, &conversion->precision))
			return false;
	}
	conversion->size = parse_size(printk);
	conversion->letter = *printk->format;
	printk->format += conversion->letter != '\0';
	return true;
}

static void put_padded(LttPrintk *printk, const Conversion *conversion, const char *text, size_t length)
{
	bool pads_after = conversion->width < 0 || strchr(conversion->flags, '-');
	if (pads_after)
		g_string_append_len(printk->text, text, (gssize)length);
	for (size_t i = length; i < (size_t)ABS(conversion->width); i++)
		g_string_append_c(printk->text, ' ');
	if (!pads_after)
		g_string_append_len(printk->text, text, (gssize)length);
}

static void put_string(LttPrintk *printk, const Conversion *conversion, LttPrintkValue value)
{
	const char *text = (const char *)value.bytes;
	char digits[sizeof "ffffffffffffffff"];
	if (!text) {
		const LttAddress *found = ltt_addresses_find(printk->kernel->strings, value.number);
		snprintf(digits, sizeof digits, "%" PRIx64, value.number);
		text = found ? found->text : digits;
		value.size = LTT_MAX_PRINTK;
	}
	size_t most = conversion->precision < 0 ? value.size : MIN(value.size, (size_t)conversion->precision);
	put_padded(printk, conversion, text, strnlen(text, most));
}

static void put_integer(LttPrintk *printk, const Conversion *conversion, uint64_t value)
{
	unsigned spare = 64 - conversion->size * 8;
	bool is_signed = conversion->letter == 'd' || conversion->letter == 'i';
	value = is_signed ? (uint64_t)((int64_t)(value << spare) >> spare) : value << spare >> spare;
	char format[sizeof conversion->flags + sizeof "%*.*llx"], digits[2 * WIDEST];
	snprintf(format, sizeof format, "%%%s*.*ll%c", conversion->flags, conversion->letter);
	snprintf(digits, sizeof digits, format, conversion->width, MIN(conversion->precision, WIDEST),
		 (unsigned long long)value);
	g_string_append(printk->text, digits);
}

static void put_address(LttPrintk *printk, const char *extension, uint64_t address)
{
	bool is_symbol = *extension && strchr("sSfFB", *extension);
	const LttAddress *symbol = is_symbol ? ltt_addresses_find(printk->kernel->symbols, address) : NULL;
	if (symbol)
		g_string_append(printk->text, symbol->text);
	if (symbol && g_ascii_isupper(*extension))
		g_string_append_printf(printk->text, "+0x%" PRIx64, address - symbol->address);
	else if (!symbol && (address != 0 || is_symbol))
		g_string_append_printf(printk->text, "0x%" PRIx64, address);
	else if (!symbol)
		g_string_append(printk->text, "(nil)");
}

void ltt_printk_hex(GString *text, const uint8_t *bytes, size_t size, const char *separator)
{
	for (size_t i = 0; i < size; i++) {
		g_string_append(text, i > 0 ? separator : "");
		g_string_append_c(text, "0123456789abcdef"[bytes[i] >> 4]);
		g_string_append_c(text, "0123456789abcdef"[bytes[i] & 15]);
	}
}

static bool put_ip(GString *text, int family, const uint8_t *bytes, size_t size)
{
	char address[INET6_ADDRSTRLEN];
	if (size < (family == AF_INET ? 4 : 16) || !inet_ntop(family, bytes, address, sizeof address))
		return false;
	g_string_append(text, address);
	return true;
}

static bool put_socket_address(LttPrintk *printk, bool has_port, const uint8_t *bytes, size_t size)
{
	enum { LINUX_INET = 2, LINUX_INET6 = 10 };
	unsigned family = size >= 8 ? ltt_load_u16(bytes, printk->kernel->swap) : 0;
	bool has_brackets = has_port && family == LINUX_INET6;
	g_string_append(printk->text, has_brackets ? "[" : "");
	if (!(family == LINUX_INET && put_ip(printk->text, AF_INET, bytes + 4, size - 4)) &&
	    !(family == LINUX_INET6 && put_ip(printk->text, AF_INET6, bytes + 8, size - 8)))
		return false;
	if (has_port)
		g_string_append_printf(printk->text, "%s:%u", has_brackets ? "]" : "",
				       bytes[2] << 8 | bytes[3]);
	return true;
}

static void put_uuid(GString *text, bool is_little_endian, const uint8_t *bytes)
{
	static const uint8_t little[] = { 3, 2, 1, 0, 5, 4, 7, 6 };
	for (size_t i = 0; i < 16; i++) {
		g_string_append(text, i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "");
		ltt_printk_hex(text, bytes + (is_little_endian && i < sizeof little ? little[i] : i), 1, "");
	}
}

static bool put_pointee(LttPrintk *printk, const Conversion *conversion, const char *extension,
			LttPrintkValue value)
{
	GString *text = printk->text;
	if (g_str_has_prefix(extension, "I4") || g_str_has_prefix(extension, "I6"))
		return put_ip(text, extension[1] == '4' ? AF_INET : AF_INET6, value.bytes, value.size);
	if (g_str_has_prefix(extension, "IS"))
		return put_socket_address(printk, extension[2] == 'p', value.bytes, value.size);
	if (g_ascii_toupper(extension[0]) == 'M' && value.size >= 6) {
		ltt_printk_hex(text, value.bytes, 6,
			       extension[0] == 'm'   ? ""
			       : extension[1] == 'F' ? "-"
						     : ":");
	} else if (extension[0] == 'U' && value.size >= 16) {
		put_uuid(text, g_ascii_tolower(extension[1]) == 'l', value.bytes);
	} else if (extension[0] == 'h') {
		char style = extension[1];
		ltt_printk_hex(text, value.bytes, MIN(value.size, (size_t)conversion->width),
			       style == 'C'   ? ":"
			       : style == 'D' ? "-"
			       : style == 'N' ? ""
					      : " ");
	} else {
		return false;
	}
	return true;
}

static bool put_pointer(LttPrintk *printk, const Conversion *conversion, LttPrintkValue value)
{
	const char *extension = printk->format;
	while (g_ascii_isalnum(*printk->format))
		printk->format++;
	if (!value.bytes)
		put_address(printk, extension, value.number);
	else if (value.element_size == 0)
		put_string(printk, conversion, value);
	else
		return put_pointee(printk, conversion, extension, value);
	return true;
}

static bool put_conversion(LttPrintk *printk)
{
	Conversion conversion;
	if (!parse_conversion(printk, &conversion))
		return false;
	char letter = conversion.letter;
	if (letter == '%') {
		g_string_append_c(printk->text, '%');
		return true;
	}
	unsigned size = letter == 'c' ? 1 : letter == 'p' ? printk->kernel->long_size : conversion.size;
	LttPrintkValue value;
	if (!letter || !strchr("spcdiouxX", letter) || !printk->take(printk, letter, size, &value))
		return false;
	if (letter == 'p')
		return put_pointer(printk, &conversion, value);
	if (letter == 's')
		put_string(printk, &conversion, value);
	else if (letter == 'c')
		put_padded(printk, &conversion, &(char){ (char)value.number }, (char)value.number != 0);
	else
		put_integer(printk, &conversion, value.number);
	return true;
}

bool ltt_printk(LttPrintk *printk)
{
	size_t end = printk->text->len + LTT_MAX_PRINTK;
	while (*printk->format && printk->text->len < end) {
		const char *start = printk->format++;
		if (*start != '%') {
			g_string_append_c(printk->text, *start);
		} else if (!put_conversion(printk)) {
			printk->format = start;
			return false;
		}
	}
	return true;
}

/* trace_printk stores the address of its format, and its arguments packed. */

typedef struct {
	LttPrintk printk;
	LttCursor arguments; // its offset counts from the first
} Packed;

/* Since Linux 4.16 what a pointer points to (%pI4, %pM) is stored as text, as it may be gone when
 * it is read. */
static bool is_stored_as_text(const LttCursor *arguments, char extension)
{
	if (!g_ascii_isalnum(extension) || strchr("sSfFxKe", extension))
		return false;
	size_t length = 0;
	while (length < arguments->left && g_ascii_isprint(arguments->data[length]))
		length++;
	return length > 0 && length < arguments->left && arguments->data[length] == '\0';
}

static bool take_packed(LttPrintk *printk, char letter, unsigned size, LttPrintkValue *value)
{
	LttCursor *arguments = &((Packed *)printk)->arguments;
	*value = (LttPrintkValue){ 0 };
	if (letter == 's' || (letter == 'p' && is_stored_as_text(arguments, *printk->format))) {
		const char *text;
		*value = (LttPrintkValue){ .bytes = arguments->data, .size = arguments->left };
		return ltt_cursor_string(arguments, &text, NULL);
	}
	uint64_t padding = ltt_align_up(arguments->offset, MIN(size, 4)) - arguments->offset;
	return ltt_cursor_skip(arguments, padding, NULL) &&
	       ltt_cursor_uint(arguments, size, &value->number, NULL);
}

void ltt_kernel_format_printk(const LttKernelFormat *format, const uint8_t *payload, uint32_t size,
			      GString *text)
{
	const LttKernelField *fmt = ltt_kernel_format_field(format, "fmt");
	const LttKernelField *buf = ltt_kernel_format_field(format, "buf");
	LttCursor address, arguments;
	if (!fmt || !buf || fmt->shape != LTT_KERNEL_NUMBER ||
	    !ltt_kernel_field_locate(fmt, payload, size, &address) ||
	    !ltt_kernel_field_locate(buf, payload, size, &arguments))
		return;
	const LttAddress *found = ltt_addresses_find(format->kernel->strings,
						     ltt_load_uint(address.data, fmt->size, address.swap));
	arguments.offset = 0;
	Packed packed = { { format->kernel, found ? found->text : "", text, take_packed }, arguments };
	if (!ltt_printk(&packed.printk)) // the rest is shown as it stands
		g_string_append_len(text, packed.printk.format,
				    (gssize)strnlen(packed.printk.format, LTT_MAX_PRINTK));
}
