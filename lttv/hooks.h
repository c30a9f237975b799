/* The hooks of each event type, as one flat list in the order in which they run. */
#ifndef LTTV_HOOKS_H
#define LTTV_HOOKS_H

#include <lttv/module.h>

typedef struct {
	LttvHookFunc func;
	void *data;
	int priority;
} LttvHook;

typedef struct {
	LttvHook *hooks;
	uint32_t length;
	uint32_t n_unfiltered; // those below LTTV_PRIORITY_FILTER, which come first
} LttvHookList;

static inline void lttv_hook_list_add(LttvHookList *list, LttvHook hook)
{
	list->hooks = g_renew(LttvHook, list->hooks, list->length + 1);
	uint32_t place = list->length++;
	for (; place > 0 && list->hooks[place - 1].priority > hook.priority; place--)
		list->hooks[place] = list->hooks[place - 1];
	list->hooks[place] = hook;
	list->n_unfiltered += hook.priority < LTTV_PRIORITY_FILTER;
}

static inline void lttv_hook_list_run(const LttvHookList *list, uint32_t from, uint32_t to,
				      const LttEvent *event)
{
	const LttvHook *hooks = list->hooks;
	for (uint32_t i = from; i < to; i++)
		hooks[i].func(hooks[i].data, event);
}

#endif
