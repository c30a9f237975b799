#include "config.h"

#include <inttypes.h>
#include <lttv/run/damage.h>

enum { LINES_FOR_A_FILE = 3, LINES_IN_ALL = 6 };

typedef struct {
	char *trace;
	uint64_t suppressed; // damaged places and warnings
	uint64_t lost, uncounted_losses;
} Tally;

struct LttvDamage {
	const LttvMessenger *messenger;
	GPtrArray *said; // the file of each line so far
	GArray *tallies; // in the order of the first notice
};

static void tally_clear(void *tally)
{
	g_free(((Tally *)tally)->trace);
}

LttvDamage *lttv_damage_new(const LttvMessenger *messenger)
{
	LttvDamage *damage = g_new(LttvDamage, 1);
	*damage = (LttvDamage){ messenger, g_ptr_array_new_with_free_func(g_free),
				g_array_new(false, false, sizeof(Tally)) };
	g_array_set_clear_func(damage->tallies, tally_clear);
	return damage;
}

void lttv_damage_free(LttvDamage *damage)
{
	g_array_unref(damage->tallies);
	g_ptr_array_unref(damage->said);
	g_free(damage);
}

static Tally *find_tally(LttvDamage *damage, const char *trace)
{
	for (guint i = damage->tallies->len; i-- > 0;)
		if (strcmp(g_array_index(damage->tallies, Tally, i).trace, trace) == 0)
			return &g_array_index(damage->tallies, Tally, i);
	Tally tally = { .trace = g_strdup(trace) };
	g_array_append_val(damage->tallies, tally);
	return &g_array_index(damage->tallies, Tally, damage->tallies->len - 1);
}

static bool take_line(LttvDamage *damage, const char *path)
{
	unsigned lines = 0;
	for (guint i = 0; i < damage->said->len; i++)
		lines += strcmp(damage->said->pdata[i], path) == 0;
	if (lines == LINES_FOR_A_FILE || damage->said->len == LINES_IN_ALL)
		return false;
	g_ptr_array_add(damage->said, g_strdup(path));
	return true;
}

void lttv_damage_note(LttvDamage *damage, const LttNotice *notice)
{
	Tally *tally = find_tally(damage, notice->trace->path);
	LttvMessageLevel level =
		notice->kind == LTT_NOTICE_DAMAGE ? LTTV_MESSAGE_ERROR : LTTV_MESSAGE_WARNING;
	if (notice->kind == LTT_NOTICE_LOSS) {
		tally->lost += notice->count;
		tally->uncounted_losses += notice->count == 0;
	} else if (damage->messenger->level < level) {
		return;
	} else if (damage->messenger->level >= LTTV_MESSAGE_INFO || take_line(damage, notice->path)) {
		lttv_say(damage->messenger, level, "%s: %s", notice->path, notice->message);
	} else {
		tally->suppressed++;
	}
}

static void sum_up_losses(const LttvMessenger *messenger, const Tally *tally)
{
	if (tally->lost > 0)
		lttv_say(messenger, LTTV_MESSAGE_WARNING,
			 "%s: the tracer lost %s%" PRIu64 " event%s; a larger buffer would help",
			 tally->trace, tally->uncounted_losses > 0 ? "more than " : "", tally->lost,
			 tally->lost == 1 ? "" : "s");
	else if (tally->uncounted_losses > 0)
		lttv_say(messenger, LTTV_MESSAGE_WARNING,
			 "%s: the tracer lost events in %" PRIu64 " place%s; a larger buffer would help",
			 tally->trace, tally->uncounted_losses, tally->uncounted_losses == 1 ? "" : "s");
}

void lttv_damage_sum_up(LttvDamage *damage)
{
	for (guint i = 0; i < damage->tallies->len; i++) {
		const Tally *tally = &g_array_index(damage->tallies, Tally, i);
		if (tally->suppressed > 0)
			lttv_say(damage->messenger, LTTV_MESSAGE_ERROR,
				 "%s: and %" PRIu64 " more; -v lists them all", tally->trace,
				 tally->suppressed);
		sum_up_losses(damage->messenger, tally);
	}
	g_array_set_size(damage->tallies, 0);
}
