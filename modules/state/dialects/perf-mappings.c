/* The records by which perf.data maps files into processes and the kernel. */
#include "../model/mappings.h"
#include "samples.h"

#include <ltt/symbols.h>

enum { KSYMBOL_REMOVED = 1 };

static const char *read_interned(const Binding *binding, Role role, const LttEvent *event)
{
	LttValue text;
	if (!read_text(binding, binding->fields[role], event, &text))
		return NULL;
	return state_intern(binding->trace->state, text.text, text.length);
}

static LttvMapping read_range(const Binding *binding, const LttEvent *event)
{
	uint64_t start = (uint64_t)read_int(binding, ROLE_ADDRESS, event),
		 size = (uint64_t)read_int(binding, ROLE_SIZE, event);
	return (LttvMapping){ start, start + MIN(size, UINT64_MAX - start),
			      .offset = (uint64_t)read_int(binding, ROLE_OFFSET, event) };
}

static void map(Trace *trace, AddressSpace *space, LttvMapping mapping, const char *name)
{
	mapping_set_file(trace, &mapping, name);
	address_space_map(space, &mapping);
}

static void map_into_kernel(Trace *trace, LttvMapping mapping, const char *name)
{
	Mappings *mappings = trace->mappings;
	if (strncmp(name, LTT_KERNEL_IMAGE, strlen(LTT_KERNEL_IMAGE) - 1) != 0) { // what follows has varied
		// simpleperf maps "[bpf]" over all addresses, for whatever is in neither the kernel nor a
		// module.
		map(trace, mapping.start == 0 ? &mappings->kernel : &mappings->modules, mapping, name);
		return;
	}
	if (mapping.end == 0) // the recorder was not allowed to know where it lies
		mapping.end = UINT64_MAX;
	map(trace, &mappings->kernel, mapping, whole_kernel(trace)->name);
}

static void apply_mmap(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Trace *trace = binding->trace;
	int64_t mode = read_int(binding, ROLE_STATE, event);
	const char *name = read_interned(binding, ROLE_NAME, event),
		   *id = read_interned(binding, ROLE_OTHER_NAME, event);
	if (mode >= PERF_MODE_GUEST_KERNEL || !name)
		return;
	LttvMapping mapping = read_range(binding, event);
	mapping.build_id = id && *id ? id : NULL;
	const LttImage *image = binding->fields[ROLE_NUMBER] ? ltt_trace_image(trace->trace, name) : NULL;
	if (image && g_strcmp0(image->build_id, LTT_SEVERAL_BUILDS) == 0)
		mapping.inode = (uint64_t)read_int(binding, ROLE_NUMBER, event);
	if (mode == PERF_MODE_KERNEL) {
		map_into_kernel(trace, mapping, name);
		return;
	}
	Thread *thread = thread_get(trace, event_cpu(trace, event), read_key(binding, ROLE_TID, event));
	if (thread->base.pid == LTT_UNKNOWN)
		thread->base.pid = read_id(binding, ROLE_PID, event);
	map(trace, &thread_process(trace, thread)->space, mapping, name);
}

/* Code that the kernel makes as it runs, such as a BPF program. */
static void apply_ksymbol(void *data, const LttEvent *event)
{
	const Binding *binding = data;
	Mappings *mappings = binding->trace->mappings;
	LttvMapping mapping = read_range(binding, event);
	const LttvMapping *there = kernel_find(mappings, mapping.start);
	const char *name = read_interned(binding, ROLE_NAME, event);
	if (read_int(binding, ROLE_STATE, event) & KSYMBOL_REMOVED) {
		if (there && there->start == mapping.start)
			address_space_unmap(&mappings->modules, mapping.start, mapping.end);
	} else if (!there && name) {
		map(binding->trace, &mappings->modules, mapping, name);
	}
}

// clang-format off
const Rule perf_mapping_rules[] = {
	{ "perf.mmap|perf.mmap2", apply_mmap,
	  .fields = { [ROLE_TID] = "tid", [ROLE_PID] = "pid", [ROLE_NAME] = "filename", [ROLE_OTHER_NAME] = "?build_id", [ROLE_NUMBER] = "?inode",
		      [ROLE_STATE] = "cpumode", [ROLE_ADDRESS] = "start", [ROLE_SIZE] = "length", [ROLE_OFFSET] = "pgoff" } },
	{ "perf.ksymbol", apply_ksymbol,
	  .fields = { [ROLE_NAME] = "name", [ROLE_STATE] = "flags", [ROLE_ADDRESS] = "start", [ROLE_SIZE] = "length" } },
	{ NULL },
};
// clang-format on
