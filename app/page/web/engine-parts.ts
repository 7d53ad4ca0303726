// The site's engine comes in two parts: what a first visit calls, and the rest. A call of a function in the rest fetches it, and
// waits. See scripts/split-engine.ts.

/** By then the first board is playing. The rest is fetched even unasked, as a later build of the site would not have it. */
const FETCH_AFTER_MS = 2000;

type Call = (...args: unknown[]) => unknown;

function fetchNow(address: string): ArrayBuffer {
  const request = Object.assign(new XMLHttpRequest(), { responseType: 'arraybuffer' });
  request.open('GET', address, false);
  try {
    request.send();
  } catch {
    // Its status is 0.
  }
  if (request.status !== 200) throw new Error('A part of Podium could not be downloaded. Check the connection.');
  return request.response as ArrayBuffer;
}

/** To be called before the first part is instantiated. */
export function joinLater(rest: string): void {
  let [first, isWhole] = [undefined as WebAssembly.Exports | undefined, false];
  const unasked = new AbortController();
  const join = (bytes: ArrayBuffer) => {
    if (!isWhole && first) new WebAssembly.Instance(new WebAssembly.Module(bytes), { primary: first });
    isWhole = true;
  };

  // The rest puts its functions in the places of these, in one of the first part's tables.
  const standIn = (place: number): Call => (...args) => {
    const tables = Object.values(first ?? {}).filter((it) => it instanceof WebAssembly.Table).filter((it) => place < it.length);
    const before = tables.map((table): unknown => table.get(place));
    unasked.abort();
    join(fetchNow(rest));
    const joined = tables.map((table) => table.get(place) as Call).filter((it, index) => it !== before[index]);
    return joined[0](...args);
  };
  const placeholder = new Proxy({}, { get: (_, place) => standIn(Number(place)) });

  // The glue that wasm-bindgen writes takes no further imports.
  for (const name of ['instantiate', 'instantiateStreaming'] as const) {
    const instantiate = WebAssembly[name] as (source: unknown, imports: object) => Promise<WebAssembly.WebAssemblyInstantiatedSource>;
    const withStandIns: typeof instantiate = async (source, imports) => {
      const made = await instantiate(source, { ...imports, placeholder });
      first ??= made.instance.exports;
      return made;
    };
    Object.assign(WebAssembly, { [name]: withStandIns });
  }

  // If this fails, the first call tries again.
  const fetchAhead = () => fetch(rest, { signal: unasked.signal }).then((it) => it.arrayBuffer()).then(join).catch(() => undefined);
  addEventListener('message', () => setTimeout(() => void fetchAhead(), FETCH_AFTER_MS), { once: true });
}
