#include "config.h"

#include "clocks.h"

#include <ltt/limits.h>

enum { LONGEST_CHAIN = 8, UNREACHED = LONGEST_CHAIN + 1 };

typedef struct {
	uint64_t from, to;
} Point;

typedef struct Clock {
	uint64_t unit;
	unsigned distance;	  // from the target
	const struct Clock *next; // on the way there
	GArray *points;		  // of Point: instants on this clock and the next, in order
} Clock;

/** A snapshot is a run of these, and then one of no clock. */
typedef struct {
	Clock *clock;
	uint64_t ns;
} Entry;

struct PerfettoClocks {
	GHashTable *by_id;
	GArray *entries;
	uint64_t n_readings;
	uint32_t target;
};

bool perfetto_next_reading(LttProto *snapshot, PerfettoReading *reading)
{
	LttProto message;
	if (!wire_next(snapshot, SNAPSHOT_CLOCK, &message))
		return false;
	uint64_t unit = wire_number(message, READING_UNIT);
	unit = unit ? unit : 1;
	*reading = (PerfettoReading){ (uint32_t)wire_number(message, READING_CLOCK),
				      wire_number(message, READING_IS_INCREMENTAL) != 0,
				      wire_number(message, READING_VALUE) * unit, unit };
	return true;
}

static void clock_free(void *clock)
{
	g_array_unref(((Clock *)clock)->points);
	g_free(clock);
}

PerfettoClocks *perfetto_clocks_new(void)
{
	PerfettoClocks *clocks = g_new0(PerfettoClocks, 1);
	clocks->by_id = g_hash_table_new_full(NULL, NULL, NULL, clock_free);
	clocks->entries = g_array_new(false, false, sizeof(Entry));
	return clocks;
}

void perfetto_clocks_free(PerfettoClocks *clocks)
{
	g_hash_table_unref(clocks->by_id);
	g_array_unref(clocks->entries);
	g_free(clocks);
}

static Clock *find_clock(const PerfettoClocks *clocks, uint32_t id)
{
	return g_hash_table_lookup(clocks->by_id, GUINT_TO_POINTER(id));
}

bool perfetto_clocks_add(PerfettoClocks *clocks, const PerfettoReading *readings, size_t n_readings)
{
	guint start = clocks->entries->len;
	clocks->n_readings += n_readings;
	if (clocks->n_readings > LTT_MAX_PERFETTO_READINGS)
		return false;
	for (const PerfettoReading *reading = readings; reading != readings + n_readings; reading++) {
		if (perfetto_clock_is_scoped(reading->clock))
			continue;
		Entry entry = { find_clock(clocks, reading->clock), reading->ns };
		if (!entry.clock) {
			entry.clock = g_new(Clock, 1);
			*entry.clock = (Clock){ reading->unit, UNREACHED, NULL,
						g_array_new(false, false, sizeof(Point)) };
			g_hash_table_insert(clocks->by_id, GUINT_TO_POINTER(reading->clock), entry.clock);
		}
		g_array_append_val(clocks->entries, entry);
	}
	if (clocks->entries->len - start < 2)
		g_array_set_size(clocks->entries, start);
	else
		g_array_append_vals(clocks->entries, &(Entry){ 0 }, 1);
	return true;
}

/* Links the clocks of @snapshot to those in it that lie at @distance. Returns the next snapshot. */
static const Entry *link_snapshot(const Entry *snapshot, unsigned distance)
{
	const Entry *near;
	for (near = snapshot; near->clock; near++) {
		for (const Entry *far = snapshot; near->clock->distance == distance && far->clock; far++) {
			if (far->clock->distance == UNREACHED) {
				far->clock->distance = distance + 1;
				far->clock->next = near->clock;
			}
			if (far->clock->next == near->clock)
				g_array_append_vals(far->clock->points, &(Point){ far->ns, near->ns }, 1);
		}
	}
	return near + 1;
}

static int compare_points(const void *a, const void *b)
{
	const Point *one = a, *other = b;
	return (one->from > other->from) - (one->from < other->from);
}

static void sort_points(void *id G_GNUC_UNUSED, void *clock, void *data G_GNUC_UNUSED)
{
	g_array_sort(((Clock *)clock)->points, compare_points);
}

void perfetto_clocks_aim(PerfettoClocks *clocks, uint32_t target)
{
	clocks->target = target;
	Clock *clock = find_clock(clocks, target);
	if (!clock || clocks->entries->len == 0)
		return;
	clock->distance = 0;
	const Entry *first = &g_array_index(clocks->entries, Entry, 0), *end = first + clocks->entries->len;
	for (unsigned distance = 0; distance < LONGEST_CHAIN; distance++)
		for (const Entry *snapshot = first; snapshot != end;)
			snapshot = link_snapshot(snapshot, distance);
	g_hash_table_foreach(clocks->by_id, sort_points, NULL);
}

uint64_t perfetto_clocks_unit(const PerfettoClocks *clocks, uint32_t clock)
{
	const Clock *known = find_clock(clocks, clock);
	return known ? known->unit : 1;
}

/* The latest that is not after @ns, else the earliest. */
static const Point *find_point(const GArray *points, uint64_t ns)
{
	guint low = 0, high = points->len;
	while (high - low > 1) {
		guint middle = low + (high - low) / 2;
		if (g_array_index(points, Point, middle).from <= ns)
			low = middle;
		else
			high = middle;
	}
	return &g_array_index(points, Point, low);
}

bool perfetto_clocks_convert(const PerfettoClocks *clocks, uint32_t clock, uint64_t *ns)
{
	if (clock == clocks->target)
		return true;
	const Clock *step = find_clock(clocks, clock);
	if (!step || !step->next)
		return false;
	for (; step->next; step = step->next) {
		const Point *point = find_point(step->points, *ns);
		*ns += point->to - point->from;
	}
	return true;
}
