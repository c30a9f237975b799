// The tables below the chart.

/** @param {Cell} cell @param {?string} unit */
function formatCell(cell, unit) {
	return Array.isArray(cell) ? formatNumber(cell[0], unit) : (cell ?? "");
}

/** @param {Column} column */
function isColumnShown({ unit, show, cells }) {
	if (unit === "trace") return data.traces.length > 1;
	return show === "used" ? cells.some((cell) => cell && String(cell) !== "0") : show === "always";
}

/** What a click on a table's row does, if the chart has its thread or process. @param {Record<string, string>} record */
function actionFor(record) {
	const trace = Number(record.trace ?? 0);
	const time = record.begin_ns || record.start_ns;
	const row = record.tid
		? threadAt(trace, Number(record.tid), time ? onPage(time) + 1 : -Infinity)
		: undefined;
	if (row && record.wait_ns && record.begin_ns) return () => goTo(choiceOfWait(record));
	if (row && record.begin_ns && record.end_ns)
		return () => goTo({ row, begin: onPage(record.begin_ns), end: onPage(record.end_ns) });
	if (row)
		return () => {
			choose({ ...row.period(), row });
			showPeriod(row.period());
			bringIntoView(row);
		};
	if (record.tid || !allRows.some(({ pid }) => String(pid) === record.pid)) return null;
	return () => {
		search(record.pid);
		scrollTo(0, 0);
	};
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
	const rows = recordsOf(table).map((record, i) => {
		const row = line("td", ({ cells, unit }) => formatCell(cells[i], unit));
		const action = actionFor(record);
		if (!action) return row;
		row.tabIndex = 0;
		row.title = "Show it in the chart";
		row.addEventListener("click", action);
		row.addEventListener("keydown", ({ key }) => key === "Enter" && action());
		return row;
	});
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
