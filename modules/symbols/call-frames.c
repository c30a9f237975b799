/* libdw finds the rules for an address by running the function's CFI program from its start. A profile visits
 * the same addresses again and again, so the rules are copied into a form that is cheap to apply. */
#include "config.h"

#include "call-frames.h"

#ifdef HAVE_DW

#include <dwarf.h>
#include <stdlib.h>

enum { SIMPLE_OPS = 3 }; // that libdw may write for a rule that is no expression

/** Where the caller's value of a register is. */
typedef struct {
	uint8_t number;
	bool is_value; // the result is the value itself, and not its address
	uint32_t n_ops;
	Dwarf_Op *ops; // NULL: the result is the CFA plus @offset
	uint64_t offset;
} Saved;

struct Rules {
	UnwindResult result; // if it is not UNWIND_STEPPED, the rest is unset
	bool is_signal_frame;
	uint8_t return_register;
	Saved cfa;
	unsigned n_saved;
	Saved saved[];
};

void rules_free(Rules *rules)
{
	g_free(rules->cfa.ops);
	for (unsigned i = 0; i < rules->n_saved; i++)
		g_free(rules->saved[i].ops);
	g_free(rules);
}

/* Returns: (nullable): free it with free(). */
static Dwarf_Frame *find_frame(Program *program, uint64_t offset)
{
	uint64_t address;
	Dwarf_Frame *frame;
	if (!program_address(program, offset, &address))
		return NULL;
	if (!program->eh_frame)
		program->eh_frame = dwarf_getcfi_elf(program->elf);
	if (dwarf_cfi_addrframe(program->eh_frame, address, &frame) == 0)
		return frame;
	// To open the DWARF is to decompress all of it.
	if (!elf_has_section(program->debug ? program->debug : program->elf, ".debug_frame"))
		return NULL;
	return dwarf_cfi_addrframe(dwarf_getcfi(program_dwarf(program)), address, &frame) == 0 ? frame : NULL;
}

static Saved describe_saved(unsigned number, const Dwarf_Op *ops, size_t n_ops)
{
	bool ends_in_value = ops[n_ops - 1].atom == DW_OP_stack_value;
	Saved saved = { (uint8_t)number, ends_in_value || ops[0].atom == DW_OP_regx,
			(uint32_t)n_ops - ends_in_value };
	bool has_offset = saved.n_ops == 2 && ops[1].atom == DW_OP_plus_uconst;
	if (ops[0].atom == DW_OP_call_frame_cfa && (saved.n_ops == 1 || has_offset))
		saved.offset = has_offset ? ops[1].number : 0;
	else
		saved.ops = g_memdup2(ops, n_ops * sizeof *ops);
	return saved;
}

/* A register without a rule keeps its value. If the return address is undefined, the frame is the outermost.
 */
static UnwindResult read_rules(Dwarf_Frame *frame, const Architecture *architecture, Rules *rules)
{
	int return_register = dwarf_frame_info(frame, NULL, NULL, &rules->is_signal_frame);
	Dwarf_Op simple[SIMPLE_OPS], *ops;
	size_t n_ops;
	if ((unsigned)return_register >= architecture->n_registers ||
	    dwarf_frame_cfa(frame, &ops, &n_ops) != 0 || n_ops == 0)
		return UNWIND_NO_RULE;
	rules->return_register = (uint8_t)return_register;
	rules->cfa = (Saved){ .n_ops = (uint32_t)n_ops, .ops = g_memdup2(ops, n_ops * sizeof *ops) };
	for (unsigned number = 0; number < architecture->n_registers; number++) {
		if (dwarf_frame_register(frame, (int)number, simple, &ops, &n_ops) != 0)
			return UNWIND_NO_RULE;
		if (n_ops > 0)
			rules->saved[rules->n_saved++] = describe_saved(number, ops, n_ops);
		else if (ops && number == rules->return_register)
			return UNWIND_COMPLETE;
	}
	return UNWIND_STEPPED;
}

/* The dynamic linker's entry point has no rules, and no caller either. */
static bool is_at_entry(const Program *program, uint64_t offset)
{
	enum { ENTRY_SIZE = 128 };
	GElf_Ehdr header;
	uint64_t address;
	return gelf_getehdr(program->elf, &header) && header.e_entry != 0 &&
	       program_address(program, offset, &address) && address - header.e_entry < ENTRY_SIZE;
}

Rules *program_rules(Program *program, uint64_t offset, const Architecture *architecture)
{
	Rules *rules = g_malloc0(sizeof *rules + N_REGISTERS * sizeof(Saved));
	Dwarf_Frame *frame = find_frame(program, offset);
	rules->result = frame			       ? read_rules(frame, architecture, rules)
			: is_at_entry(program, offset) ? UNWIND_COMPLETE
						       : UNWIND_NO_RULE;
	free(frame);
	return g_realloc(rules, sizeof *rules + rules->n_saved * sizeof(Saved));
}

static UnwindResult restore(const Saved *saved, const Machine *machine, uint64_t cfa, uint64_t *value)
{
	*value = cfa + saved->offset;
	UnwindResult result =
		saved->ops ? evaluate(saved->ops, saved->n_ops, machine, cfa, value) : UNWIND_STEPPED;
	if (result != UNWIND_STEPPED || saved->is_value)
		return result;
	if (*value < machine->stack_start) { // an epilogue has already popped it, and compilers do not say so
		*value = machine->registers[saved->number];
		return UNWIND_STEPPED;
	}
	return machine_load(machine, *value, value) ? UNWIND_STEPPED : UNWIND_SHORT_COPY;
}

UnwindResult follow_rules(const Rules *rules, Machine *machine)
{
	uint64_t cfa = 0, values[N_REGISTERS];
	UnwindResult result = rules->result;
	if (result == UNWIND_STEPPED)
		result = evaluate(rules->cfa.ops, rules->cfa.n_ops, machine, 0, &cfa);
	for (unsigned i = 0; i < rules->n_saved && result == UNWIND_STEPPED; i++)
		result = restore(&rules->saved[i], machine, cfa, &values[i]);
	if (result != UNWIND_STEPPED)
		return result;

	uint64_t *stack_pointer = &machine->registers[machine->architecture->stack_pointer];
	uint64_t before = *stack_pointer;
	*stack_pointer = cfa;
	for (unsigned i = 0; i < rules->n_saved; i++)
		machine->registers[rules->saved[i].number] = values[i];
	machine->registers[machine->architecture->program_counter] =
		machine->registers[rules->return_register];
	// Only a leaf can do without a frame, and only a signal handler can be on another stack.
	machine->is_stuck = machine->is_in_call && !rules->is_signal_frame && *stack_pointer <= before;
	machine->is_in_call = !rules->is_signal_frame;
	return UNWIND_STEPPED;
}

#endif
