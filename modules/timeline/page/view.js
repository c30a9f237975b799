// What is in view: the window of time, and the rows from top to bottom.

const LABEL_WIDTH = 220;
const HEADING_HEIGHT = 24;
const ROW_PADDING = 3;
const NARROWEST_WINDOW = 20;

/**
 * @typedef {{ lane: Lane, top: number, height: number, isRuns: boolean }} Band A lane, placed within its row.
 * @typedef {{ top: number, height: number, row?: Row, heading?: string }} Line
 */

const scroller = byId("scroller");
const wholeLength = Math.max(data.length, NARROWEST_WINDOW);

const view = {
	begin: 0,
	end: wholeLength,
	search: "",
	order: "weight",
	colouring: "thread",
	/** @type {Line[]} */
	lines: [],
	/** What a link led to. @type {?(Period & { rows: Row[] })} */
	mark: null,
};

function plotWidth() {
	return Math.max(scroller.clientWidth - LABEL_WIDTH, 1);
}

/** @param {number} time */
function xOf(time) {
	return LABEL_WIDTH + ((time - view.begin) / (view.end - view.begin)) * plotWidth();
}

/** @param {number} x @param {Period} period what the plot shows */
function timeAt(x, period = view) {
	return period.begin + ((x - LABEL_WIDTH) / plotWidth()) * (period.end - period.begin);
}

/** @param {number} value @param {number} low @param {number} high */
function clamp(value, low, high) {
	return Math.min(Math.max(value, low), high);
}

/** Far from the origin, doubles are too coarse for the narrowest window. @param {number} length */
function allowedLength(length) {
	return clamp(length, Math.max(NARROWEST_WINDOW, wholeLength * Number.EPSILON * 64), wholeLength);
}

/** @param {number} begin @param {number} end */
function showWindow(begin, end) {
	const length = allowedLength(end - begin);
	view.begin = clamp((begin + end - length) / 2, 0, wholeLength - length);
	view.end = view.begin + length;
	redraw();
}

/** With some room on both sides. @param {Period} period */
function showPeriod({ begin, end }) {
	const margin = (end - begin) / 4;
	showWindow(begin - margin, end + margin);
}

/** @param {number} factor above 1 zooms in @param {number} time stays where it is */
function zoom(factor, time = (view.begin + view.end) / 2) {
	const length = allowedLength((view.end - view.begin) / factor);
	const begin = time - ((time - view.begin) / (view.end - view.begin)) * length;
	showWindow(begin, begin + length);
}

/** @param {number} pixels */
function pan(pixels) {
	const shift = (pixels / plotWidth()) * (view.end - view.begin);
	showWindow(view.begin + shift, view.end + shift);
}

/** @param {Row} row @param {number} lane */
function laneHeight(row, lane) {
	if (lane > 0) return 16;
	return row.kind === CPU_ROW && cpuRows.length <= 16 ? 24 : 16;
}

/** @param {Row} row @returns {Band[]} */
function bandsOf(row) {
	let top = ROW_PADDING;
	const runs = row.kind === CPU_ROW && view.colouring === "thread" && row.runs();
	if (runs) {
		const height = laneHeight(row, 0) - 6;
		return [
			{ lane: runs, top, height, isRuns: true },
			{ lane: row.lane(0), top: top + height + 1, height: 5, isRuns: false },
		];
	}
	return row.used.map((i) => {
		const band = { lane: row.lane(i), top, height: laneHeight(row, i), isRuns: false };
		top += band.height + 1;
		return band;
	});
}

/**
 * A part of a name, or a whole tid or pid.
 * @param {string} name
 * @param {number[]} ids
 */
function isSought(name, ...ids) {
	return name.toLowerCase().includes(view.search) || ids.some((id) => String(id) === view.search);
}

/** @type {Record<string, (a: Row, b: Row) => number>} */
const ORDERS = {
	weight: (a, b) => b.data.weight - a.data.weight,
	process: (a, b) => a.pid - b.pid,
	name: (a, b) => a.name.localeCompare(b.name),
};

/**
 * The thread of a link comes first, next to the CPUs, and then those that may have been in its way.
 * @param {Row} row
 */
function relevance(row) {
	if (!view.mark) return 0;
	return view.mark.rows.includes(row) ? 2 : Number(row.isActiveIn(view.mark));
}

/** @param {number} trace @returns {[string, Row[]][]} */
function groupsOf(trace) {
	const own = (/** @type {Row[]} */ rows) =>
		rows.filter((row) => row.trace === trace).sort((a, b) => a.number - b.number);
	const found = (/** @type {number} */ kind) =>
		own(rowsOfKind(kind))
			.filter((row) => isSought(row.name, row.number, row.pid))
			.sort((a, b) => relevance(b) - relevance(a) || ORDERS[view.order](a, b));
	const cpus = own(cpuRows);
	// A loss is drawn on its CPU's row, and needs one of its own only if there is none.
	const losses = own(lossRows).filter((loss) => !cpus.some((cpu) => cpu.number === loss.number));
	return [
		["CPUs", [...cpus, ...losses]],
		["Threads", found(THREAD_ROW)],
		["Tracks", found(TRACK_ROW)],
	];
}

function layOut() {
	let top = 0;
	view.lines = [];
	const add = (/** @type {Omit<Line, "top">} */ line) => {
		view.lines.push({ ...line, top });
		top += line.height;
	};
	data.traces.forEach(({ path }, trace) => {
		for (const [title, rows] of groupsOf(trace)) {
			if (rows.length === 0) continue;
			const source = data.traces.length > 1 ? `  ·  ${path}` : "";
			add({ height: HEADING_HEIGHT, heading: `${title}  ·  ${formatCount(rows.length)}${source}` });
			for (const row of rows)
				add({ row, height: row.used.reduce((sum, i) => sum + laneHeight(row, i) + 1, 2 * ROW_PADDING - 1) });
		}
	});
	byId("extent").style.height = `${top}px`;
	showEmptiness();
	redraw();
}

function showEmptiness() {
	const isFound = view.lines.some(({ row }) => row && row.kind >= THREAD_ROW);
	byId("empty").hidden = view.search ? isFound : view.lines.length > 0;
	byId("empty").textContent = view.search
		? "No thread has that name or tid."
		: "Nothing to draw: no switch, system call, interrupt or region is in this part of the trace.";
}

/** @param {number} y from the top of the rows' canvas */
function lineAt(y) {
	return view.lines.find((line) => y + scroller.scrollTop < line.top + line.height);
}

/** @param {Row} cpu */
function lossesOf(cpu) {
	return lossRows.find((row) => row.trace === cpu.trace && row.number === cpu.number)?.lane(0);
}
