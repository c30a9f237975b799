#include "config.h"

#include "stacks.h"

static guint frame_hash(const void *data)
{
	const Frame *frame = data;
	const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
	return (guint)(((uintptr_t)frame->caller * odd + (uintptr_t)frame->name) * odd >> 32);
}

static gboolean frame_equal(const void *a, const void *b)
{
	const Frame *first = a, *second = b;
	return first->caller == second->caller && first->name == second->name;
}

static void frame_free(void *frame)
{
	g_slist_free(((Frame *)frame)->callees);
	g_free(frame);
}

GHashTable *frames_new(void)
{
	return g_hash_table_new_full(frame_hash, frame_equal, frame_free, NULL);
}

Frame *frames_find(GHashTable *frames, Frame *caller, const char *name, FrameKind kind)
{
	Frame wanted = { caller, name, .kind = kind }, *frame = g_hash_table_lookup(frames, &wanted);
	if (LTT_UNLIKELY(!frame)) {
		frame = g_memdup2(&wanted, sizeof wanted);
		g_hash_table_add(frames, frame);
		if (caller)
			caller->callees = g_slist_prepend(caller->callees, frame);
	}
	return frame;
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const Frame *)a)->name, ((const Frame *)b)->name);
}

void frames_sort(GHashTable *frames)
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, frames);
	for (Frame *frame; g_hash_table_iter_next(&each, (void **)&frame, NULL);)
		frame->callees = g_slist_sort(frame->callees, by_name);
}

static void fold_callees(const Frame *caller, GString *line, LttvOutput *out)
{
	size_t start = line->len;
	for (const GSList *link = caller->callees; link; link = link->next) {
		const Frame *frame = link->data;
		g_string_append(g_string_truncate(line, start), frame->name);
		g_strdelimit(line->str + start, ";", ':');
		if (frame->own_period > 0) {
			lttv_output_escaped(out, line->str, line->len, LTTV_ESCAPE_TERMINAL);
			lttv_output_string(out, " ");
			lttv_output_uint(out, frame->own_period);
			lttv_output_string(out, "\n");
		}
		fold_callees(frame, g_string_append_c(line, ';'), out);
	}
}

void write_folded(const Frame *event, LttvOutput *out)
{
	g_autoptr(GString) line = g_string_new(NULL);
	fold_callees(event, line, out);
}
