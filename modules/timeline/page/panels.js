// All that surrounds the chart: the heading, the legend, the notes, the worst waits and the command.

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
	items[RUNNING].title = "On a CPU, in a mode that the trace does not record";
	items[SYSCALL].title = "In a system call, or a kernel thread";
	items[GAP].title = "The trace does not show what happened then";
	// Regions have a colour for each name.
	byId("legend").append(...items.filter((_, i) => i !== REGION && data.activities & (1 << i)));
}

function showNotes() {
	const { threads, regions, cpus, tracks } = data.skipped;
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
		omissions.length && `Not drawn: ${omissions.join("; ")}. Use a narrower window, --pid or --comm.`,
		regions && `Not drawn: ${formatPlural(regions, "region")} nested too deeply.`,
		(sum("lost") || lossRows.length) &&
			`The tracer lost ${sum("lost") ? `at least ${formatPlural(sum("lost"), "event")}` : "events"}` +
				(lossRows.length
					? ". What is drawn near the red flags may be wrong."
					: ", at times that it does not record."),
		sum("damaged") &&
			`The input is corrupt or truncated in ${formatPlural(sum("damaged"), "place")}; those events are missing.`,
	];
	byId("notes").append(...notes.flatMap((note) => (note ? [element("li", note)] : [])));
}

function showCommand() {
	// --end excludes its own time.
	const shown = { begin: Math.floor(view.begin), end: Math.ceil(view.end) + 1 };
	const command = `${data.command} ${formatWindow(shown)} -o timeline=window.html`;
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

/** @param {Record<string, string>} wait a row of the table `worst` @returns {Choice} */
function choiceOfWait(wait) {
	const [begin, end] = [onPage(wait.begin_ns), onPage(wait.end_ns)];
	const row = threadAt(Number(wait.trace), Number(wait.tid), begin);
	const lane = row?.used.includes(0) && row.lane(0);
	const i = lane instanceof Spans ? lane.find((begin + end) / 2) : -1;
	if (row && lane instanceof Spans && lane.activity[i] === WAIT) return choiceOf(row, lane, i);
	const flags = Number(wait.cut) ? CLIPPED_END : 0;
	return { begin, end, flags, row, cpu: wait.cpu ? Number(wait.cpu) : undefined };
}

/** Only one at an edge of the page can be clipped; the others spare their rows from being decoded. @param {Record<string, string>} wait */
function lengthOfWait(wait) {
	const period = { begin: onPage(wait.begin_ns), end: onPage(wait.end_ns) };
	return formatLength(period.begin <= 0 || Number(wait.cut) ? choiceOfWait(wait) : period);
}

/** @param {Record<string, string>} wait */
function causeOf(wait) {
	const waker = wait.waker_tid && threadAt(Number(wait.trace), Number(wait.waker_tid), onPage(wait.begin_ns));
	const name = (waker && waker.name) || wait.waker_comm || WAKER_KINDS[wait.waker_kind];
	return name && wait.cause !== "preempted" ? `woken by ${name}` : wait.cause;
}

function showWaits() {
	const waits = recordsOf(tableNamed("worst"));
	byId("worst").hidden = waits.length === 0;
	for (const wait of waits) {
		const bar = element("i");
		bar.style.width = `${(100 * Number(wait.wait_ns)) / Number(waits[0].wait_ns)}%`;
		const item = link(
			() => {
				makeCurrent(item, "side");
				goTo(choiceOfWait(wait));
			},
			element("span", nameThread(Number(wait.trace), Number(wait.tid), onPage(wait.begin_ns), wait.comm)),
			element("b", lengthOfWait(wait)),
			element("small", wait.cpu ? `CPU ${wait.cpu} · ${causeOf(wait)}` : causeOf(wait)),
			bar,
		);
		item.title = wait.meanwhile && `Meanwhile: ${wait.meanwhile}`;
		byId("waits").append(element("li", item));
	}
}

/** Where the clipboard is refused, the text stays selected for the user to copy. @param {HTMLElement} button @param {HTMLElement} source */
async function copy(button, source) {
	getSelection()?.selectAllChildren(source);
	try {
		await navigator.clipboard.writeText(source.textContent ?? "");
		button.textContent = "Copied";
	} catch {
		button.textContent = "Press Ctrl+C";
	}
	setTimeout(() => (button.textContent = "Copy"), 1500);
}
