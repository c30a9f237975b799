// The critical path, if the module criticalPath has run: its pieces across the rows, and its tree.

/** More links between pieces than this would hide the rows. */
const MOST_LINKS = 400;

const pathLanes = rowsOfKind(PATH_ROW).flatMap((row) => row.regions().map((lane) => ({ row, lane })));

/**
 * Calls a function for each piece in a period, with the row of the thread that is to blame.
 * @param {Period} period
 * @param {(thread: Row, lane: Spans, i: number) => void} visit
 */
function visitPath({ begin, end }, visit) {
	for (const { row, lane } of pathLanes) {
		for (let i = lane.find(begin); i < lane.length && lane.begin[i] <= end; i++) {
			const thread = threadAt(row.trace, lane.number[i], lane.begin[i]);
			if (thread) visit(thread, lane, i);
		}
	}
}

/** How long each thread is on the path. @param {Period} period */
function sumPath(period) {
	/** @type {Map<Row, number>} */
	const sums = new Map();
	visitPath(period, (thread, lane, i) =>
		sums.set(thread, (sums.get(thread) ?? 0) + lane.end[i] - lane.begin[i]),
	);
	return sums;
}

const timeOnPath = sumPath({ begin: 0, end: data.length });

/** An outline around each piece on its thread's row, and a link from each to the next. @param {Pen} pen */
function drawPath(pen) {
	const [outlines, links] = [new Path2D(), new Path2D()];
	let count = 0;
	/** @type {{ lane: Spans, end: number, thread: Row, right: number, middle: number } | undefined} */
	let last;
	/** A thread may have thousands of pieces in one pixel. @type {Map<Row, number>} */
	const drawnUntil = new Map();
	visitPath(view, (thread, lane, i) => {
		const band = placeBand(thread);
		if (!band) return;
		const [left, right, middle] = [nearX(lane.begin[i]), nearX(lane.end[i]), band.top + band.height / 2];
		if (Math.round(right) !== drawnUntil.get(thread))
			outlines.rect(left, band.top - 1, right - left, band.height + 2);
		drawnUntil.set(thread, Math.round(right));
		if (last?.lane === lane && last.end === lane.begin[i] && last.thread !== thread && count++ < MOST_LINKS) {
			links.moveTo(last.right, last.middle);
			links.lineTo(left, middle);
		}
		last = { lane, end: lane.end[i], thread, right, middle };
	});
	pen.strokeStyle = palette.path;
	pen.lineWidth = 1;
	if (count <= MOST_LINKS) pen.stroke(links);
	pen.lineWidth = 2;
	pen.stroke(outlines);
}

function showTree() {
	const tree = tableNamed("tree");
	const lines = recordsOf(tree);
	byId("path").hidden = lines.length === 0;
	byId("order-path").hidden = timeOnPath.size === 0;
	byId("answer").textContent = tree?.prose?.split("\n")[0] ?? "";
	for (const line of lines) {
		const period = { begin: onPage(line.begin_ns), end: onPage(line.end_ns) };
		const row = threadAt(Number(line.trace), Number(line.tid), period.begin);
		const item = link(
			() => {
				makeCurrent(item, "side");
				choose({ ...period, row });
				showPeriod(period);
				if (row) bringIntoView(row);
			},
			element("b", formatDuration(Number(line.total_ns))),
			element("span", line.label),
		);
		item.style.setProperty("--depth", String(Math.min(Number(line.depth), 10)));
		byId("tree").append(element("li", item));
	}
}
