// A workspace as one run of bytes, for a file or a link: gzip of a line of JSON, followed by each file's bytes.

import { type Bundle, checkVersion, staysOnDisk, type StoredRecord } from './bundle';

const MiB = 2 ** 20;
/** A link longer than this leaves its data behind, because mail and chat programs cut long links. */
const LINK_CHARACTERS = 32_000;
const LINK_INFLATED_BYTES = 8 * MiB;
const FILE_INFLATED_BYTES = 2560 * MiB;
const HEADER_BYTES = 8 * MiB;

interface Header extends StoredRecord {
  name?: string;
  files: { id: number; bytes: number }[];
}

function joined({ version, workspace, name, files }: Bundle): Blob {
  const sizes = [...files].map(([id, file]) => ({ id, bytes: file.size }));
  // A file that goes along needs no address, and that may hold a key.
  const sources = workspace.sources.map((it) => (files.has(it.id) ? { ...it, options: { ...it.options, fetched_from: undefined } } : it));
  const header: Header = { version, workspace: { ...workspace, sources }, name, files: sizes };
  return new Blob([JSON.stringify(header), '\n', ...files.values()]);
}

export function deflate(blob: Blob): Promise<Blob> {
  return new Response(blob.stream().pipeThrough(new CompressionStream('gzip'))).blob();
}

function damaged(): never {
  throw new Error('It is damaged or cut short.');
}

async function inflate(blob: Blob, limit: number): Promise<Blob> {
  const reader = blob.stream().pipeThrough(new DecompressionStream('gzip')).getReader();
  const parts: Blob[] = [];
  for (let bytes = 0; ; ) {
    const { value } = await reader.read().catch(damaged);
    if (!value) return new Blob(parts);
    bytes += value.length;
    if (bytes > limit) {
      await reader.cancel();
      throw new Error(`It inflates past the limit of ${limit / MiB} MiB.`);
    }
    parts.push(new Blob([value]));
  }
}

async function split(blob: Blob): Promise<Bundle> {
  const opening = new Uint8Array(await blob.slice(0, HEADER_BYTES).arrayBuffer());
  let offset = opening.indexOf('\n'.charCodeAt(0)) + 1;
  const header = (await new Response(opening.subarray(0, offset)).json().catch(damaged)) as Header | null;
  checkVersion(header?.version ?? damaged());
  if (!Array.isArray(header?.files)) damaged();
  const files = new Map(header.files.map(({ id, bytes }) => [id, blob.slice(offset, (offset += bytes))]));
  return offset === blob.size ? { ...header, files } : damaged();
}

export function toFile(bundle: Bundle): Promise<Blob> {
  return deflate(joined(withOnly(bundle, [...bundle.files].filter(([, file]) => !staysOnDisk(file)))));
}

export async function fromFile(file: Blob): Promise<Bundle> {
  return split(await inflate(file, FILE_INFLATED_BYTES));
}

/** By its first bytes, whatever it is called. */
export async function isWorkspace(file: Blob): Promise<boolean> {
  const reader = file.stream().pipeThrough(new DecompressionStream('gzip')).getReader();
  const opening = await reader.read().catch(() => undefined);
  reader.cancel().catch(() => undefined);
  return /^\{"version":\s*\d+,\s*"workspace":\s*\{/.test(new TextDecoder().decode(opening?.value?.subarray(0, 64)));
}

/** With only these of its files. The others keep their place, so that whoever opens it can supply them. */
function withOnly(bundle: Bundle, kept: [number, Blob][]): Bundle {
  const files = new Map(kept);
  const sources = bundle.workspace.sources.map((source) => {
    const file = bundle.files.get(source.id);
    return file && !files.has(source.id) ? { ...source, origin: { Missing: file.size } } : source;
  });
  return { ...bundle, workspace: { ...bundle.workspace, sources }, files };
}

async function packed(bundle: Bundle, characters: number): Promise<Blob | undefined> {
  const whole = joined(bundle);
  const deflated = whole.size <= LINK_INFLATED_BYTES ? await deflate(whole) : undefined;
  return deflated && (deflated.size * 4) / 3 <= characters ? deflated : undefined;
}

/** Takes along as many files as fit, the smallest first, and names the rest, each with its address if it has one. */
export async function toLink(bundle: Bundle): Promise<[text: string, leftBehind: [string, string?][]]> {
  const files = [...bundle.files].sort(([, one], [, other]) => one.size - other.size);
  let [taken, link] = [0, await packed(withOnly(bundle, []), Infinity)];
  if (!link) throw new Error('It is too large for a link.');
  for (let most = files.length; taken < most; ) {
    const count = Math.ceil((taken + most) / 2);
    const longer = await packed(withOnly(bundle, files.slice(0, count)), LINK_CHARACTERS);
    if (longer) [taken, link] = [count, longer];
    else most = count - 1;
  }
  const binary = Array.from(new Uint8Array(await link.arrayBuffer()), (byte) => String.fromCharCode(byte));
  const { sources } = withOnly(bundle, files.slice(0, taken)).workspace;
  return [
    btoa(binary.join('')).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', ''),
    sources.filter(({ origin }) => typeof origin === 'object' && 'Missing' in origin).map(({ label, options }) => [label, options.fetched_from ?? undefined]),
  ];
}

export async function fromLink(text: string): Promise<Bundle> {
  const base64 = text.replaceAll('-', '+').replaceAll('_', '/');
  const binary = await Promise.resolve(base64).then(atob).catch(damaged);
  const bytes = new Blob([Uint8Array.from(binary, (character) => character.charCodeAt(0))]);
  return split(await inflate(bytes, LINK_INFLATED_BYTES));
}
