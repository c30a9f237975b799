// All that surrounds the chart: the heading, the legend, the notes, the worst waits, the command and the tables.

function showHeading() {
	const paths = data.traces.map(({ path }) => path).join(" + ");
	document.title = `${paths} · lttv timeline`;
	byId("title").textContent = paths;
	const facts = data.traces.flatMap(({ format, host, kernel, arch }) => [format, host, kernel, arch]);
	const events = data.tables[0].columns.find(({ name }) => name === "events")?.cells ?? [];
	const total = events.reduce((sum, cell) => sum + Number(cell), 0);
	byId("facts").textContent = [...new Set(facts), total && formatPlural(total, "event")]
		.filter(Boolean)
		.join("  ·  ");
}

function showLegend() {
	const items = ACTIVITIES.map(({ label }, activity) => element("li", activitySwatch(activity), label));
	items[RUNNING].title = "On a CPU, in a mode that the trace does not tell";
	// Regions have a colour for each name.
	byId("legend").append(...items.filter((_, i) => i !== REGION && (i !== LOSS || lossRows.length > 0)));
}

function showNotes() {
	const { threads, regions, cpus, tracks } = data.leftOut;
	const summarised = allRows.filter((row) => row.isSummarised).length;
	const partial = allRows.filter((row) => row.data.isPartial).length;
	const sum = (/** @type {"lost" | "damaged"} */ key) =>
		data.traces.reduce((total, trace) => total + trace[key], 0);
	const omissions = [
		threads && `${formatPlural(threads, "thread")} that ran and waited least`,
		partial && `the start of ${formatPlural(partial, "row")}`,
		cpus && "some CPUs",
		tracks && "some tracks",
	].filter(Boolean);
	const notes = [
		summarised &&
			`Summarised: ${formatPlural(summarised, "row")} marked ≈, too dense to keep, drawn as shares of time. ` +
				"For every interval, zoom in and run the command below the chart.",
		omissions.length && `Left out: ${omissions.join("; ")}. A narrower window, --pid or --comm makes room.`,
		regions && `Left out: ${formatPlural(regions, "region")} nested too deeply.`,
		(sum("lost") || lossRows.length) &&
			`The tracer lost ${sum("lost") ? `at least ${formatPlural(sum("lost"), "event")}` : "events"}` +
				(lossRows.length
					? ". What is drawn near the red flags may be wrong."
					: ", at times that it does not tell."),
		sum("damaged") &&
			`The input is damaged in ${formatPlural(sum("damaged"), "place")}; those events are missing.`,
	];
	byId("notes").append(...notes.flatMap((note) => (note ? [element("li", note)] : [])));
}

function showCommand() {
	// --end leaves out its own time.
	const [begin, end] = [onClock(Math.floor(view.begin)), onClock(Math.ceil(view.end)) + 1n];
	const command = `${data.command} --begin ${formatSeconds(begin)} --end ${formatSeconds(end)} -o window.html`;
	// Equal text is left alone, so that it stays selected.
	if (byId("command").textContent !== command) byId("command").textContent = command;
}

/**
 * Marks the one that was chosen among its like.
 * @param {HTMLElement} chosen
 * @param {string} id of what holds them
 */
function makeCurrent(chosen, id) {
	byId(id).querySelector("[aria-current]")?.removeAttribute("aria-current");
	chosen.setAttribute("aria-current", "true");
}

/** @param {Record<string, string>} wait a row of the table `worst` */
function goToWait(wait) {
	const begin = Number(BigInt(wait.begin_ns) - originTime);
	const end = Number(BigInt(wait.end_ns) - originTime);
	const isAt = (/** @type {Row} */ row, /** @type {string} */ number) =>
		row.trace === Number(wait.trace) && String(row.number) === number;
	const thread = rowsOfKind(THREAD_ROW).find(
		(row) => isAt(row, wait.tid) && row.period().begin <= begin && row.period().end >= end,
	);
	view.mark = {
		begin,
		end,
		rows: [...(thread ? [thread] : []), ...cpuRows.filter((row) => isAt(row, wait.cpu))],
	};
	showPeriod(view.mark);
	search("");
	const last = view.lines.findLast(({ row }) => row && view.mark?.rows.includes(row));
	scroller.scrollTop = (last?.top ?? 0) + 2 * HEADING_HEIGHT - scroller.clientHeight;
}

function showWaits() {
	const worst = data.tables.find(({ name }) => name === "worst");
	const waits = worst?.columns[0].cells.map((_, i) => record(worst, i)) ?? [];
	byId("worst").hidden = waits.length === 0;
	for (const wait of waits) {
		const bar = element("i");
		bar.style.width = `${(100 * Number(wait.wait_ns)) / Number(waits[0].wait_ns)}%`;
		const cause = wait.waker_comm ? `woken by ${wait.waker_comm}` : wait.cause;
		const link = element(
			"a",
			element("span", formatThread(wait.comm, wait.tid)),
			element("b", formatDuration(Number(wait.wait_ns))),
			element("small", wait.cpu ? `CPU ${wait.cpu} · ${cause}` : cause),
			bar,
		);
		link.href = "#";
		link.title = wait.meanwhile && `Meanwhile: ${wait.meanwhile}`;
		link.addEventListener("click", (event) => {
			event.preventDefault();
			makeCurrent(link, "waits");
			goToWait(wait);
		});
		byId("waits").append(element("li", link));
	}
}

/** @param {Cell} cell @param {?string} unit */
function formatCell(cell, unit) {
	if (!Array.isArray(cell)) return cell ?? "";
	if (unit === "time") return formatTime(BigInt(cell[0]));
	if (unit === "duration") return formatDuration(Number(cell[0]));
	if (unit === "percent") return formatPercent(Number(cell[0]));
	return unit === "count" ? formatCount(Number(cell[0])) : cell[0];
}

/** @param {Column} column */
function isColumnShown({ unit, show, cells }) {
	if (unit === "trace") return data.traces.length > 1;
	return show === "used" ? cells.some((cell) => cell && String(cell) !== "0") : show === "always";
}

/** @param {Table} table */
function showTable(table) {
	const columns = table.columns.filter(isColumnShown);
	const line = (/** @type {"th" | "td"} */ tag, /** @type {(column: Column) => string} */ textOf) =>
		element(
			"tr",
			...columns.map((column) => {
				const cell = element(tag, textOf(column));
				cell.classList.toggle("number", column.cells.some(Array.isArray));
				return cell;
			}),
		);
	const rows = table.columns[0].cells.map((_, i) =>
		line("td", ({ cells, unit }) => formatCell(cells[i], unit)),
	);
	const extent = rows.length < table.length && `the top ${rows.length} of ${formatCount(table.length)} rows`;
	const caption = element("caption", [table.name, table.title, extent].filter(Boolean).join("  ·  "));
	const head = line("th", ({ name, heading }) => heading ?? name.replace(/_ns$/, "").replaceAll("_", " "));
	byId("table").replaceChildren(element("table", caption, element("thead", head), element("tbody", ...rows)));
}

function showTabs() {
	for (const table of data.tables.filter(({ length }) => length > 0)) {
		const tab = element("button", table.name);
		tab.addEventListener("click", () => {
			makeCurrent(tab, "tabs");
			showTable(table);
		});
		byId("tabs").append(tab);
		if (table === data.tables[0] || table.name === "threads") tab.click();
	}
}
