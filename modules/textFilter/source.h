/* The text of a filter, and messages that point into it. */
#ifndef FILTER_SOURCE_H
#define FILTER_SOURCE_H

#include <lttv/module.h>

typedef struct {
	char *origin; // the option or the file
	char *text;
	bool is_file; // it may have comments, and messages give the line
} Source;

/** A part of a source, which must outlive it. */
typedef struct {
	const Source *source;
	const char *at;
	size_t length;
} Span;

Source *source_new(const char *option, const char *text);
/** Returns: (nullable): the file's text, without its BOM, and in UTF-8 if it was in UTF-16. */
Source *source_read(const char *path, GError **error);
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

/** Sets an %LTTV_ERROR_USAGE of three lines: the cause, the line of @span, and a caret under it. Is false. */
bool span_fail(Span span, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

/** Returns: "; did you mean 'NAME'?" with the nearest of @names, or "". */
char *suggest(const char *word, const char *const *names);

#endif
