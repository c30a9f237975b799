// What lttv wrote into the page. Times are nanoseconds from `origin`, which doubles hold exactly for 104 days.
"use strict";

/**
 * @typedef {{ begin: number, end: number, step: number, code: string }} LaneData A step of 0 is exact.
 * @typedef {{ kind: number, trace: number, number: number, name: number, pid: number, weight: number,
 *   isPartial: boolean, lanes: LaneData[] }} RowData
 * @typedef {{ path: string, format: string, lost: number, damaged: number, host: ?string, kernel: ?string,
 *   arch: ?string, clock_unit: ?string }} Trace
 * @typedef {string | [string] | null} Cell Text, the digits of a number, or nothing.
 * @typedef {{ name: string, heading: ?string, unit: ?string, show: string, cells: Cell[] }} Column
 * @typedef {{ name: string, title: ?string, length: number, columns: Column[] }} Table
 * @typedef {{ origin: string, length: number, command: string, traces: Trace[], names: string[],
 *   submodes: number[], tables: Table[], rows: RowData[],
 *   leftOut: { threads: number, regions: number, cpus: number, tracks: number } }} Data
 * @typedef {{ begin: number, end: number }} Period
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
];
const [RUNNING, USER, SYSCALL, TRAP, IRQ, SOFTIRQ, WAIT, BLOCKED, REST, REGION, LOSS] = ACTIVITIES.keys();
const [CPU_ROW, LOSS_ROW, THREAD_ROW, TRACK_ROW] = [0, 1, 2, 3];
const [WAIT_PREEMPTED, WAIT_UNENDED] = [1, 2];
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
	/** @param {number} room */
	constructor(room) {
		this.length = 0;
		this.begin = new Float64Array(room);
		this.end = new Float64Array(room);
		this.activity = new Uint8Array(room);
		this.detail = new Uint32Array(room);
		this.number = new Int32Array(room);
		this.name = new Uint32Array(room);
	}

	/** @param {LaneData} lane */
	static decode(lane) {
		const numbers = decodeNumbers(lane.code);
		const spans = new Spans(numbers.length / 6);
		for (let at = 0, time = lane.begin; at < numbers.length;) {
			const i = spans.length++;
			spans.begin[i] = time += numbers[at++];
			spans.end[i] = time += numbers[at++];
			spans.activity[i] = numbers[at++];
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

	/** Of a CPU: one span for each time that a thread has it. */
	runs() {
		const runs = new Spans(this.length);
		for (let i = 0; i < this.length; i++) {
			let last = runs.length - 1;
			if (runs.number[last] !== this.number[i] || runs.end[last] !== this.begin[i]) {
				last = runs.length++;
				runs.begin[last] = this.begin[i];
				runs.number[last] = this.number[i];
				runs.activity[last] = this.number[i] === 0 ? REST : RUNNING;
			}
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

	/** @param {RowData} row */
	constructor(row) {
		this.data = row;
		this.kind = row.kind;
		this.trace = row.trace;
		this.number = row.number;
		this.pid = row.kind === TRACK_ROW ? row.number : row.pid;
		const cpu = row.number === UNKNOWN ? "Any CPU" : `CPU ${row.number}`;
		const unnamed = row.kind === THREAD_ROW ? "(no name)" : "Regions";
		this.name = row.kind < THREAD_ROW ? cpu : data.names[row.name] || unnamed;
		this.id = row.kind < THREAD_ROW || row.number === UNKNOWN ? "" : String(row.number);
		/** The numbers of the lanes that are not empty. */
		this.used = row.lanes.flatMap((lane, i) => (lane.code ? [i] : []));
		this.isSummarised = row.lanes.some((lane) => lane.step > 0);
	}

	/** Decoded when first seen, so that a large page opens at once. @param {number} i */
	lane(i) {
		const lane = this.data.lanes[i];
		return (this.#lanes[i] ??= lane.step ? new Steps(lane) : Spans.decode(lane));
	}

	/** Of a CPU, unless it is summarised. */
	runs() {
		const lane = this.lane(0);
		return lane instanceof Spans ? (this.#runs ??= lane.runs()) : null;
	}

	/** Whether it ran or waited then, as far as is known. @param {Period} period */
	isActiveIn({ begin, end }) {
		const own = this.data.lanes[0];
		if (own.end < begin || own.begin > end) return false;
		const lane = this.lane(0);
		if (lane instanceof Steps) return true;
		for (let i = lane.find(begin); i < lane.length && lane.begin[i] < end; i++)
			if (lane.activity[i] <= WAIT) return true;
		return false;
	}

	/** @returns {Period} */
	period() {
		const lanes = this.used.map((i) => this.data.lanes[i]);
		return {
			begin: Math.min(...lanes.map((lane) => lane.begin)),
			end: Math.max(...lanes.map((lane) => lane.end)),
		};
	}
}

const allRows = data.rows.map((row) => new Row(row));

/** @param {number} kind */
function rowsOfKind(kind) {
	return allRows.filter((row) => row.kind === kind);
}

const cpuRows = rowsOfKind(CPU_ROW);
const lossRows = rowsOfKind(LOSS_ROW);

/**
 * The cells of a table's row as text, by the column's name.
 * @param {Table} table
 * @param {number} row
 */
function record(table, row) {
	return Object.fromEntries(table.columns.map(({ name, cells }) => [name, String(cells[row] ?? "")]));
}
