// Searching for threads, processes, tracks and regions.

const searchField = /** @type {HTMLInputElement} */ (byId("search"));

const found = {
	/** Whether each of data.names matches. @type {boolean[]} */
	names: [],
	/** The rows that match by their own names or ids. @type {Set<Row>} */
	rows: new Set(),
	/** The regions that match, earliest first. @type {{ row: Row, lane: Spans, i: number }[]} */
	regions: [],
	/** The rows that hold those. @type {Set<Row>} */
	holders: new Set(),
	/** The region that Enter last led to. */
	current: -1,
};

/** By a part of any name of its own or of its process, or by a whole tid or pid. @param {Row} row */
function matches(row) {
	const names = [row.name, ...row.earlierNames, processName(row)];
	const ids = [row.number, row.pid].filter((id) => id !== UNKNOWN);
	return (
		names.some((name) => name.toLowerCase().includes(view.search)) ||
		ids.some((id) => String(id) === view.search)
	);
}

/** @param {Row[]} rows */
function findRegions(rows) {
	const regions = [];
	for (const row of rows)
		for (const lane of row.regions())
			for (let i = 0; i < lane.length; i++) if (found.names[lane.name[i]]) regions.push({ row, lane, i });
	return regions.sort((a, b) => a.lane.begin[a.i] - b.lane.begin[b.i]);
}

/** Whether the search keeps a row in view. @param {Row} row */
function isShown(row) {
	const thread = threadOf(row);
	return (
		!view.search || found.rows.has(row) || found.holders.has(row) || (!!thread && found.rows.has(thread))
	);
}

/** Whether the search greys out a region or a run. @param {Band} band @param {Spans} spans @param {number} i */
function isDimmed({ row, isRuns }, spans, i) {
	if (!view.search || row.kind === PATH_ROW) return false;
	if (spans.activity[i] === REGION)
		return !found.names[spans.name[i]] && !found.rows.has(row) && found.holders.has(row);
	if (!isRuns || spans.activity[i] !== RUNNING) return false;
	const thread = threadAt(row.trace, spans.number[i], spans.begin[i]);
	return thread ? !isShown(thread) : !found.names[spans.name[i]] && String(spans.number[i]) !== view.search;
}

function showCount() {
	const threads = [...found.rows].filter((row) => row.kind === THREAD_ROW).length;
	const tracks = found.rows.size - threads;
	const regions = found.regions.length;
	const counts = [
		threads && formatPlural(threads, "thread"),
		tracks && formatPlural(tracks, "track"),
		regions && `${found.current < 0 ? "" : `${found.current + 1} of `}${formatPlural(regions, "region")}`,
	];
	byId("count").hidden = !view.search;
	byId("count").textContent = counts.filter(Boolean).join(", ") || "No match";
}

/** @param {string} text */
function search(text) {
	searchField.value = text;
	view.search = text.trim().toLowerCase();
	const rows = view.search ? allRows.filter((row) => row.kind >= THREAD_ROW && row.kind !== PATH_ROW) : [];
	found.names = view.search ? data.names.map((name) => name.toLowerCase().includes(view.search)) : [];
	found.rows = new Set(rows.filter(matches));
	found.regions = findRegions(rows);
	found.holders = new Set(found.regions.map(({ row }) => row));
	found.current = -1;
	showCount();
	layOut();
	scroller.scrollTop = 0;
	reveal([...found.rows, ...found.holders]);
}

/** Zooms to the next region that matches. @param {1 | -1} direction */
function goToMatch(direction) {
	const count = found.regions.length;
	found.current = (Math.max(found.current, -direction) + direction + count) % count;
	const { row, lane, i } = found.regions[found.current];
	choose(choiceOf(row, lane, i));
	showPeriod(lane.period(i));
	reveal([row]);
	showCount();
}
