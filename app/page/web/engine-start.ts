// Starts the engine in its worker, and lets the page know of two ends that raise no event by themselves.

declare function wasm_bindgen(options: { module_or_path: string }): Promise<unknown>;

/** The browser takes the lock back when the worker ends, however that comes about. `whenEnded` waits for it. */
function holdLock(): Promise<void> {
  return new Promise((held, refused) => {
    const forever = () => new Promise(() => held());
    navigator.locks.request(self.name, forever).catch(refused);
  });
}

/** `loadGlue` must define `wasm_bindgen`. */
export function start(address: string, loadGlue: () => void): void {
  // Only a secure page with an origin has locks.
  const started = holdLock().catch(() => undefined).then(loadGlue).then(() => wasm_bindgen({ module_or_path: address }));
  // A failed download only rejects a promise, which the page would never hear of.
  started.catch(reportError);
}
