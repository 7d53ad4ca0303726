// `<podium-board>`: its attributes, methods and events. What it shows is src/embed.

import { embed, type Embedded } from 'built:page';
import { fromFile, isWorkspace } from '../archive';
import { fetchFile } from '../fetch-file';
import { start } from './element-start';
import type { PodiumBoardOwn, PodiumRow } from './element-types';

const FRAME = ':host { display: block; height: 420px; min-height: 160px; } :host([hidden]) { display: none; }';

/** One source on one worker. Another `src` or `feed` gets another. */
interface Run {
  stop: AbortController;
  board?: Embedded;
  /** What was asked before its data could take it. None once it can. */
  waiting?: ((board: Embedded) => void)[];
  program?: string;
}

// A server that renders pages imports this too.
const Base = globalThis.HTMLElement ?? Object;

class PodiumBoard extends Base implements PodiumBoardOwn {
  static readonly observedAttributes = ['src', 'feed', 'controls', 'loop', 'duration'];

  readonly #root = this.attachShadow({ mode: 'open' });
  readonly #scripts = new MutationObserver(() => this.#followProgram());
  #run: Run = { stop: new AbortController(), waiting: [] };
  #hasStarted = false;
  #time = NaN;
  #isPlaying = false;

  constructor() {
    super();
    const frame = new CSSStyleSheet();
    frame.replaceSync(FRAME);
    this.#root.adoptedStyleSheets = [frame];
  }

  get src(): string { return this.getAttribute('src') ?? ''; }
  set src(address: string) { this.setAttribute('src', address); }
  get feed(): string { return this.getAttribute('feed') ?? ''; }
  set feed(address: string) { this.setAttribute('feed', address); }
  get controls(): boolean { return this.hasAttribute('controls'); }
  set controls(isOn: boolean) { this.toggleAttribute('controls', Boolean(isOn)); }
  get autoplay(): boolean { return this.hasAttribute('autoplay'); }
  set autoplay(isOn: boolean) { this.toggleAttribute('autoplay', Boolean(isOn)); }
  get loop(): boolean { return this.hasAttribute('loop'); }
  set loop(isOn: boolean) { this.toggleAttribute('loop', Boolean(isOn)); }
  get duration(): number { return parseFloat(this.getAttribute('duration') ?? ''); }
  set duration(seconds: number) { this.setAttribute('duration', String(seconds)); }
  get paused(): boolean { return !this.#isPlaying; }
  get time(): number { return this.#time; }

  set time(to: number | Date) {
    const time = Number(to);
    if (!Number.isFinite(time)) throw new TypeError('time takes a Date, or a finite number.');
    this.#time = time;
    this.#ask((board) => board.seek(time));
  }

  play(): void {
    this.#isPlaying = true;
    this.#ask((board) => board.play());
  }

  pause(): void {
    this.#isPlaying = false;
    this.#ask((board) => board.pause());
  }

  push(rows: object | readonly object[]): void {
    if (this.src) throw new Error('A board with a src plays that file. Remove the attribute to push rows.');
    const listed: unknown[] = Array.isArray(rows) ? rows : [rows];
    if (listed.some((row) => typeof row !== 'object' || row === null || Array.isArray(row))) {
      throw new TypeError('push takes objects, such as [{ who: "ash" }].');
    }
    const asDigits = (_: string, value: unknown) => (typeof value === 'bigint' ? String(value) : value);
    const [lines, received] = [listed.map((row) => JSON.stringify(row, asDigits)).join('\n'), Date.now()];
    if (lines) this.#ask((board) => board.push(lines, received));
  }

  connectedCallback(): void {
    // What a script set before this one had loaded would hide the accessors.
    for (const name of ['src', 'feed', 'controls', 'autoplay', 'loop', 'duration', 'time'].filter((it) => Object.hasOwn(this, it))) {
      const value: unknown = Reflect.get(this, name);
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
    this.#begin();
  }

  disconnectedCallback(): void {
    // One that is only moved comes back at once, and keeps what it has.
    queueMicrotask(() => this.isConnected || this.#end());
  }

  attributeChangedCallback(name: string, old: string | null, value: string | null): void {
    if (name !== 'src' && name !== 'feed') return this.#followAttributes();
    if (old === value || !this.#hasStarted) return;
    this.#end();
    this.#begin();
  }

  #begin(): void {
    if (this.#hasStarted || !this.isConnected) return;
    this.#hasStarted = true;
    const run = this.#run;
    this.#open(run).catch((error: Error) => {
      if (run.stop.signal.aborted) return;
      if (run.board) return run.board.fail(error.message);
      this.#root.replaceChildren(`Podium could not start. ${error.message}`);
      this.dispatchEvent(new CustomEvent('error', { detail: error }));
    });
  }

  #end(): void {
    const { stop, board } = this.#run;
    stop.abort();
    this.#scripts.disconnect();
    board?.unmount();
    this.#root.replaceChildren();
    [this.#run, this.#hasStarted, this.#time, this.#isPlaying] = [{ stop: new AbortController(), waiting: [] }, false, NaN, false];
  }

  async #open(run: Run): Promise<void> {
    const { signal } = run.stop;
    const styles = await start();
    // The parser may not have reached the program yet.
    if (document.readyState === 'loading') await new Promise((parsed) => document.addEventListener('DOMContentLoaded', parsed));
    signal.throwIfAborted();
    this.#root.adoptedStyleSheets = [this.#root.adoptedStyleSheets[0], styles];
    const parent = this.#root.appendChild(Object.assign(document.createElement('div'), { className: 'embedded' }));
    let onReady = (): void => undefined;
    const ready = new Promise<void>((resolve) => (onReady = resolve));
    const listeners: Record<string, (details: never) => void> = {
      ready: onReady,
      clock: ([time, isPlaying]: [number, boolean]) => run.waiting || ([this.#time, this.#isPlaying] = [time, isPlaying]),
      change: (rows: PodiumRow[]) => this.dispatchEvent(new CustomEvent('change', { detail: { rows, time: this.#time } })),
      select: (detail: PodiumRow) => this.dispatchEvent(new CustomEvent('select', { detail })),
      error: (message: string) => this.dispatchEvent(new CustomEvent('error', { detail: new Error(message) })),
    };
    // The page's listeners run once the board has done its work, so they can call it, or remove it.
    const tell = (news: string, details: never) => queueMicrotask(() => signal.aborted || listeners[news](details));
    const board = (run.board = embed(parent, tell));
    this.#followAttributes();

    if (this.src && this.feed) throw new Error('A board takes a src or a feed, and this one has both.');
    const [file] = await Promise.all([this.src ? this.#fetch(signal) : undefined, ready]);
    const bundle = file && (await isWorkspace(file)) ? await fromFile(file) : undefined;
    signal.throwIfAborted();
    run.program = this.#program();
    this.#scripts.observe(this, { childList: true, characterData: true, subtree: true });
    if (bundle) board.openWorkspace(bundle, run.program);
    else if (file) board.openFile(file.name, file, run.program);
    else board.openFeed(this.feed && new URL(this.feed, document.baseURI).href, run.program);
    if (this.autoplay) board.playFromStart();
    const asked = run.waiting ?? [];
    run.waiting = undefined;
    asked.forEach((action) => action(board));
  }

  async #fetch(signal: AbortSignal): Promise<File> {
    const address = new URL(this.src, document.baseURI);
    const name = (address.protocol.startsWith('http') && address.pathname.split('/').at(-1)) || 'data';
    const files = await fetchFile(address.href, name, () => undefined, signal, false).catch((error: Error) => {
      throw new Error(`${name} was not opened. ${error.message}`);
    });
    return files[0];
  }

  #ask(action: (board: Embedded) => void): void {
    const { waiting, board } = this.#run;
    if (waiting) waiting.push(action);
    else if (board) action(board);
  }

  #program(): string {
    return this.querySelector('script[type="text/sql"]')?.textContent?.trim() ?? '';
  }

  #followProgram(): void {
    if (this.#run.program !== this.#program()) this.#run.board?.setProgram((this.#run.program = this.#program()));
  }

  #followAttributes(): void {
    this.#run.board?.setAttributes(this.controls, this.loop, this.duration > 0 ? this.duration : undefined);
  }
}

if (globalThis.customElements && !customElements.get('podium-board')) customElements.define('podium-board', PodiumBoard);
