// build.sh bundles the compiled engine/src/js under this name.

declare module 'podium-core/wasm' {
  const bytesOrFile: Uint8Array<ArrayBuffer> | URL;
  export default bytesOrFile;
}

// It makes each of these a script of its own.
declare module 'podium-decoders/*' {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}
