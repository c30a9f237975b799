/* Taking one run from its first step to its last. */
#ifndef LTTV_READ_H
#define LTTV_READ_H

#include <lttv/cli/command.h>

/** Starts @run. Options that name a table are checked now if possible, so that a typo costs no reading. */
bool lttv_read_start(const LttvCommand *command, LttvRun *run, GError **error);

/** Completes @run, starting it if necessary, and shows its progress. */
bool lttv_read(const LttvCommand *command, LttvRun *run, GError **error);

#endif
