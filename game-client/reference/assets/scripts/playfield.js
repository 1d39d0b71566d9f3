// Paints one frame of the playfield: lanes, notes, judgements, then what mods have drawn.

/** The judgement line, as a share of the height. */
const LINE = 0.86;
const NOTE_HEIGHT = 0.022;
/** How long a hit lights its lane and shows its tier. */
const FLASH_MS = 250;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {object} scene The play's `chart`, the game's latest `frame`, the chart time `nowMs`,
 *   which columns are `held`, and the `labels` of their keys.
 */
export function paint(canvas, scene) {
  const tools = begin(canvas);
  paintLanes(tools, scene);
  paintNotes(tools, scene);
  paintJudgement(tools, scene);
  for (const shape of scene.frame.shapes) paintShape(tools, shape);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {object[]} shapes What mods have drawn.
 */
export function paintShapes(canvas, shapes) {
  const tools = begin(canvas);
  for (const shape of shapes) paintShape(tools, shape);
}

/** Clears the canvas, and gives what paints on it in shares of its size. */
function begin(canvas) {
  const width = Math.round(canvas.clientWidth * devicePixelRatio);
  const height = Math.round(canvas.clientHeight * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d");
  const style = getComputedStyle(canvas);
  const token = (name) => style.getPropertyValue(`--${name}`);
  const write = (text, x, y, size) => {
    pen.font = `700 ${size * height}px ${style.fontFamily}`;
    pen.fillText(text, x * width, y * height);
  };
  const box = (x, y, across, down, radius = 0) => {
    pen.beginPath();
    pen.roundRect(x * width, y * height, across * width, down * height, radius * height);
    pen.fill();
  };
  const ink = (color, opacity = 1) => {
    pen.fillStyle = pen.strokeStyle = color;
    pen.globalAlpha = opacity;
  };
  pen.clearRect(0, 0, width, height);
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  return { pen, width, height, token, write, box, ink };
}

/** Lanes alternate from the edges inward, so that both hands see the same colours. */
function laneColor(token, column, keys) {
  return token(Math.min(column, keys - 1 - column) % 2 ? "note-2" : "note-1");
}

function paintLanes(
  { pen, height, token, write, box, ink },
  { chart, frame, nowMs, held, labels },
) {
  const lane = 1 / chart.keys;
  for (let column = 0; column < chart.keys; column++) {
    const color = laneColor(token, column, chart.keys);
    ink(token("field-text"), 0.08);
    if (column > 0) box(column * lane, 0, 0.002, 1);
    const hit = frame.hits.findLast((hit) => hit.column === column && hit.offsetMs !== null);
    const glow = hit ? 1 - (nowMs - hit.timeMs) / chart.pace / FLASH_MS : 0;
    if (glow > 0) {
      const beam = pen.createLinearGradient(0, 0.6 * height, 0, LINE * height);
      beam.addColorStop(0, `${color}00`);
      beam.addColorStop(1, color);
      ink(beam, 0.4 * Math.min(1, glow));
      box(column * lane, 0.6, lane, LINE - 0.6);
    }
    ink(color, held[column] ? 0.7 : 0.12);
    box((column + 0.06) * lane, LINE + 0.02, 0.88 * lane, 0.1, 0.01);
    ink(token(held[column] ? "field" : "field-text"));
    write(labels[column] ?? "", (column + 0.5) * lane, LINE + 0.07, Math.min(0.03, lane / 3));
  }
  ink(token("field-text"), 0.8);
  box(0, LINE, 1, 0.004);
  ink(token("note-2"));
  box(0, 0, Math.max(0, Math.min(1, nowMs / chart.endMs)), 0.005);
}

function paintNotes({ token, box, ink }, { chart, frame, nowMs }) {
  const lane = 1 / chart.keys;
  // The travel time is real time at any rate, so a faster rate shows more of the chart.
  const place = (timeMs) => LINE * (1 - Math.max(0, timeMs - nowMs) / chart.rate / frame.travelMs);
  for (const note of chart.notes) {
    if (note.endMs < nowMs) continue;
    const head = place(note.timeMs);
    if (head < 0) break;
    const left = note.column * lane;
    const color = note.kind === "mine" ? token("bad") : laneColor(token, note.column, chart.keys);
    if (note.endMs > note.timeMs) {
      const tail = Math.max(0, place(note.endMs));
      const inset = note.kind === "roll" ? 0.35 : 0.16;
      ink(color, 0.4);
      box(left + inset * lane, tail, (1 - 2 * inset) * lane, head - tail, 0.006);
    }
    const inset = note.kind === "mine" ? 0.36 : 0.05;
    ink(color, note.kind === "lift" ? 0.45 : 1);
    box(left + inset * lane, head - NOTE_HEIGHT, (1 - 2 * inset) * lane, NOTE_HEIGHT, 0.006);
  }
}

function paintJudgement({ token, write, ink }, { chart, frame, nowMs }) {
  const hit = frame.hits.at(-1);
  ink(token("field-text"));
  if (frame.combo > 1) write(frame.combo, 0.5, 0.3, 0.07);
  if (!hit) return;
  const freshness = 2 - (nowMs - hit.timeMs) / chart.pace / FLASH_MS;
  ink(token(hit.offsetMs === null ? "field-text" : "note-2"), Math.max(0, Math.min(1, freshness)));
  write(chart.tiers[hit.tier], 0.5, 0.38, 0.04);
}

function paintShape({ pen, width, height, token, write, box, ink }, shape) {
  ink(shape.color ?? token("field-text"), shape.opacity);
  if (shape.kind === "rect") box(shape.x, shape.y, shape.width, shape.height);
  if (shape.kind === "text") write(shape.text, shape.x, shape.y, shape.size);
  if (shape.kind === "line") {
    pen.lineWidth = shape.width * width;
    pen.beginPath();
    pen.moveTo(shape.x1 * width, shape.y1 * height);
    pen.lineTo(shape.x2 * width, shape.y2 * height);
    pen.stroke();
  }
}
