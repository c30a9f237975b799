/* The drawing. Each frame is an <svg> of its own, which clips its label, and is placed in percent of the
 * window. The picture is complete without its script, which zooms, searches and scrolls. */
#include "config.h"

#include "graph.h"

enum { ROW = 18, ABOVE = 72, BELOW = 44 }; // pixels
enum { NARROWEST = 20000 };		   // parts of the whole width
enum { LABELLED = 2 };			   // percent of the width that a label needs

typedef struct {
	LttvOutput *out;
	const Graph *graph;
	double largest_change; // of any frame that is drawn
} Drawing;

static bool is_drawn(const Drawing *drawing, const Frame *frame)
{
	return frame->weight > drawing->graph->root.weight / NARROWEST;
}

static double change_of(const Frame *frame)
{
	return (double)frame->weight - (double)frame->base;
}

/* Returns: the number of rows from @frame up. */
static unsigned survey(Drawing *drawing, const Frame *frame)
{
	drawing->largest_change = MAX(drawing->largest_change, ABS(change_of(frame)));
	unsigned above = 0;
	for (const Frame *callee = frame->callees; callee; callee = callee->next) {
		unsigned rows = is_drawn(drawing, callee) ? survey(drawing, callee) : 0;
		above = MAX(above, rows);
	}
	return above + 1;
}

static void write_text(LttvOutput *out, const char *text)
{
	lttv_output_escaped(out, text, strlen(text), LTTV_ESCAPE_MARKUP);
}

/* printf would follow the locale. */
static void write_number(LttvOutput *out, const char *format, double number, const char *unit)
{
	char text[G_ASCII_DTOSTR_BUF_SIZE];
	lttv_output_string(out, g_ascii_formatd(text, sizeof text, format, number));
	lttv_output_string(out, unit);
}

static void write_share(const Drawing *drawing, uint64_t weight, const char *format)
{
	write_number(drawing->out, format, 100.0 * (double)weight / (double)drawing->graph->root.weight, "%");
}

static void write_duration(LttvOutput *out, uint64_t ns)
{
	static const char *const units[] = { " ns", " us", " ms", " s" };
	double value = (double)ns;
	size_t unit = 0;
	for (; value >= 1000 && unit + 1 < G_N_ELEMENTS(units); unit++)
		value /= 1000;
	write_number(out,
		     unit == 0 || value >= 100 ? "%.0f"
		     : value >= 10	       ? "%.1f"
					       : "%.2f",
		     value, units[unit]);
}

static void write_amount(const Drawing *drawing, const Frame *frame)
{
	if (drawing->graph->kind == WEIGHT_PERIOD)
		lttv_output_printf(drawing->out, "%" G_GUINT64_FORMAT " sample%s", frame->samples,
				   frame->samples == 1 ? "" : "s");
	else
		write_duration(drawing->out, frame->weight);
}

static void write_change(const Drawing *drawing, const Frame *frame)
{
	if (frame->base == 0)
		lttv_output_string(drawing->out, "new");
	else
		write_number(drawing->out, "%+.1f", 100.0 * change_of(frame) / (double)frame->base,
			     "% from the base");
}

/* The kind gives the hue, and the name a shade that is the same wherever the function is. */
static unsigned colour_of_kind(const Frame *frame)
{
	static const struct {
		unsigned first, step;
	} shades[] = { [FRAME_EVENT] = { 0xd9dce1, 0 },		[FRAME_THREAD] = { 0xbfc5ce, 0x010101 },
		       [FRAME_USER] = { 0xf98e4f, 0x000302 },	[FRAME_INLINED] = { 0xf6e07a, 0x000102 },
		       [FRAME_KERNEL] = { 0x6fb0e6, 0x040201 }, [FRAME_REGION] = { 0x74c48f, 0x040201 } };
	return shades[frame->kind].first + shades[frame->kind].step * (g_str_hash(frame->name) % 17);
}

/* From grey to red for a frame that grew, and to blue for one that shrank. */
static unsigned colour_of_change(const Drawing *drawing, const Frame *frame)
{
	const unsigned grey = 0xe6e6e6, full = change_of(frame) > 0 ? 0xf2584b : 0x4b8df2;
	double strength = ABS(change_of(frame)) / MAX(drawing->largest_change, 1);
	unsigned colour = 0;
	for (unsigned shift = 0; shift < 24; shift += 8)
		colour |= (unsigned)((grey >> shift & 0xff) * (1 - strength) +
				     (full >> shift & 0xff) * strength + 0.5)
			  << shift;
	return colour;
}

static void write_tooltip(const Drawing *drawing, const Frame *frame, const char *name)
{
	LttvOutput *out = drawing->out;
	lttv_output_string(out, "<title>");
	write_text(out, name);
	lttv_output_string(out, frame->kind == FRAME_INLINED ? " (inlined, " : " (");
	write_amount(drawing, frame);
	lttv_output_string(out, ", ");
	write_share(drawing, frame->weight, "%.2f");
	if (drawing->graph->is_compared) {
		lttv_output_string(out, "; ");
		write_change(drawing, frame);
	}
	lttv_output_string(out, ")</title>");
}

static void draw_frame(const Drawing *drawing, const Frame *frame, uint64_t before, unsigned y)
{
	LttvOutput *out = drawing->out;
	const Graph *graph = drawing->graph;
	const char *name = frame == &graph->root ? "all" : frame->name;
	bool is_narrow = 100.0 * (double)frame->weight < LABELLED * (double)graph->root.weight;
	lttv_output_printf(out, "<svg%s y=\"%u\" height=\"%d\" x=\"", is_narrow ? " class=\"narrow\"" : "", y,
			   ROW);
	write_share(drawing, before, "%.6f");
	lttv_output_string(out, "\" width=\"");
	write_share(drawing, frame->weight, "%.6f");
	lttv_output_string(out, "\">");
	write_tooltip(drawing, frame, name);
	lttv_output_printf(out, "<rect width=\"100%%\" height=\"%d\" fill=\"#%06x\"/><text x=\"4\" y=\"13\">",
			   ROW - 1,
			   graph->is_compared ? colour_of_change(drawing, frame) : colour_of_kind(frame));
	write_text(out, name);
	lttv_output_string(out, "</text></svg>\n");

	for (const Frame *callee = frame->callees; callee; callee = callee->next) {
		if (is_drawn(drawing, callee))
			draw_frame(drawing, callee, before, y - ROW);
		before += callee->weight;
	}
}

static uint64_t weight_gone(const Frame *frame)
{
	uint64_t gone = frame->weight == 0 ? frame->base : 0;
	for (const Frame *callee = frame->callees; frame->weight > 0 && callee; callee = callee->next)
		gone += weight_gone(callee);
	return gone;
}

static void write_legend(const Drawing *drawing)
{
	LttvOutput *out = drawing->out;
	const Graph *graph = drawing->graph;
	if (!graph->is_compared) {
		lttv_output_string(
			out, graph->kind == WEIGHT_REGIONS
				     ? ". A region's width is its total time."
				     : ". User code is orange, or yellow if inlined; the kernel is blue.");
		return;
	}
	lttv_output_string(out, ", ");
	write_change(drawing, &graph->root);
	lttv_output_string(out, ". Red grew, blue shrank.");
	if (weight_gone(&graph->root) > 0) {
		lttv_output_string(out, " Stacks that are gone are not drawn: ");
		write_number(out, "%.1f",
			     100.0 * (double)weight_gone(&graph->root) / (double)graph->root.base,
			     "% of the base.");
	}
}

static void write_about(const Drawing *drawing)
{
	const Graph *graph = drawing->graph;
	if (graph->root.weight == 0) {
		lttv_output_string(drawing->out, "There are no samples.");
		return;
	}
	write_amount(drawing, &graph->root);
	static const char *const what[] = {
		[WEIGHT_PERIOD] = " of ", [WEIGHT_OFF_CPU] = " off CPU", [WEIGHT_REGIONS] = " in regions"
	};
	lttv_output_string(drawing->out, what[graph->kind]);
	if (graph->kind == WEIGHT_PERIOD)
		write_text(drawing->out, graph->root.name);
	write_legend(drawing);
}

static void write_heading(const Drawing *drawing, const char *source)
{
	LttvOutput *out = drawing->out;
	lttv_output_printf(out, "<g id=\"heading\"><rect class=\"bar\" width=\"100%%\" height=\"%d\"/>\n",
			   ABOVE - 4);
	lttv_output_string(out, "<text id=\"title\" x=\"1%\" y=\"24\">");
	write_text(out, source);
	lttv_output_string(out, "</text>\n<text id=\"about\" x=\"1%\" y=\"44\">");
	write_about(drawing);
	lttv_output_string(out,
			   "</text>\n<foreignObject y=\"6\" width=\"99%\" height=\"28\">"
			   "<div xmlns=\"http://www.w3.org/1999/xhtml\" id=\"controls\">"
			   "<input id=\"search\" type=\"search\" placeholder=\"Search (/)\" "
			   "aria-label=\"Search\"/></div></foreignObject>\n"
			   "<text id=\"share\" x=\"99%\" y=\"62\"/>\n"
			   "<text id=\"reset\" class=\"hidden\" x=\"1%\" y=\"62\">Reset zoom</text></g>\n");
}

static void write_footing(LttvOutput *out, unsigned y)
{
	lttv_output_printf(out,
			   "<g id=\"footing\" data-y=\"%u\"><rect class=\"bar\" y=\"%u\" width=\"100%%\" "
			   "height=\"%d\"/>\n"
			   "<text id=\"details\" x=\"1%%\" y=\"%u\"/>\n"
			   "<text id=\"keys\" x=\"1%%\" y=\"%u\">Click or Enter: zoom · Backspace: zoom out "
			   "· Arrows: select · "
			   "/: search · n, N: next, previous match · Esc: reset</text></g>\n",
			   y, y, BELOW, y + ROW, y + 2 * ROW);
}

void write_svg(const Graph *graph, const char *source, LttvOutput *out)
{
	Drawing drawing = { out, graph };
	unsigned bottom = ABOVE + ROW * survey(&drawing, &graph->root);
	lttv_output_printf(out,
			   "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
			   "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"1200\" "
			   "height=\"%u\">\n<style>\n%s</style>\n"
			   "<g id=\"ground\"><svg id=\"frames\" x=\"1%%\" width=\"98%%\" height=\"%u\" "
			   "data-layout='{\"row\": %d, \"above\": %d, \"below\": %d, \"labelled\": %d}'>\n",
			   bottom + BELOW, flame_graph_style, bottom, ROW, ABOVE, BELOW, LABELLED);
	if (is_drawn(&drawing, &graph->root))
		draw_frame(&drawing, &graph->root, 0, bottom - ROW);
	lttv_output_string(out, "</svg></g>\n");
	write_footing(out, bottom);
	write_heading(&drawing, source);
	lttv_output_printf(out, "<script><![CDATA[\n%s]]></script>\n</svg>\n", flame_graph_script);
}
