/* Times as users type them. */
#ifndef LTTV_MOMENT_H
#define LTTV_MOMENT_H

#include <lttv/module.h>

typedef struct {
	int64_t ns;
	bool is_relative; // to the first event
} LttvMoment;

/** Reads "12.5", "1.5s", "-20ms", "3us" or "7ns", exactly. A leading "+" makes it relative. */
bool lttv_moment_parse(const char *text, LttvMoment *moment);

/** @start is the time of the first event. */
int64_t lttv_moment_resolve(LttvMoment moment, int64_t start);

#endif
