// Where the page's own files come from: the site, or else the one file or script that they are packed in.

export interface Package {
  role: 'file' | 'element';
  /** The worker's script, which asks for all else that it needs. */
  engine: string;
  load(name: string): Promise<Blob>;
}

interface Engine {
  worker: Worker;
  /** Also that of the lock which it holds. */
  name: string;
}

/** With what it has said so far. */
let early: { engine: Engine; events: Event[] } | undefined;
let packed: Package | undefined;
let engineAddress: string | undefined;

/** To be called before the page's WebAssembly starts. */
export function usePackage(given: Package): void {
  packed = given;
}

export function role(): string {
  return packed?.role ?? 'site';
}

export async function asset(name: string): Promise<Blob> {
  if (packed) return packed.load(name);
  const response = await fetch(name).catch(() => undefined);
  if (!response?.ok) throw new Error('A part of Podium could not be downloaded. Check the connection.');
  return response.blob();
}

/** Starts a worker before the page's WebAssembly is there to ask for it. */
export function startEngineEarly(): void {
  try {
    const [engine, events] = [startEngine(), [] as Event[]];
    engine.worker.onmessage = engine.worker.onerror = (event: Event) => void events.push(event);
    early = { engine, events };
  } catch {
    // The page meets the same refusal, and tells of it.
  }
}

/** The caller sets the worker's handlers at once. */
export function startEngine(): Engine {
  if (!early) {
    const name = `podium-engine-${Math.floor(Math.random() * 1e15)}`;
    return { worker: newWorker(name), name };
  }
  const { engine, events } = early;
  early = undefined;
  queueMicrotask(() => events.forEach((event) => engine.worker.dispatchEvent(event)));
  return engine;
}

function newWorker(name: string): Worker {
  if (!packed) return new Worker('podium-worker_loader.js', { name });
  // A blob belongs to the page's own origin, wherever this script came from.
  engineAddress ??= URL.createObjectURL(new Blob([packed.engine], { type: 'text/javascript' }));
  const [worker, { port1, port2 }] = [new Worker(engineAddress, { name }), new MessageChannel()];
  port1.onmessage = ({ data, ports: [answer] }: MessageEvent<string>) => {
    const bytes = asset(data).then((blob) => blob.arrayBuffer());
    void bytes.then((buffer) => answer.postMessage(buffer, [buffer]), () => answer.postMessage(undefined));
  };
  worker.postMessage(undefined, [port2]);
  return worker;
}
