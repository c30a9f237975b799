// The mouse, the keys and the controls; and the start.

const ZOOM_STEP = 1.5;
const PAN_STEP = 120;
const LEAST_DRAG = 4;

const searchField = /** @type {HTMLInputElement} */ (byId("search"));
/** Where the pointer is over the plot: keys zoom about it. @type {number | undefined} */
let pointerX;

/** @param {MouseEvent} event */
function placeOf(event) {
	const { left, top } = scroller.getBoundingClientRect();
	return { x: event.clientX - left, y: event.clientY - top };
}

/** @param {number} factor */
function zoomAtPointer(factor) {
	zoom(factor, pointerX === undefined ? undefined : timeAt(pointerX));
}

/** @param {string} text */
function search(text) {
	searchField.value = text;
	view.search = text.trim().toLowerCase();
	scroller.scrollTop = 0;
	layOut();
}

/** @param {boolean} isDark */
function setTheme(isDark) {
	document.documentElement.classList.toggle("dark", isDark);
	palette = readPalette();
	redraw();
}

/**
 * Follows the pointer until it is let go.
 * @param {PointerEvent} start
 * @param {(event: PointerEvent) => void} move
 * @param {() => void} [finish]
 */
function drag(start, move, finish) {
	const target = /** @type {HTMLElement} */ (start.currentTarget);
	const listening = new AbortController();
	target.setPointerCapture(start.pointerId);
	target.addEventListener("pointermove", move, listening);
	target.addEventListener(
		"lostpointercapture",
		() => {
			listening.abort();
			finish?.();
		},
		listening,
	);
	showDetails(null);
}

/** @param {PointerEvent} start */
function dragView(start) {
	let last = start;
	drag(start, (event) => {
		pan(last.clientX - event.clientX);
		scroller.scrollTop += last.clientY - event.clientY;
		last = event;
	});
}

/**
 * Zooms to what is dragged over; a click moves the window there.
 * @param {PointerEvent} start
 * @param {Period} period what the canvas shows
 */
function dragSelection(start, period) {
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
	drag(start, move, () => {
		box.hidden = true;
		const reach = right - left < LEAST_DRAG ? (view.end - view.begin) / 2 : 0;
		showWindow(timeAt(left, period) - reach, timeAt(right, period) + reach);
	});
}

/** @param {PointerEvent} event */
function hover(event) {
	const { x, y } = placeOf(event);
	pointerX = x >= LABEL_WIDTH ? x : undefined;
	byId("rule").hidden = pointerX === undefined;
	byId("rule").style.left = `${x}px`;
	byId("rule").style.top = `${OVERVIEW_HEIGHT}px`;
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

/** @type {[string[], () => void][]} */
const KEYS = [
	[["w", "+", "="], () => zoomAtPointer(ZOOM_STEP)],
	[["s", "-"], () => zoomAtPointer(1 / ZOOM_STEP)],
	[["a", "arrowleft"], () => pan(-PAN_STEP)],
	[["d", "arrowright"], () => pan(PAN_STEP)],
	[["0"], () => showWindow(0, wholeLength)],
	[["/"], () => searchField.focus()],
];

/** @param {KeyboardEvent} event */
function pressKey(event) {
	if (event.key === "Escape") {
		view.mark = null;
		search("");
	}
	if (event.target === searchField && ["Escape", "Enter"].includes(event.key)) scroller.focus();
	const action = KEYS.find(([keys]) => keys.includes(event.key.toLowerCase()))?.[1];
	if (!action || event.target === searchField || event.ctrlKey || event.metaKey || event.altKey) return;
	event.preventDefault();
	showDetails(null);
	action();
}

function listenToChart() {
	const press = (/** @type {string} */ id, /** @type {(event: PointerEvent) => void} */ action) =>
		byId(id).addEventListener("pointerdown", (event) => event.button === 0 && action(event));
	press("overview", (event) => dragSelection(event, { begin: 0, end: wholeLength }));
	press("axis", (event) => dragSelection(event, view));
	press("rows", (event) => (event.shiftKey ? dragSelection(event, view) : dragView(event)));
	byId("rows").addEventListener("pointermove", hover);
	byId("rows").addEventListener("pointerleave", leave);
	byId("rows").addEventListener("dblclick", (event) => {
		const { x, y } = placeOf(event);
		const details = detailsAt(x, y);
		if (details) showPeriod(details.period);
	});
	byId("chart").addEventListener("wheel", turnWheel, { passive: false });
	scroller.addEventListener("scroll", redraw);
	new ResizeObserver(redraw).observe(scroller);
	addEventListener("resize", redraw);
	addEventListener("keydown", pressKey);
}

function listenToControls() {
	const click = (/** @type {string} */ id, /** @type {() => void} */ action) =>
		byId(id).addEventListener("click", action);
	click("zoom-in", () => zoom(2));
	click("zoom-out", () => zoom(1 / 2));
	click("zoom-all", () => showWindow(0, wholeLength));
	click("theme", () => setTheme(!document.documentElement.classList.contains("dark")));
	click("copy", () => {
		getSelection()?.selectAllChildren(byId("command"));
		// Where the clipboard is refused, the selection is there to be copied by hand.
		navigator.clipboard?.writeText(byId("command").textContent ?? "").catch(() => {});
	});
	searchField.addEventListener("input", () => search(searchField.value));
	for (const id of /** @type {const} */ (["order", "colouring"])) {
		const menu = /** @type {HTMLSelectElement} */ (byId(id));
		menu.addEventListener("change", () => {
			view[id] = menu.value;
			layOut();
			scroller.focus();
		});
	}
}

const darkness = matchMedia("(prefers-color-scheme: dark)");
darkness.addEventListener("change", () => setTheme(darkness.matches));
setTheme(darkness.matches);
showHeading();
showLegend();
showNotes();
showWaits();
showTabs();
layOut();
listenToChart();
listenToControls();
scroller.focus();
