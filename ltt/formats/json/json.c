#include "config.h"

#include "json.h"

#include <ltt/formats/shared/text/span.h>
#include <ltt/io/scan.h>

enum { FIRST_EVENTS = 64 << 10, LARGEST_PREAMBLE = 64 << 20, STEP = 1 << 20 };

static void take_whitespace(TextSpan *text)
{
	while (!span_is_empty(*text) && g_ascii_isspace(*text->at))
		text->at++;
}

/* Finds the first line that begins with {" or [{, but for whitespace. Returns its bracket, or 0. */
static char find_start(const LttInput *input, uint64_t *offset)
{
	const char *head = (const char *)input->head;
	TextSpan text = { head, head + input->head_size };
	take_prefix(&text, "\xef\xbb\xbf");
	do {
		take_whitespace(&text);
		TextSpan rest = text;
		char second = take_char(&rest, '[') ? '{' : take_char(&rest, '{') ? '"' : 0;
		take_whitespace(&rest);
		if (second && take_char(&rest, second)) {
			*offset = (uint64_t)(text.at - head);
			return *text.at;
		}
	} while ((text.at = memchr(text.at, '\n', span_length(text))));
	return 0;
}

/* Whether @word occurs in the first @size bytes of @file, or just after them. */
static bool has_word(const LttFile *file, uint64_t size, const char *word)
{
	g_auto(LttScan) scan = { file, MIN(file->size, size) };
	for (uint64_t offset = 0; offset < scan.end; offset += STEP) {
		const uint8_t *bytes;
		size_t length = ltt_scan_look(&scan, offset, STEP + strlen(word), &bytes);
		if (memmem(bytes, length, word, strlen(word)))
			return true;
	}
	return false;
}

static bool json_probe(const LttInput *input)
{
	uint64_t offset;
	const LttFile *file = input->file;
	char bracket = file && ltt_file_is_text(file) ? find_start(input, &offset) : 0;
	if (bracket == '[')
		return has_word(file, FIRST_EVENTS, "\"ph\"") &&
		       (has_word(file, FIRST_EVENTS, "\"ts\"") || has_word(file, FIRST_EVENTS, "\"pid\""));
	return bracket && (has_word(file, FIRST_EVENTS, "\"systemTraceEvents\"") ||
			   has_word(file, LARGEST_PREAMBLE, "\"traceEvents\""));
}

static bool json_open(LttTrace *trace, const LttInput *input, GError **error)
{
#ifdef HAVE_YAJL
	Json *json = ltt_trace_alloc(trace, sizeof *json);
	*json = (Json){ trace, input->file, .threads = json_threads_new(trace) };
	uint64_t offset = 0;
	find_start(input, &offset);
	json->sorter = ltt_sorter_new(trace, input->file, error);
	if (!json->sorter)
		return false;
	if (json_add_types(json, error) && json_read_document(json, offset, error))
		return json_add_stream(json, error);
	g_prefix_error(error, "%s: ", input->path);
	return false;
#else
	(void)trace;
	return ltt_fail(error, LTT_ERROR_UNSUPPORTED,
			"%s: it is a JSON trace, and lttv was built without yajl", input->path);
#endif
}

const LttFormat ltt_format_json = {
	.name = "json",
	.probe = json_probe,
	.open = json_open,
};
