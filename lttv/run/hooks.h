/* The hooks of each event type, as one flat list in the order in which they run. */
#ifndef LTTV_HOOKS_H
#define LTTV_HOOKS_H

#include <lttv/module.h>

typedef struct {
	LttvHookFunc func;
	void *data;
	int priority;
	bool reads_past_window;
} LttvHook;

/** Zeros are an empty one. */
typedef struct {
	LttvHook *hooks; // and one with no function, unless there is none
	uint32_t length;
} LttvHookList;

static inline void lttv_hook_list_add(LttvHookList *list, LttvHook hook)
{
	list->hooks = g_renew(LttvHook, list->hooks, list->length + 2);
	uint32_t place = list->length++;
	for (; place > 0 && list->hooks[place - 1].priority > hook.priority; place--)
		list->hooks[place] = list->hooks[place - 1];
	list->hooks[place] = hook;
	list->hooks[list->length] = (LttvHook){ .priority = INT_MAX };
}

#endif
