// Drawing one lane. What is narrower than a pixel is added up, and drawn as a stack of shares in that column.

/** @typedef {CanvasRenderingContext2D} Pen */

const N_HUES = 30;
/** From the bottom up: rare work lies on top, where it shows. */
const STACK = [RUNNING, USER, SYSCALL, TRAP, SOFTIRQ, IRQ, REGION, WAIT, BLOCKED, GAP];
const LOWEST_STACK = 4;
const NARROWEST_LABEL = 26;

/** @param {string} colour as #rrggbb */
function pixelOf(colour) {
	const channels = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
	return new Uint32Array(Uint8Array.of(...channels, 255).buffer)[0];
}

/** Diagonal stripes. @param {string} colour */
function hatch(colour) {
	const SIZE = 6;
	const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (
		new OffscreenCanvas(SIZE, SIZE).getContext("2d")
	);
	pen.fillStyle = colour;
	for (let x = 0; x < SIZE; x++) for (const y of [x, x + 1]) pen.fillRect(x, SIZE - 1 - (y % SIZE), 1, 1);
	return /** @type {CanvasPattern} */ (pen.createPattern(pen.canvas, "repeat"));
}

function readPalette() {
	const style = getComputedStyle(document.documentElement);
	const get = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`);
	const hue = (/** @type {number} */ i) =>
		`hsl(${(i * 360) / N_HUES} ${get("saturation")} ${get("lightness")})`;
	return {
		activities: ACTIVITIES.map(({ key }) => get(key)),
		pixels: ACTIVITIES.map(({ key }) => pixelOf(get(key))),
		hues: Array.from({ length: N_HUES }, (_, i) => hue(i)),
		font: getComputedStyle(document.body).fontFamily,
		panel: get("panel"),
		band: get("band"),
		line: get("line"),
		grid: get("grid"),
		text: get("text"),
		faint: get("faint"),
		accent: get("accent"),
		glow: get("glow"),
		ink: get("ink"),
		path: get("path"),
		hatching: hatch(get("unknown")),
	};
}

let palette = readPalette();

/** Neighbouring numbers get hues far apart. @param {number} number */
function hueOf(number) {
	return palette.hues[((number >>> 0) * 11) % N_HUES];
}

/** @param {Row} row @param {Spans} spans @param {number} i */
function colourOf(row, spans, i) {
	const activity = spans.activity[i];
	if (activity === REGION) return hueOf(spans.name[i]);
	const isRun = spans === row.runs() && activity === RUNNING;
	return isRun ? hueOf(spans.number[i]) : palette.activities[activity];
}

/** @param {Row} row @param {Spans} spans @param {number} i */
function labelOf(row, spans, i) {
	const [activity, tid, name] = [spans.activity[i], spans.number[i], data.names[spans.name[i]]];
	if (activity === REGION) return name;
	const thread = () => threadAt(row.trace, tid, spans.begin[i])?.name;
	if (row.kind === PATH_ROW) return `${thread() ?? tid}: ${name}`;
	if (spans === row.runs()) return tid > 0 ? (thread() ?? (name || String(tid))) : "";
	return activity < WAIT ? data.names[data.submodes[spans.detail[i]]] : "";
}

/**
 * Truncates the text to fit.
 * @param {Pen} pen
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {number} space
 */
function fillFitted(pen, text, x, y, space) {
	let shown = text;
	for (let length = text.length, width; (width = pen.measureText(shown).width) > space;) {
		length = Math.min(length - 1, Math.floor((length * space) / width));
		if (length < 2) return;
		shown = `${text.slice(0, length)}…`;
	}
	pen.fillText(shown, x, y);
}

/** The shares of the activities in each pixel column of the plot. */
class Columns {
	/** @param {Period} period */
	constructor(period) {
		this.period = { begin: period.begin, end: period.end };
		this.length = plotWidth();
		this.scale = this.length / (period.end - period.begin);
		this.shares = new Float32Array(this.length * ACTIVITIES.length);
		/** The longest span in each column, and its length. */
		this.leader = new Int32Array(this.length);
		this.lead = new Float32Array(this.length);
	}

	/** @param {number} time */
	place(time) {
		return clamp((time - this.period.begin) * this.scale, 0, this.length);
	}

	/**
	 * @param {number} begin
	 * @param {number} end
	 * @param {number} activity
	 * @param {number} share
	 * @param {number} span
	 */
	add(begin, end, activity, share, span = 0) {
		if (end < this.period.begin) return;
		const left = this.place(begin);
		const right = Math.min(Math.max(this.place(end), left + 1e-6), this.length);
		for (let column = Math.floor(left); column < right; column++) {
			const part = (Math.min(right, column + 1) - Math.max(left, column)) * share;
			this.shares[column * ACTIVITIES.length + activity] += part;
			if (activity !== REST && part > this.lead[column]) {
				this.lead[column] = part;
				this.leader[column] = span;
			}
		}
	}

	/**
	 * @param {Lane} lane
	 * @param {(span: number) => boolean} [takes] true for a span that is drawn otherwise
	 */
	addLane(lane, takes) {
		const { begin, end } = this.period;
		if (lane instanceof Spans) {
			for (let i = lane.find(begin); i < lane.length && lane.begin[i] <= end; i++)
				if (!takes?.(i)) this.add(lane.begin[i], lane.end[i], lane.activity[i], 1, i);
			return;
		}
		for (let i = lane.find(begin); i < lane.length && lane.begin + i * lane.step <= end; i++) {
			const step = lane.period(i);
			for (let activity = 0; activity < ACTIVITIES.length; activity++) {
				const share = lane.shares[i * ACTIVITIES.length + activity];
				if (share > 0) this.add(step.begin, step.end, activity, share);
			}
		}
	}

	/** @param {number} column @param {number} activity */
	share(column, activity) {
		return this.shares[column * ACTIVITIES.length + activity];
	}

	/** @param {number} column */
	busy(column) {
		let sum = 0;
		for (const activity of STACK) sum += this.share(column, activity);
		return sum;
	}
}

/**
 * The least work still makes a mark.
 * @param {number} busy
 * @param {number} height
 */
function stackHeight(busy, height) {
	return clamp(busy * height, Math.min(LOWEST_STACK, height / 3), height);
}

/** @param {Pen} pen @param {Columns} columns @param {number} top @param {number} height */
function drawStacks(pen, columns, top, height) {
	// A rectangle for each share would be a hundred thousand calls a frame, so the pixels are set here.
	const image = new ImageData(columns.length, Math.ceil(height * devicePixelRatio));
	const pixels = new Uint32Array(image.data.buffer);
	let isEmpty = true;
	for (let x = 0; x < columns.length; x++) {
		const busy = columns.busy(x);
		if (busy === 0) continue;
		isEmpty = false;
		const scale = (stackHeight(busy, height) * devicePixelRatio) / busy;
		let reached = 0;
		let y = 0;
		for (const activity of STACK) {
			reached += columns.share(x, activity) * scale;
			for (; y + 0.5 < reached; y++)
				pixels[(image.height - 1 - y) * columns.length + x] = palette.pixels[activity];
		}
	}
	if (isEmpty) return;
	const sheet = new OffscreenCanvas(image.width, image.height);
	sheet.getContext("2d", { willReadFrequently: true })?.putImageData(image, 0, 0);
	pen.imageSmoothingEnabled = false;
	pen.drawImage(sheet, LABEL_WIDTH, top, columns.length, height);
}

/**
 * Each column takes the colour of its longest span.
 * @param {Pen} pen
 * @param {Columns} columns
 * @param {Spans} spans
 * @param {Band} band
 */
function drawLeaders(pen, columns, spans, band) {
	const { row, top, height, isRuns } = band;
	for (let x = 0; x < columns.length; x++) {
		if (columns.lead[x] === 0) continue;
		const stack = isRuns ? stackHeight(columns.busy(x), height) : height;
		const i = columns.leader[x];
		pen.fillStyle = isDimmed(band, spans, i) ? palette.line : colourOf(row, spans, i);
		pen.fillRect(LABEL_WIDTH + x, top + height - stack, 1, stack);
	}
}

/**
 * A line at the foot of the band.
 * @param {Pen} pen
 * @param {Columns} columns
 * @param {Band} band
 */
function drawRest(pen, columns, { top, height }) {
	pen.fillStyle = palette.activities[REST];
	for (let x = 0, from = 0; x <= columns.length; x++) {
		if (x < columns.length && columns.share(x, REST) > 0) continue;
		if (x > from) pen.fillRect(LABEL_WIDTH + from, top + height - 1, x - from, 1);
		from = x + 1;
	}
}

/**
 * Tears the end of a span.
 * @param {Pen} pen
 * @param {number} x
 * @param {1 | -1} inward
 * @param {Band} band
 */
function drawTornEdge(pen, x, inward, { top, height }) {
	const TEETH = 3;
	pen.fillStyle = palette.panel;
	pen.beginPath();
	for (let i = 0; i <= 2 * TEETH; i++) pen.lineTo(x + (i % 2) * 5 * inward, top + (i * height) / (2 * TEETH));
	pen.fill();
}

/** @param {Pen} pen @param {Columns} columns @param {Spans} spans @param {number} i @param {Band} band */
function drawSpan(pen, columns, spans, i, band) {
	const { row, top, height, isRuns } = band;
	const left = LABEL_WIDTH + Math.round(columns.place(spans.begin[i]));
	const width = LABEL_WIDTH + Math.round(columns.place(spans.end[i])) - left;
	const isBox = isRuns || spans.activity[i] === REGION || row.kind === PATH_ROW;
	const isGrey = isDimmed(band, spans, i);
	pen.fillStyle =
		spans.activity[i] === GAP ? palette.hatching : isGrey ? palette.line : colourOf(row, spans, i);
	pen.fillRect(left, top, isBox && width > 5 ? width - 1 : width, height);
	if (width < 10 || height < 10) return;
	const isTorn = spans.flags[i] & CLIPPED_BEGIN && spans.begin[i] >= view.begin;
	if (isTorn) drawTornEdge(pen, left, 1, band);
	if (spans.flags[i] & CLIPPED_END && spans.end[i] <= view.end) drawTornEdge(pen, left + width, -1, band);
	if (width < NARROWEST_LABEL) return;
	const margin = isTorn ? 8 : 4;
	pen.fillStyle = isGrey ? palette.faint : palette.ink;
	fillFitted(pen, labelOf(row, spans, i), left + margin, top + height / 2 + 0.5, width - margin - 4);
}

/** @param {Pen} pen @param {Band} band */
function drawBand(pen, band) {
	const { lane } = band;
	const columns = new Columns(view);
	if (lane instanceof Steps) {
		columns.addLane(lane);
		drawRest(pen, columns, band);
		drawStacks(pen, columns, band.top, band.height);
		return;
	}
	/** @type {number[]} */
	const wide = [];
	const pixel = 1 / columns.scale;
	const hasBoxes = band.isRuns || lane.activity[0] === REGION;
	columns.addLane(lane, (i) => {
		const [begin, end, activity] = [lane.begin[i], lane.end[i], lane.activity[i]];
		if (activity === REST || end - begin < 2 * pixel) return false;
		wide.push(i);
		if (hasBoxes || activity === GAP) return true;
		// Its ends fill the columns that it shares with narrow neighbours.
		columns.add(begin, begin + pixel, activity, 1);
		columns.add(end - pixel, end, activity, 1);
		return true;
	});
	if (!band.isRuns) drawRest(pen, columns, band);
	if (hasBoxes) drawLeaders(pen, columns, lane, band);
	else drawStacks(pen, columns, band.top, band.height);
	for (const i of wide) drawSpan(pen, columns, lane, i, band);
}

/**
 * A flag for each loss.
 * @param {Pen} pen
 * @param {Columns} columns
 * @param {number} height
 */
function drawLosses(pen, columns, height) {
	pen.fillStyle = palette.activities[LOSS];
	for (let column = 0; column < columns.length; column++) {
		if (columns.share(column, LOSS) === 0) continue;
		const x = LABEL_WIDTH + column;
		pen.fillRect(x - 0.5, 0, 2, height);
		pen.beginPath();
		pen.moveTo(x - 4.5, 0);
		pen.lineTo(x + 5.5, 0);
		pen.lineTo(x + 0.5, 7);
		pen.fill();
	}
}
