// The readers of files that are not text. Each is a script beside this one, and is imported when a file first needs it.

import { builtIn } from './node.js';

type Script = { default: Uint8Array<ArrayBuffer> };

/** The names are those of `Decoder` in engine/crates/decoder-api. Bundlers follow only an import that is spelled out. */
const SCRIPTS = {
  archive: (): Promise<Script> => import('podium-decoders/archive.js'),
  columnar: (): Promise<Script> => import('podium-decoders/columnar.js'),
  workbook: (): Promise<Script> => import('podium-decoders/workbook.js'),
};

type Name = keyof typeof SCRIPTS;

const modules: Partial<Record<Name, WebAssembly.Module>> = {};
let missing: Name | undefined;

/** For the engine, which cannot wait. Node can import a script at once. */
export function findDecoder(name: Name): WebAssembly.Module | undefined {
  missing = name;
  if (!modules[name]) {
    const script = builtIn('node:module')?.createRequire(import.meta.url)(`./${name}.js`) as Script | undefined;
    modules[name] = script && new WebAssembly.Module(script.default);
  }
  if (modules[name]) missing = undefined;
  return modules[name];
}

/** Tries again after fetching each decoder that `read` lacks. A zip archive may hold a workbook. */
export async function withDecoders<T>(read: () => T): Promise<T> {
  for (;;) {
    missing = undefined;
    try {
      return read();
    } catch (error) {
      const name = missing as Name | undefined;
      if (!name) throw error;
      const script = await SCRIPTS[name]().catch((cause: unknown) => {
        throw new Error(`cannot read the file: ${name}.js of podium-engine could not be fetched`, { cause });
      });
      modules[name] = await WebAssembly.compile(script.default);
    }
  }
}
