// Usage: deno run --allow-write .ci/tools/draw-arena-assets.ts game-client/arena/mods
// Generates the images and the sound of Arena's example mods.

import { Buffer } from "node:buffer";
import { crc32, deflateSync } from "node:zlib";

type Color = [red: number, green: number, blue: number, alpha: number];
/** The color at a point. Both coordinates run from -1 to 1. */
type Shader = (x: number, y: number) => Color;

const SIDE = 192;
const SUBSAMPLES = [-0.25, 0.25];
const SAMPLE_RATE = 11025;

function encodeChunk(type: string, data: Buffer): Buffer {
  const chunk = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  chunk.writeUInt32BE(data.length);
  chunk.writeUInt32BE(crc32(chunk.subarray(4, -4)), chunk.length - 4);
  return chunk;
}

function encodePng(shader: Shader): Buffer {
  const toUnit = (pixel: number): number => (pixel + 0.5) / SIDE * 2 - 1;
  const bytes: number[] = [];
  for (let row = 0; row < SIDE; row++) {
    bytes.push(0);
    for (let column = 0; column < SIDE; column++) {
      const samples = SUBSAMPLES.flatMap((dx) =>
        SUBSAMPLES.map((dy) => shader(toUnit(column + dx), toUnit(row + dy)))
      );
      for (let channel = 0; channel < 4; channel++) {
        bytes.push(samples.reduce((sum, color) => sum + color[channel], 0) / samples.length);
      }
    }
  }
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    encodeChunk("IHDR", Buffer.from([0, 0, 0, SIDE, 0, 0, 0, SIDE, 8, 6, 0, 0, 0])),
    encodeChunk("IDAT", deflateSync(Buffer.from(bytes), { level: 9 })),
    encodeChunk("IEND", Buffer.alloc(0)),
  ]);
}

function shadeKraken(x: number, y: number): Color {
  const eyeDistance = Math.hypot(x - 0.24, Math.abs(y) - 0.17);
  if (eyeDistance < 0.11) {
    return Math.hypot(x - 0.27, Math.abs(y) - 0.17) < 0.055
      ? [11, 29, 42, 255]
      : [255, 226, 140, 255];
  }
  const headDistance = Math.hypot(x / 0.5, y / 0.42);
  if (headDistance < 1) {
    const hasSpot = x < 0.05 && Math.sin(x * 26) * Math.sin(y * 26) > 0.7;
    return hasSpot ? [255, 170, 200, 255] : [235 - 40 * headDistance ** 3, 85, 143, 255];
  }
  const radius = Math.hypot(x, y);
  // Eight arms, which curl and taper outwards.
  const phase = 4 * (Math.atan2(y, x) + 0.22 * Math.sin(radius * 9));
  const offset = Math.abs(Math.asin(Math.sin(phase))) / 4 * radius;
  const halfWidth = 0.21 * (0.98 - radius);
  if (offset > halfWidth) return [176, 58, 118, 0];
  const hasSucker = offset < halfWidth * 0.4 && Math.sin(radius * 60) > 0.2;
  return hasSucker ? [255, 190, 210, 255] : [176, 58, 118, 255];
}

function shadeDial(x: number, y: number): Color {
  const radius = Math.hypot(x, y);
  if (radius > 0.99) return [79, 224, 203, 0];
  if (radius > 0.95) return [79, 224, 203, 255];
  const isGridLine = (radius + 0.008) % 0.32 < 0.016 || Math.min(Math.abs(x), Math.abs(y)) < 0.008;
  return isGridLine ? [40, 120, 120, 230] : [4, 18, 28, 200];
}

/** A falling tone with a tremolo, as 8-bit mono. */
function encodeRoar(): Buffer {
  const samples = Buffer.from(
    Array.from({ length: SAMPLE_RATE }, (_, index) => {
      const seconds = index / SAMPLE_RATE;
      const phase = 2 * Math.PI * (150 * seconds - 45 * seconds ** 2);
      const volume = Math.sin(Math.PI * Math.sqrt(seconds)) *
        (0.75 + 0.25 * Math.sin(seconds * 170));
      return 128 + 70 * volume * Math.sin(phase + 2 * Math.sin(1.5 * phase));
    }).concat(128),
  );
  const header = Buffer.alloc(44);
  header.write("RIFF....WAVEfmt ");
  header.writeUInt32LE(36 + samples.length, 4);
  // The chunk's size, PCM in one channel, two rates, then one byte and eight bits for each sample.
  [16, 0x1_0001, SAMPLE_RATE, SAMPLE_RATE, 0x8_0001].forEach((word, index) =>
    header.writeUInt32LE(word, 16 + 4 * index)
  );
  header.write("data", 36);
  header.writeUInt32LE(samples.length, 40);
  return Buffer.concat([header, samples]);
}

const [modsDirectory] = Deno.args;
Deno.writeFileSync(`${modsDirectory}/kraken-pack/kraken.png`, encodePng(shadeKraken));
Deno.writeFileSync(`${modsDirectory}/kraken-pack/roar.wav`, encodeRoar());
Deno.writeFileSync(`${modsDirectory}/sonar/dial.png`, encodePng(shadeDial));
