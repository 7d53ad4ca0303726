// The browser plumbing that the page imports. src/host.rs declares these functions for Rust.

import { fromFile } from './archive';
import { type Bundle, staysOnDisk } from './bundle';
import type { Editor } from './editor';
import { FILE_BYTES } from './generated/stored';
import { readPart, WORKSPACE } from './packed/parts';
import type { Video } from './picture/video';

export { fromFile, fromLink, isWorkspace, toFile, toLink } from './archive';
export { role, startEngine } from './assets';
export { postQueries } from './clickhouse';
export { connect } from './feed';
export { loadHistory, saveHistory } from './feed-store';
export { Library } from './library';
export { fetchFile } from './fetch-file';
export { toPng } from './picture/raster';
export { canSendHeader } from './request';
export { slideRows } from './slide';

/** CodeMirror is a chunk of its own, fetched on the first call. */
export async function openEditor(parent: HTMLElement, onEdit: (text: string) => void): Promise<Editor> {
  const { Editor } = await import('./editor');
  return new Editor(parent, onEdit);
}

/** A `File` is only a handle, which can no longer be read once the file on disk has changed. */
export async function copyOf(file: Blob): Promise<Blob> {
  if (file.size > FILE_BYTES) throw new Error(`It is larger than the limit of ${FILE_BYTES / 2 ** 30} GiB.`);
  if (staysOnDisk(file)) return file;
  return new Response(file.stream()).blob().catch(() => {
    throw new Error('It is a folder, it changed while it was being read, or the browser has no room for it.');
  });
}

/** Of a worker that is ready, and so holds the lock of its name. Rejects in a page that has no locks. */
export async function whenEnded(name: string): Promise<void> {
  await navigator.locks.request(name, () => undefined);
}

export function download(name: string, blob: Blob): void {
  const link = Object.assign(document.createElement('a'), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export async function tracePicture(stage: HTMLElement): Promise<string> {
  return (await import('./picture/index')).picture(stage);
}

export async function startVideo(stage: HTMLElement, seconds: number, moments: number): Promise<Video> {
  return (await import('./picture/video')).Video.start(stage, seconds, moments);
}

export async function toHtml(bundle: Bundle): Promise<Blob> {
  return (await import('./packed/html-file')).toHtml(bundle);
}

/** Of a page that is one HTML file. */
export async function carriedWorkspace(): Promise<Bundle> {
  return fromFile(await readPart(WORKSPACE));
}

export async function copyText(text: string): Promise<void> {
  await navigator.clipboard.writeText(text);
}

/** A browser may refuse storage, as in a sandboxed frame. The theme then lasts for the visit. */
export function storedTheme(choice?: string): string | undefined {
  try {
    if (choice) localStorage.setItem('podium-theme', choice);
    return localStorage.getItem('podium-theme') ?? undefined;
  } catch {
    return undefined;
  }
}
