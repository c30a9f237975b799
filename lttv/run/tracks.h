/* The tracks of a session, and who produces and consumes them. */
#ifndef LTTV_TRACKS_H
#define LTTV_TRACKS_H

#include <lttv/track.h>

typedef struct LttvTracks LttvTracks;

LttvTracks *lttv_tracks_new(void);
void lttv_tracks_free(LttvTracks *tracks);

/** Between start() and bind(): offers each track to each consumer, and tells the producers what is wanted. */
void lttv_tracks_connect(LttvTracks *tracks);

/** Whether that module needs a consumer of tracks, directly or not. */
bool lttv_tracks_needs_consumer(const LttvContext *context);

/** Ends the subscriptions of that module. */
bool lttv_tracks_end(LttvContext *context, GError **error);

#endif
