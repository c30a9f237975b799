#ifndef STATE_TRACKS_H
#define STATE_TRACKS_H

#include <lttv/module.h>

/** In start(): declares state's tracks. Each subscribes to state only if a consumer wants it. */
void tracks_declare(LttvContext *context);

#endif
