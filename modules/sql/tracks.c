#include "sources.h"

typedef struct {
	const LttvTrack *track;
	Table *table;
} Filler;

static void add_item(void *data, const LttvItem *item)
{
	const Filler *filler = data;
	if (item->begin_clip == LTTV_CLIP_TRACE)
		return;
	Rows *rows = filler->table->rows;
	const GArray *kept = filler->table->kept;
	rows_begin(rows, kept->len);
	for (guint slot = 0; slot < kept->len; slot++) {
		LttvCell cell = lttv_track_cell(filler->track, item, g_array_index(kept, uint32_t, slot));
		if (item->submode && cell.kind == LTTV_CELL_TEXT && cell.text == item->submode->name)
			rows_put_late(rows, &item->submode->name); // a state dump may yet name it better
		else
			rows_put(rows, cell);
	}
}

void track_fill(const Catalog *catalog, Table *table, LttvTrack *track)
{
	if (!catalog_wants(catalog, table))
		return;
	Filler *filler = lttv_alloc(catalog->context, sizeof *filler);
	*filler = (Filler){ track, table };
	lttv_track_accept(track, add_item, filler);
}
