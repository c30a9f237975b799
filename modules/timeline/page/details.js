// What lies under the pointer, in words.

/**
 * @typedef {[Node | string, string]} Entry
 * @typedef {{ title: (Node | string)[], entries: Entry[], choice: Choice }} Details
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
function describePeriod(period) {
	const { begin, end, flags = 0 } = period;
	if (begin === end) return [["At", formatTime(onClock(begin))]];
	const exactly =
		end - begin >= 1000 && !clockUnit && !(flags & CLIPPED) ? ` (${formatCount(end - begin)} ns)` : "";
	return [
		["Duration", formatLength(period) + exactly],
		["Begin", formatTime(onClock(begin)) + (flags & CLIPPED_BEGIN ? " or earlier" : "")],
		["End", formatTime(onClock(end)) + (flags & CLIPPED_END ? " or later" : "")],
	];
}

/** The cells of a region. @param {Track} track @param {string} text @returns {Entry[]} */
function describeCells({ columns }, text) {
	// What follows the last tab is nothing, or a cell that was truncated.
	return text
		.split("\t")
		.slice(0, -1)
		.flatMap((cell, i) => {
			if (!cell || !columns[i]) return [];
			return [[columns[i].name, /^-?\d+$/.test(cell) ? formatNumber(cell, columns[i].unit) : cell]];
		});
}

/** @param {Row} row @param {Spans} spans @param {number} i @returns {Entry[]} */
function describeParties(row, spans, i) {
	const [activity, detail, number] = [spans.activity[i], spans.detail[i], spans.number[i]];
	const name = data.names[spans.name[i]];
	if (activity === LOSS) return [["Events", detail ? formatCount(detail) : "number not known"]];
	if (activity === REGION) return describeCells(data.tracks[number], data.names[detail]);
	if (row.kind === PATH_ROW) return [["Thread", nameThread(row.trace, number, spans.begin[i], "")]];
	if (activity === GAP) return [];
	if (row.kind === CPU_ROW) {
		if (number <= 0) return number === 0 ? [] : [["Thread", "not known"]];
		const thread = nameThread(row.trace, number, spans.begin[i], name);
		return [
			["Thread", name && thread !== formatThread(name, number) ? `${thread}, then named ${name}` : thread],
		];
	}
	if (activity < WAIT) return number === UNKNOWN ? [] : [["CPU", String(number)]];
	const party = otherParty(choiceOf(row, spans, i));
	/** @type {Entry[]} */
	const entries = party ? [[party.verb, party.name]] : [];
	if (!party && spans.flags[i] & PREEMPTED) entries.push(["Cause", "preempted"]);
	if (activity === WAIT && detail > 0) entries.push(["Queued on", `CPU ${detail - 1}`]);
	return entries;
}

/** @param {Row} row @param {Spans} spans @param {number} i */
function titleOf(row, spans, i) {
	const activity = spans.activity[i];
	const label = activity === REST ? "" : labelOf(row, spans, i);
	const isNamed = label && (spans === row.runs() || activity === REGION || row.kind === PATH_ROW);
	const kind = isNamed ? "" : activityName(row, activity);
	return [swatch(colourOf(row, spans, i)), [kind, label].filter(Boolean).join(": ")];
}

/** @param {Row} row @param {Spans} spans @param {number} i @returns {Details} */
function describeSpan(row, spans, i) {
	const choice = choiceOf(row, spans, i);
	return {
		title: titleOf(row, spans, i),
		entries: [["On", nameOf(row)], ...describeParties(row, spans, i), ...describePeriod(choice)],
		choice,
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
	const choice = { ...steps.period(i), row };
	return { title: [`${nameOf(row)}, summarised`], entries: [...entries, ...describePeriod(choice)], choice };
}

/** @param {Row} row @param {Lane} lane @param {number} x */
function describeLane(row, lane, x) {
	const time = timeAt(x);
	if (lane instanceof Steps) return time < lane.begin ? null : describeStep(row, lane, lane.find(time));
	const i = spanNear(lane, time, timeAt(x + REACH) - time);
	return i < 0 ? null : describeSpan(row, lane, i);
}

/** @param {Row} row @returns {Details} */
function describeRow(row) {
	/** @type {Entry[]} */
	const entries = [["Trace", data.traces[row.trace].path]];
	if (row.pid !== UNKNOWN) entries.push(["Process", formatThread(processName(row) || "process", row.pid)]);
	if (row.earlierNames.length > 0) entries.push(["Earlier names", row.earlierNames.join(", ")]);
	const step = Math.max(row.data.graph?.step ?? 0, ...row.data.lanes.map((lane) => lane.step));
	if (step) entries.push(["Summarised", `in steps of up to ${formatDuration(step)}`]);
	if (row.data.isPartial) entries.push(["Not drawn", "what came before this, in favour of busier threads"]);
	return {
		title: [nameOf(row)],
		entries: [...entries, ...describePeriod(row.period())],
		choice: { ...row.period(), row },
	};
}

/** @param {number} x @param {number} y on the rows' canvas */
function detailsAt(x, y) {
	const line = lineAt(y);
	if (!line?.row) return null;
	const { row } = line;
	if (x < LABEL_WIDTH) return describeRow(row);
	if (row.data.graph) return describeGraph(row, row.data.graph, timeAt(x));
	const losses = row.kind < THREAD_ROW && lossesOf(row);
	const loss = losses && describeLane(row, losses, x);
	if (loss) return loss;
	const bands = bandsOf(row);
	const depth = y + scroller.scrollTop - line.top;
	const band = bands.find(({ top, height }) => depth < top + height) ?? bands[bands.length - 1];
	return describeLane(row, band.lane, x);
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
