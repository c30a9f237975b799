#include "config.h"

#include <lttv/run/outputs.h>
#include <unistd.h>

bool lttv_has_output(const LttvContext *context)
{
	if (context->writes == LTTV_WRITES_TABLES)
		return lttv_prints_tables(context) && context->session->setup->has_renderer;
	return context->writes != LTTV_WRITES_NOTHING;
}

bool lttv_is_same_output(const char *first, const char *second)
{
	if (!first || !second)
		return first == second || (strcmp(first ? first : second, "/dev/null") != 0 &&
					   lttv_path_is_standard_output(first ? first : second));
	g_autofree char *one = g_canonicalize_filename(first, NULL),
			*other = g_canonicalize_filename(second, NULL);
	return strcmp(one, other) == 0 || lttv_path_replaces(first, second);
}

static bool share_file(const LttvContext *a, const LttvContext *b)
{
	return lttv_is_same_output(lttv_output_path(a), lttv_output_path(b));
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
					 "%s writes a file, not text for a terminal: use -o FILE", name);
		for (const LttvContext *other = session->contexts; other < context; other++)
			if (lttv_has_output(context) && lttv_has_output(other) &&
			    share_file(context, other) && !can_share(context, other) &&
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
		if (!lttv_has_output(context) || (context->target = find_shared_target(context)))
			continue;
		bool is_discarded = session->setup->side == LTTV_SIDE_BASE;
		context->target =
			lttv_target_open(is_discarded ? "/dev/null" : lttv_output_path(context), error);
		if (!context->target)
			return NULL;
		g_ptr_array_add(targets, context->target);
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
