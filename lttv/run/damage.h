/* Tells the user of damage and losses in a few lines, however many there are. */
#ifndef LTTV_DAMAGE_H
#define LTTV_DAMAGE_H

#include <lttv/cli/console.h>

typedef struct LttvDamage LttvDamage;

LttvDamage *lttv_damage_new(LttvMessages *messages);
void lttv_damage_free(LttvDamage *damage);

void lttv_damage_note(LttvDamage *damage, const LttNotice *notice);

/** Says what was held back, and forgets it. */
void lttv_damage_sum_up(LttvDamage *damage);

#endif
