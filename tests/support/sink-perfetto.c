/* A Perfetto trace of ftrace bundles. An event that the table below lacks is written as a generic one. */
#include "config.h"

#include <glib/gstdio.h>
#include <tests/support/proto-writer.h>
#include <tests/support/sink.h>

enum { BUNDLE_SIZE = 32000 };

/* Field numbers of Perfetto's schema. */
enum { TRACE_PACKET = 1, PACKET_BUNDLE = 1, PACKET_PROCESS_TREE = 2, PACKET_SEQUENCE = 10 };
enum { BUNDLE_CPU = 1, BUNDLE_EVENT = 2, BUNDLE_LOST = 3 };
enum { EVENT_TIME = 1, EVENT_TID = 2, EVENT_FLAGS = 5, EVENT_GENERIC = 327 };
enum { GENERIC_NAME = 1, GENERIC_FIELD = 2, GENERIC_STRING = 3, GENERIC_INT = 4, GENERIC_UINT = 5 };
enum { TREE_PROCESS = 1, TREE_THREAD = 2 };

static const struct {
	const char *name;
	unsigned number;
	const char *fields; // in the order of their numbers, from 1
} schema[] = {
	{ "print", 3, "ip buf" },
	{ "sched_switch", 4, "prev_comm prev_pid prev_prio prev_state next_comm next_pid next_prio" },
	{ "cpu_frequency", 11, "state cpu_id" },
	{ "cpu_idle", 13, "state cpu_id" },
	{ "sched_wakeup", 17, "comm pid prio success target_cpu" },
	{ "sched_blocked_reason", 18, "pid caller io_wait" },
	{ "sched_waking", 20, "comm pid prio success target_cpu" },
	{ "softirq_entry", 24, "vec" },
	{ "softirq_exit", 25, "vec" },
	{ "irq_handler_entry", 36, "irq name" },
	{ "irq_handler_exit", 37, "irq ret" },
	{ "block_rq_issue", 45, "dev sector nr_sector bytes rwbs comm cmd" },
	{ "sched_wakeup_new", 114, "comm pid prio success target_cpu" },
	{ "block_rq_complete", 125, "dev sector nr_sector errors rwbs cmd error" },
	{ "block_rq_insert", 126, "dev sector nr_sector bytes rwbs comm cmd" },
	{ "task_newtask", 235, "pid comm clone_flags" },
	{ "task_rename", 236, "pid oldcomm newcomm" },
	{ "sched_process_exec", 237, "filename pid old_pid" },
	{ "sched_process_exit", 238, "comm pid tgid prio" },
	{ "sched_process_fork", 239, "parent_comm parent_pid child_comm child_pid" },
	{ "sched_process_free", 240, "comm pid prio" },
	{ "sys_enter", 329, "id args" },
	{ "sys_exit", 330, "id ret" },
	{ "sched_migrate_task", 491, "comm pid prio orig_cpu dest_cpu" },
	{ "hrtimer_start", 551, "hrtimer function expires softexpires mode" },
	{ "hrtimer_expire_entry", 553, "hrtimer now function" },
	{ "hrtimer_expire_exit", 554, "hrtimer" },
};

typedef struct {
	unsigned event, fields[SINK_MOST_FIELDS];
} Numbers;

typedef struct {
	Sink sink;
	char *path;
	GArray *numbers;    // by the id of a type
	GPtrArray *bundles; // of GString, by CPU: the fields of the open bundle
	GString *tree;
} PerfettoSink;

static unsigned number_in(const char *fields, const char *name)
{
	g_auto(GStrv) names = g_strsplit(fields, " ", -1);
	for (unsigned i = 0; names[i]; i++)
		if (g_str_equal(names[i], name))
			return i + 1;
	return 0;
}

static void declare(Sink *sink, const SinkType *type)
{
	Numbers numbers = { EVENT_GENERIC };
	for (size_t i = 0; i < G_N_ELEMENTS(schema); i++) {
		if (!g_str_equal(schema[i].name, type->name))
			continue;
		numbers.event = schema[i].number;
		for (unsigned n = 0; n < type->n_fields; n++) {
			numbers.fields[n] = number_in(schema[i].fields, type->fields[n].name);
			numbers.event = numbers.fields[n] ? numbers.event : EVENT_GENERIC;
		}
	}
	g_array_append_val(((PerfettoSink *)sink)->numbers, numbers);
}

static GString *bundle_of(PerfettoSink *self, int cpu)
{
	while ((unsigned)cpu >= self->bundles->len)
		g_ptr_array_add(self->bundles, g_string_new(NULL));
	GString *bundle = self->bundles->pdata[cpu];
	if (bundle->len == 0)
		proto_number(bundle, BUNDLE_CPU, (uint64_t)cpu);
	return bundle;
}

/* Writes @content as the @field of a packet, and empties it. */
static void put_packet(PerfettoSink *self, unsigned field, GString *content)
{
	if (content->len == 0)
		return;
	g_autoptr(GString) out = g_string_new(NULL);
	size_t packet = proto_open(out, TRACE_PACKET), start = proto_open(out, field);
	g_string_append_len(out, content->str, (gssize)content->len);
	proto_close(out, start);
	proto_number(out, PACKET_SEQUENCE, 1 + field);
	proto_close(out, packet);
	sink_append(&self->sink, self->path, out->str, out->len);
	g_string_truncate(content, 0);
}

static void put_value(GString *out, unsigned number, const SinkField *field, WriterValue value)
{
	char comm[SINK_COMM_SIZE];
	if (field->kind == SINK_NUMBER) {
		proto_number(out, number, (uint64_t)value.number);
	} else if (field->kind == SINK_STRING) {
		proto_string(out, number, value.text);
	} else {
		g_strlcpy(comm, value.text, sizeof comm);
		proto_string(out, number, comm);
	}
}

static void put_generic_value(GString *out, const SinkField *field, WriterValue value)
{
	size_t start = proto_open(out, GENERIC_FIELD);
	proto_string(out, GENERIC_NAME, field->name);
	unsigned number = field->is_signed ? GENERIC_INT : GENERIC_UINT;
	put_value(out, field->kind == SINK_NUMBER ? number : GENERIC_STRING, field, value);
	proto_close(out, start);
}

static void write_event(Sink *sink, const SinkEvent *event)
{
	PerfettoSink *self = (PerfettoSink *)sink;
	const SinkType *type = event->type;
	const Numbers *numbers = &g_array_index(self->numbers, Numbers, type->id);
	GString *out = bundle_of(self, event->cpu);
	size_t start = proto_open(out, BUNDLE_EVENT);
	proto_number(out, EVENT_TIME, event->time);
	proto_number(out, EVENT_TID, (uint64_t)event->tid);
	if (event->flags)
		proto_number(out, EVENT_FLAGS, event->flags);
	size_t fields = proto_open(out, numbers->event);
	if (numbers->event == EVENT_GENERIC)
		proto_string(out, GENERIC_NAME, type->name);
	const WriterValue *value = event->values;
	for (unsigned n = 0; n < type->n_fields; n++) {
		for (unsigned i = 0; i < MAX(type->fields[n].length, 1); i++, value++) {
			if (numbers->event == EVENT_GENERIC)
				put_generic_value(out, &type->fields[n], *value);
			else
				put_value(out, numbers->fields[n], &type->fields[n], *value);
		}
	}
	proto_close(out, fields);
	proto_close(out, start);
	if (out->len >= BUNDLE_SIZE)
		put_packet(self, PACKET_BUNDLE, out);
}

static void list_thread(Sink *sink, int tid, int pid, int parent, const char *name)
{
	GString *tree = ((PerfettoSink *)sink)->tree;
	if (tid == pid) {
		size_t process = proto_open(tree, TREE_PROCESS);
		proto_number(tree, 1, (uint64_t)pid);
		proto_number(tree, 2, (uint64_t)parent);
		proto_string(tree, 3, name);
		proto_close(tree, process);
	}
	size_t thread = proto_open(tree, TREE_THREAD);
	proto_number(tree, 1, (uint64_t)tid);
	put_value(tree, 2, &(SinkField){ SINK_COMM }, (WriterValue){ .text = name });
	proto_number(tree, 3, (uint64_t)pid);
	proto_close(tree, thread);
}

static void lose(Sink *sink, int cpu, uint32_t count G_GNUC_UNUSED)
{
	PerfettoSink *self = (PerfettoSink *)sink;
	put_packet(self, PACKET_BUNDLE, bundle_of(self, cpu));
	proto_number(bundle_of(self, cpu), BUNDLE_LOST, 1);
}

static void close_sink(Sink *sink)
{
	PerfettoSink *self = (PerfettoSink *)sink;
	for (guint cpu = 0; cpu < self->bundles->len; cpu++) {
		put_packet(self, PACKET_BUNDLE, self->bundles->pdata[cpu]);
		g_string_free(self->bundles->pdata[cpu], true);
	}
	put_packet(self, PACKET_PROCESS_TREE, self->tree);
	g_string_free(self->tree, true);
	g_ptr_array_unref(self->bundles);
	g_array_unref(self->numbers);
	g_free(self->path);
	g_free(self);
}

Sink *sink_perfetto_new(const char *path, uint64_t *bytes)
{
	PerfettoSink *self = g_new(PerfettoSink, 1);
	*self = (PerfettoSink){ { declare, write_event, list_thread, lose, close_sink, bytes },
				g_strdup(path),
				g_array_new(false, false, sizeof(Numbers)),
				g_ptr_array_new(),
				g_string_new(NULL) };
	g_autoptr(GString) system_info =
		proto_compile("1{45{1{1\"Linux\" 3\"" SINK_KERNEL "\" 4\"x86_64\"}} 10:1}");
	g_unlink(path);
	sink_append(&self->sink, path, system_info->str, system_info->len);
	return &self->sink;
}
