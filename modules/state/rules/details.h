/* The arguments and flows of a region, packed into bytes so that they can be kept while it is open. */
#ifndef STATE_DETAILS_H
#define STATE_DETAILS_H

#include <lttv/state.h>

typedef enum { DETAIL_ARGUMENT, DETAIL_FLOW, DETAIL_ENDING_FLOW, N_DETAIL_KINDS } DetailKind;

/** Appends the elements of @list: flow ids, or arguments that are each a name and a value. */
void details_pack_list(GString *packed, DetailKind kind, const LttValue *list);
void details_pack_flow(GString *packed, DetailKind kind, uint64_t flow);

/** The arrays that an LttvMark points into. */
typedef struct {
	GArray *arrays[N_DETAIL_KINDS];
} Details;

Details details_new(void);
void details_clear(Details *details);

/** Sets the arguments and flows of @mark. They point into @details and @packed. */
void details_unpack(Details *details, const char *packed, size_t size, LttvMark *mark);

#endif
