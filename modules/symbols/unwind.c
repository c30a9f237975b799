#include "config.h"

#include "unwind.h"

#include <ltt/limits.h>

// clang-format off
static const Architecture architectures[] = {
	{ .names = { "x86_64", "amd64" }, .n_registers = 17, .program_counter = 16, .stack_pointer = 7, .frame_pointer = 6,
	  .address_mask = UINT64_MAX,
	  // ax bx cx dx si di bp sp ip, the flags and segments, r8 to r15
	  .from_perf = { 0, 3, 2, 1, 4, 5, 6, 7, 16, -1, -1, -1, -1, -1, -1, -1, 8, 9, 10, 11, 12, 13, 14, 15,
			 -1, -1, -1, -1, -1, -1, -1, -1, -1 } },
	{ .names = { "aarch64", "arm64" }, .n_registers = 32, .program_counter = 32, .stack_pointer = 31, .frame_pointer = 29,
	  .address_mask = (UINT64_C(1) << 48) - 1,
	  .from_perf = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24,
			 25, 26, 27, 28, 29, 30, 31, 32 } },
};
// clang-format on

const Architecture *architecture_of(const LttTrace *trace)
{
	const char *name = ltt_trace_property(trace, "arch");
	for (const Architecture *known = architectures; known < architectures + G_N_ELEMENTS(architectures);
	     known++)
		if (g_strcmp0(name, known->names[0]) == 0 || g_strcmp0(name, known->names[1]) == 0)
			return known;
	return NULL;
}

void machine_start(Machine *machine, const Architecture *architecture, const LttSampleData *data)
{
	*machine = (Machine){ architecture, .stack = data->stack,
			      .stack_size = data->stack_words * sizeof(uint64_t) };
	const uint64_t *value = data->registers;
	for (uint64_t mask = data->register_mask; mask; mask &= mask - 1, value++) {
		int number = __builtin_ctzll(mask);
		if (number < N_REGISTERS && architecture->from_perf[number] >= 0)
			machine->registers[architecture->from_perf[number]] = *value;
	}
	machine->stack_start = machine->registers[architecture->stack_pointer];
}

/* Compiled code has no unwind information, but V8 and the JVM can keep frame pointers. */
static UnwindResult follow_frame_pointer(Machine *machine)
{
	const Architecture *architecture = machine->architecture;
	uint64_t *registers = machine->registers, record = registers[architecture->frame_pointer];
	if (record < registers[architecture->stack_pointer] ||
	    !machine_load(machine, record, &registers[architecture->frame_pointer]) ||
	    !machine_load(machine, record + sizeof record, &registers[architecture->program_counter]))
		return UNWIND_NO_RULE;
	registers[architecture->stack_pointer] = record + 2 * sizeof record;
	machine->is_in_call = true;
	return UNWIND_STEPPED;
}

static void cached_rules_clear(void *rules)
{
	g_clear_pointer((Rules **)rules, rules_free);
}

LttvAccumulator *rule_cache_new(LttvContext *context)
{
	return lttv_accumulator_new(context, 2, sizeof(Rules *), cached_rules_clear);
}

static UnwindResult step_out(Symbols *symbols, const LttTrace *trace, const LttvFrame *frame,
			     Machine *machine)
{
	if (!frame->mapping)
		return UNWIND_NO_FILE;
	Table *table = file_table(&symbols->locator, trace, frame);
	if (table->is_anonymous)
		return follow_frame_pointer(machine);
	Program *program = table_program(&symbols->locator, table);
	if (!program)
		return UNWIND_NO_FILE;
	uint64_t offset = instruction_offset(frame, machine->is_in_call);
	Rules **rules = lttv_accumulator_get(symbols->rules, LTTV_KEY((uintptr_t)table, offset));
	if (LTT_UNLIKELY(!*rules))
		*rules = program_rules(program, offset, machine->architecture);
	return follow_rules(*rules, machine);
}

static LttvFrame current_frame(const Symbols *symbols, const LttvThread *thread, const Machine *machine)
{
	uint64_t address = machine_address(machine);
	return (LttvFrame){ address, lttv_state_mapping_at(symbols->state, thread, address),
			    LTTV_SPACE_USER };
}

/* Adds the frame that @machine has stepped to, and its callers. @last becomes the outermost's mapping. */
static UnwindResult add_user_callers(Subscriber *subscriber, const LttvThread *thread, Machine *machine,
				     unsigned depth, const LttvMapping **last)
{
	for (; depth <= LTT_MAX_CALL_DEPTH; depth++) {
		LttvFrame frame = current_frame(subscriber->symbols, thread, machine);
		if (frame.address == 0)
			return UNWIND_COMPLETE;
		if (!frame.mapping || machine->is_stuck)
			return UNWIND_NO_RULE;
		*last = frame.mapping;
		add_functions(subscriber, &subscriber->frames, thread, &frame, machine->is_in_call);
		UnwindResult result = step_out(subscriber->symbols, thread->trace, &frame, machine);
		if (result != UNWIND_STEPPED)
			return result;
	}
	return UNWIND_SHORT_COPY;
}

/* @machine is in the innermost user frame. */
static UnwindResult add_user_frames(Subscriber *subscriber, const LttvSample *sample, Machine *machine,
				    const LttvMapping **last)
{
	const LttvThread *thread = sample->thread;
	LttvFrame frame = current_frame(subscriber->symbols, thread, machine);
	if (sample->frame.space != LTTV_SPACE_USER) // else the stack has that frame already
		add_functions(subscriber, &subscriber->frames, thread, &frame, false);
	const Walk *walk = walk_of(subscriber->walks, sample);
	if (!walk) {
		*last = frame.mapping;
		UnwindResult result = step_out(subscriber->symbols, thread->trace, &frame, machine);
		return result == UNWIND_STEPPED ? add_user_callers(subscriber, thread, machine, 1, last)
						: result;
	}
	for (unsigned i = 1; i < walk->depth; i++)
		frames_add_inlined(&subscriber->frames, walk->locations[i]);
	*machine = walk->machine;
	*last = walk->last;
	return add_user_callers(subscriber, thread, machine, walk->depth, last);
}

void unwind_user_stack(Subscriber *subscriber, const Architecture *architecture, const LttvSample *sample)
{
	LttSampleData data;
	if (!ltt_event_sample(sample->event, &data) || !data.register_mask) // a kernel thread
		return;
	if (!architecture || data.is_32_bit) {
		note_ending(subscriber, UNWIND_UNSUPPORTED, NULL);
		return;
	}
	Machine machine;
	machine_start(&machine, architecture, &data);
	const LttvMapping *last;
	UnwindResult ending = add_user_frames(subscriber, sample, &machine, &last);
	bool is_fault_of_file = last && (ending == UNWIND_NO_FILE || ending == UNWIND_NO_RULE);
	note_ending(subscriber, ending, is_fault_of_file ? last->name : NULL);
}
