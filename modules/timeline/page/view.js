// What is in view: the window of time, and what the user has chosen.

const LABEL_WIDTH = 220;
const NARROWEST_WINDOW = 20;

const scroller = byId("scroller");
const wholeLength = Math.max(data.length, NARROWEST_WINDOW);

const view = {
	begin: 0,
	end: wholeLength,
	search: "",
	order: "weight",
	colouring: "thread",
	/** Whether each group that the user has clicked is folded, by its key. @type {Record<string, boolean>} */
	folds: {},
	/** @type {?Choice} */
	choice: null,
	/** What the order "related" puts first. @type {?Choice} */
	related: null,
	/** @type {Line[]} */
	lines: [],
};

function plotWidth() {
	return Math.max(scroller.clientWidth - LABEL_WIDTH, 1);
}

/** @param {number} time */
function xOf(time) {
	return LABEL_WIDTH + ((time - view.begin) / (view.end - view.begin)) * plotWidth();
}

/** @param {number} x @param {Period} period what the plot shows */
function timeAt(x, period = view) {
	return period.begin + ((x - LABEL_WIDTH) / plotWidth()) * (period.end - period.begin);
}

/** @param {number} value @param {number} low @param {number} high */
function clamp(value, low, high) {
	return Math.min(Math.max(value, low), high);
}

/** Far from the origin, doubles are too coarse for the narrowest window. @param {number} length */
function allowedLength(length) {
	return clamp(length, Math.max(NARROWEST_WINDOW, wholeLength * Number.EPSILON * 64), wholeLength);
}

/** @param {number} begin @param {number} end */
function showWindow(begin, end) {
	const length = allowedLength(end - begin);
	view.begin = clamp((begin + end - length) / 2, 0, wholeLength - length);
	view.end = view.begin + length;
	redraw();
}

/** With a margin on both sides. @param {Period} period */
function showPeriod({ begin, end }) {
	const margin = (end - begin) / 4;
	showWindow(begin - margin, end + margin);
}

/** @param {number} factor above 1 zooms in @param {number} time stays where it is */
function zoom(factor, time = (view.begin + view.end) / 2) {
	const length = allowedLength((view.end - view.begin) / factor);
	const begin = time - ((time - view.begin) / (view.end - view.begin)) * length;
	showWindow(begin, begin + length);
}

/** @param {number} pixels */
function pan(pixels) {
	const shift = (pixels / plotWidth()) * (view.end - view.begin);
	showWindow(view.begin + shift, view.end + shift);
}
