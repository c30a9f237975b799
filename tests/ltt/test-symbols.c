#include "config.h"

#include <ltt/symbols.h>
#include <tests/support/suite.h>

static const char kallsyms[] = "0000000000000000 T hidden\n"
			       "0000000000003000 t in_module\t[ext4]\r\n"
			       "0000000000001000 T alias\n"
			       "0000000000001000 T first\n"
			       "0000000000001800 D data\n"
			       "not a line\n"
			       "0000000000002000 W weak";

static const struct {
	uint64_t address;
	const char *name;
} finds[] = {
	{ 0, NULL },	     { 0x100, "sized" },  { 0x10f, "sized" }, { 0x110, NULL },
	{ 0x1000, "first" }, { 0x1900, "first" }, { 0x2fff, "weak" }, { UINT64_MAX, "in_module [ext4]" },
};

START_TEST(test_find)
{
	g_autoptr(LttSymbols) symbols = ltt_symbols_new();
	ck_assert_uint_eq(ltt_symbols_add_kallsyms(symbols, kallsyms, sizeof kallsyms - 1), 4);
	ltt_symbols_add(symbols, 0x100, 0x10, "sized, and cut", 5);
	ck_assert_pstr_eq(ltt_symbols_find(symbols, finds[_i].address), finds[_i].name);
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_find, finds);
}
