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

/** A clipped period says that it was longer. @param {Period} period */
function formatLength({ begin, end, flags = 0 }) {
	return `${flags & CLIPPED ? "at least " : ""}${formatDuration(end - begin)}`;
}

/** @param {number} bytes */
function formatBytes(bytes) {
	const power = clamp(Math.floor(Math.log10(Math.abs(bytes)) / 3), 0, 4);
	return `${power ? (bytes / 1000 ** power).toPrecision(3) : bytes} ${["B", "kB", "MB", "GB", "TB"][power]}`;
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

/** @param {string} digits @param {?string} unit of a column */
function formatNumber(digits, unit) {
	if (unit === "time") return formatTime(BigInt(digits));
	if (unit === "duration") return formatDuration(Number(digits));
	if (unit === "bytes") return formatBytes(Number(digits));
	if (unit === "percent") return formatPercent(Number(digits));
	if (unit === "address") return `0x${BigInt.asUintN(64, BigInt(digits)).toString(16)}`;
	return unit === "count" ? formatCount(Number(digits)) : digits;
}

/** As --begin and --end. @param {Period} period */
function formatWindow({ begin, end }) {
	return `--begin ${formatSeconds(onClock(begin))} --end ${formatSeconds(onClock(end))}`;
}

/** @param {string} name @param {number | string} tid */
function formatThread(name, tid) {
	return `${name || "thread"} (${tid})`;
}

/**
 * A thread goes by the name of its row, if it has one.
 * @param {number} trace
 * @param {number} tid
 * @param {number} time
 * @param {string} name at that time
 */
function nameThread(trace, tid, time, name) {
	return formatThread(threadAt(trace, tid, time)?.name ?? name, tid);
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

/** @param {() => void} action @param {...(Node | string)} children */
function link(action, ...children) {
	const made = element("a", ...children);
	made.href = "#";
	made.addEventListener("click", (event) => {
		event.preventDefault();
		action();
	});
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
	const stripes = "repeating-linear-gradient(135deg, var(--faint) 0 1px, transparent 1px 3.5px)";
	return swatch(activity === GAP ? stripes : `var(--${ACTIVITIES[activity].key})`);
}
