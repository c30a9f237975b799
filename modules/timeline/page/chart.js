// Drawing the overview, the axis and the rows that are in view.

const OVERVIEW_HEIGHT = 38;
const AXIS_HEIGHT = 26;
const TICK_SPACING = 110;
const MARGIN = 12;

let isDrawingDue = false;
/** All CPUs over the whole page. @type {Columns | undefined} */
let overview;

/**
 * Clears a canvas, which has a pixel for each of the screen's.
 * @param {string} id
 * @param {number} height
 */
function startDrawing(id, height) {
	const canvas = /** @type {HTMLCanvasElement} */ (byId(id));
	canvas.width = Math.round(scroller.clientWidth * devicePixelRatio);
	canvas.height = Math.round(height * devicePixelRatio);
	canvas.style.width = `${scroller.clientWidth}px`;
	canvas.style.height = `${height}px`;
	const pen = /** @type {Pen} */ (canvas.getContext("2d"));
	pen.scale(devicePixelRatio, devicePixelRatio);
	pen.textBaseline = "middle";
	return pen;
}

/** @param {Pen} pen @param {string} colour @param {string} font */
function setText(pen, colour, font = "11px") {
	pen.fillStyle = colour;
	pen.font = `${font} ${palette.font}`;
}

/** @param {Pen} pen @param {string} colour @param {[number, number, number, number]} box */
function fillBox(pen, colour, ...box) {
	pen.fillStyle = colour;
	pen.fillRect(...box);
}

function sumOfCpus() {
	const columns = new Columns({ begin: 0, end: wholeLength });
	for (const row of [...cpuRows, ...lossRows]) columns.addLane(row.lane(0));
	columns.shares = columns.shares.map((share) => share / Math.max(cpuRows.length, 1));
	return columns;
}

function drawOverview() {
	const pen = startDrawing("overview", OVERVIEW_HEIGHT);
	if (overview?.length !== plotWidth()) overview = sumOfCpus();
	drawStacks(pen, overview, 4, OVERVIEW_HEIGHT - 5);
	drawLosses(pen, overview, OVERVIEW_HEIGHT);

	const left = LABEL_WIDTH + overview.place(view.begin);
	const width = Math.max(LABEL_WIDTH + overview.place(view.end) - left, 1);
	if (width < plotWidth()) {
		pen.globalAlpha = 0.65;
		fillBox(pen, palette.panel, LABEL_WIDTH, 0, left - LABEL_WIDTH, OVERVIEW_HEIGHT);
		fillBox(pen, palette.panel, left + width, 0, plotWidth(), OVERVIEW_HEIGHT);
		pen.globalAlpha = 1;
		pen.strokeStyle = palette.accent;
		pen.strokeRect(left, 0.5, width, OVERVIEW_HEIGHT - 2);
	}
	fillBox(pen, palette.line, 0, OVERVIEW_HEIGHT - 1, scroller.clientWidth, 1);
	fillBox(pen, palette.line, LABEL_WIDTH - 1, 0, 1, OVERVIEW_HEIGHT);
	setText(pen, palette.text, "600 13px");
	const shown = `${formatDuration(view.end - view.begin)} of ${formatDuration(wholeLength)}`;
	fillFitted(pen, shown, MARGIN, OVERVIEW_HEIGHT / 2, LABEL_WIDTH - 2 * MARGIN);
}

/** Round times of the trace's clock, and their distances from `base`, a rounder one. */
function findTicks() {
	const length = view.end - view.begin;
	const least = Math.max((length / plotWidth()) * TICK_SPACING, 1);
	const power = 10 ** Math.floor(Math.log10(least));
	const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
	const roundDown = (/** @type {bigint} */ time, /** @type {number} */ by) =>
		time - (((time % BigInt(by)) + BigInt(by)) % BigInt(by));
	const base = roundDown(onClock(view.begin), 10 ** Math.ceil(Math.log10(length)));
	const ticks = [];
	for (let time = roundDown(onClock(view.begin), step); time <= onClock(view.end); time += BigInt(step)) {
		const x = Math.round(xOf(Number(time - originTime)));
		if (x >= LABEL_WIDTH) ticks.push({ x, offset: Number(time - base) });
	}
	return { base, ticks, unit: unitFor(step * 10) };
}

/** @param {ReturnType<typeof findTicks>} axis */
function drawAxis({ base, ticks, unit }) {
	const pen = startDrawing("axis", AXIS_HEIGHT);
	for (const { x, offset } of ticks) {
		fillBox(pen, palette.line, x, 5, 1, AXIS_HEIGHT);
		setText(pen, palette.faint);
		const label = `+${formatCount(offset / unit.ns)} ${unit.name}`;
		if (x + 5 + pen.measureText(label).width < scroller.clientWidth)
			pen.fillText(label, x + 5, AXIS_HEIGHT / 2);
	}
	fillBox(pen, palette.line, 0, AXIS_HEIGHT - 1, scroller.clientWidth, 1);
	fillBox(pen, palette.line, LABEL_WIDTH - 1, 0, 1, AXIS_HEIGHT);
	setText(pen, palette.faint);
	const from = clockUnit ? `${base} ${clockUnit}` : `${formatSeconds(base).replace(/\.?0*$/, "")} s`;
	fillFitted(pen, `from ${from}`, MARGIN, AXIS_HEIGHT / 2, LABEL_WIDTH - 2 * MARGIN);
}

/** The tracks of a thread are indented below it. @param {Row} row */
function labelLeft(row) {
	return MARGIN + (row.kind > THREAD_ROW && threadOf(row) ? 24 : 0);
}

/** @param {Pen} pen @param {Row} row */
function drawLabel(pen, row) {
	const y = ROW_PADDING + laneHeight(row, row.used[0]) / 2 + 0.5;
	const note = `${row.isSummarised ? "≈ " : ""}${row.id}`;
	setText(pen, palette.faint);
	const right = LABEL_WIDTH - 8 - pen.measureText(note).width;
	pen.fillText(note, right, y);
	let left = labelLeft(row);
	if (row.kind === THREAD_ROW) {
		pen.fillStyle = hueOf(row.number);
		pen.beginPath();
		pen.arc(left + 4, y - 0.5, 4, 0, 2 * Math.PI);
		pen.fill();
		left += 14;
	}
	setText(pen, palette.text, "12px");
	fillFitted(pen, row.name, left, y, right - left - 6);
}

/**
 * Its top is at 0.
 * @param {Pen} pen
 * @param {Row} row
 * @param {number} height
 */
function drawRow(pen, row, height) {
	if (rowsOf(view.choice).includes(row)) fillBox(pen, palette.glow, 0, 0, scroller.clientWidth, height);
	fillBox(pen, palette.grid, 0, height - 1, scroller.clientWidth, 1);
	drawLabel(pen, row);
	setText(pen, palette.ink);
	for (const band of bandsOf(row)) drawBand(pen, band);
	if (row.data.graph) drawGraph(pen, row);

	const losses = row.kind < THREAD_ROW && lossesOf(row);
	if (losses) {
		const columns = new Columns(view);
		columns.addLane(losses);
		drawLosses(pen, columns, height);
	}
}

/** @param {Pen} pen @param {Group} group */
function drawHeading(pen, group) {
	const y = HEADING_HEIGHT / 2;
	fillBox(pen, palette.band, 0, 0, scroller.clientWidth, HEADING_HEIGHT - 1);
	setText(pen, palette.faint, "600 11px");
	pen.fillText(group.title, MARGIN + 14, y + 0.5);
	pen.translate(MARGIN + 4, y);
	pen.rotate(isFolded(group) ? 0 : Math.PI / 2);
	pen.fill(new Path2D("M -2.5 -4 L 3.5 0 L -2.5 4"));
}

/** @param {{ x: number }[]} ticks */
function drawRows(ticks) {
	const pen = startDrawing("rows", scroller.clientHeight);
	for (const { x } of ticks) fillBox(pen, palette.grid, x, 0, 1, scroller.clientHeight);
	fillBox(pen, palette.line, LABEL_WIDTH - 1, 0, 1, scroller.clientHeight);
	for (const line of view.lines) {
		const top = line.top - Math.round(scroller.scrollTop);
		if (top + line.height <= 0 || top >= scroller.clientHeight) continue;
		pen.save();
		pen.translate(0, top);
		if (line.row) drawRow(pen, line.row, line.height);
		else if (line.group) drawHeading(pen, line.group);
		pen.restore();
	}
	pen.beginPath();
	pen.rect(LABEL_WIDTH, 0, plotWidth(), scroller.clientHeight);
	pen.clip();
	drawPath(pen);
	if (view.choice) drawChoice(pen, view.choice);
}

/** Once for each frame, however often it is asked for. */
function redraw() {
	if (isDrawingDue) return;
	isDrawingDue = true;
	requestAnimationFrame(() => {
		isDrawingDue = false;
		const axis = findTicks();
		drawOverview();
		drawAxis(axis);
		drawRows(axis.ticks);
		showCommand();
		saveViewSoon();
	});
}
