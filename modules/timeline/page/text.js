// Numbers as people read them, and elements whose text stays text.

/** Set if the times are no nanoseconds. */
const clockUnit = data.traces.find((trace) => trace.clock_unit)?.clock_unit;

const UNITS = [
	{ name: "s", ns: 1e9 },
	{ name: "ms", ns: 1e6 },
	{ name: "µs", ns: 1e3 },
	{ name: "ns", ns: 1 },
];

/** @param {number} ns */
function unitFor(ns) {
	if (clockUnit) return { name: clockUnit, ns: 1 };
	return UNITS.find((unit) => Math.abs(ns) >= unit.ns) ?? UNITS[UNITS.length - 1];
}

/** @param {number | bigint} count */
function formatCount(count) {
	return count.toLocaleString("en-US");
}

/** @param {number} count @param {string} noun */
function formatPlural(count, noun) {
	return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** To three digits. @param {number} ns */
function formatDuration(ns) {
	const unit = unitFor(ns);
	const value = ns / unit.ns;
	return `${value.toFixed(unit.ns === 1 || value >= 100 ? 0 : value >= 10 ? 1 : 2)} ${unit.name}`;
}

/** @param {number} percent */
function formatPercent(percent) {
	return percent > 0 && percent < 0.1 ? "< 0.1%" : `${percent.toFixed(1)}%`;
}

/** As --begin takes it. @param {bigint} ns */
function formatSeconds(ns) {
	const digits = String(ns < 0n ? -ns : ns).padStart(10, "0");
	return `${ns < 0n ? "-" : ""}${digits.slice(0, -9)}.${digits.slice(-9)}`;
}

/** A time of the page, on the trace's clock. @param {number} time */
function onClock(time) {
	return originTime + BigInt(Math.round(time));
}

/** @param {bigint} time */
function formatTime(time) {
	return clockUnit ? String(time) : formatSeconds(time);
}

/** @param {string} name @param {number | string} tid */
function formatThread(name, tid) {
	return `${name || "thread"} (${tid})`;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {...(Node | string)} children
 */
function element(tag, ...children) {
	const made = document.createElement(tag);
	made.append(...children);
	return made;
}

/** @param {string} colour */
function swatch(colour) {
	const made = element("span");
	made.className = "swatch";
	made.style.background = colour;
	return made;
}

/** @param {number} activity */
function activitySwatch(activity) {
	return swatch(`var(--${ACTIVITIES[activity].key})`);
}
