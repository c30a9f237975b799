// What lttv wrote into the page. Times are nanoseconds from `origin`, which doubles hold exactly for 104 days.
"use strict";

/**
 * @typedef {{ begin: number, end: number, step: number, code: string }} LaneData A step of 0 is exact.
 * @typedef {{ step: number, points: number[][] }} GraphData A point is its time and last value, and the lowest
 *   and highest value in its step if those differ.
 * @typedef {{ kind: number, trace: number, number: number, names: number[], pid: number, process: number,
 *   weight: number, isPartial: boolean, lanes: LaneData[], graph?: GraphData }} RowData The first of its names
 *   is the one to show; the others are a thread's earlier ones.
 * @typedef {{ path: string, format: string, lost: number, damaged: number, host: ?string, kernel: ?string,
 *   arch: ?string, clock_unit: ?string }} Trace
 * @typedef {string | [string] | null} Cell Text, the digits of a number, or nothing.
 * @typedef {{ name: string, heading: ?string, unit: ?string, show: string, cells: Cell[] }} Column
 * @typedef {{ name: string, title: ?string, prose: ?string, length: number, columns: Column[] }} Table
 * @typedef {{ name: string, columns: { name: string, unit: ?string }[] }} Track
 * @typedef {{ origin: string, length: number, command: string, inputs: string, traces: Trace[],
 *   names: string[], submodes: number[], tracks: Track[], tables: Table[], rows: RowData[],
 *   activities: number, skipped: { threads: number, regions: number, cpus: number, tracks: number } }} Data
 * @typedef {{ begin: number, end: number, flags?: number }} Period Its flags are those of a span.
 */

/** In the order of Activity in lane.h. Each key names a colour of the style. */
const ACTIVITIES = [
	{ key: "running", label: "Running" },
	{ key: "user", label: "User" },
	{ key: "syscall", label: "Kernel" },
	{ key: "trap", label: "Trap" },
	{ key: "irq", label: "IRQ" },
	{ key: "softirq", label: "Soft IRQ" },
	{ key: "wait", label: "Waiting for CPU" },
	{ key: "blocked", label: "Blocked" },
	{ key: "rest", label: "Asleep or idle" },
	{ key: "region", label: "Region" },
	{ key: "loss", label: "Events lost" },
	{ key: "unknown", label: "Not recorded" },
];
const [RUNNING, USER, SYSCALL, TRAP, IRQ, SOFTIRQ, WAIT, BLOCKED, REST, REGION, LOSS, GAP] =
	ACTIVITIES.keys();
const [CPU_ROW, LOSS_ROW, THREAD_ROW, TRACK_ROW, COUNTER_ROW, PATH_ROW] = [0, 1, 2, 3, 4, 5];
const [CLIPPED_BEGIN, CLIPPED_END, PREEMPTED] = [1, 2, 4];
const CLIPPED = CLIPPED_BEGIN | CLIPPED_END;
const UNKNOWN = -1;

/** @param {string} id */
function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {Data} */
const data = JSON.parse(byId("data").textContent ?? "");
const originTime = BigInt(data.origin);

/** Reads the numbers of lane.c. @param {string} code */
function decodeNumbers(code) {
	const [BASE, INNER_ZERO, LAST_ZERO] = [30, 61, 93];
	const numbers = new Float64Array(code.length);
	let [count, weight] = [0, 1];
	for (let i = 0; i < code.length; i++) {
		const character = code.charCodeAt(i);
		const isLast = character >= LAST_ZERO;
		numbers[count] += weight * (character - (isLast ? LAST_ZERO : INNER_ZERO));
		weight = isLast ? 1 : weight * BASE;
		if (isLast) count++;
	}
	return numbers.subarray(0, count);
}

/** An exact lane. The members are those of Span in lane.h. */
class Spans {
	/** @param {number} capacity */
	constructor(capacity) {
		this.length = 0;
		this.begin = new Float64Array(capacity);
		this.end = new Float64Array(capacity);
		this.activity = new Uint8Array(capacity);
		this.flags = new Uint8Array(capacity);
		this.detail = new Uint32Array(capacity);
		this.number = new Int32Array(capacity);
		this.name = new Uint32Array(capacity);
	}

	/** @param {LaneData} lane */
	static decode(lane) {
		const numbers = decodeNumbers(lane.code);
		const spans = new Spans(numbers.length / 6);
		for (let at = 0, time = lane.begin; at < numbers.length;) {
			const i = spans.length++;
			spans.begin[i] = time += numbers[at++];
			spans.end[i] = time += numbers[at++];
			spans.flags[i] = numbers[at] / ACTIVITIES.length;
			spans.activity[i] = numbers[at++] % ACTIVITIES.length;
			spans.detail[i] = numbers[at++];
			spans.number[i] = numbers[at++] - 1;
			spans.name[i] = numbers[at++];
		}
		return spans;
	}

	/** The first span that does not end before a time. @param {number} time */
	find(time) {
		let [low, high] = [0, this.length];
		while (low < high) {
			const middle = (low + high) >> 1;
			if (this.end[middle] < time) low = middle + 1;
			else high = middle;
		}
		return low;
	}

	/** @param {number} i @returns {Period} */
	period(i) {
		return { begin: this.begin[i], end: this.end[i], flags: this.flags[i] };
	}

	/** Of a CPU: one span for each time that a thread has it. */
	runs() {
		const runs = new Spans(this.length);
		for (let i = 0; i < this.length; i++) {
			let last = runs.length - 1;
			if (runs.number[last] !== this.number[i] || runs.end[last] !== this.begin[i]) {
				last = runs.length++;
				runs.begin[last] = this.begin[i];
				runs.number[last] = this.number[i];
				runs.activity[last] = this.activity[i] === GAP ? GAP : this.number[i] === 0 ? REST : RUNNING;
				runs.flags[last] = this.flags[i];
			}
			runs.flags[last] = (runs.flags[last] & CLIPPED_BEGIN) | (this.flags[i] & CLIPPED_END);
			runs.end[last] = this.end[i];
			runs.name[last] = this.name[i];
		}
		return runs;
	}
}

/** A summarised lane: for each step of time, the share of each activity. */
class Steps {
	/** @param {LaneData} lane */
	constructor(lane) {
		const WHOLE_STEP = 10000;
		this.begin = lane.begin;
		this.end = lane.end;
		this.step = lane.step;
		this.length = Math.floor((lane.end - lane.begin) / lane.step) + 1;
		this.shares = new Float32Array(this.length * ACTIVITIES.length);
		const numbers = decodeNumbers(lane.code);
		for (let at = 0, step = 0; at < numbers.length; step++) {
			// The lane may end within its last step.
			const stretch = this.step / this.period(step).length;
			for (let mask = numbers[at++], i = step * ACTIVITIES.length; mask; mask >>= 1, i++)
				if (mask & 1) this.shares[i] = Math.min((numbers[at++] / WHOLE_STEP) * stretch, 1);
		}
	}

	/** The first step that does not end before a time. @param {number} time */
	find(time) {
		return Math.max(Math.floor((time - this.begin) / this.step), 0);
	}

	/** @param {number} step */
	period(step) {
		const begin = this.begin + step * this.step;
		const length = Math.max(Math.min(this.step, this.end - begin), 1);
		return { begin, end: begin + length, length };
	}
}

/** @typedef {Spans | Steps} Lane */

class Row {
	/** @type {Lane[]} */
	#lanes = [];
	/** @type {Spans | undefined} */
	#runs;

	/** @param {RowData} row @param {number} index */
	constructor(row, index) {
		this.data = row;
		this.index = index;
		this.kind = row.kind;
		this.trace = row.trace;
		this.number = row.number;
		this.pid = row.pid;
		const [name, ...earlierNames] = row.names.map((number) => data.names[number]);
		const cpu = row.number === UNKNOWN ? "Any CPU" : `CPU ${row.number}`;
		this.name = row.kind < THREAD_ROW ? cpu : name || (row.kind === THREAD_ROW ? "(no name)" : "Regions");
		this.earlierNames = earlierNames.filter((earlier) => earlier !== name);
		/** A tid, or the pid of a track that has no thread. */
		const id = row.number === UNKNOWN ? row.pid : row.number;
		this.id = row.kind < THREAD_ROW || id === UNKNOWN ? "" : String(id);
		/** The numbers of the lanes that are not empty. */
		this.used = row.lanes.flatMap((lane, i) => (lane.code ? [i] : []));
		this.isSummarised = Boolean(row.graph?.step) || row.lanes.some((lane) => lane.step > 0);
	}

	/** Decoded when first seen, so that a large page opens at once. @param {number} i */
	lane(i) {
		const lane = this.data.lanes[i];
		return (this.#lanes[i] ??= lane.step ? new Steps(lane) : Spans.decode(lane));
	}

	/** Of a CPU, unless it is summarised. */
	runs() {
		const lane = this.kind === CPU_ROW && this.lane(0);
		return lane instanceof Spans ? (this.#runs ??= lane.runs()) : null;
	}

	/** Its exact lanes of regions. */
	regions() {
		return this.used.flatMap((i) => {
			const lane = i > 0 && this.lane(i);
			return lane instanceof Spans ? [lane] : [];
		});
	}

	/** Whether it ran or waited then, as far as is known. @param {Period} period */
	isActiveIn({ begin, end }) {
		const own = this.data.lanes[0];
		if (!own || own.end < begin || own.begin > end) return false;
		const lane = this.lane(0);
		if (lane instanceof Steps) return true;
		for (let i = lane.find(begin); i < lane.length && lane.begin[i] < end; i++)
			if (lane.activity[i] <= WAIT) return true;
		return false;
	}

	/** @returns {Period} */
	period() {
		if (this.data.graph) return { begin: this.data.graph.points[0]?.[0] ?? 0, end: data.length };
		const lanes = this.used.map((i) => this.data.lanes[i]);
		return {
			begin: Math.min(...lanes.map((lane) => lane.begin)),
			end: Math.max(...lanes.map((lane) => lane.end)),
		};
	}
}

const allRows = data.rows.map((row, index) => new Row(row, index));

/** @param {number} kind */
function rowsOfKind(kind) {
	return allRows.filter((row) => row.kind === kind);
}

const cpuRows = rowsOfKind(CPU_ROW);
const lossRows = rowsOfKind(LOSS_ROW);

/**
 * @template Key, Item
 * @param {Item[]} items
 * @param {(item: Item) => Key} keyOf
 */
function groupBy(items, keyOf) {
	/** @type {Map<Key, Item[]>} */
	const groups = new Map();
	for (const item of items) {
		const key = keyOf(item);
		if (!groups.get(key)?.push(item)) groups.set(key, [item]);
	}
	return groups;
}

/** For each trace: the rows of each tid, earliest first. */
const threadsByTid = data.traces.map((_, trace) =>
	groupBy(
		rowsOfKind(THREAD_ROW)
			.filter((row) => row.trace === trace)
			.sort((a, b) => a.period().begin - b.period().begin),
		(row) => row.number,
	),
);

/**
 * The row of the thread that had a tid at a time: tids are used again.
 * @param {number} trace
 * @param {number} tid
 * @param {number} time
 */
function threadAt(trace, tid, time) {
	const rows = threadsByTid[trace]?.get(tid);
	return rows && rows.length > 1
		? (rows.findLast((row) => row.period().begin <= time) ?? rows[0])
		: rows?.[0];
}

/** The thread that a row shows or belongs to. @param {Row} row */
function threadOf(row) {
	if (row.kind === THREAD_ROW) return row;
	return row.kind > THREAD_ROW ? threadAt(row.trace, row.number, row.period().begin) : undefined;
}

/** @param {number} trace @param {number} number */
function cpuOf(trace, number) {
	return cpuRows.find((row) => row.trace === trace && row.number === number);
}

/** @param {Row} row */
function processName(row) {
	return data.names[row.data.process] || threadAt(row.trace, row.pid, row.period().begin)?.name || "";
}

/** @param {string} name */
function tableNamed(name) {
	return data.tables.find((table) => table.name === name);
}

/** A time of the trace's clock, on the page. @param {string} digits */
function onPage(digits) {
	return Number(BigInt(digits) - originTime);
}

/**
 * The rows of a table, each with its cells as text by the column's name.
 * @param {Table | undefined} table
 */
function recordsOf(table) {
	return (table?.columns[0].cells ?? []).map((_, i) =>
		Object.fromEntries(table?.columns.map(({ name, cells }) => [name, String(cells[i] ?? "")]) ?? []),
	);
}
