/* Call frame information (.eh_frame and .debug_frame): how to get from a frame's registers to its caller's.
 */
#ifndef SYMBOLS_CALL_FRAMES_H
#define SYMBOLS_CALL_FRAMES_H

#include "program.h"

#include <ltt/sample.h>

/** Registers have their DWARF numbers. */
enum { N_REGISTERS = 33 };

typedef struct {
	const char *names[2]; // as uname -m and perf spell it
	unsigned n_registers; // that a function may save
	uint8_t program_counter, stack_pointer, frame_pointer;
	uint64_t address_mask;	       // what remains of a return address without its signature
	int8_t from_perf[N_REGISTERS]; // by perf's number of a register; -1 for one that we do not need
} Architecture;

/** A thread, stopped in one of its frames. */
typedef struct {
	const Architecture *architecture;
	uint64_t registers[N_REGISTERS];
	bool is_in_call; // the program counter is a return address, and so follows the current instruction
	bool is_stuck;	 // the last step did not move up the stack, so its rules were wrong
	const uint64_t *stack;
	uint64_t stack_start, stack_size;
} Machine;

typedef enum {
	UNWIND_STEPPED,
	UNWIND_COMPLETE,
	UNWIND_SHORT_COPY,
	UNWIND_NO_FILE,
	UNWIND_NO_RULE,
	UNWIND_UNSUPPORTED,
	UNWIND_NO_USER_STACK, // a deferred one never came
	N_UNWIND_RESULTS,
} UnwindResult;

/** Fails if the copy of the stack does not hold the word at @address. */
static inline bool machine_load(const Machine *machine, uint64_t address, uint64_t *word)
{
	uint64_t offset = address - machine->stack_start;
	if (offset >= machine->stack_size || offset % sizeof *word != 0)
		return false;
	*word = machine->stack[offset / sizeof *word];
	return true;
}

/** How to leave the function of one instruction. */
typedef struct Rules Rules;

#ifdef HAVE_DW

/** Returns: (transfer full): the rules for the instruction at the file @offset of @program. */
Rules *program_rules(Program *program, uint64_t offset, const Architecture *architecture);
void rules_free(Rules *rules);

/** Moves @machine to the caller. Unless it returns %UNWIND_STEPPED, @machine is unchanged. */
UnwindResult follow_rules(const Rules *rules, Machine *machine);

/** Evaluates a DWARF expression of a rule. Returns: %UNWIND_STEPPED if @result is set. */
UnwindResult evaluate(const Dwarf_Op *ops, size_t n_ops, const Machine *machine, uint64_t cfa,
		      uint64_t *result);

#else

#define program_rules(program, offset, architecture) NULL
#define rules_free g_free
#define follow_rules(rules, machine) ((void)(rules), UNWIND_UNSUPPORTED)

#endif
#endif
