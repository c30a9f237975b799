#include "config.h"

#include <string.h>
#include <tests/support/script-private.h>

enum { MOST_VALUES = 16 };
enum { FLAG_IRQS_OFF = 0x01, FLAG_HARDIRQ = 0x08, FLAG_SOFTIRQ = 0x10 };

typedef struct {
	const WriterType *ltt_type;
	WriterChannel *channel;
	const SinkType *type;
} Binding;

const char *const script_formats[] = {
	"0.8",	     "2.6", "lttng", "perfetto",
#ifdef HAVE_TRACEEVENT
	"trace.dat",
#endif
};
const int script_n_formats = G_N_ELEMENTS(script_formats);

static const struct {
	const char *format;
	Sink *(*open)(const char *path, uint64_t *bytes);
} sinks[] = { { "lttng", sink_ctf_new }, { "trace.dat", sink_dat_new }, { "perfetto", sink_perfetto_new } };

bool script_knows_format(const char *format)
{
	for (size_t i = 0; i < G_N_ELEMENTS(sinks); i++)
		if (g_str_equal(sinks[i].format, format))
			return true;
	return writer_knows_version(format);
}

static const Binding *binding_of(Script *script, const Spelling *spelling)
{
	Binding *binding = g_hash_table_lookup(script->bindings, spelling);
	if (binding)
		return binding;
	binding = g_new0(Binding, 1);
	g_hash_table_insert(script->bindings, (void *)spelling, binding);
	if (script->sink) {
		binding->type = sink_type_new(script->types->len, spelling->name, spelling->fields);
		g_ptr_array_add(script->types, (void *)binding->type);
		script->sink->declare(script->sink, binding->type);
	} else {
		binding->ltt_type = writer_type(script->writer, spelling->name, spelling->fields);
		binding->channel = writer_channel(script->writer, spelling->channel);
	}
	return binding;
}

static void open_output(Script *script, const char *path, const WriterOptions *options)
{
	for (size_t i = 0; options && options->version && i < G_N_ELEMENTS(sinks); i++) {
		if (g_str_equal(sinks[i].format, options->version)) {
			script->options = (WriterOptions){ sinks[i].format, .frequency = 1000000000,
							   .freq_scale = 1, .start_tsc = options->start_tsc };
			script->sink = sinks[i].open(path, &script->totals.bytes);
			return;
		}
	}
	script->writer = writer_new(path, options);
	script->options = *writer_options(script->writer);
}

Script *script_new(const char *path, const WriterOptions *options)
{
	Script *script = g_new0(Script, 1);
	script->bindings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	script->own = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	script->types = g_ptr_array_new_with_free_func((GDestroyNotify)sink_type_free);
	script->omitted = g_ptr_array_new_with_free_func(g_free);
	script->cpus = g_array_new(false, true, sizeof(Cpu));
	script->names = g_string_chunk_new(1024);
	script->threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	script->irq_names = g_hash_table_new(NULL, NULL);
	open_output(script, path, options);

	const Spelling *previous = NULL;
	for (Fact fact = 0; fact < FACT_COUNT; fact++) {
		const Spelling *spelling = spelling_of(script->options.version, fact);
		bool shares_event = spelling && previous && g_str_equal(spelling->name, previous->name);
		previous = script->spellings[fact] = shares_event ? previous : spelling;
		if (previous && script->writer) // LTT describes all its events, used or not
			binding_of(script, previous);
	}
	return script;
}

void script_finish(Script *script)
{
	if (script->writer)
		writer_finish(script->writer);
	else if (script->sink)
		script->sink->close(script->sink);
	script->sink = NULL;
}

void script_free(Script *script)
{
	if (script->writer)
		writer_free(script->writer);
	else
		script_finish(script);
	g_hash_table_unref(script->bindings);
	g_hash_table_unref(script->own);
	g_ptr_array_unref(script->types);
	g_ptr_array_unref(script->omitted);
	g_array_unref(script->cpus);
	g_hash_table_unref(script->threads);
	g_string_chunk_free(script->names);
	g_hash_table_unref(script->irq_names);
	g_free(script);
}

Writer *script_writer(const Script *script)
{
	return script->writer;
}

const WriterOptions *script_options(const Script *script)
{
	return &script->options;
}

const WriterTotals *script_totals(const Script *script)
{
	return script->writer ? writer_totals(script->writer) : &script->totals;
}

void script_omit(Script *script, const char *glob)
{
	g_ptr_array_add(script->omitted, g_strdup(glob));
}

void script_set_filter(Script *script, ScriptFilter filter, void *data)
{
	script->filter = filter;
	script->filter_data = data;
}

Cpu *script_cpu(Script *script, int cpu)
{
	if ((unsigned)cpu >= script->cpus->len)
		g_array_set_size(script->cpus, (unsigned)cpu + 1);
	return &g_array_index(script->cpus, Cpu, cpu);
}

static bool is_recorded(const Script *script, const ScriptEvent *event)
{
	for (guint i = 0; i < script->omitted->len; i++)
		if (g_pattern_match_simple(script->omitted->pdata[i], event->name))
			return false;
	return !script->filter || script->filter(script->filter_data, event);
}

static unsigned flags_of(const Cpu *cpu)
{
	bool in_hardirq = cpu->in_irq || (cpu->in_timer && !cpu->in_softirq);
	return (in_hardirq ? FLAG_HARDIRQ | FLAG_IRQS_OFF : 0) | (cpu->in_softirq ? FLAG_SOFTIRQ : 0);
}

int64_t script_write_event(Script *script, uint64_t time, int cpu, int about, const Spelling *spelling,
			   const WriterValue *arguments)
{
	const Cpu *state = script_cpu(script, cpu);
	int64_t ns = script->writer ? writer_ns(script->writer, time) : (int64_t)time;
	if (!spelling || !is_recorded(script, &(ScriptEvent){ strpbrk(spelling->name, ".:") + 1, ns, cpu,
							      state->tid, about }))
		return ns;
	WriterValue picked[MOST_VALUES];
	for (size_t i = 0; spelling->arguments && spelling->arguments[i]; i++)
		picked[i] = arguments[spelling->arguments[i] - '0'];
	const WriterValue *values = spelling->arguments ? picked : arguments;
	const Binding *binding = binding_of(script, spelling);
	if (script->writer)
		return writer_event(binding->channel, cpu, time, binding->ltt_type, values);

	script->sink->write(script->sink,
			    &(SinkEvent){ binding->type, time, cpu, state->tid, flags_of(state), values });
	WriterTotals *totals = &script->totals;
	totals->first_ns = totals->events++ ? MIN(totals->first_ns, ns) : ns;
	totals->last_ns = MAX(totals->last_ns, ns);
	return ns;
}

static Spelling own_spelling(const Script *script, const char *name, const char *fields)
{
	if (!script->writer)
		return (Spelling){ NULL, g_intern_string(name), g_intern_string(fields) };
	g_autofree char *dotted = g_strdelimit(g_strdup(name), ":", '.');
	g_autofree char *system = g_strndup(dotted, strcspn(dotted, "."));
	g_autoptr(GString) ltt_fields = g_string_new(fields);
	g_string_replace(ltt_fields, ":comm", ":string", 0);
	return (Spelling){ *script->options.version == '2' ? g_intern_string(system) : "cpu",
			   g_intern_string(dotted), g_intern_string(ltt_fields->str) };
}

int64_t script_event(Script *script, uint64_t time, int cpu, const char *name, const char *fields,
		     const WriterValue *values)
{
	Spelling *spelling = g_hash_table_lookup(script->own, name);
	if (!spelling) {
		spelling = g_new(Spelling, 1);
		*spelling = own_spelling(script, name, fields);
		g_hash_table_insert(script->own, g_strdup(name), spelling);
	}
	return script_write_event(script, time, cpu, 0, spelling, values);
}

void script_lose(Script *script, int cpu, uint32_t count)
{
	script->totals.lost += count;
	if (script->sink)
		script->sink->lose(script->sink, cpu, count);
	else if (*script->options.version == '2')
		writer_lose(binding_of(script, script->spellings[SWITCH])->channel, cpu, count);
}
