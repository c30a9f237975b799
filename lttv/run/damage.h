/* Reports damage and lost events in a few lines, however many there are. */
#ifndef LTTV_DAMAGE_H
#define LTTV_DAMAGE_H

#include <lttv/run/messenger.h>

typedef struct LttvDamage LttvDamage;

LttvDamage *lttv_damage_new(const LttvMessenger *messenger);
void lttv_damage_free(LttvDamage *damage);

void lttv_damage_note(LttvDamage *damage, const LttNotice *notice);

/** Reports the counts of suppressed messages and lost events, and resets them. */
void lttv_damage_sum_up(LttvDamage *damage);

#endif
