// Hand-written for this one query, O(log n) on any keys: a ring buffer, a sorted top, and an indexed heap of the rest.

import { WINDOW_MS } from '../events.ts';
import { type Key, TOP, type Workload } from '../workloads.ts';
import type { Peer } from './peer.ts';

/** A power of two, less one, that is more than the events ever in the window. */
export function ringMask(eventCount: number): number {
  return 2 ** Math.ceil(Math.log2(Math.max(eventCount / 2, 4096))) - 1;
}

export function create({ events: { ts, users, count: eventCount }, columns: { uid } }: Workload): Peer {
  const [K, window, mask] = [TOP, WINDOW_MS, ringMask(eventCount)];
  const ringTime = new Float64Array(mask + 1);
  const ringSlot = new Int32Array(mask + 1);
  const slots = new Map<Key, number>();
  const count = new Int32Array(users);
  const uidOf: Record<number, Key> = Array.isArray(uid) ? new Array<string>(users).fill('') : new Int32Array(users);
  // The first K of `order` are sorted, and the others are the heap.
  const order = new Int32Array(users);
  const place = new Int32Array(users).fill(-1);
  let [head, tail, size] = [0, 0, 0];
  const beats = (a: number, b: number) => count[a] > count[b] || (count[a] === count[b] && uidOf[a] < uidOf[b]);

  function rise(slot: number) {
    let at = place[slot];
    while (at > 0) {
      const parent = at <= K ? at - 1 : K + ((at - K - 1) >> 1);
      const other = order[parent];
      if (!beats(slot, other)) break;
      order[at] = other;
      place[other] = at;
      at = parent;
    }
    order[at] = slot;
    place[slot] = at;
  }

  function sink(slot: number) {
    let at = place[slot];
    for (;;) {
      let child = at < K ? at + 1 : 2 * at - K + 1;
      if (child >= size) break;
      if (at >= K && child + 1 < size && beats(order[child + 1], order[child])) child++;
      const other = order[child];
      if (!beats(other, slot)) break;
      order[at] = other;
      place[other] = at;
      at = child;
    }
    order[at] = slot;
    place[slot] = at;
  }

  return {
    push(start, end) {
      for (let i = start; i < end; i++) {
        let slot = slots.get(uid[i]);
        if (slot === undefined) slots.set(uid[i], (slot = slots.size));
        if (place[slot] < 0) {
          place[slot] = size++;
          uidOf[slot] = uid[i];
        }
        ringTime[head] = ts[i];
        ringSlot[head] = slot;
        head = (head + 1) & mask;
        count[slot]++;
        rise(slot);
      }
      for (const cutoff = ts[end - 1] - window; ringTime[tail] <= cutoff; tail = (tail + 1) & mask) {
        count[ringSlot[tail]]--;
        sink(ringSlot[tail]);
      }
    },
    top(out) {
      let rows = 0;
      for (; rows < K && rows < size && count[order[rows]] > 0; rows++) {
        out[2 * rows] = uidOf[order[rows]];
        out[2 * rows + 1] = count[order[rows]];
      }
      return rows;
    },
  };
}
