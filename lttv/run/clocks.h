/* Putting several traces on one clock. */
#ifndef LTTV_CLOCKS_H
#define LTTV_CLOCKS_H

#include <lttv/run/session.h>

/** Checks the syntax of --clock and --offset. */
bool lttv_clocks_check(const LttvRunOptions *given, GError **error);

/** Shifts the open traces as --clock and --offset say. */
bool lttv_clocks_align(LttvSession *session, GError **error);

/** Fails if --offset has made the timestamp of one of @events overflow. */
bool lttv_clocks_check_events(const LttvSession *session, const LttEvent *const *events, size_t n,
			      GError **error);

/** After reading: warns once if a trace overlaps no other in time. */
void lttv_clocks_compare(const LttvSession *session);

#endif
