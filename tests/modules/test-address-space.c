/* Address spaces against a plain array that has an entry for each address. */
#include "config.h"

#include <modules/state/model/address-space.h>
#include <tests/support/suite.h>

enum { ADDRESSES = 200, SPACES = 4, STEPS = 3000 };

typedef struct {
	AddressSpace space;
	struct {
		uint32_t file; // 0: unmapped
		uint64_t offset;
	} at[ADDRESSES];
} Model;

static void assert_equal(Model *model)
{
	for (uint64_t address = 0; address < ADDRESSES; address++) {
		const LttvMapping *found = address_space_find(&model->space, address);
		if ((found ? found->file : 0) != model->at[address].file ||
		    (found && found->offset + address - found->start != model->at[address].offset))
			ck_abort_msg("address %u is wrong", (unsigned)address);
	}
}

START_TEST(test_maps_unmaps_and_forks)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	Model models[SPACES] = { 0 };
	for (uint32_t step = 1; step <= STEPS; step++) {
		Model *model = &models[g_rand_int(random) % SPACES],
		      *parent = &models[g_rand_int(random) % SPACES];
		uint64_t start = g_rand_int(random) % ADDRESSES, end = start + g_rand_int(random) % 30;
		uint32_t file = step % 5 == 0 ? 0 : step;
		if (file)
			address_space_map(&model->space, &(LttvMapping){ start, end, step, .file = file });
		else
			address_space_unmap(&model->space, start, end);
		for (uint64_t address = start; address < MIN(end, ADDRESSES); address++) {
			model->at[address].file = file;
			model->at[address].offset = step + address - start;
		}
		if (step % 23 == 0 && model != parent) {
			address_space_clear(&model->space);
			*model = *parent;
			model->space = address_space_copy(&parent->space);
		}
		for (size_t i = 0; i < SPACES; i++)
			assert_equal(&models[i]);
	}
	for (size_t i = 0; i < SPACES; i++)
		address_space_clear(&models[i].space);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, test_maps_unmaps_and_forks);
}
