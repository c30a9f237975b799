/* The DWARF expressions that occur in call frame information: for PLT stubs, signal frames, realigned stacks
 * and hand-written assembly. libdw parses them, and has no public evaluator. There are no branches here. */
#include "config.h"

#include "call-frames.h"

#ifdef HAVE_DW

#include <dwarf.h>

enum { STACK_DEPTH = 16, WORD_BITS = 64 };

static bool read_register(const Machine *machine, uint64_t number, uint64_t offset, uint64_t *value)
{
	if (number >= machine->architecture->n_registers)
		return false;
	*value = machine->registers[number] + offset;
	return true;
}

static bool find_operand(const Dwarf_Op *op, const Machine *machine, uint64_t cfa, uint64_t *value)
{
	switch (op->atom) {
	case DW_OP_bregx:
		return read_register(machine, op->number, op->number2, value);
	case DW_OP_regx:
		return read_register(machine, op->number, 0, value);
	case DW_OP_breg0 ... DW_OP_breg31:
		return read_register(machine, op->atom - DW_OP_breg0, op->number, value);
	case DW_OP_call_frame_cfa:
		*value = cfa;
		return true;
	case DW_OP_lit0 ... DW_OP_lit31:
		*value = op->atom - DW_OP_lit0;
		return true;
	case DW_OP_const1u ... DW_OP_consts:
		*value = op->number;
		return true;
	default:
		return false;
	}
}

static bool combine(unsigned atom, uint64_t *left, uint64_t right)
{
	switch (atom) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_or:
		*left |= right;
		return true;
	case DW_OP_shl:
		*left = right < WORD_BITS ? *left << right : 0;
		return true;
	case DW_OP_ge:
		*left = (int64_t)*left >= (int64_t)right;
		return true;
	default:
		return false;
	}
}

UnwindResult evaluate(const Dwarf_Op *ops, size_t n_ops, const Machine *machine, uint64_t cfa,
		      uint64_t *result)
{
	uint64_t stack[STACK_DEPTH];
	size_t depth = 0;
	for (const Dwarf_Op *op = ops; op < ops + n_ops; op++) {
		if (depth < STACK_DEPTH && find_operand(op, machine, cfa, &stack[depth]))
			depth++;
		else if (depth > 0 && op->atom == DW_OP_plus_uconst)
			stack[depth - 1] += op->number;
		else if (depth > 0 && op->atom == DW_OP_deref) {
			if (!machine_load(machine, stack[depth - 1], &stack[depth - 1]))
				return UNWIND_SHORT_COPY;
		} else if (depth > 0 &&
			   (op->atom == DW_OP_drop ||
			    (depth > 1 && combine(op->atom, &stack[depth - 2], stack[depth - 1]))))
			depth--;
		else
			return UNWIND_NO_RULE;
	}
	if (depth == 0)
		return UNWIND_NO_RULE;
	*result = stack[depth - 1];
	return UNWIND_STEPPED;
}

#endif
