// What stands for the WebAssembly in `podium-engine/slim`, where that is a file of its own.

/** Bundlers follow only a URL that is spelled out like this. */
export default new URL('./podium.wasm', import.meta.url);
