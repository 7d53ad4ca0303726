// Takes the worker through a first visit, in Node, to learn which of its functions that calls.

import { setTimeout as sleep } from 'node:timers/promises';
import { runInThisContext } from 'node:vm';

interface Example {
  program: string;
  question: unknown;
  dashboard: unknown;
  sources: unknown[];
  speed: unknown;
  start?: number;
}

/** What `wasm-split --instrument` adds, and what it needs. */
interface Instrumented {
  memory: WebAssembly.Memory;
  __wbindgen_malloc(size: number, alignment: number): number;
  __write_profile(address: number, size: number): number;
}

const PROFILE_BYTES = 1 << 20;
const BOARD = { rows: 80, first_row: 0, runners_up: 3, boards: 12, has_trends: false };
const FRAME = { Frame: { tile: 0, tiles: [], board: BOARD, plan: false, holdings: false, changes: false, steps: false } };

/** Gives the profile. This process takes the place of the worker's scope, and must be ended afterwards. */
export async function rehearse(glue: string, instrumented: Uint8Array): Promise<Uint8Array> {
  let example: Example | undefined;
  const emptyFolder = { keys: () => ({ next: () => Promise.resolve({ done: true }) }) };
  const scope = Object.assign(globalThis, {
    self: globalThis,
    postMessage: ({ reply }: { reply: { Ready?: { examples: Example[] } } }) => (example ??= reply.Ready?.examples[0]),
  }) as unknown as { onmessage(event: { data: unknown[] }): void };
  Object.defineProperty(globalThis, 'navigator', { value: { storage: { getDirectory: () => Promise.resolve(emptyFolder) } } });
  const worker = runInThisContext(`${glue}; wasm_bindgen`) as { initSync(options: { module: Uint8Array }): Instrumented };
  const exports = worker.initSync({ module: instrumented });

  const send = (...requests: unknown[]) => requests.forEach((request) => scope.onmessage({ data: [request, undefined] }));
  const watch = async (frames: number) => {
    for (let frame = 0; frame < frames; frame++) await sleep(30, send(FRAME));
  };
  await watch(2);
  if (!example) throw new Error('The worker has offered no example.');
  const { program, question, dashboard, sources, speed, start } = example;
  // Which functions run depends on where a turn's time runs out. So the second visit is as if on a slow machine.
  for (const slowness of [1, 20]) {
    const began = performance.now();
    Date.now = () => performance.timeOrigin + began + (performance.now() - began) * slowness;
    send({ SetSources: [] }, { SetProgram: { revision: 1, text: '', question: null } }, FRAME);
    await watch(2);
    send({ SetDashboard: dashboard }, { SetConnection: null }, { Transport: 'Pause' }, { SetSources: sources }, { SetImports: [] });
    send({ SetProgram: { revision: 2, text: program, question } }, { SetBoard: null }, { SetZone: 'UTC' }, { Cursor: { Resume: 1 } });
    send(...[{ SetSpeed: speed }, { Restore: { events: 0, clock: start } }, 'Play', { Seek: start }].map((Transport) => ({ Transport })));
    await watch(40);
    // With no frames, the worker's own timer moves the replay on.
    await sleep(200);
    send({ Transport: { SetSpeed: 'Fastest' } });
    await watch(20);
  }

  const address = exports.__wbindgen_malloc(PROFILE_BYTES, 1);
  return new Uint8Array(exports.memory.buffer, address, exports.__write_profile(address, PROFILE_BYTES)).slice();
}
