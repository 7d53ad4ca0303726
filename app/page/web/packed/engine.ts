// The worker of a packed page, after its glue. It has no site to fetch from, so it asks the page for each file.

import { start } from '../engine-start';

const page = new Promise<MessagePort>((resolve) => addEventListener('message', ({ ports }) => resolve(ports[0]), { once: true }));

self.fetch = async (name) => {
  const { port1, port2 } = new MessageChannel();
  (await page).postMessage(name, [port2]);
  const { data } = await new Promise<MessageEvent<ArrayBuffer | undefined>>((resolve) => (port1.onmessage = resolve));
  if (!data) throw new Error(`${String(name)} could not be loaded.`);
  return new Response(data, { headers: { 'content-type': 'application/wasm' } });
};

start('podium-worker_bg.wasm', () => undefined);
