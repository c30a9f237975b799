// What lies under the pointer, in words.

/**
 * @typedef {[Node | string, string]} Entry
 * @typedef {{ title: (Node | string)[], entries: Entry[], period: Period }} Details
 */

/** How many pixels the pointer may miss a span by. */
const REACH = 3;

/**
 * The span at a time; else, or if that is rest, the nearest within reach.
 * @param {Spans} spans
 * @param {number} time
 * @param {number} reach
 */
function spanNear(spans, time, reach) {
	let [best, least] = [-1, Infinity];
	for (let i = spans.find(time - reach); i < spans.length && spans.begin[i] <= time + reach; i++) {
		const distance = Math.max(spans.begin[i] - time, time - spans.end[i], 0);
		const cost = distance + (spans.activity[i] === REST ? reach : 0);
		if (cost < least) [best, least] = [i, cost];
	}
	return best;
}

/** @param {Row} row */
function nameOf(row) {
	return row.kind === THREAD_ROW ? formatThread(row.name, row.id) : row.name;
}

/** @param {Row} row @param {number} activity */
function activityName(row, activity) {
	if (activity !== REST) return ACTIVITIES[activity].label;
	return row.kind === CPU_ROW ? "Idle" : "Asleep";
}

/** @param {Period} period @returns {Entry[]} */
function describePeriod({ begin, end }) {
	if (begin === end) return [["At", formatTime(onClock(begin))]];
	const exactly = end - begin >= 1000 && !clockUnit ? ` (${formatCount(end - begin)} ns)` : "";
	return [
		["Duration", formatDuration(end - begin) + exactly],
		["Begin", formatTime(onClock(begin))],
		["End", formatTime(onClock(end))],
	];
}

/** @param {Row} row @param {Spans} spans @param {number} i @returns {Entry[]} */
function describeParties(row, spans, i) {
	const [activity, detail, number] = [spans.activity[i], spans.detail[i], spans.number[i]];
	const other = number === UNKNOWN ? "not known" : formatThread(data.names[spans.name[i]], number);
	if (activity === LOSS) return [["Events", detail ? formatCount(detail) : "number not known"]];
	if (row.kind === CPU_ROW) return number === 0 ? [] : [["Thread", other]];
	if (activity === WAIT && detail & WAIT_PREEMPTED) return [["Cause", "preempted"]];
	if (activity === WAIT) return [["Woken by", number === 0 ? "an interrupt on an idle CPU" : other]];
	return activity < WAIT && number !== UNKNOWN ? [["CPU", String(number)]] : [];
}

/** @param {Row} row @param {Spans} spans @param {number} i @param {boolean} isRuns @returns {Details} */
function describeSpan(row, spans, i, isRuns) {
	const activity = spans.activity[i];
	const period = { begin: spans.begin[i], end: spans.end[i] };
	const label = activity === REST ? "" : labelOf(spans, i, isRuns);
	const isUnended = activity === WAIT && spans.detail[i] & WAIT_UNENDED;
	const kind = label && (isRuns || activity === REGION) ? "" : activityName(row, activity);
	return {
		title: [
			swatch(colourOf(spans, i, isRuns)),
			[kind, label].filter(Boolean).join(": "),
			isUnended ? ", not seen to end" : "",
		],
		entries: [["On", nameOf(row)], ...describeParties(row, spans, i), ...describePeriod(period)],
		period,
	};
}

/** @param {Row} row @param {Steps} steps @param {number} i @returns {?Details} */
function describeStep(row, steps, i) {
	const shares = [...steps.shares.subarray(i * ACTIVITIES.length, (i + 1) * ACTIVITIES.length)];
	/** @type {Entry[]} */
	const entries = [...shares.entries()]
		.filter(([, share]) => share > 0)
		.map(([activity, share]) => [
			element("span", activitySwatch(activity), activityName(row, activity)),
			activity === LOSS ? "some" : formatPercent(100 * share),
		]);
	if (entries.length === 0) return null;
	const period = steps.period(i);
	return { title: [`${nameOf(row)}, summarised`], entries: [...entries, ...describePeriod(period)], period };
}

/** @param {Row} row @param {Lane} lane @param {number} x @param {boolean} isRuns */
function describeLane(row, lane, x, isRuns) {
	const time = timeAt(x);
	if (lane instanceof Steps) return time < lane.begin ? null : describeStep(row, lane, lane.find(time));
	const i = spanNear(lane, time, timeAt(x + REACH) - time);
	return i < 0 ? null : describeSpan(row, lane, i, isRuns);
}

/** @param {Row} row @returns {Details} */
function describeRow(row) {
	/** @type {Entry[]} */
	const entries = [["Trace", data.traces[row.trace].path]];
	if (row.pid !== UNKNOWN) entries.push(["Process", String(row.pid)]);
	const step = Math.max(...row.data.lanes.map((lane) => lane.step));
	if (step) entries.push(["Summarised", `in steps of up to ${formatDuration(step)}`]);
	if (row.data.isPartial)
		entries.push(["Left out", "what came before this, to make room for busier threads"]);
	return {
		title: [nameOf(row)],
		entries: [...entries, ...describePeriod(row.period())],
		period: row.period(),
	};
}

/** @param {number} x @param {number} y on the rows' canvas */
function detailsAt(x, y) {
	const line = lineAt(y);
	if (!line?.row) return null;
	const { row } = line;
	if (x < LABEL_WIDTH) return describeRow(row);
	const losses = row.kind < THREAD_ROW && lossesOf(row);
	const loss = losses && describeLane(row, losses, x, false);
	if (loss) return loss;
	const bands = bandsOf(row);
	const depth = y + scroller.scrollTop - line.top;
	const band = bands.find(({ top, height }) => depth < top + height) ?? bands[bands.length - 1];
	return describeLane(row, band.lane, x, band.isRuns);
}

/** @param {?Details} details @param {number} x @param {number} y in the browser's window */
function showDetails(details, x = 0, y = 0) {
	const box = byId("details");
	box.hidden = !details;
	if (!details) return;
	const entries = details.entries.flatMap(([term, value]) => [element("dt", term), element("dd", value)]);
	box.replaceChildren(element("b", ...details.title), element("dl", ...entries));
	// It is measured in the corner, where the edge of the window does not squeeze it.
	box.style.left = box.style.top = "0";
	const beside = (/** @type {number} */ at, /** @type {number} */ size, /** @type {number} */ room) =>
		`${Math.max(at + 16 + size < room ? at + 16 : at - 12 - size, 0)}px`;
	const { width, height } = box.getBoundingClientRect();
	box.style.left = beside(x, width, document.documentElement.clientWidth);
	box.style.top = beside(y, height, innerHeight);
}
