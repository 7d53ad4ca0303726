import { Core } from 'podium-core';
import { Texts, isLoaded, load } from './crossing.js';
import { withDecoders } from './decoders.js';
import { Events, epochMs, isNull, textOf } from './events.js';
import { Results } from './results.js';
import { Subscriptions } from './subscriptions.js';
import type { Column, EngineOptions, InputRow, Listener, LoadOptions, Loaded, Row, Times, Value } from './types.js';

export type * from './types.js';

/** Compiles the WebAssembly. Await it before making an `Engine`; calling it again is free. */
export default function init(): Promise<void> {
  return load();
}

/** A running program. Events go in, the clock moves, and each output is kept up to date. */
export class Engine {
  readonly #core: Core;
  readonly #events: Events;
  readonly #results: Results;
  readonly #subscriptions: Subscriptions;

  /**
   * Throws a `ProgramError`. Names in an input that declares no schema are checked at its first data, and outputs
   * have no rows until every such input has had some.
   */
  constructor(program: string, options: EngineOptions = {}) {
    if (!isLoaded()) throw new Error('call `await init()` before `new Engine`');
    const { cursorTimes = {}, files = {}, timezone, ...others } = options;
    for (const name in others) {
      throw new TypeError(`there is no option \`${name}\`, only \`cursorTimes\`, \`files\` and \`timezone\``);
    }
    const columns = Object.values(cursorTimes).map((column) => text(column, 'the time column of a cursor'));
    const zone = timezone === undefined ? undefined : text(timezone, 'the timezone');
    const imported = Object.values(files).map((file) => text(file, 'an imported file'));
    this.#core = new Core(text(program, 'the program'), Object.keys(files), imported, Object.keys(cursorTimes), columns, zone);
    const texts = new Texts(this.#core);
    this.#events = new Events(this.#core, texts);
    this.#results = new Results(this.#core, texts);
    this.#subscriptions = new Subscriptions(this.#core, this.#results);
  }

  /**
   * Applies events in arrival order: all of them or, if it refuses any, none. They are row objects, or an array for
   * each column. `times` are epoch milliseconds.
   */
  push<T extends object & InputRow<T>>(input: string, events: readonly T[] | Record<string, Column>, times?: Times): void {
    text(input, 'the name of an input');
    if (typeof events !== 'object' || events === null) throw new TypeError('events must be row objects, or columns');
    try {
      if (Array.isArray(events)) this.#events.pushRows(input, events as InputRow[], times);
      else this.#events.push(input, events as Record<string, Column>, times);
    } catch (error) {
      throw this.#subscriptions.tellDespite(error);
    }
    this.#subscriptions.tell();
  }

  /**
   * Reads a whole file and applies its rows in time order. A row that cannot be read is left out and listed. Files that
   * are loaded before the first `push` or `advance` are merged by time, whatever the order of the calls.
   */
  load(input: string, file: ArrayBufferView | ArrayBuffer | string, options: LoadOptions = {}): Loaded {
    text(input, 'the name of an input');
    const { until, arrivedAt, ...reading } = options;
    const settings = JSON.stringify(typeof file === 'string' ? { ...reading, encoding: undefined } : reading);
    const [end, arrival] = [until, arrivedAt].map((time) => (time === undefined ? undefined : epochMs(time)));
    const answer = this.#replan(() => this.#core.load(input, bytesOf(file), settings, end, arrival));
    return JSON.parse(answer) as Loaded;
  }

  /**
   * As `load`, but it first fetches the reader of a workbook, or of a Parquet, Arrow, zip or zstd file. In Node 20.19
   * and later, `load` does that by itself.
   */
  loadAsync(input: string, file: ArrayBufferView | ArrayBuffer | string, options: LoadOptions = {}): Promise<Loaded> {
    return withDecoders(() => this.load(input, file, options));
  }

  /** Moves the clock on, so that rows expire and timers run. It never moves back. */
  advance(time: number | Date): void {
    try {
      this.#core.advance(epochMs(time));
    } catch (error) {
      throw this.#subscriptions.tellDespite(error);
    }
    this.#subscriptions.tell();
  }

  /**
   * Gives a declared `PARAMETER` another value. Results become what they would be had it always had that one. Where that
   * would need events that are no longer kept, it throws, and nothing changes.
   */
  set(parameter: string, value: Value | Date): void {
    text(parameter, 'the name of a parameter');
    const number = typeof value === 'number' && !isNull(value) ? value : undefined;
    const written = typeof value === 'number' || isNull(value) ? undefined : textOf(value, parameter, 'parameter');
    this.#replan(() => this.#core.set(parameter, written, number));
  }

  /**
   * Calls `listener` after each call that changed an output, with the net changes from what `rows` gave before to what
   * it gives now. If a listener throws, the others are still told, and then that call throws. Gives a way to stop.
   */
  subscribe(output: string, listener: Listener): () => void {
    if (typeof listener !== 'function') throw new TypeError('a listener must be a function');
    return this.#subscriptions.add(text(output, 'the name of an output'), listener);
  }

  /**
   * What a window holds now, in its order; the rows that a stream has produced since it was last drained; or all that a
   * cursor gives for the files that have been loaded.
   */
  rows(output: string): Row[] {
    return this.#results.rows(text(output, 'the name of an output'));
  }

  /** A stream's rows since the last drain, which it then forgets. */
  drain(stream: string): Row[] {
    return this.#results.drain(text(stream, 'the name of an output'));
  }

  /** As `rows`, but with one array for each column, which is faster. */
  columns(output: string): Record<string, Value[]> {
    return this.#results.columns(text(output, 'the name of an output'));
  }

  /** What has gone amiss so far, for a person to read: late events, refused rows, values that became NULL. */
  warnings(): string[] {
    return this.#core.warnings();
  }

  /** Gives its memory back now, and not when it is collected. It cannot be used afterwards. */
  free(): void {
    this.#core.free();
    this.#events.forget();
    this.#subscriptions.clear();
  }

  /** For a call that may plan the program again, and so give inputs and outputs other columns. */
  #replan<T>(call: () => T): T {
    this.#events.forget();
    this.#results.forget();
    let answer: T;
    try {
      answer = call();
    } catch (error) {
      throw this.#subscriptions.tellDespite(error);
    }
    this.#subscriptions.tell();
    return answer;
  }
}

function text(value: string, what: string): string {
  if (typeof value !== 'string') throw new TypeError(`${what} must be a string`);
  return value;
}

function bytesOf(file: ArrayBufferView | ArrayBuffer | string): Uint8Array {
  if (typeof file === 'string') return new TextEncoder().encode(file);
  if (ArrayBuffer.isView(file)) return new Uint8Array(file.buffer, file.byteOffset, file.byteLength);
  if (typeof file?.byteLength !== 'number') throw new TypeError('a file must be bytes or a string');
  return new Uint8Array(file);
}
