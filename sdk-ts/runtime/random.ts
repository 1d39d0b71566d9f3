// `Math.random` and `crypto`, on a generator that the sidecar seeds, so that a run can be replayed.

const MAX_RANDOM_BYTES = 65536;

let nextWord: () => number;

/**
 * A `saveSeed` applies to `Math.random` only, so that `crypto.randomUUID` does not repeat its
 * results after a saved game is loaded.
 */
export function seedRandom(seed: number[], saveSeed: number[] | null): void {
  nextWord = createGenerator(seed);
  const next = saveSeed ? createGenerator(saveSeed) : nextWord;
  Math.random = () => (next() * 2 ** 21 + (next() >>> 11)) / 2 ** 53;
}

/** Returns sfc32, a small generator that passes PractRand, with four words of seed. */
function createGenerator([a, b, c, counter]: number[]): () => number {
  return (): number => {
    const result = (a + b + counter) | 0;
    counter = (counter + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + result) | 0;
    return result >>> 0;
  };
}

function getRandomValues<Values>(array: Values): Values {
  const typeName = Object.prototype.toString.call(array);
  if (!ArrayBuffer.isView(array) || !/int\d/i.test(typeName)) {
    const message = "crypto.getRandomValues: array must be a typed array of integers";
    throw new DOMException(message, "TypeMismatchError");
  }
  if (array.byteLength > MAX_RANDOM_BYTES) {
    const message = `crypto.getRandomValues: array must have at most ${MAX_RANDOM_BYTES} bytes`;
    throw new DOMException(message, "QuotaExceededError");
  }
  const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
  for (let index = 0; index < bytes.length; index++) bytes[index] = nextWord() >>> 24;
  return array;
}

function randomUUID(): string {
  const bytes = getRandomValues(new Uint8Array(16));
  // The version and the variant, from RFC 9562.
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  const hex = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return hex.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/** The global `crypto`. It is predictable from a recording, so it is not for secrets. */
export const seededCrypto = { getRandomValues, randomUUID };
