// What the user has selected: an interval or a period. It gets an outline, the arrow from its waker, and the
// command that explains it.

/**
 * @typedef {Period & { row?: Row, span?: { lane: Spans, i: number }, cpu?: number }} Choice Its CPU is the one
 *   that it waited for.
 * @typedef {{ row?: Row, time: number, verb: string, name: string }} Party Who woke or preempted a thread.
 */

/** @param {Row} row @param {Spans} lane @param {number} i @returns {Choice} */
function choiceOf(row, lane, i) {
	const isWait = row.kind === THREAD_ROW && lane.activity[i] === WAIT;
	return { ...lane.period(i), row, span: { lane, i }, cpu: isWait ? lane.detail[i] - 1 : undefined };
}

/** @type {Record<string, string>} */
const WAKER_KINDS = {
	timer: "a timer",
	disk: "a disk interrupt",
	network: "a network interrupt",
	interrupt: "an interrupt",
};

/** @param {Choice} choice @returns {?Party} */
function otherParty({ row, span, begin, end, flags = 0 }) {
	if (row?.kind !== THREAD_ROW || !span) return null;
	const { lane, i } = span;
	if (![WAIT, BLOCKED, REST].includes(lane.activity[i])) return null;
	const [tid, name] = [lane.number[i], data.names[lane.name[i]]];
	const time = lane.activity[i] === WAIT ? begin : end;
	const verb = flags & PREEMPTED ? "Preempted by" : "Woken by";
	if (tid === UNKNOWN) return name ? { time, verb, name: WAKER_KINDS[name] ?? name } : null;
	return { row: threadAt(row.trace, tid, time), time, verb, name: nameThread(row.trace, tid, time, name) };
}

/** The thread whose time it is. @param {Choice} choice */
function tidOf({ row, span }) {
	if (!row || row.kind === LOSS_ROW) return UNKNOWN;
	if (row.kind === CPU_ROW || row.kind === PATH_ROW) return span?.lane.number[span.i] || UNKNOWN;
	return row.number;
}

/** @param {Choice} choice */
function commandFor(choice) {
	const tid = tidOf(choice);
	const whose = tid === UNKNOWN ? "" : ` --tid ${tid}`;
	return `lttv -m criticalPath${whose} ${formatWindow(choice)}${data.inputs}`;
}

/** @param {Choice} choice @returns {(Node | string)[]} */
function summarise(choice) {
	const { row, span } = choice;
	const what = row && span ? titleOf(row, span.lane, span.i) : ["Period"];
	const party = otherParty(choice);
	const other = party?.row;
	const cause = party && [
		`, ${party.verb.toLowerCase()} `,
		other ? link(() => goToParty(other, party.time), party.name) : party.name,
	];
	return [
		element("b", ...what),
		row ? ` on ${nameOf(row)}` : "",
		`, ${formatLength(choice)}`,
		...(cause ?? []),
	];
}

/** @param {?Choice} choice */
function choose(choice) {
	view.choice = choice;
	const isExplained = choice !== null && choice.end - choice.begin >= 1;
	byId("why").hidden = byId("copy-why").hidden = !isExplained;
	byId("why").textContent = isExplained ? commandFor(choice) : "";
	byId("keys").hidden = choice !== null;
	const hint = "Click an interval, or drag with Shift, for the command that explains it.";
	byId("chosen").replaceChildren(...(choice ? summarise(choice) : [hint]));
	redraw();
}

/** Selects what a waker was doing then. @param {Row} row @param {number} time */
function goToParty(row, time) {
	const lane = row.used.includes(0) && row.lane(0);
	const i = lane instanceof Spans ? spanNear(lane, time, 0) : -1;
	choose(lane instanceof Spans && i >= 0 ? choiceOf(row, lane, i) : { row, begin: time, end: time });
	bringIntoView(row);
}

/** Follows a link: zooms to it, and puts the threads that have to do with it first. @param {Choice} choice */
function goTo(choice) {
	choose(choice);
	view.related = choice;
	showPeriod(choice);
	search("");
	setOrder("related");
	if (choice.row) bringIntoView(choice.row);
	reveal(rowsOf(choice));
}

/** The rows that show it: its own, and that of the CPU that it waited for. @param {?Choice} choice */
function rowsOf(choice) {
	if (!choice?.row) return [];
	const cpu = choice.cpu === undefined ? undefined : cpuOf(choice.row.trace, choice.cpu);
	return cpu ? [choice.row, cpu] : [choice.row];
}

/** The band that holds a span, else the row's first, from the top of the rows' canvas. @param {Row} row @param {Lane} [lane] */
function placeBand(row, lane) {
	const line = linesByRow.get(row);
	if (!line) return null;
	const band = lane && bandsOf(row).find((each) => each.lane === lane);
	const { top, height } = band ?? {
		top: ROW_PADDING,
		height: row.data.graph ? GRAPH_HEIGHT : laneHeight(row, row.used[0]),
	};
	return { top: line.top - Math.round(scroller.scrollTop) + top, height };
}

/** Within a few pixels of the plot, since a canvas does not draw what is very far off. @param {number} time */
function nearX(time) {
	return clamp(xOf(time), LABEL_WIDTH - 8, scroller.clientWidth + 8);
}

/** From the waker's row; or from just above, for an interrupt. @param {Pen} pen @param {Party} party @param {Row} row */
function drawArrow(pen, party, row) {
	const to = placeBand(row);
	const x = xOf(party.time);
	if (!to || x < LABEL_WIDTH || x > scroller.clientWidth) return;
	const from = party.row && party.row !== row && placeBand(party.row);
	const start = from ? from.top + from.height / 2 : to.top - 14;
	const down = start < to.top ? 1 : -1;
	const tip = down > 0 ? to.top : to.top + to.height;
	pen.fillStyle = palette.text;
	pen.fillRect(x - 0.75, start, 1.5, tip - down * 6 - start);
	pen.beginPath();
	pen.arc(x, start, from ? 3.5 : 0, 0, 2 * Math.PI);
	pen.moveTo(x, tip);
	pen.lineTo(x - 4.5, tip - down * 8);
	pen.lineTo(x + 4.5, tip - down * 8);
	pen.fill();

	setText(pen, palette.text);
	const width = pen.measureText(party.name).width + 10;
	const left = x + 8 + width < scroller.clientWidth ? x + 8 : x - 8 - width;
	const middle = tip - down * 11;
	pen.beginPath();
	pen.roundRect(left, middle - 8, width, 16, 4);
	pen.fill();
	pen.fillStyle = palette.panel;
	pen.fillText(party.name, left + 5, middle + 0.5);
}

/** @param {Pen} pen @param {Choice} choice */
function drawChoice(pen, choice) {
	const [left, right] = [nearX(choice.begin), nearX(choice.end)];
	if (!choice.row) fillBox(pen, palette.glow, left, 0, right - left, scroller.clientHeight);
	pen.strokeStyle = palette.text;
	pen.lineWidth = 1.5;
	for (const row of rowsOf(choice)) {
		const band = placeBand(row, choice.span?.lane);
		if (band) pen.strokeRect(left, band.top - 1, right - left, band.height + 2);
	}
	const party = otherParty(choice);
	// The wake-up may lie beyond a clipped end.
	const clip = party?.time === choice.begin ? CLIPPED_BEGIN : CLIPPED_END;
	if (party && choice.row && !((choice.flags ?? 0) & clip)) drawArrow(pen, party, choice.row);
}
