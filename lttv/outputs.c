#include "config.h"

#include <lttv/outputs.h>
#include <unistd.h>

/* The tables of a module that another one needs are for that one alone. */
static bool writes(const LttvContext *context)
{
	if (context->writes == LTTV_WRITES_TABLES)
		return context->loaded->is_named;
	return context->writes != LTTV_WRITES_NOTHING;
}

static bool share_file(const LttvContext *a, const LttvContext *b)
{
	const char *first = lttv_output_path(a), *second = lttv_output_path(b);
	if (!first || !second)
		return first == second;
	g_autofree char *one = g_canonicalize_filename(first, NULL),
			*other = g_canonicalize_filename(second, NULL);
	return strcmp(one, other) == 0 || lttv_path_replaces(first, second);
}

static bool can_share(const LttvContext *a, const LttvContext *b)
{
	if (a->writes != LTTV_WRITES_TABLES)
		return b->writes == LTTV_WRITES_TABLES && can_share(b, a);
	return b->writes == LTTV_WRITES_TABLES ||
	       (b->writes == LTTV_WRITES_LINES && lttv_format(a) == LTTV_FORMAT_TEXT);
}

bool lttv_outputs_check(const LttvSession *session, GError **error)
{
	LTTV_FOR_EACH_CONTEXT(context, session) {
		const char *name = context->module->name;
		if (context->writes == LTTV_WRITES_DOCUMENT && !lttv_output_path(context) &&
		    isatty(STDOUT_FILENO))
			return lttv_fail(error, LTTV_ERROR_USAGE,
					 "%s writes a file, not text for a terminal: give -o FILE", name);
		for (const LttvContext *other = session->contexts; other < context; other++)
			if (writes(context) && writes(other) && share_file(context, other) &&
			    !can_share(context, other) &&
			    g_strcmp0(lttv_output_path(context), "/dev/null") != 0)
				return lttv_fail(error, LTTV_ERROR_USAGE,
						 "%s and %s cannot share one output: give each its own, as "
						 "in -o %s=FILE",
						 other->module->name, name, name);
	}
	return true;
}

static LttvTarget *find_shared_target(const LttvContext *context)
{
	for (const LttvContext *other = context->session->contexts; other < context; other++)
		if (other->target && share_file(context, other))
			return other->target;
	return NULL;
}

GPtrArray *lttv_outputs_open(LttvSession *session, GError **error)
{
	g_autoptr(GPtrArray) targets = g_ptr_array_new_with_free_func((GDestroyNotify)lttv_target_free);
	LTTV_FOR_EACH_CONTEXT(context, session) {
		if (!writes(context) || (context->target = find_shared_target(context)))
			continue;
		context->target = lttv_target_open(lttv_output_path(context), error);
		if (!context->target)
			return NULL;
		g_ptr_array_add(targets, context->target);
	}
	// Lines that may reach the terminal, even through a pager, would be mixed up with the progress line.
	LTTV_FOR_EACH_CONTEXT(context, session) {
		int fd = context->writes == LTTV_WRITES_LINES ? context->target->buffer.fd : -1;
		if (fd >= 0 && (isatty(fd) || lseek(fd, 0, SEEK_CUR) < 0))
			session->messages->wants_progress = false;
	}
	return g_steal_pointer(&targets);
}

bool lttv_outputs_commit(GPtrArray *targets, GError **error)
{
	for (guint i = 0; i < targets->len; i++) {
		LttvTarget *target = targets->pdata[i];
		lttv_buffer_flush(&target->buffer);
		if (!lttv_target_check(target, error))
			return false;
	}
	for (guint i = 0; i < targets->len; i++)
		if (!lttv_target_commit(targets->pdata[i], error))
			return false;
	return true;
}

bool lttv_outputs_abandon(GPtrArray *targets)
{
	bool is_file_lost = false;
	for (guint i = 0; i < targets->len; i++) {
		LttvTarget *target = targets->pdata[i];
		if (target->destination)
			is_file_lost = true;
		else
			lttv_buffer_flush(&target->buffer);
	}
	return is_file_lost;
}
