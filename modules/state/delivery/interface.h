/* The functions of lttv/state.h. */
#ifndef STATE_INTERFACE_H
#define STATE_INTERFACE_H

#include <lttv/state.h>

extern const LttvState state_interface;

#endif
