#include "config.h"

#include "program.h"

#ifdef HAVE_ELF

Program *program_new(Elf *elf, Elf *debug)
{
	Program *program = g_new(Program, 1);
	*program = (Program){ elf, debug };
	return program;
}

void program_free(Program *program)
{
#ifdef HAVE_DW
	dwarf_cfi_end(program->eh_frame);
	g_clear_pointer(&program->debug_info, debug_info_free);
#endif
	ltt_symbols_free(program->functions);
	elf_end(program->debug);
	elf_end(program->elf);
	g_free(program);
}

static LttSymbols *read_functions(const Program *program)
{
	LttSymbols *functions = ltt_symbols_new();
	if (program->debug && elf_has_section(program->debug, ".symtab")) {
		elf_add_functions(program->debug, functions);
	} else {
		g_autoptr(Elf) mini = elf_open_mini_debug_info(program->elf);
		if (mini) // it omits what the dynamic symbols have
			elf_add_functions(mini, functions);
		elf_add_functions(program->elf, functions);
	}
	elf_add_plt_stubs(program->elf, functions);
	return functions;
}

const char *program_function(Program *program, uint64_t address)
{
	if (!program->functions)
		program->functions = read_functions(program);
	return ltt_symbols_find(program->functions, address);
}

#endif
