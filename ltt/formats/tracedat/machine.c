/* Which machine made a file that has no uname. System call numbers mean nothing without it. */
#include "config.h"

#include <ltt/formats/tracedat/tracedat.h>

typedef enum { UNKNOWN, X86, ARM, POWER, S390, RISCV, N_FAMILIES } Family;

typedef struct {
	const char *name;
	Family family;
} Mark;

static Family family_by_systems(const LttKernelEvents *kernel)
{
	static const Mark systems[] = { { "irq_vectors", X86 },
					{ "x86_fpu", X86 },
					{ "vsyscall", X86 },
					{ "powerpc", POWER },
					{ "s390", S390 } };
	for (uint32_t id = 0; id < kernel->formats->len; id++) {
		const LttKernelFormat *format = ltt_kernel_events_find(kernel, id);
		for (size_t i = 0; format && i < G_N_ELEMENTS(systems); i++)
			if (strcmp(format->system, systems[i].name) == 0)
				return systems[i].family;
	}
	return UNKNOWN;
}

static Family family_by_symbols(const Dat *dat)
{
	static const Mark symbols[] = { { " __x64_sys_", X86 },	   { " __ia32_sys_", X86 },
					{ " startup_32\n", X86 },  { " startup_64\n", X86 },
					{ " __arm64_sys_", ARM },  { " el0_svc\n", ARM },
					{ " vector_swi\n", ARM },  { " system_call_common\n", POWER },
					{ " __s390x_sys_", S390 }, { " __riscv_", RISCV } };
	g_autofree char *text = ltt_dat_load_symbols(dat);
	for (size_t i = 0; text && i < G_N_ELEMENTS(symbols); i++)
		if (strstr(text, symbols[i].name))
			return symbols[i].family;
	return UNKNOWN;
}

/* Of the little-endian machines that recorders without uname ran on, x86 has a signed char and
 * ARM has not. */
static Family family_by_char(const LttKernelEvents *kernel)
{
	for (uint32_t id = 0; kernel->swap == LTT_HOST_IS_BIG_ENDIAN && id < kernel->formats->len; id++) {
		const LttKernelFormat *format = ltt_kernel_events_find(kernel, id);
		const char *field = format ? strstr(format->text, "field:char ") : NULL;
		const char *sign = field ? strstr(field, "signed:") : NULL;
		if (sign)
			return g_str_has_prefix(sign, "signed:1") ? X86 : ARM;
	}
	return UNKNOWN;
}

const char *ltt_dat_infer_arch(const Dat *dat)
{
	static const char *const names[N_FAMILIES][2] = {
		[X86] = { "i686", "x86_64" },	    [ARM] = { "armv7l", "aarch64" },
		[POWER] = { "ppc", "ppc64" },	    [S390] = { "s390", "s390x" },
		[RISCV] = { "riscv32", "riscv64" },
	};
	const LttKernelEvents *kernel = dat->kernel;
	Family family = family_by_systems(kernel);
	family = family ? family : family_by_symbols(dat);
	family = family ? family : family_by_char(kernel);
	if (family == POWER && kernel->long_size == 8 && kernel->swap == LTT_HOST_IS_BIG_ENDIAN)
		return "ppc64le";
	return names[family][kernel->long_size == 8];
}
