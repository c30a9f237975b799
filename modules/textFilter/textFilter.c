/* The module: gathers the options into one expression, and compiles it for each event type. */
#include "compile.h"
#include "review.h"

typedef struct {
	const char *const *expressions, *const *files;
	const char *const *tids, *const *pids, *const *comms, *const *cpus;
	bool list;

	GPtrArray *sources;
	Expr *by_cpu,
		*rest; // what the options say, joined by &: the parts that test the CPU alone, and the others
	GPtrArray *tests; // of both; none if there is no filter
	const Check *cpu_check;
	Compiler compiler;
	GArray *programs; // by type
	LttvState *state; // NULL unless a test needs it
	Scratch scratch;
	bool has_passed;
} Filter;

static bool tests_cpu_alone(const Expr *expr)
{
	for (guint i = 0; i < expr->parts->len; i++)
		if (!tests_cpu_alone(expr->parts->pdata[i]))
			return false;
	return expr->kind != EXPR_TEST || expr->test.subject == SUBJECT_CPU ||
	       expr->test.subject == SUBJECT_STATE_CPU;
}

/* Takes @expr, which is NULL after an error. */
static bool require(Filter *filter, Expr *expr)
{
	if (!expr)
		return false;
	if (expr->kind != EXPR_AND) {
		g_ptr_array_add((tests_cpu_alone(expr) ? filter->by_cpu : filter->rest)->parts, expr);
		return true;
	}
	for (guint i = 0; i < expr->parts->len; i++)
		require(filter, g_steal_pointer(&expr->parts->pdata[i]));
	expr_free(expr);
	return true;
}

/* Takes @source, which is NULL after an error. */
static bool add_expression(Filter *filter, Source *source, GError **error)
{
	if (!source)
		return false;
	g_ptr_array_add(filter->sources, source);
	return require(filter, expr_parse(source, error));
}

/* An option that is given again makes its list longer. */
static bool add_list(Filter *filter, const char *option, const char *const *lists, Subject subject,
		     GError **error)
{
	if (!lists)
		return true;
	g_autofree char *text = g_strjoinv(",", (char **)lists);
	Source *source = source_new(option, text);
	g_ptr_array_add(filter->sources, source);
	return require(filter, expr_parse_list(source, subject, error));
}

static bool filter_configure(void *state, G_GNUC_UNUSED LttvContext *context, GError **error)
{
	Filter *filter = state;
	if (filter->list) {
		g_autofree char *language = describe_language();
		return lttv_fail(error, LTTV_ERROR_DONE, "%s", language);
	}
	filter->sources = g_ptr_array_new_with_free_func((GDestroyNotify)source_free);
	filter->by_cpu = expr_new(EXPR_AND);
	filter->rest = expr_new(EXPR_AND);
	filter->tests = g_ptr_array_new();
	if (!add_list(filter, "--cpu", filter->cpus, SUBJECT_CPU, error) ||
	    !add_list(filter, "--tid", filter->tids, SUBJECT_TID, error) ||
	    !add_list(filter, "--pid", filter->pids, SUBJECT_PID, error) ||
	    !add_list(filter, "--comm", filter->comms, SUBJECT_COMM, error))
		return false;
	for (const char *const *text = filter->expressions; text && *text; text++)
		if (!add_expression(filter, source_new("-e", *text), error))
			return false;
	for (const char *const *path = filter->files; path && *path; path++)
		if (!add_expression(filter, source_read(*path, error), error))
			return false;
	expr_collect_tests(filter->by_cpu, filter->tests);
	expr_collect_tests(filter->rest, filter->tests);
	return true;
}

static bool filter_passes(void *data, const LttEvent *event, const LttvThread *thread, int32_t cpu)
{
	Filter *filter = data;
	const Program *program = &g_array_index(filter->programs, Program, event->type->id);
	if (program->check->kind == CHECK_NEVER)
		return false;
	Case c = { .program = program,
		   .event = event,
		   .thread = thread,
		   .cpu = thread ? cpu : event->cpu,
		   .is_interval = thread != NULL,
		   .state = filter->state,
		   .scratch = &filter->scratch };
	bool passes =
		(c.is_interval || check_passes(filter->cpu_check, &c)) && check_passes(program->check, &c);
	filter->has_passed |= passes;
	return passes;
}

static bool cpu_passes(void *data, int32_t cpu)
{
	const Filter *filter = data;
	return check_passes(filter->cpu_check, &(Case){ .cpu = cpu });
}

static bool filter_start(void *state, LttvContext *context, G_GNUC_UNUSED GError **error)
{
	Filter *filter = state;
	if (filter->tests->len == 0)
		return true;
	for (guint i = 0; !filter->state && i < filter->tests->len; i++) {
		const Test *test = filter->tests->pdata[i];
		if (subjects[test->subject].from == FROM_STATE)
			filter->state = lttv_state_get(context);
	}
	filter->compiler = (Compiler){ context, g_hash_table_new(NULL, NULL) };
	filter->programs = g_array_new(false, true, sizeof(Program));
	filter->scratch = (Scratch){ ltt_values_new(), g_string_new(NULL), g_string_new(NULL) };
	filter->cpu_check = compile(&filter->compiler, filter->by_cpu, NULL);
	lttv_add_filter(context, filter_passes, filter);
	if (filter->by_cpu->parts->len > 0)
		lttv_add_cpu_filter(context, cpu_passes, filter);
	return true;
}

static void filter_bind(void *state, G_GNUC_UNUSED LttvContext *context, const LttEventType *type)
{
	Filter *filter = state;
	if (!filter->programs)
		return;
	Program program = { compile(&filter->compiler, filter->rest, type), NULL, "UNNAMED", "UNBRANDED" };
	if (filter->state) {
		const LttvMeaning *meaning = lttv_state_meaning(filter->state, type);
		program.target = meaning->target;
		if (meaning->style) {
			program.no_name = meaning->style->no_name;
			program.no_brand = meaning->style->no_brand;
		}
	}
	g_array_set_size(filter->programs, MAX(filter->programs->len, type->id + 1));
	g_array_index(filter->programs, Program, type->id) = program;
}

static bool has_late_types(const LttvContext *context)
{
	const LttReader *reader = lttv_reader(context);
	for (uint32_t i = 0; ltt_reader_trace(reader, i); i++)
		if (ltt_reader_trace(reader, i)->has_late_types)
			return true;
	return false;
}

static bool review(const Filter *filter, const LttvContext *context, GError **error)
{
	for (guint i = 0; i < filter->tests->len; i++)
		if (!review_test(filter->tests->pdata[i], context, error))
			return false;
	return true;
}

static bool filter_ready(void *state, LttvContext *context, GError **error)
{
	return has_late_types(context) || review(state, context, error);
}

static bool filter_finish(void *state, LttvContext *context, GError **error)
{
	const Filter *filter = state;
	if (filter->pids && !filter->has_passed)
		lttv_warn(context, "nothing passed --pid. It takes ids of processes, which many traces do "
				   "not record; --tid takes those of threads");
	g_autoptr(GError) mistake = NULL;
	if (!has_late_types(context) || review(state, context, &mistake))
		return true;
	int64_t begin, end;
	lttv_window(context, &begin, &end);
	if (begin == INT64_MIN && end == INT64_MAX) {
		g_propagate_error(error, g_steal_pointer(&mistake));
		return false;
	}
	// The part of the trace that was not read may have the field.
	lttv_warn(context, "in this window: %.*s", (int)strcspn(mistake->message, "\n"), mistake->message);
	return true;
}

static void filter_clear(void *state)
{
	Filter *filter = state;
	if (filter->programs) {
		g_array_unref(filter->programs);
		g_hash_table_unref(filter->compiler.shared);
		ltt_values_free(filter->scratch.values);
		g_string_free(filter->scratch.bytes, true);
		g_string_free(filter->scratch.terminated, true);
	}
	g_clear_pointer(&filter->tests, g_ptr_array_unref);
	expr_free(filter->by_cpu);
	expr_free(filter->rest);
	g_clear_pointer(&filter->sources, g_ptr_array_unref);
}

static const LttvOption options[] = {
	{ "expression", LTTV_OPTION_LIST, offsetof(Filter, expressions), "Keep what passes this filter", 'e',
	  "EXPR", "-e 'event.name=read & state.pid>0'" },
	{ "filename", LTTV_OPTION_LIST, offsetof(Filter, files), "The same, from a file", 'f', "FILE",
	  "-f io.filter" },
	{ "list", LTTV_OPTION_FLAG, offsetof(Filter, list), "Show the filter's fields and operators",
	  .example = "--list" },
	{ "tid", LTTV_OPTION_LIST, offsetof(Filter, tids), "Keep these threads", 0, "LIST", "--tid 129,130" },
	{ "pid", LTTV_OPTION_LIST, offsetof(Filter, pids), "Keep these processes", 0, "LIST", "--pid 129" },
	{ "comm", LTTV_OPTION_LIST, offsetof(Filter, comms), "Keep the threads of these names", 0, "LIST",
	  "--comm bash,sshd" },
	{ "cpu", LTTV_OPTION_LIST, offsetof(Filter, cpus), "Keep these CPUs", 0, "LIST", "--cpu 0,4-7" },
	{ .name = NULL },
};

LTTV_MODULE(textFilter, .summary = "Select events by name, field, thread, CPU or state",
	    .needs = LTTV_NEEDS("state"), .options = options, .state_size = sizeof(Filter),
	    .writes = LTTV_WRITES_NOTHING, .configure = filter_configure, .start = filter_start,
	    .bind = filter_bind, .ready = filter_ready, .finish = filter_finish, .clear = filter_clear);
