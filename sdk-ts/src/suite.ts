// The one seam between the test helpers and the process that runs a test file.

/** A test that a file has declared. */
export interface Test {
  readonly name: string;
  readonly run: () => unknown;
}

interface Suite {
  readonly tests: Test[];
  running?: Test;
  /** Asks `outrigger test`, and waits for its answer. A refusal throws. */
  request(what: object): unknown;
}

/** The test file that is being run. */
export const suite: Suite = {
  tests: [],
  request(): never {
    throw new Error("@outrigger/sdk/testing works under `outrigger test` only");
  },
};
