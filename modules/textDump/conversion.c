#include "conversion.h"

#include <float.h>

enum { WIDEST = 99, FLOAT_SPACE = DBL_MAX_10_EXP + 2 * WIDEST };

struct Conversion {
	const char *strings[3]; // escaped: before and after the value; or around and between two %S
	char letter;
	char sign; // before a number that is not negative, or 0
	bool is_alternative, is_left, pads_with_zeros;
	unsigned width;
	int precision;	       // -1 if there is none
	char float_format[16]; // rebuilt from the above
};

/* Returns the plain text up to the next conversion, and moves @format there. */
static const char *take_text(LttvContext *context, const char **format)
{
	g_autoptr(GString) plain = g_string_new(NULL);
	for (; **format && (**format != '%' || (*format)[1] == '%'); *format += **format == '%' ? 2 : 1)
		g_string_append_c(plain, **format);
	char *text = lttv_alloc(context, LTTV_ESCAPE_GROWTH * plain->len + 1);
	*lttv_put_escaped(text, plain->str, plain->len, LTTV_ESCAPE_TERMINAL) = '\0';
	return text;
}

static unsigned take_number(const char **format)
{
	unsigned number = 0;
	for (; g_ascii_isdigit(**format); ++*format)
		number = MIN(number * 10 + (unsigned)(**format - '0'), WIDEST);
	return number;
}

/* Returns the letter of the conversion at @format, or 0. */
static char take_conversion(Conversion *conversion, const char **format)
{
	if (**format != '%')
		return 0;
	const char *flags = ++*format;
	size_t n_flags = strspn(flags, "-+ #0");
	conversion->is_left = memchr(flags, '-', n_flags);
	conversion->is_alternative = memchr(flags, '#', n_flags);
	conversion->pads_with_zeros = memchr(flags, '0', n_flags) && !conversion->is_left;
	conversion->sign = (char)(memchr(flags, '+', n_flags) ? '+' : memchr(flags, ' ', n_flags) ? ' ' : 0);
	*format += n_flags;
	conversion->width = take_number(format);
	conversion->precision = -1;
	if (**format == '.') {
		++*format;
		conversion->precision = (int)take_number(format);
	}
	*format += strspn(*format, "hlLqjzZt");
	return (char)(**format ? *(*format)++ : 0);
}

static const char *letters_for(LttKind kind)
{
	return kind == LTT_KIND_INTEGER ? "diuxXopc"
	       : kind == LTT_KIND_FLOAT ? "eEfFgG"
	       : kind >= LTT_KIND_ARRAY ? "S"
					: "";
}

const Conversion *conversion_new(LttvContext *context, const LttField *field)
{
	const char *format = field->format;
	if (!format)
		return NULL;
	Conversion *conversion = lttv_alloc(context, sizeof *conversion);
	conversion->strings[0] = take_text(context, &format);
	conversion->letter = take_conversion(conversion, &format);
	if (!conversion->letter || !strchr(letters_for(field->kind), conversion->letter))
		return NULL;
	conversion->strings[1] = take_text(context, &format);
	if (conversion->letter == 'S') {
		if (take_conversion(conversion, &format) != 'S')
			return NULL;
		conversion->strings[2] = take_text(context, &format);
	}
	g_snprintf(conversion->float_format, sizeof conversion->float_format, "%%%s.%d%c",
		   conversion->is_alternative ? "#" : "",
		   conversion->precision < 0 ? 6 : conversion->precision, conversion->letter);
	return *format ? NULL : conversion;
}

const char *conversion_text(const Conversion *conversion, unsigned index)
{
	return conversion->strings[index];
}

bool conversion_is_usual_hex(const Conversion *conversion, const LttField *field)
{
	return conversion->letter == 'x' && conversion->width == 0 && conversion->precision < 0 &&
	       !*conversion->strings[1] &&
	       strcmp(conversion->strings[0], conversion->is_alternative ? "" : "0x") == 0 &&
	       (!field->is_signed || field->bits >= 32);
}

static char *put_octal(char *at, uint64_t number)
{
	for (int shift = (63 - __builtin_clzll(number | 1)) / 3 * 3; shift >= 0; shift -= 3)
		*at++ = (char)('0' + (number >> shift & 7));
	return at;
}

static char *put_repeated(char *at, char c, ptrdiff_t count)
{
	return count > 0 ? (char *)memset(at, c, (size_t)count) + count : at;
}

/* Writes the digits of an integer at @digits, and its sign or 0x at @prefix. Returns the end
 * of the digits. */
static char *spell_integer(const Conversion *conversion, const LttValue *value, char *digits, char prefix[3])
{
	char letter = conversion->letter;
	bool is_negative = value->field->is_signed && value->i < 0;
	if (letter == 'd' || letter == 'i') {
		prefix[0] = (char)(is_negative ? '-' : conversion->sign);
		return lttv_put_uint(digits, is_negative ? -value->u : value->u);
	}
	uint64_t number = is_negative && value->field->bits <= 32 ? (uint32_t)value->u : value->u;
	if (letter == 'p' || (conversion->is_alternative && number != 0 && letter != 'u' && letter != 'c')) {
		prefix[0] = '0';
		prefix[1] = (char)(letter == 'o' ? 0 : letter == 'X' ? 'X' : 'x');
	}
	if (letter == 'c')
		return lttv_put_escaped(digits, &(char){ (char)number }, 1, LTTV_ESCAPE_TERMINAL);
	if (letter == 'u' || letter == 'o')
		return letter == 'u' ? lttv_put_uint(digits, number) : put_octal(digits, number);
	return lttv_put_hex(digits, number, letter == 'X' ? 'A' : 'a');
}

void write_converted(LttvOutput *out, const Conversion *conversion, const LttValue *value)
{
	char space[FLOAT_SPACE], prefix[3] = "";
	char *digits = space, *end;
	ptrdiff_t zeros = 0;
	if (value->field->kind == LTT_KIND_FLOAT) {
		end = space +
		      strlen(g_ascii_formatd(space, sizeof space, conversion->float_format, value->f));
		prefix[0] = (char)(*digits == '-' ? *digits++ : conversion->sign);
	} else {
		end = spell_integer(conversion, value, space, prefix);
		zeros = MAX(conversion->precision - (end - digits), 0);
	}
	ptrdiff_t padding = (ptrdiff_t)conversion->width - (ptrdiff_t)strlen(prefix) - zeros - (end - digits);
	if (conversion->pads_with_zeros && padding > 0 &&
	    (conversion->precision < 0 || value->field->kind == LTT_KIND_FLOAT)) {
		zeros += padding;
		padding = 0;
	}
	lttv_output_string(out, conversion->strings[0]);
	char *at = put_repeated(lttv_output_reserve(out, FLOAT_SPACE + 2 * WIDEST), ' ',
				conversion->is_left ? 0 : padding);
	at = put_repeated(lttv_put_bytes(at, prefix, strlen(prefix)), '0', zeros);
	out->at = put_repeated(lttv_put_bytes(at, digits, (size_t)(end - digits)), ' ',
			       conversion->is_left ? padding : 0);
	lttv_output_string(out, conversion->strings[1]);
}
