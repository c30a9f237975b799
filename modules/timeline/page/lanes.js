// Drawing one lane. What is narrower than a pixel is added up, and drawn as a stack of shares in that column.

/** @typedef {CanvasRenderingContext2D} Pen */

const N_HUES = 30;
/** From the bottom up: rare work lies on top, where it shows. */
const STACK = [RUNNING, USER, SYSCALL, TRAP, SOFTIRQ, IRQ, REGION, WAIT, BLOCKED];
const LOWEST_STACK = 4;
const NARROWEST_LABEL = 26;

/** @param {string} colour as #rrggbb */
function pixelOf(colour) {
	const channels = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
	return new Uint32Array(Uint8Array.of(...channels, 255).buffer)[0];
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
	};
}

let palette = readPalette();

/** Neighbouring numbers get hues far apart. @param {number} number */
function hueOf(number) {
	return palette.hues[((number >>> 0) * 11) % N_HUES];
}

/** @param {Spans} spans @param {number} i @param {boolean} isRuns */
function colourOf(spans, i, isRuns) {
	const activity = spans.activity[i];
	if (activity === REGION) return hueOf(spans.name[i]);
	if (!isRuns || activity === REST) return palette.activities[activity];
	return isSought(data.names[spans.name[i]], spans.number[i]) ? hueOf(spans.number[i]) : palette.line;
}

/** @param {Spans} spans @param {number} i @param {boolean} isRuns */
function labelOf(spans, i, isRuns) {
	const activity = spans.activity[i];
	if (isRuns) return spans.number[i] === UNKNOWN ? "" : data.names[spans.name[i]] || String(spans.number[i]);
	if (activity === REGION) return data.names[spans.name[i]];
	return activity < WAIT ? data.names[data.submodes[spans.detail[i]]] : "";
}

/**
 * Cuts the text to fit.
 * @param {Pen} pen
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {number} room
 */
function fillFitted(pen, text, x, y, room) {
	let shown = text;
	for (let length = text.length, width; (width = pen.measureText(shown).width) > room;) {
		length = Math.min(length - 1, Math.floor((length * room) / width));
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
function drawLeaders(pen, columns, spans, { top, height, isRuns }) {
	for (let x = 0; x < columns.length; x++) {
		if (columns.lead[x] === 0) continue;
		const stack = isRuns ? stackHeight(columns.busy(x), height) : height;
		pen.fillStyle = colourOf(spans, columns.leader[x], isRuns);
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

/** @param {Pen} pen @param {Columns} columns @param {Spans} spans @param {number} i @param {Band} band */
function drawSpan(pen, columns, spans, i, { top, height, isRuns }) {
	const left = Math.round(columns.place(spans.begin[i]));
	const width = Math.round(columns.place(spans.end[i])) - left;
	const isBox = isRuns || spans.activity[i] === REGION;
	pen.fillStyle = colourOf(spans, i, isRuns);
	pen.fillRect(LABEL_WIDTH + left, top, isBox && width > 5 ? width - 1 : width, height);
	if (width < NARROWEST_LABEL || height < 10) return;
	const isDimmed = isRuns && !isSought(data.names[spans.name[i]], spans.number[i]);
	pen.fillStyle = isDimmed ? palette.faint : palette.ink;
	fillFitted(pen, labelOf(spans, i, isRuns), LABEL_WIDTH + left + 4, top + height / 2 + 0.5, width - 8);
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
		if (hasBoxes) return true;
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
