/* The drawing. Each frame is an <svg> of its own, which clips its label, and is placed in percent of the
 * window. The picture is whole without its script, which zooms, searches and scrolls. */
#include "config.h"

#include "stacks.h"

enum { ROW = 18, ABOVE = 56, BELOW = 34, NARROWEST = 20000 }; // pixels; and parts of the whole width

/* A label needs about so many percent of the width. */
#define LABELLED 2

static const char style[] =
	"<style>\n"
	":root { width: 100%; background: #fff; font: 12px system-ui, sans-serif; fill: #1b1b1b }\n"
	".bar { fill: #fff; opacity: .92 }\n"
	"#title { font-size: 16px; font-weight: 600 }\n"
	"#about, #details { fill: #555 }\n"
	"#reset, #search { fill: #0b57d0; cursor: pointer; text-anchor: end }\n"
	"#frames svg { cursor: pointer }\n"
	"#frames rect { stroke: #fff; stroke-width: .5 }\n"
	"#frames svg:hover rect { stroke: #000; stroke-width: 2 }\n"
	"#frames .hidden, #frames .narrow text, #reset.hidden { display: none }\n"
	"#frames .caller { opacity: .55 }\n"
	"#frames .found rect { fill: #d98cf0 }\n"
	"</style>\n";

// clang-format off
static const char script[] =
	"<script><![CDATA[\n"
	"const byId = id => document.getElementById(id), slack = 1e-5;\n"
	"const frames = new Map([...byId('frames').children].map(node => {\n"
	"  const [x, y, width] = ['x', 'y', 'width'].map(name => parseFloat(node.getAttribute(name)));\n"
	"  return [node, { x, y, width, name: node.querySelector('text').textContent }];\n"
	"}));\n"
	"const [root] = frames.values();\n"
	"const holds = (outer, inner) => outer.y >= inner.y && outer.x - slack <= inner.x &&\n"
	"  inner.x + inner.width <= outer.x + outer.width + slack;\n"
	"function zoom(focus) {\n"
	"  for (const [node, frame] of frames) {\n"
	"    const isInside = holds(focus, frame), isCaller = !isInside && holds(frame, focus);\n"
	"    const width = isInside ? 100 * frame.width / focus.width : 100;\n"
	"    node.setAttribute('x', (isInside ? 100 * (frame.x - focus.x) / focus.width : 0) + '%');\n"
	"    node.setAttribute('width', width + '%');\n"
	"    node.classList.toggle('hidden', !isInside && !isCaller);\n"
	"    node.classList.toggle('caller', isCaller);\n"
	"    node.classList.toggle('narrow', width < " G_STRINGIFY(LABELLED) ");\n"
	"  }\n"
	"  byId('reset').classList.toggle('hidden', focus === root);\n"
	"}\n"
	"function search(text) {\n"
	"  let share = 0, end = -1;\n"
	"  for (const [node, frame] of frames) {\n"
	"    const isFound = Boolean(text) && frame !== root &&\n"
	"      frame.name.toLowerCase().includes(text.toLowerCase());\n"
	"    node.classList.toggle('found', isFound);\n"
	"    if (isFound && frame.x >= end - slack) [share, end] = [share + frame.width, frame.x + frame.width];\n"
	"  }\n"
	"  byId('search').textContent = text ? `${text}: ${share.toFixed(2)}%` : 'Search';\n"
	"}\n"
	"const height = document.documentElement.height.baseVal.value;\n"
	"function keepBarsInView() {\n"
	"  byId('heading').setAttribute('transform', `translate(0 ${scrollY})`);\n"
	"  byId('footing').setAttribute('transform', `translate(0 ${Math.min(0, scrollY + innerHeight - height)})`);\n"
	"}\n"
	"byId('frames').onclick = event => {\n"
	"  const frame = frames.get(event.target.parentNode);\n"
	"  if (frame) zoom(frame);\n"
	"};\n"
	"byId('frames').onmouseover = event =>\n"
	"  byId('details').textContent = event.target.parentNode.querySelector('title').textContent;\n"
	"byId('reset').onclick = () => zoom(root);\n"
	"byId('search').onclick = () => search(prompt('Mark the functions whose name contains:'));\n"
	"onkeydown = event => { if (event.key === 'Escape' && root) { zoom(root); search(''); } };\n"
	"onscroll = onresize = keepBarsInView;\n"
	"onload = () => { scrollTo(0, height); keepBarsInView(); };\n"
	"]]></script>\n";
// clang-format on

typedef struct {
	LttvOutput *out;
	uint64_t whole; // the period of the event
} Drawing;

static bool is_drawn(const Drawing *drawing, const Frame *frame)
{
	return frame->period > drawing->whole / NARROWEST;
}

static unsigned count_rows(const Drawing *drawing, const Frame *frame)
{
	unsigned above = 0;
	for (const GSList *link = frame->callees; link; link = link->next) {
		unsigned rows = is_drawn(drawing, link->data) ? count_rows(drawing, link->data) : 0;
		above = MAX(above, rows);
	}
	return above + 1;
}

static void write_text(LttvOutput *out, const char *text)
{
	lttv_output_escaped(out, text, strlen(text), LTTV_ESCAPE_MARKUP);
}

/* printf would follow the locale. */
static void write_percent(const Drawing *drawing, uint64_t period, const char *format)
{
	char text[G_ASCII_DTOSTR_BUF_SIZE];
	lttv_output_string(drawing->out, g_ascii_formatd(text, sizeof text, format,
							 100.0 * (double)period / (double)drawing->whole));
	lttv_output_string(drawing->out, "%");
}

/* The kind gives the hue, and the name a shade that is the same wherever the function is. */
static unsigned colour_of(const Frame *frame)
{
	static const struct {
		unsigned first, step;
	} shades[] = { [FRAME_EVENT] = { 0xd9dce1, 0 },
		       [FRAME_THREAD] = { 0xbfc5ce, 0x010101 },
		       [FRAME_USER] = { 0xf98e4f, 0x000502 },
		       [FRAME_KERNEL] = { 0x6fb0e6, 0x040201 } };
	return shades[frame->kind].first + shades[frame->kind].step * (g_str_hash(frame->name) % 17);
}

static void draw_frame(const Drawing *drawing, const Frame *frame, uint64_t before, unsigned y)
{
	LttvOutput *out = drawing->out;
	const char *name = frame->kind == FRAME_EVENT ? "all" : frame->name;
	bool is_narrow = 100.0 * (double)frame->period < LABELLED * (double)drawing->whole;
	lttv_output_printf(out, "<svg%s y=\"%u\" height=\"%d\" x=\"", is_narrow ? " class=\"narrow\"" : "", y,
			   ROW);
	write_percent(drawing, before, "%.6f");
	lttv_output_string(out, "\" width=\"");
	write_percent(drawing, frame->period, "%.6f");
	lttv_output_string(out, "\"><title>");
	write_text(out, name);
	lttv_output_printf(out, " (%" G_GUINT64_FORMAT " sample%s, ", frame->samples,
			   frame->samples == 1 ? "" : "s");
	write_percent(drawing, frame->period, "%.2f");
	lttv_output_printf(
		out, ")</title><rect width=\"100%%\" height=\"%d\" fill=\"#%06x\"/><text x=\"4\" y=\"13\">",
		ROW - 1, colour_of(frame));
	write_text(out, name);
	lttv_output_string(out, "</text></svg>\n");

	for (const GSList *link = frame->callees; link; link = link->next) {
		const Frame *callee = link->data;
		if (is_drawn(drawing, callee))
			draw_frame(drawing, callee, before, y - ROW);
		before += callee->period;
	}
}

static void write_heading(const Frame *event, const char *source, LttvOutput *out)
{
	lttv_output_printf(out, "<g id=\"heading\"><rect class=\"bar\" width=\"100%%\" height=\"%d\"/>\n",
			   ABOVE - 4);
	lttv_output_string(out, "<text id=\"title\" x=\"1%\" y=\"24\">");
	write_text(out, source);
	lttv_output_string(out, "</text>\n<text id=\"about\" x=\"1%\" y=\"42\">");
	if (event->samples > 0) {
		lttv_output_printf(out, "%" G_GUINT64_FORMAT " samples of ", event->samples);
		write_text(out, event->name);
		lttv_output_string(out, ". User code is orange, the kernel blue. Click a frame to zoom.");
	} else {
		lttv_output_string(out, "There are no samples.");
	}
	lttv_output_string(out,
			   "</text>\n<text id=\"search\" x=\"99%\" y=\"24\">Search</text>\n"
			   "<text id=\"reset\" class=\"hidden\" x=\"99%\" y=\"42\">Reset zoom</text></g>\n");
}

void write_svg(const Frame *event, const char *source, LttvOutput *out)
{
	Drawing drawing = { out, event->period };
	unsigned bottom = ABOVE + ROW * count_rows(&drawing, event);
	lttv_output_printf(out,
			   "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
			   "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"1200\" height=\"%u\">\n",
			   bottom + BELOW);
	lttv_output_string(out, style);
	lttv_output_string(out, "<svg id=\"frames\" x=\"1%\" width=\"98%\">\n");
	if (is_drawn(&drawing, event))
		draw_frame(&drawing, event, 0, bottom - ROW);
	lttv_output_printf(
		out,
		"</svg>\n<g id=\"footing\"><rect class=\"bar\" y=\"%u\" width=\"100%%\" height=\"%d\"/>"
		"<text id=\"details\" x=\"1%%\" y=\"%u\"/></g>\n",
		bottom, BELOW, bottom + ROW);
	write_heading(event, source, out);
	lttv_output_string(out, script);
	lttv_output_string(out, "</svg>\n");
}
