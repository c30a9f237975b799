// Drawing and describing the values of a counter.

const GRAPH_HEIGHT = 28;

/** @param {Row} row @param {number} value */
function formatValue(row, value) {
	if (/^CPU \d+: cpuidle$/.test(row.name)) return value < 0 ? "not idle" : `state ${value}`;
	if (/^CPU \d+: cpufreq$/.test(row.name)) return `${formatCount(value / 1000)} MHz`;
	return value.toLocaleString("en-US", { maximumSignificantDigits: 15 });
}

/** The last point that is not after a time, or -1. @param {GraphData} graph @param {number} time */
function pointAt({ points }, time) {
	let [low, high] = [0, points.length];
	while (low < high) {
		const middle = (low + high) >> 1;
		if (points[middle][0] <= time) low = middle + 1;
		else high = middle;
	}
	return low - 1;
}

/** The scale includes 0, and does not change with the window. @param {GraphData} graph */
function rangeOf({ points }) {
	let [least, most] = [0, 0];
	for (const [, last, low = last, high = last] of points)
		[least, most] = [Math.min(least, low), Math.max(most, high)];
	return { least, most };
}

/** Each pixel column is solid up to its lowest value, and pale up to its highest. @param {Pen} pen @param {Row} row */
function drawGraph(pen, row) {
	const graph = /** @type {GraphData} */ (row.data.graph);
	const { points, step } = graph;
	const { least, most } = rangeOf(graph);
	const heightOf = (/** @type {number} */ value) =>
		1 + ((value - least) / (most - least || 1)) * (GRAPH_HEIGHT - 1);
	pen.fillStyle = hueOf(row.data.names[0]);
	for (let x = LABEL_WIDTH; x < LABEL_WIDTH + plotWidth(); x++) {
		const [begin, end] = [timeAt(x), timeAt(x + 1)];
		let [lowest, highest] = [Infinity, -Infinity];
		for (let i = Math.max(pointAt(graph, begin), 0); i < points.length && points[i][0] <= end; i++) {
			const [time, last, low = last, high = last] = points[i];
			const isInStep = begin < time + step;
			lowest = Math.min(lowest, isInStep ? low : last);
			highest = Math.max(highest, isInStep ? high : last);
		}
		if (lowest > highest) continue;
		for (const height of [heightOf(highest), heightOf(lowest)]) {
			pen.globalAlpha = height > heightOf(lowest) ? 0.45 : 1;
			pen.fillRect(x, ROW_PADDING + GRAPH_HEIGHT - height, 1, height);
		}
	}
	pen.globalAlpha = 1;
	setText(pen, palette.faint, "10px");
	fillFitted(
		pen,
		`${formatValue(row, least)} to ${formatValue(row, most)}`,
		labelLeft(row),
		GRAPH_HEIGHT - 2,
		LABEL_WIDTH - 4 * MARGIN,
	);
}

/** @param {Row} row @param {GraphData} graph @param {number} time @returns {?Details} */
function describeGraph(row, graph, time) {
	const i = pointAt(graph, time);
	if (i < 0) return null;
	const [begin, last, low, high] = graph.points[i];
	const choice = { row, begin, end: graph.points[i + 1]?.[0] ?? data.length };
	const value =
		low === undefined
			? formatValue(row, last)
			: `${formatValue(row, low)} to ${formatValue(row, high)}, then ${formatValue(row, last)}`;
	return { title: [row.name], entries: [["Value", value], ...describePeriod(choice)], choice };
}
