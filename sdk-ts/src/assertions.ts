// Assertions for tests, which cannot import a library from the network.

class AssertionError extends Error {
  override name = "AssertionError";
}

/** Fails unless `condition` is truthy. */
export function assert(condition: unknown, message = "the condition is false"): asserts condition {
  if (!condition) throw new AssertionError(message);
}

/** Fails unless the two are deeply equal, and names the first place where they differ. */
export function assertEquals(actual: unknown, expected: unknown): void {
  compare(actual, expected, "");
}

/** Fails unless `actual` is a number within `tolerance` of `expected`. */
export function assertClose(actual: unknown, expected: number, tolerance = 1e-6): void {
  const isClose = typeof actual === "number" && Math.abs(actual - expected) <= tolerance;
  assert(isClose, `expected ${expected} ± ${tolerance}, got ${show(actual)}`);
}

/** Fails unless `run` throws an error whose message holds `text`. A mod's fault is one. */
export function assertThrows(run: () => unknown, text = ""): void {
  try {
    run();
  } catch (error) {
    const isExpected = String(error).includes(text);
    return assert(isExpected, `expected an error with ${show(text)}, got ${error}`);
  }
  throw new AssertionError("expected an error, but nothing was thrown");
}

/** Fails unless `promise` rejects with an error whose message holds `text`. */
export async function assertRejects(promise: Promise<unknown>, text = ""): Promise<void> {
  const [outcome] = await Promise.allSettled([promise]);
  assertThrows(() => {
    if (outcome.status === "rejected") throw outcome.reason;
  }, text);
}

function compare(actual: unknown, expected: unknown, path: string): void {
  if (actual === expected || Object.is(actual, expected)) return;
  const [got, wanted] = [contents(actual), contents(expected)];
  if (!got || !wanted || actual!.constructor !== expected!.constructor) {
    throw difference(actual, expected, path);
  }
  if (Array.isArray(got) && got.length !== wanted.length) throw difference(got, wanted, path);
  for (const key of Object.keys({ ...got, ...wanted })) {
    compare(got[key], wanted[key], Array.isArray(got) ? `${path}[${key}]` : `${path}.${key}`);
  }
}

/** What an object holds, as properties. */
function contents(value: unknown): Record<string, unknown> | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  if (value instanceof Date) return { time: value.getTime() };
  if (value instanceof RegExp || value instanceof Error) return { text: String(value) };
  const held = Symbol.iterator in value ? Array.from(value as Iterable<unknown>) : value;
  return held as Record<string, unknown>;
}

function difference(actual: unknown, expected: unknown, path: string): Error {
  return new AssertionError(
    `${path && `at ${path}: `}expected ${show(expected)}, got ${show(actual)}`,
  );
}

function show(value: unknown): string {
  const isJson = typeof value === "string" || typeof value === "object";
  return (isJson ? JSON.stringify(value) : String(value)).slice(0, 1000);
}
