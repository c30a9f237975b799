/* The kernel's events as text: from tracefs, trace-cmd report, atrace, systrace and perf script. */
#include "config.h"

#include "unwrap.h"

#include <ltt/formats/shared/text/outline.h>

static bool text_probe(const LttInput *input)
{
	TextOutline outline;
	return input->file && (text_is_wrapped(input) || text_outline(input->file, &outline));
}

static bool text_open(LttTrace *trace, const LttInput *input, GError **error)
{
	const LttFile *file = text_is_wrapped(input) ? text_unwrap(trace, input, error) : input->file;
	if (!file)
		return false;
	TextOutline outline;
	if (!text_outline(file, &outline))
		return ltt_fail(error, LTT_ERROR_INVALID, "%s: offset 0: there is no ftrace text in it",
				input->path);
	if (!ltt_trace_property(trace, "tracer"))
		ltt_trace_set_property(trace, "tracer", outline.style == TEXT_PERF ? "perf" : "ftrace");
	return text_add_stream(trace, file, &outline, error);
}

const LttFormat ltt_format_text = {
	.name = "text",
	.probe = text_probe,
	.open = text_open,
};
