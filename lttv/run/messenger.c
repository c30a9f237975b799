#include "config.h"

#include <lttv/run/messenger.h>

G_DEFINE_QUARK(lttv_error_quark, lttv_error)

static bool begins_with_path(const char *message, const char *path)
{
	return g_str_has_prefix(message, path) &&
	       (g_str_has_suffix(path, "/") || strspn(message + strlen(path), ":/") > 0);
}

void lttv_say(const LttvMessenger *messenger, LttvMessageLevel level, const char *format, ...)
{
	if (!messenger->func || level > messenger->level)
		return;
	g_autoptr(GString) line = g_string_new(NULL);
	va_list arguments;
	va_start(arguments, format);
	g_string_vprintf(line, format, arguments);
	va_end(arguments);
	if (messenger->subject && !begins_with_path(line->str, messenger->subject))
		g_string_prepend(g_string_prepend(line, ": "), messenger->subject);
	messenger->func(messenger->data, level, line->str);
}
