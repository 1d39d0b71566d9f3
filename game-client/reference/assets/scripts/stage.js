// Paints what mods draw on the stage, and nothing else.

import { paintShapes } from "./playfield.js";
import { connect } from "./socket.js";

let shapes = [];

/** @param {object[]} latest */
function paint(latest) {
  shapes = latest;
  paintShapes(document.querySelector("canvas"), shapes);
}

connect("/overlay/shapes", (data) => paint(JSON.parse(data)), () => paint([]));
addEventListener("resize", () => paint(shapes));
