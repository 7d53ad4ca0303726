// The service worker. The network always comes first, so a copy is never older than it has to be. Only the site's own
// files are kept, and never anyone's data.

/** From scripts/bundle.ts. The `rare` files are kept once they have been used. */
declare const SITE: { version: string; usual: string[]; rare: string[] };

interface Lasting extends Event {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

const scope = self as unknown as {
  registration: { scope: string };
  clients: { claim(): Promise<void> };
  skipWaiting(): Promise<void>;
  addEventListener(type: string, listener: (event: Lasting) => void): void;
};
const home = scope.registration.scope;
// Other sites may share the origin.
const prefix = `podium ${home} `;
const open = () => caches.open(prefix + SITE.version);

async function answer(event: Lasting, file: string): Promise<Response> {
  try {
    const response = await fetch(event.request);
    const copy = response.ok && SITE.rare.includes(file) ? response.clone() : undefined;
    if (copy) event.waitUntil(open().then((cache) => cache.put(file, copy)));
    return response;
  } catch (error) {
    const kept = await (await open()).match(file, { ignoreVary: true });
    if (!kept) throw error;
    // A host may have redirected the request for it, and a page cannot be opened from such a response.
    return new Response(kept.body, { headers: kept.headers });
  }
}

scope.addEventListener('install', (event) => {
  const current = SITE.usual.map((file) => new Request(file, { cache: 'no-cache' }));
  event.waitUntil(open().then((cache) => cache.addAll(current)).then(() => scope.skipWaiting()));
});

scope.addEventListener('activate', (event) => {
  const isOld = (name: string) => name.startsWith(prefix) && name !== prefix + SITE.version;
  const dropOld = caches.keys().then((names) => Promise.all(names.filter(isOld).map((name) => caches.delete(name))));
  event.waitUntil(dropOld.then(() => scope.clients.claim()));
});

scope.addEventListener('fetch', (event) => {
  const { origin, pathname } = new URL(event.request.url);
  const file = (origin + pathname).slice(home.length) || 'index.html';
  const isOwn = (origin + pathname).startsWith(home) && (SITE.usual.includes(file) || SITE.rare.includes(file));
  if (isOwn && event.request.method === 'GET') event.respondWith(answer(event, file));
});

export {};
