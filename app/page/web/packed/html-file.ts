// Writes the page, the engine and a workspace as one HTML file.

import { deflate, toFile } from '../archive';
import { asset } from '../assets';
import { type Bundle, staysOnDisk } from '../bundle';
import { partElement, WORKSPACE } from './parts';

/** In base64 it must stay within the longest text that browsers take. */
const PACKED_DATA_BYTES = 256 * 2 ** 20;
/** The start-up script is among them, so that such a file can write another. */
const PARTS = ['file-start.js', 'file-page.js', 'page.css', 'podium-page_bg.wasm', 'podium-worker_bg.wasm'];
const DECODERS = ['archive', 'columnar', 'workbook'].map((name) => `decoders/${name}.wasm`);

export async function toHtml(bundle: Bundle): Promise<Blob> {
  if ([...bundle.files.values()].some(staysOnDisk)) throw new Error('Its data is too large to go along. Share a link, and the data beside it.');
  const workspace = await toFile(bundle);
  if (workspace.size > PACKED_DATA_BYTES) {
    throw new Error(`Compressed, its data is larger than the limit of ${PACKED_DATA_BYTES / 2 ** 20} MiB. Keep fewer columns, or save the workspace to a file.`);
  }
  const parts = [...PARTS, ...DECODERS].map(async (name) => partElement(name, await deflate(await asset(name))));
  const [start, ...elements] = await Promise.all([asset('file-start.js'), ...parts, partElement(WORKSPACE, workspace)]);
  const title = Object.assign(document.createElement('title'), { textContent: `${bundle.name ?? 'A board'} · Podium` });
  const head = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
${title.outerHTML}
<body>
<p data-notice>Opening the board. If this stays, open the file in a browser that runs JavaScript; a preview in a mail program does not.</p>
`;
  // It comes first, so that it can tell of a file that has lost its end.
  return new Blob([head, '<script type="module">', start, '</script>\n', ...elements], { type: 'text/html' });
}
