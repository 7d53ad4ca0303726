// The histories of the saved workspaces' feeds, in IndexedDB. docs/workspaces.md describes the format.

import { type DBSchema, type IDBPDatabase, openDB } from 'idb';
import type { FeedMessage, Stretch } from './generated/protocol';

/** A page takes more messages until it has so many, or so much text. */
const PAGE_MESSAGES = 200;
const PAGE_CHARACTERS = 32 << 10;

interface Schema extends DBSchema {
  /** By feed: the numbers of its first message and of the one after its last, and its preface. */
  feeds: { key: string; value: { first: number; end: number; preface: FeedMessage[] } };
  /** By feed and the number of the page's first message. */
  pages: { key: [string, number]; value: FeedMessage[] };
}

let database: Promise<IDBPDatabase<Schema>> | undefined;

async function begin<Mode extends IDBTransactionMode>(mode: Mode) {
  database ??= openDB<Schema>('podium-feeds', 1, {
    upgrade(created) {
      created.createObjectStore('feeds');
      created.createObjectStore('pages');
    },
  });
  const transaction = (await database).transaction(['feeds', 'pages'], mode);
  // A failure also rejects the request that caused it, and is reported from there.
  transaction.done.catch(() => undefined);
  return { feeds: transaction.objectStore('feeds'), pages: transaction.objectStore('pages'), transaction };
}

/** The pages of a feed that start before a message. */
function before(feed: string, end = Infinity): IDBKeyRange {
  return IDBKeyRange.bound([feed, -1], [feed, end], false, true);
}

export async function loadHistory(feed: string): Promise<Stretch | undefined> {
  const { feeds, pages } = await begin('readonly');
  const stored = await feeds.get(feed);
  if (!stored) return undefined;
  const { first, end, preface } = stored;
  const messages = (await pages.getAll(before(feed))).flat();
  return { first, from: first, preface, messages: messages.slice(messages.length - (end - first)) };
}

/** Writes a stretch only if it goes on from what is stored. Gives the new end; or else -1, or nothing if nothing is stored. */
export async function saveHistory(feed: string, { first, from, preface, messages }: Stretch): Promise<number | undefined> {
  const { feeds, pages, transaction } = await begin('readwrite');
  const stored = await feeds.get(feed);
  if (from !== (stored?.end ?? first)) return stored ? -1 : undefined;
  try {
    const last = await pages.openCursor(before(feed), 'prev');
    const hasRoom = last && last.value.length < PAGE_MESSAGES && characters(last.value) < PAGE_CHARACTERS;
    await (hasRoom ? pages.put([...last.value, ...messages], last.key) : pages.put(messages, [feed, from]));
    const firstNeeded = first > (stored?.first ?? first) && (await pages.openKeyCursor(before(feed, first + 1), 'prev'));
    if (firstNeeded) await pages.delete(before(feed, firstNeeded.key[1]));
    const end = from + messages.length;
    await Promise.all([feeds.put({ first, end, preface }, feed), transaction.done]);
    return end;
  } catch (error) {
    throw explained(error, transaction);
  }
}

/** The error of a write, in words for a person if the store is full. */
export function explained(error: unknown, transaction: { error: DOMException | null }): unknown {
  const isFull = [error, transaction.error].some((cause) => (cause as Error | null)?.name === 'QuotaExceededError');
  return isFull ? new Error('The browser’s storage is full.') : error;
}

export async function dropHistories(sources: number[]): Promise<void> {
  if (sources.length === 0) return;
  const { feeds, pages, transaction } = await begin('readwrite');
  const dropped = (await feeds.getAllKeys()).filter((feed) => sources.includes(parseInt(feed)));
  await Promise.all([...dropped.flatMap((feed) => [feeds.delete(feed), pages.delete(before(feed))]), transaction.done]);
}

function characters(messages: FeedMessage[]): number {
  return messages.reduce((sum, { text }) => sum + text.length, 0);
}
