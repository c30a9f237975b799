// The rows from top to bottom: their groups, order and heights.

const HEADING_HEIGHT = 24;
const ROW_PADDING = 3;
/** More tracks or counters than this start folded, so that they do not push the threads out of view. */
const MOST_UNFOLDED = 6;

/**
 * @typedef {{ row: Row, lane: Lane, top: number, height: number, isRuns: boolean }} Band A lane, placed
 *   within its row.
 * @typedef {{ key: string, title: string, rows: Row[], startsFolded?: boolean }} Group
 * @typedef {{ top: number, height: number, row?: Row, group?: Group }} Line
 */

/** @param {Row} row @param {number} lane */
function laneHeight(row, lane) {
	if (lane > 0) return 16;
	return row.kind === CPU_ROW && cpuRows.length <= 16 ? 24 : 16;
}

/** @param {Row} row */
function rowHeight(row) {
	if (row.data.graph) return GRAPH_HEIGHT + 2 * ROW_PADDING;
	return row.used.reduce((sum, i) => sum + laneHeight(row, i) + 1, 2 * ROW_PADDING - 1);
}

/** @param {Row} row @returns {Band[]} */
function bandsOf(row) {
	let top = ROW_PADDING;
	const runs = row.kind === CPU_ROW && view.colouring === "thread" && row.runs();
	if (runs) {
		const height = laneHeight(row, 0) - 6;
		return [
			{ row, lane: runs, top, height, isRuns: true },
			{ row, lane: row.lane(0), top: top + height + 1, height: 5, isRuns: false },
		];
	}
	return row.used.map((i) => {
		const band = { row, lane: row.lane(i), top, height: laneHeight(row, i), isRuns: false };
		top += band.height + 1;
		return band;
	});
}

/**
 * The thread of a link comes first, next to the CPUs; then its waker, and those that may have been in its way.
 * @param {Row} row
 */
function relevance(row) {
	const { related } = view;
	if (!related) return 0;
	if (row === related.row) return 3;
	return row === otherParty(related)?.row ? 2 : Number(row.isActiveIn(related));
}

/** Rows of a higher rank come first. @type {Record<string, (row: Row) => number>} */
const RANKS = { related: relevance, path: (row) => timeOnPath.get(row) ?? 0 };

/** @param {Row[]} threads */
function sortThreads(threads) {
	if (view.order === "name") return threads.sort((a, b) => a.name.localeCompare(b.name));
	if (view.order === "process") return threads;
	const ranks = new Map(threads.map((row) => [row, RANKS[view.order]?.(row) ?? 0]));
	return threads.sort((a, b) => (ranks.get(b) ?? 0) - (ranks.get(a) ?? 0) || b.data.weight - a.data.weight);
}

/** @param {string} title @param {Row[]} rows @param {number} count @returns {Group} */
function groupOf(title, rows, count = rows.length) {
	return { key: title, title: `${title}  ·  ${formatCount(count)}`, rows };
}

/** The busiest process comes first. @param {Row[]} rows @returns {Group[]} */
function groupByProcess(rows) {
	const weigh = (/** @type {Row[]} */ own) => own.reduce((sum, row) => sum + row.data.weight, 0);
	return [...groupBy(rows, (row) => (threadOf(row) ?? row).pid)]
		.sort(
			([a, left], [b, right]) => Number(a === UNKNOWN) - Number(b === UNKNOWN) || weigh(right) - weigh(left),
		)
		.map(([pid, own]) => {
			const name = own.map(processName).find(Boolean) ?? "Process";
			const threads = own.filter((row) => row.kind === THREAD_ROW).length;
			const title = pid === UNKNOWN ? "Process not known" : formatThread(name, pid);
			return {
				key: title,
				title: threads ? `${title}  ·  ${formatPlural(threads, "thread")}` : title,
				rows: own,
			};
		});
}

/** @param {number} trace @returns {Group[]} */
function groupsOf(trace) {
	const own = (/** @type {number[]} */ ...kinds) =>
		allRows.filter((row) => kinds.includes(row.kind) && row.trace === trace);
	const byNumber = (/** @type {Row} */ a, /** @type {Row} */ b) => a.number - b.number;
	const byName = (/** @type {Row} */ a, /** @type {Row} */ b) =>
		a.pid - b.pid || a.name.localeCompare(b.name, "en", { numeric: true });

	const cpus = own(CPU_ROW).sort(byNumber);
	// A loss is drawn on its CPU's row, and needs one of its own only if there is none.
	const losses = own(LOSS_ROW).filter((loss) => !cpuOf(trace, loss.number));
	const threads = sortThreads(own(THREAD_ROW).sort(byNumber));
	const tracks = groupBy(own(TRACK_ROW, COUNTER_ROW).sort(byName), threadOf);
	const threadRows = threads.flatMap((row) => [row, ...(tracks.get(row) ?? [])]).filter(isShown);
	const loose = tracks.get(undefined)?.filter(isShown) ?? [];

	const isByProcess = view.order === "process";
	const apart = (/** @type {string} */ title, /** @type {number} */ kind) => {
		const rows = loose.filter((row) => row.kind === kind && !(isByProcess && row.pid !== UNKNOWN));
		return { ...groupOf(title, rows), startsFolded: rows.length > MOST_UNFOLDED && threads.length > 0 };
	};
	const others = [apart("Tracks", TRACK_ROW), apart("Counters", COUNTER_ROW)];
	const main = isByProcess
		? groupByProcess([...threadRows, ...loose.filter((row) => row.pid !== UNKNOWN)])
		: [groupOf("Threads", threadRows, threadRows.filter((row) => row.kind === THREAD_ROW).length)];
	return [
		groupOf("CPUs", [...cpus, ...losses]),
		...(view.order === "related" ? [] : others),
		{ key: "path", title: "Critical path", rows: own(PATH_ROW) },
		...main,
		...(view.order === "related" ? others : []),
	];
}

/** A search unfolds all that it finds. @param {Group} group */
function isFolded({ key, rows, startsFolded = false }) {
	const isSearched = view.search && rows[0].kind >= THREAD_ROW;
	return isSearched ? Boolean(view.folds[`${key}?${view.search}`]) : (view.folds[key] ?? startsFolded);
}

/** @param {Group} group */
function toggleFold(group) {
	const isSearched = view.search && group.rows[0].kind >= THREAD_ROW;
	view.folds[isSearched ? `${group.key}?${view.search}` : group.key] = !isFolded(group);
	layOut();
}

/** The line of each row that is laid out. @type {Map<Row | undefined, Line>} */
let linesByRow = new Map();

function allGroups() {
	return data.traces.flatMap(({ path }, trace) =>
		groupsOf(trace)
			.filter(({ rows }) => rows.length > 0)
			.map((group) => ({
				...group,
				key: `${trace} ${group.key}`,
				title: data.traces.length > 1 ? `${group.title}  ·  ${path}` : group.title,
			})),
	);
}

function layOut() {
	let top = 0;
	view.lines = [];
	const add = (/** @type {Omit<Line, "top">} */ line) => {
		view.lines.push({ ...line, top });
		top += line.height;
	};
	for (const group of allGroups()) {
		add({ group, height: HEADING_HEIGHT });
		if (!isFolded(group)) for (const row of group.rows) add({ row, height: rowHeight(row) });
	}
	linesByRow = new Map(view.lines.filter(({ row }) => row).map((line) => [line.row, line]));
	byId("extent").style.height = `${top}px`;
	byId("empty").hidden = view.search ? found.rows.size + found.holders.size > 0 : view.lines.length > 0;
	byId("empty").textContent = view.search
		? "No thread, process, track or region matches."
		: "Nothing to draw: no switch, system call, interrupt or region is in this part of the trace.";
	redraw();
}

/** Scrolls as little as it takes to show the first of some rows, and as many more as fit. @param {Row[]} rows */
function reveal(rows) {
	const lines = rows.flatMap((row) => linesByRow.get(row) ?? []).sort((a, b) => a.top - b.top);
	if (lines.length === 0) return;
	const last = lines[lines.length - 1];
	const showsLast = Math.max(scroller.scrollTop, last.top + last.height - scroller.clientHeight);
	scroller.scrollTop = Math.min(showsLast, lines[0].top - HEADING_HEIGHT);
}

/** Undoes the search or the fold that hides a row, and scrolls to it. @param {Row} row */
function bringIntoView(row) {
	if (row.kind >= THREAD_ROW && !isShown(row)) search("");
	const group = allGroups().find(({ rows }) => rows.includes(row));
	if (group && isFolded(group)) toggleFold(group);
	reveal([row]);
	scrollTo(0, 0);
}

/** @param {string} order */
function setOrder(order) {
	view.order = order;
	/** @type {HTMLSelectElement} */ (byId("order")).value = order;
	byId("order-related").hidden = order !== "related";
	layOut();
}

/** @param {number} y from the top of the rows' canvas */
function lineAt(y) {
	return view.lines.find((line) => y + scroller.scrollTop < line.top + line.height);
}

/** @param {Row} cpu */
function lossesOf(cpu) {
	return lossRows.find((row) => row.trace === cpu.trace && row.number === cpu.number)?.lane(0);
}
