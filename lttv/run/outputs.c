#include "config.h"

#include <lttv/run/outputs.h>
#include <unistd.h>

static bool writes(const LttvContext *context)
{
	if (context->writes == LTTV_WRITES_TABLES)
		return lttv_prints_tables(context);
	return context->writes != LTTV_WRITES_NOTHING;
}

/* NULL is standard output. */
static bool is_same_file(const char *first, const char *second)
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
	return is_same_file(lttv_output_path(a), lttv_output_path(b));
}

static bool can_share(const LttvContext *a, const LttvContext *b)
{
	if (a->writes != LTTV_WRITES_TABLES)
		return b->writes == LTTV_WRITES_TABLES && can_share(b, a);
	return b->writes == LTTV_WRITES_TABLES ||
	       (b->writes == LTTV_WRITES_LINES && lttv_format(a) == LTTV_FORMAT_TEXT);
}

static const char *saved_path(const LttvCommand *command)
{
	return strcmp(command->given.save, "-") == 0 ? NULL : command->given.save;
}

bool lttv_outputs_want_tables(const LttvCommand *command)
{
	const LttvArguments *given = &command->given;
	return !given->save || given->outputs || given->format || given->table || given->top >= 0;
}

static bool check_saving(const LttvSession *session, GError **error)
{
	const LttvCommand *command = session->command;
	bool has_tables = false;
	LTTV_FOR_EACH_CONTEXT(context, session) {
		has_tables |= lttv_prints_tables(context);
		bool prints =
			lttv_prints_tables(context) ? lttv_outputs_want_tables(command) : writes(context);
		if (command->given.save && prints &&
		    is_same_file(saved_path(command), lttv_output_path(context)))
			return lttv_fail(error, LTTV_ERROR_USAGE,
					 "--save and %s cannot share one output: give each a file of its own",
					 context->module->name);
	}
	if (!has_tables && (command->given.save || command->given.combine))
		return lttv_fail(error, LTTV_ERROR_USAGE, "--%s is for tables, and these modules print none",
				 command->given.save ? "save" : "combine");
	return true;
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
	return check_saving(session, error);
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

LttvTarget *lttv_outputs_open_saved(const LttvCommand *command, GPtrArray *targets, GError **error)
{
	LttvTarget *target = lttv_target_open(saved_path(command), error);
	if (target)
		g_ptr_array_add(targets, target);
	return target;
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
