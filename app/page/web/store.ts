// The saved workspaces, in IndexedDB. Each change is one transaction, so that no tab can read or leave half of one.
// docs/workspaces.md describes the layout.

import { type IDBPDatabase, type IDBPObjectStore, openDB } from 'idb';
import { checkVersion, defaultName, staysOnDisk, type StoredRecord } from './bundle';
import { dropHistories, explained } from './feed-store';
import { newWork, sourceIds, type Step, type Work } from './work';

const STORE = 'workspace';
/** Where format 1 has its only workspace. Its files are under their bare ids. */
const FORMAT_1_KEY = 'current';
/** Unchanged examples are kept only for an undo to return to. */
const MOST_EXAMPLES = 5;

/** A workspace, with its steps and its files by id. */
export interface Entry extends Omit<Work, 'past' | 'future' | 'files'> {
  past: number[];
  future: number[];
  sources: number[];
  bytes: number;
}

type Writable = IDBPObjectStore<unknown, [typeof STORE], typeof STORE, 'readwrite'>;

let database: Promise<IDBPDatabase> | undefined;

async function begin<Mode extends IDBTransactionMode>(mode: Mode) {
  database ??= openDB('podium', undefined, { upgrade: (created) => created.createObjectStore(STORE) });
  const transaction = (await database).transaction(STORE, mode);
  // A failure also rejects the request that caused it, and is reported from there.
  transaction.done.catch(() => undefined);
  return transaction;
}

async function change<Outcome>(write: (store: Writable) => Promise<Outcome>): Promise<Outcome> {
  const transaction = await begin('readwrite');
  try {
    return (await Promise.all([write(transaction.store), transaction.done]))[0];
  } catch (error) {
    throw explained(error, transaction);
  }
}

/** The keys that start with these parts and go on with a number. */
function under(...parts: (string | number)[]): IDBKeyRange {
  return IDBKeyRange.bound([...parts, 0], [...parts, Infinity]);
}

/** The most recently used first. */
async function entriesIn(store: Pick<Writable, 'getAll'>): Promise<Entry[]> {
  return ((await store.getAll(under('workspace'))) as Entry[]).sort((one, other) => other.used - one.used);
}

export async function entries(): Promise<Entry[]> {
  return entriesIn((await begin('readonly')).store);
}

export function entryOf({ past, future, files, ...rest }: Work): Entry {
  const ids = (steps: Step[]) => steps.map(({ id }) => id);
  const bytes = [...files.values()].reduce((sum, file) => sum + (staysOnDisk(file) ? 0 : file.size), 0);
  return { ...rest, past: ids(past), future: ids(future), sources: sourceIds({ past, future, ...rest }), bytes };
}

export async function load(id: number): Promise<Work | undefined> {
  const { store } = await begin('readonly');
  const entry = (await store.get(['workspace', id])) as Entry | undefined;
  if (!entry) return undefined;
  checkVersion(entry.present.version);
  const steps = (ids: number[]) => Promise.all(ids.map((step) => store.get(['step', id, step]) as Promise<Step>));
  const files = new Map<number, Blob>();
  for (const source of entry.sources) {
    const file = (await store.get(['file', source])) as Blob | undefined;
    if (file) files.set(source, file);
  }
  return { ...entry, past: await steps(entry.past), future: await steps(entry.future), files };
}

/**
 * Gives the new revision. Gives nothing, and writes nothing, if another tab has edited the workspace meanwhile, or has
 * deleted it and this is no edit.
 */
export async function save(work: Work, isEdit: boolean): Promise<number | undefined> {
  const entry = { ...entryOf(work), revision: work.revision + Number(isEdit) };
  const dropped = await change(async (store) => {
    const stored = (await store.get(['workspace', work.id])) as Entry | undefined;
    if (stored ? stored.revision !== work.revision : !isEdit) return undefined;
    const had = new Set(stored ? [...stored.past, ...stored.future] : []);
    for (const step of [...work.past, ...work.future]) {
      if (!had.delete(step.id)) await store.put(step, ['step', work.id, step.id]);
    }
    for (const step of had) await store.delete(['step', work.id, step]);
    for (const [source, file] of work.files) {
      const isNew = !stored?.sources.includes(source) && entry.sources.includes(source) && !staysOnDisk(file);
      if (isNew && !(await store.getKey(['file', source]))) await store.put(file, ['file', source]);
    }
    await store.put(entry, ['workspace', work.id]);
    const stale = stored ? [] : (await entriesIn(store)).filter(({ isOwn }) => !isOwn).slice(MOST_EXAMPLES);
    return erase(store, stale, stored?.sources.filter((source) => !entry.sources.includes(source)));
  });
  if (!dropped) return undefined;
  await dropHistories(dropped);
  return entry.revision;
}

export async function remove(id: number): Promise<void> {
  await dropHistories(await change(async (store) => erase(store, (await entriesIn(store)).filter((it) => it.id === id))));
}

/** Deletes these workspaces, and those of their sources and of `unused` that no other has. Gives those sources. */
async function erase(store: Writable, erased: Entry[], unused: number[] = []): Promise<number[]> {
  for (const { id } of erased) await Promise.all([store.delete(['workspace', id]), store.delete(under('step', id))]);
  const candidates = [...unused, ...erased.flatMap(({ sources }) => sources)];
  const needed = new Set(candidates.length > 0 ? (await entriesIn(store)).flatMap(({ sources }) => sources) : []);
  const dropped = candidates.filter((source) => !needed.has(source));
  for (const source of dropped) await store.delete(['file', source]);
  return dropped;
}

/** Moves the workspace of format 1 into the list, and gives its id. What cannot be read stays where it is. */
export function migrate(): Promise<number | undefined> {
  return change(async (store) => {
    const present = (await store.get(FORMAT_1_KEY)) as StoredRecord | undefined;
    if (!present) return undefined;
    checkVersion(present.version);
    const work = newWork({ ...present, files: new Map() }, defaultName(present.workspace), true);
    for (const { id } of present.workspace.sources) {
      const file = (await store.get(id)) as Blob | undefined;
      if (file) work.files.set(id, file);
    }
    for (const [id, file] of work.files) await Promise.all([store.put(file, ['file', id]), store.delete(id)]);
    await Promise.all([store.put(entryOf(work), ['workspace', work.id]), store.delete(FORMAT_1_KEY)]);
    return work.id;
  });
}
