// The view is kept in the fragment of the page's address, so that it survives a reload and can be sent on.

/** Tells this page from an earlier one in the same file, whose view would not fit. */
const PAGE_ID = [data.origin, data.length, allRows.length].join();
const SAVE_DELAY_MS = 200;

/**
 * @typedef {{ begin: number, end: number, row?: number, lane?: number, i?: number, cpu?: number }} SavedChoice
 *   A lane is given by its band.
 */

/** @param {?Choice} choice @returns {?SavedChoice} */
function saveChoice(choice) {
	if (!choice) return null;
	const { begin, end, row, span, cpu } = choice;
	const lane = row && span && bandsOf(row).findIndex((band) => band.lane === span.lane);
	return { begin, end, row: row?.index, lane, i: span?.i, cpu };
}

/** @param {?SavedChoice} saved @returns {?Choice} */
function loadChoice(saved) {
	if (!saved) return null;
	const { begin, end, cpu, i = 0 } = saved;
	const row = allRows[saved.row ?? -1];
	const lane = row && bandsOf(row)[saved.lane ?? -1]?.lane;
	return lane instanceof Spans && lane.begin[i] === begin ? choiceOf(row, lane, i) : { begin, end, row, cpu };
}

function saveView() {
	const { begin, end, order, colouring, folds } = view;
	const [choice, related] = [view.choice, view.related].map(saveChoice);
	const text = searchField.value;
	const saved = {
		page: PAGE_ID,
		begin,
		end,
		order,
		colouring,
		folds,
		text,
		choice,
		related,
		top: scroller.scrollTop,
	};
	history.replaceState(null, "", `#${encodeURIComponent(JSON.stringify(saved))}`);
}

let saveTimer = 0;

/** Browsers limit how often a page may change its address. */
function saveViewSoon() {
	clearTimeout(saveTimer);
	saveTimer = setTimeout(saveView, SAVE_DELAY_MS);
}

function loadView() {
	try {
		const saved = JSON.parse(decodeURIComponent(location.hash.slice(1)));
		if (saved.page !== PAGE_ID) return;
		view.colouring = /** @type {HTMLSelectElement} */ (byId("colouring")).value = saved.colouring;
		view.folds = { ...saved.folds };
		view.related = loadChoice(saved.related);
		setOrder(saved.order);
		search(saved.text);
		choose(loadChoice(saved.choice));
		showWindow(Number(saved.begin) || 0, Number(saved.end) || wholeLength);
		scroller.scrollTop = saved.top;
	} catch {
		// The fragment is empty, or is not one of ours.
	}
}
