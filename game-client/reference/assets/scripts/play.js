// Follows the game's clock, has the playfield painted, and sends the player's keys to the game.

import { refresh } from "./live.js";
import { paint } from "./playfield.js";
import { withSecret } from "./secret.js";
import { connect } from "./socket.js";

/** By place on the keyboard, whatever its layout. Fewer columns use those nearest the middle. */
const LEFT_HAND = ["KeyQ", "KeyZ", "KeyX", "KeyC", "KeyV", "KeyA", "KeyS", "KeyD", "KeyF"];
const RIGHT_HAND = ["KeyJ", "KeyK", "KeyL", "Semicolon", "KeyN", "KeyM", "Comma", "Period", "KeyP"];
const SYMBOLS = { Semicolon: ";", Comma: ",", Period: ".", Space: "␣" };
const SCORE_EVERY_MS = 250;

const layout = await navigator.keyboard?.getLayoutMap().catch(() => null);

let frame = null;
let chart = null;
let isLoading = false;
/** The chart time at this page's time zero, from the frame that arrived soonest. */
let originMs = -Infinity;
let codes = [];
let pressed = [];

const chartTime = (pageMs) => frame.running ? originMs + pageMs * chart.pace : frame.timeMs;
const takesKeys = () => chart?.keyboard && frame.running && chart.serial === frame.serial;

async function receive(data) {
  const wasRunning = frame?.running;
  frame = JSON.parse(data);
  if (frame.running !== wasRunning) refresh();
  if (chart?.serial === frame.serial) {
    originMs = Math.max(originMs, frame.timeMs - performance.now() * chart.pace);
  } else if (!isLoading) {
    isLoading = true;
    const loaded = await fetch(withSecret("/play/chart")).then((answer) => answer.json()).catch(
      () => null,
    );
    isLoading = false;
    // If the game was away, or another play has begun, the next frame asks again.
    if (loaded?.serial !== frame.serial) return;
    chart = loaded;
    originMs = frame.timeMs - performance.now() * chart.pace;
    const half = Math.floor(chart.keys / 2);
    const thumb = chart.keys % 2 ? ["Space"] : [];
    codes = [...LEFT_HAND.slice(LEFT_HAND.length - half), ...thumb, ...RIGHT_HAND.slice(0, half)];
    pressed = [];
  }
}

function animate() {
  requestAnimationFrame(animate);
  const canvas = document.querySelector("canvas");
  if (!canvas || !chart || chart.serial !== frame.serial) return;
  const label = (code) => layout?.get(code)?.toUpperCase() ?? SYMBOLS[code] ?? code.at(-1);
  paint(canvas, {
    chart,
    frame,
    nowMs: chartTime(performance.now()),
    held: chart.keyboard ? pressed : frame.held,
    labels: chart.keyboard ? codes.map(label) : [],
  });
}

/** Each edge carries the time of its own event, so the trip to the game costs no accuracy. */
function strike(column, down, event) {
  if (Boolean(pressed[column]) === down) return;
  pressed[column] = down;
  send(JSON.stringify([{ timeMs: chartTime(event.timeStamp), column, down }]));
}

for (const [type, down] of [["keydown", true], ["keyup", false]]) {
  document.addEventListener(type, (event) => {
    if (down && event.key === "Escape") document.getElementById("leave")?.click();
    const column = codes.indexOf(event.code);
    if (column < 0 || !takesKeys() || (down && (event.ctrlKey || event.metaKey))) return;
    event.preventDefault();
    strike(column, down, event);
  });
}

const touched = new Map();
document.addEventListener("pointerdown", (event) => {
  if (!event.target.matches("canvas") || !takesKeys()) return;
  const column = Math.floor(chart.keys * event.offsetX / event.target.offsetWidth);
  touched.set(event.pointerId, column);
  strike(column, true, event);
});
for (const type of ["pointerup", "pointercancel"]) {
  document.addEventListener(type, (event) => {
    if (touched.has(event.pointerId)) strike(touched.get(event.pointerId), false, event);
    touched.delete(event.pointerId);
  });
}

// The game abandons a play by the keyboard as soon as no page asks for its frames.
const send = connect("/play/frames", receive);
setInterval(() => frame?.running && !document.hidden && refresh(), SCORE_EVERY_MS);
animate();
