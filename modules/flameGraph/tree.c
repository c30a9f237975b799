#include "config.h"

#include "tree.h"

Frames *frames_new(LttvContext *context)
{
	return lttv_accumulator_new(context, 2, sizeof(Frame), NULL);
}

Frame *frames_add(Frames *frames, Frame *caller, const char *name, FrameKind kind)
{
	Frame *frame = lttv_accumulator_get(frames, LTTV_KEY((uintptr_t)caller, (uintptr_t)name));
	if (!frame->name) {
		*frame = (Frame){ name, .next = caller->callees, .kind = kind };
		caller->callees = frame;
	}
	return frame;
}

void frames_move(Frames *frames, Frame *from, Frame *to)
{
	for (Frame *callee; (callee = from->callees);) {
		from->callees = callee->next;
		Frame *moved = frames_find(frames, to, callee->name, callee->kind);
		moved->own_weight += callee->own_weight;
		moved->samples += callee->samples;
		frames_move(frames, callee, moved);
		lttv_accumulator_remove(frames, callee);
	}
	from->recent = NULL;
}

static int by_name(const void *a, const void *b)
{
	return strcmp((*(const Frame *const *)a)->name, (*(const Frame *const *)b)->name);
}

static void sort_callees(Frame *frame)
{
	g_autoptr(GPtrArray) callees = g_ptr_array_new();
	for (Frame *callee = frame->callees; callee; callee = callee->next)
		g_ptr_array_add(callees, callee);
	g_ptr_array_sort(callees, by_name);
	Frame **link = &frame->callees;
	for (guint i = 0; i < callees->len; i++) {
		*link = callees->pdata[i];
		link = &(*link)->next;
	}
	*link = NULL;
}

void frame_finish(Frame *frame)
{
	frame->weight = frame->own_weight;
	frame->base = frame->own_base;
	if (frame->callees && frame->callees->next)
		sort_callees(frame);
	for (Frame *callee = frame->callees; callee; callee = callee->next) {
		frame_finish(callee);
		frame->weight += callee->weight;
		frame->base += callee->base;
		frame->samples += callee->samples;
	}
}

static void visit_callees(const Frame *caller, GString *stack, StackFunc func, void *data)
{
	size_t start = stack->len;
	for (const Frame *frame = caller->callees; frame; frame = frame->next) {
		g_string_append(g_string_truncate(stack, start), frame->name);
		for (char *at = stack->str + start; (at = strchr(at, ';'));)
			*at = ':';
		if (frame->own_weight > 0 || frame->own_base > 0)
			func(data, stack, frame);
		visit_callees(frame, g_string_append_c(stack, ';'), func, data);
	}
}

void frame_for_each_stack(const Frame *root, StackFunc func, void *data)
{
	g_autoptr(GString) stack = g_string_new(NULL);
	visit_callees(root, stack, func, data);
}
