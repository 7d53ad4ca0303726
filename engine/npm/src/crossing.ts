// What events and results share on their way across. engine/src/js is the other half.

import initCore, { type Core, lendDecoders } from 'podium-core';
import wasm from 'podium-core/wasm';
import { findDecoder } from './decoders.js';
import { builtIn } from './node.js';

/** How the values of a column cross. The numbers are those of `Kind` in engine/src/js/mod.rs. */
export const enum Kind {
  Skipped = -1,
  None,
  Integer,
  Float,
  Text,
  Boolean,
  Time,
  Decimal,
}

let loading: Promise<void> | undefined;
let memory: WebAssembly.Memory | undefined;
let view: Float64Array = new Float64Array(0);

/** Node cannot fetch from its own disk. */
function fileAt(url: URL): URL | Promise<Uint8Array> {
  return url.protocol === 'file:' ? (builtIn('node:fs/promises')?.readFile(url) ?? url) : url;
}

export function load(): Promise<void> {
  return (loading ??= initCore({ module_or_path: wasm instanceof URL ? fileAt(wasm) : wasm }).then((exports) => {
    memory = exports.memory;
    lendDecoders(findDecoder);
  }));
}

export function isLoaded(): boolean {
  return memory !== undefined;
}

/** All of the module's memory. Ask again after any call into the module, because growing empties the old view. */
export function doubles(): Float64Array {
  return view.length > 0 || !memory ? view : (view = new Float64Array(memory.buffer));
}

const MOST_TEXTS = 1 << 18;
const MOST_CHARACTERS = 1 << 24;

function noCodes(): Record<string, number | undefined> {
  return Object.create(null) as Record<string, number>;
}

/** Strings that have crossed before. They are forgotten when they are many, so memory does not follow history. */
export class Texts {
  /** An object, because V8 finds a string in one faster than in a Map. */
  codes = noCodes();
  private byCode: (string | undefined)[] = [];
  private count = 0;
  private characters = 0;

  constructor(private readonly core: Core) {}

  add(text: string): number {
    const code = this.core.code(text);
    this.codes[text] = code;
    this.note(text);
    return code;
  }

  text(code: number): string {
    return this.byCode[code] ?? (this.byCode[code] = this.note(this.core.text(code)));
  }

  /** Counts a string that the module has kept. */
  note(text: string): string {
    this.count++;
    this.characters += text.length;
    return text;
  }

  /** Call it only while no code is in flight. */
  trim(): void {
    if (this.count > MOST_TEXTS || this.characters > MOST_CHARACTERS) {
      this.core.forgetTexts();
      this.codes = noCodes();
      this.byCode = [];
      this.count = this.characters = 0;
    }
  }
}
