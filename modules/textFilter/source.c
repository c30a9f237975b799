#include "source.h"
#include <errno.h>
#include <ltt/limits.h>
#include <stdio.h>

enum { BYTES_AROUND = 60 }; // of a long line, that a message shows on each side

Source *source_new(const char *option, const char *text)
{
	Source *source = g_new(Source, 1);
	*source = (Source){ g_strdup(option), g_strdup(text), false };
	return source;
}

void source_free(Source *source)
{
	if (!source)
		return;
	g_free(source->origin);
	g_free(source->text);
	g_free(source);
}

/* Reads one byte more than the limit, to tell that it is passed. The file may be a pipe. */
static char *read_bytes(const char *path, size_t *size, GError **error)
{
	g_autofree char *bytes = g_malloc0(LTT_MAX_FILTER_SIZE + 2);
	FILE *file = fopen(path, "rbe");
	*size = file ? fread(bytes, 1, LTT_MAX_FILTER_SIZE + 1, file) : 0;
	if (!file || ferror(file)) {
		g_set_error(error, LTTV_ERROR, LTTV_ERROR_FAILED, "%s: %s", path, g_strerror(errno));
		g_clear_pointer(&bytes, g_free);
	}
	if (file)
		fclose(file);
	return g_steal_pointer(&bytes);
}

/* Returns NULL unless the bytes are text. */
static char *to_text(const char *bytes, size_t size)
{
	g_autofree char *converted = NULL;
	if (g_str_has_prefix(bytes, "\xff\xfe") || g_str_has_prefix(bytes, "\xfe\xff"))
		bytes = converted = g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", NULL, &size, NULL);
	if (!bytes || strlen(bytes) != size)
		return NULL;
	return g_strdup(g_str_has_prefix(bytes, "\xef\xbb\xbf") ? bytes + 3 : bytes);
}

Source *source_read(const char *path, GError **error)
{
	size_t size;
	g_autofree char *bytes = read_bytes(path, &size, error);
	if (!bytes)
		return NULL;
	if (size > LTT_MAX_FILTER_SIZE) {
		g_set_error(error, LTTV_ERROR, LTTV_ERROR_USAGE, "%s: a filter may have at most %d bytes",
			    path, LTT_MAX_FILTER_SIZE);
		return NULL;
	}
	if (size == 0 && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
		g_set_error(error, LTTV_ERROR, LTTV_ERROR_USAGE,
			    "%s: nothing to read; a pipe cannot be read again for each trace of --each",
			    path);
		return NULL;
	}
	g_autofree char *text = to_text(bytes, size);
	if (!text) {
		g_set_error(error, LTTV_ERROR, LTTV_ERROR_USAGE, "%s: not a text file, so not a filter",
			    path);
		return NULL;
	}
	Source *source = source_new(path, text);
	source->is_file = true;
	return source;
}

/* Returns the columns that the text takes on a terminal. */
static size_t append_shown(GString *message, const char *text, size_t length)
{
	g_autofree char *spaced = g_strdelimit(g_strndup(text, length), "\t", ' ');
	g_autofree char *shown = g_malloc0(LTTV_ESCAPE_GROWTH * length + 1);
	*lttv_put_escaped(shown, spaced, length, LTTV_ESCAPE_TERMINAL) = '\0';
	g_string_append(message, shown);
	size_t columns = 0;
	for (const char *at = shown; *at; at = g_utf8_next_char(at)) {
		gunichar character = g_utf8_get_char(at);
		columns += g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
	}
	return columns;
}

static void append_excerpt(GString *message, Span span)
{
	const char *from = span.at;
	while (from > span.source->text && !strchr("\r\n", from[-1]) && span.at - from < BYTES_AROUND)
		from--;
	size_t rest = MIN(strcspn(span.at, "\r\n"), BYTES_AROUND);
	size_t marked = MIN(span.length, rest);

	g_string_append(message, "\n    ");
	size_t indent = append_shown(message, from, span.at - from);
	size_t width = append_shown(message, span.at, marked);
	append_shown(message, span.at + marked, rest - marked);
	g_string_append_printf(message, "\n    %*s^", (int)indent, "");
	for (size_t i = 1; i < width; i++)
		g_string_append_c(message, '~');
}

static unsigned line_number(Span span)
{
	unsigned line = 1;
	for (const char *at = span.source->text; at < span.at; at++)
		line += *at == '\n' || (*at == '\r' && at[1] != '\n');
	return line;
}

bool span_fail(Span span, GError **error, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *cause = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	g_autoptr(GString) message = g_string_new(NULL);
	append_shown(message, span.source->origin, strlen(span.source->origin));
	if (span.source->is_file)
		g_string_append_printf(message, ": line %u", line_number(span));
	g_string_append(message, ": ");
	append_shown(message, cause, strlen(cause));
	append_excerpt(message, span);
	return lttv_fail(error, LTTV_ERROR_USAGE, "%s", message->str);
}

char *suggest(const char *word, const char *const *names)
{
	const char *nearest = lttv_likely_meant(word, names);
	return nearest ? g_strdup_printf("; did you mean '%s'?", nearest) : g_strdup("");
}
