/* Declares options whose names lttv began to use after its first release. */
#include <lttv/module.h>
#include <stdio.h>

typedef struct {
	bool compare;
	int64_t sort;
} Namesake;

static bool namesake_finish(void *state, G_GNUC_UNUSED LttvContext *context, G_GNUC_UNUSED GError **error)
{
	const Namesake *given = state;
	return printf("compare %d, sort %d\n", given->compare, (int)given->sort) > 0;
}

LTTV_MODULE(namesake, .state_size = sizeof(Namesake), .writes = LTTV_WRITES_NOTHING,
	    .finish = namesake_finish,
	    .options = LTTV_OPTIONS({ "compare", LTTV_OPTION_FLAG, offsetof(Namesake, compare) },
				    { "sort", LTTV_OPTION_INT, offsetof(Namesake, sort) }));
