/* Putting several traces on one clock. */
#ifndef LTTV_CLOCKS_H
#define LTTV_CLOCKS_H

#include <lttv/cli/command.h>

/** Checks the form of --clock and --offset. */
bool lttv_clocks_check(const LttvArguments *given, GError **error);

/** Shifts the traces of @reader as --clock and --offset say. */
bool lttv_clocks_align(const LttvArguments *given, LttReader *reader, uint32_t first_trace,
		       LttvMessages *messages, GError **error);

/** Once all is read: warns, once, if a trace has no moment in common with any other. */
void lttv_clocks_compare(const LttvArguments *given, const LttReader *reader, LttvMessages *messages);

#endif
