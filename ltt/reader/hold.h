/* Keeps events valid while their reader goes on. Exported for liblttv alone. */
#ifndef LTT_HOLD_H
#define LTT_HOLD_H

#include <ltt/event.h>

#pragma GCC visibility push(default)

/** Fill and clear it on the thread that reads. */
typedef struct LttHold LttHold;

LttHold *ltt_hold_new(void);
/** Returns: the bytes of memory that @hold keeps, and that no other hold kept before. */
size_t ltt_hold_add(LttHold *hold, const LttEvent *event);
void ltt_hold_clear(LttHold *hold);
/** Must come before ltt_reader_free(). */
void ltt_hold_free(LttHold *hold);

#pragma GCC visibility pop
#endif
