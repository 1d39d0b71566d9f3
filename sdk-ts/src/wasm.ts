// Instantiates the `.wasm` files in a bundle. Only the code that the bundler generates imports this.

// Captured before the global is removed. QuickJS has none.
const engine = globalThis.WebAssembly;

/** Returns the exports of the file at `path`, whose content is `base64`. */
export function instantiate(
  path: string,
  base64: string,
  imports: WebAssembly.Imports,
): WebAssembly.Exports {
  if (!engine) throw new TypeError(`cannot import ${path}: this engine has no WebAssembly`);
  try {
    return new engine.Instance(new engine.Module(Uint8Array.fromBase64(base64)), imports).exports;
  } catch (error) {
    if (error instanceof Error) error.message = `${path}: ${error.message}`;
    throw error;
  }
}
