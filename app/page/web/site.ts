// What only the site does, beside the page's own code: it gives the engine a head start, and keeps itself for going offline.

import { startEngineEarly } from './assets';

/** By then the first board has had the connection to itself. */
const KEEP_AFTER_MS = 3000;

startEngineEarly();

addEventListener('load', () => {
  // A sandboxed frame throws at the mere mention of a service worker, and a frame should leave nothing behind.
  if (window !== top || !('serviceWorker' in navigator)) return;
  setTimeout(() => void navigator.serviceWorker.register('offline.js').catch(() => undefined), KEEP_AFTER_MS);
});
