// The mouse, the keys and the controls; and the start.

const ZOOM_STEP = 1.5;
const PAN_STEP = 120;
const SCROLL_STEP = 44;
const LEAST_DRAG = 4;

/** Where the pointer is over the plot: keys zoom about it. @type {number | undefined} */
let pointerX;
/** Set during a drag. @type {(() => void) | undefined} */
let cancelDrag;

/** @param {MouseEvent} event */
function placeOf(event) {
	const { left, top } = scroller.getBoundingClientRect();
	return { x: event.clientX - left, y: event.clientY - top };
}

/** @param {number} factor */
function zoomAtPointer(factor) {
	zoom(factor, pointerX === undefined ? undefined : timeAt(pointerX));
}

/** @param {boolean} isDark */
function setTheme(isDark) {
	document.documentElement.classList.toggle("dark", isDark);
	palette = readPalette();
	redraw();
}

/**
 * Follows the pointer until it is let go, or Escape is pressed.
 * @param {PointerEvent} start
 * @param {(event: PointerEvent) => void} move
 * @param {(isCancelled: boolean) => void} finish
 */
function drag(start, move, finish) {
	const target = /** @type {HTMLElement} */ (start.currentTarget);
	const listening = new AbortController();
	const stop = (/** @type {boolean} */ isCancelled) => {
		listening.abort();
		cancelDrag = undefined;
		finish(isCancelled);
	};
	cancelDrag = () => stop(true);
	target.setPointerCapture(start.pointerId);
	target.addEventListener("pointermove", move, listening);
	target.addEventListener("pointercancel", () => stop(true), listening);
	target.addEventListener("pointerup", () => stop(false), listening);
	showDetails(null);
}

/** Folds a group, or selects what is under the pointer. @param {MouseEvent} event */
function clickRows(event) {
	const { x, y } = placeOf(event);
	const group = lineAt(y)?.group;
	if (group) toggleFold(group);
	else choose(detailsAt(x, y)?.choice ?? null);
}

/** @param {PointerEvent} start */
function dragView(start) {
	const [begin, end, top] = [view.begin, view.end, scroller.scrollTop];
	let last = start;
	const move = (/** @type {PointerEvent} */ event) => {
		const distance = Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY);
		if (last === start && distance < LEAST_DRAG) return;
		pan(last.clientX - event.clientX);
		scroller.scrollTop += last.clientY - event.clientY;
		last = event;
	};
	drag(start, move, (isCancelled) => {
		if (isCancelled) {
			showWindow(begin, end);
			scroller.scrollTop = top;
		} else if (last === start) clickRows(start);
	});
}

/**
 * Selects what is dragged over and zooms to it; a click moves the window there.
 * @param {PointerEvent} start
 * @param {Period} period what the canvas shows
 * @param {Row} [row] whose period it is
 */
function dragSelection(start, period, row) {
	const box = byId("selection");
	const plotX = (/** @type {PointerEvent} */ event) =>
		clamp(placeOf(event).x, LABEL_WIDTH, scroller.clientWidth);
	let [left, right] = [plotX(start), plotX(start)];
	const move = (/** @type {PointerEvent} */ event) => {
		[left, right] = [plotX(start), plotX(event)].sort((a, b) => a - b);
		box.hidden = false;
		box.style.left = `${left}px`;
		box.style.width = `${right - left}px`;
		box.children[0].textContent = formatDuration(timeAt(right, period) - timeAt(left, period));
	};
	drag(start, move, (isCancelled) => {
		box.hidden = true;
		if (isCancelled) return;
		const [begin, end] = [timeAt(left, period), timeAt(right, period)];
		const reach = right - left < LEAST_DRAG ? (view.end - view.begin) / 2 : 0;
		if (!reach) choose({ begin: Math.round(begin), end: Math.round(end), row });
		showWindow(begin - reach, end + reach);
	});
}

/** @param {PointerEvent} event */
function hover(event) {
	const { x, y } = placeOf(event);
	pointerX = x >= LABEL_WIDTH ? x : undefined;
	byId("rule").hidden = pointerX === undefined;
	byId("rule").style.left = `${x}px`;
	byId("rule").style.top = `${OVERVIEW_HEIGHT}px`;
	byId("rows").style.cursor = lineAt(y)?.group ? "pointer" : "";
	if (!event.buttons) showDetails(detailsAt(x, y), event.clientX, event.clientY);
}

function leave() {
	pointerX = undefined;
	byId("rule").hidden = true;
	showDetails(null);
}

/** A plain turn scrolls the rows. A pinch comes as a turn with Ctrl. @param {WheelEvent} event */
function turnWheel(event) {
	const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
	showDetails(null);
	if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))
		pan((event.deltaX || event.deltaY) * pixels);
	else if (event.ctrlKey || event.metaKey || event.target === byId("axis"))
		zoom(
			ZOOM_STEP ** clamp((-event.deltaY * pixels) / 40, -1, 1),
			timeAt(Math.max(placeOf(event).x, LABEL_WIDTH)),
		);
	else return;
	event.preventDefault();
}

/** @param {number} pixels */
function scrollRows(pixels) {
	scroller.scrollTop += pixels;
}

/** Undoes one thing: a drag, else the search, else the selection. */
function backOut() {
	if (cancelDrag) cancelDrag();
	else if (searchField.value) search("");
	else if (document.activeElement !== searchField) choose(null);
	scroller.focus({ preventScroll: true });
}

function startSearch() {
	searchField.focus();
	searchField.select();
}

/** @typedef {[string[], () => void][]} Keys */

/** These work in the search field too. @type {Keys} */
const SCROLLING_KEYS = [
	[["arrowup"], () => scrollRows(-SCROLL_STEP)],
	[["arrowdown"], () => scrollRows(SCROLL_STEP)],
	[["pageup"], () => scrollRows(SCROLL_STEP - scroller.clientHeight)],
	[["pagedown"], () => scrollRows(scroller.clientHeight - SCROLL_STEP)],
];

/** @type {Keys} */
const KEYS = [
	[["w", "+", "="], () => zoomAtPointer(ZOOM_STEP)],
	[["s", "-"], () => zoomAtPointer(1 / ZOOM_STEP)],
	[["a", "arrowleft"], () => pan(-PAN_STEP)],
	[["d", "arrowright"], () => pan(PAN_STEP)],
	[["0"], () => showWindow(0, wholeLength)],
	[["f"], () => view.choice && showPeriod(view.choice)],
	[["/"], startSearch],
];

/** @param {KeyboardEvent} event */
function actionOfKey({ key, target, shiftKey }) {
	if (key === "Escape") return backOut;
	if (key === "Enter" && (target === searchField || target === scroller))
		return () => {
			if (found.regions.length > 0) goToMatch(shiftKey ? -1 : 1);
			scroller.focus();
		};
	// Down among the tables, the arrows scroll the page.
	const isChartInView = scroller.getBoundingClientRect().bottom > innerHeight / 3;
	const keys = [...(isChartInView ? SCROLLING_KEYS : []), ...(target === searchField ? [] : KEYS)];
	return keys.find(([names]) => names.includes(key.toLowerCase()))?.[1];
}

/** @param {KeyboardEvent} event */
function pressKey(event) {
	const action = !event.ctrlKey && !event.metaKey && !event.altKey && actionOfKey(event);
	if (!action) return;
	event.preventDefault();
	showDetails(null);
	action();
}

function listenToChart() {
	const press = (/** @type {string} */ id, /** @type {(event: PointerEvent) => void} */ action) =>
		byId(id).addEventListener("pointerdown", (event) => event.button === 0 && action(event));
	press("overview", (event) => dragSelection(event, { begin: 0, end: wholeLength }));
	press("axis", (event) => dragSelection(event, view));
	press("rows", (event) => {
		const row = lineAt(placeOf(event).y)?.row;
		if (event.shiftKey) dragSelection(event, view, row && threadOf(row));
		else dragView(event);
	});
	byId("rows").addEventListener("pointermove", hover);
	byId("rows").addEventListener("pointerleave", leave);
	byId("rows").addEventListener("dblclick", (event) => {
		const { x, y } = placeOf(event);
		const details = detailsAt(x, y);
		if (details) showPeriod(details.choice);
	});
	byId("chart").addEventListener("wheel", turnWheel, { passive: false });
	scroller.addEventListener("scroll", () => {
		showDetails(null);
		redraw();
	});
	addEventListener("scroll", leave);
	new ResizeObserver(redraw).observe(scroller);
	addEventListener("resize", redraw);
	addEventListener("keydown", pressKey);
	addEventListener("beforeunload", saveView);
}

function listenToControls() {
	const click = (/** @type {string} */ id, /** @type {() => void} */ action) =>
		byId(id).addEventListener("click", action);
	click("zoom-in", () => zoom(2));
	click("zoom-out", () => zoom(1 / 2));
	click("zoom-all", () => showWindow(0, wholeLength));
	click("theme", () => setTheme(!document.documentElement.classList.contains("dark")));
	click("copy", () => copy(byId("copy"), byId("command")));
	click("copy-why", () => copy(byId("copy-why"), byId("why")));
	click("to-tables", () => byId("tables").scrollIntoView());
	const change = (/** @type {string} */ id, /** @type {(value: string) => void} */ action) =>
		byId(id).addEventListener("change", () => {
			action(/** @type {HTMLSelectElement} */ (byId(id)).value);
			scroller.focus();
		});
	change("order", (order) => {
		setOrder(order);
		scroller.scrollTop = 0;
	});
	change("colouring", (colouring) => {
		view.colouring = colouring;
		redraw();
	});
	searchField.addEventListener("input", () => search(searchField.value));
}

const darkness = matchMedia("(prefers-color-scheme: dark)");
darkness.addEventListener("change", () => setTheme(darkness.matches));
setTheme(darkness.matches);
showHeading();
showLegend();
showNotes();
showTree();
showWaits();
showTabs();
choose(null);
setOrder(timeOnPath.size > 0 ? "path" : "weight");
loadView();
listenToChart();
listenToControls();
scroller.focus({ preventScroll: true });
