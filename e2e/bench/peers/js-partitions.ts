// Hand-written for the top 3 of each partition, as js-heap.ts is for one top: each partition has a sorted top and a heap.

import { WINDOW_MS } from '../events.ts';
import { PARTITION_TOP, PARTITIONS, type Workload } from '../workloads.ts';
import { ringMask } from './js-heap.ts';
import type { Peer } from './peer.ts';

export function create({ events: { ts, uid, users, count: eventCount }, columns: { region } }: Workload): Peer {
  const [K, mask] = [PARTITION_TOP, ringMask(eventCount)];
  const [ringTime, ringSlot] = [new Float64Array(mask + 1), new Int32Array(mask + 1)];
  const slots = new Map<number, number>();
  const [count, uidOf, regionOf, place] = Array.from({ length: 4 }, () => new Int32Array(users));
  const orders = Array.from({ length: PARTITIONS }, (): number[] => []);
  let [head, tail] = [0, 0];

  const beats = (a: number, b: number) => count[a] > count[b] || (count[a] === count[b] && uidOf[a] < uidOf[b]);

  /** Moves a slot whose count has changed to its place, by way of the neighbours that `next` gives. */
  function move(slot: number, next: (order: number[], at: number, slot: number) => number) {
    const order = orders[regionOf[slot]];
    let at = place[slot];
    for (let to = next(order, at, slot); to >= 0; to = next(order, at, slot)) {
      place[(order[at] = order[to])] = at;
      at = to;
    }
    place[(order[at] = slot)] = at;
  }

  function above(order: number[], at: number, slot: number): number {
    const parent = at <= K ? at - 1 : K + ((at - K - 1) >> 1);
    return at > 0 && beats(slot, order[parent]) ? parent : -1;
  }

  function below(order: number[], at: number, slot: number): number {
    let child = at < K ? at + 1 : 2 * at - K + 1;
    if (at >= K && child + 1 < order.length && beats(order[child + 1], order[child])) child++;
    return child < order.length && beats(order[child], slot) ? child : -1;
  }

  return {
    push(start, end) {
      for (let i = start; i < end; i++) {
        const partition = region[i] as number;
        let slot = slots.get(partition * users + uid[i]);
        if (slot === undefined) {
          slots.set(partition * users + uid[i], (slot = slots.size));
          [uidOf[slot], regionOf[slot], place[slot]] = [uid[i], partition, orders[partition].push(slot) - 1];
        }
        ringTime[head] = ts[i];
        ringSlot[head] = slot;
        head = (head + 1) & mask;
        count[slot]++;
        move(slot, above);
      }
      for (const cutoff = ts[end - 1] - WINDOW_MS; ringTime[tail] <= cutoff; tail = (tail + 1) & mask) {
        count[ringSlot[tail]]--;
        move(ringSlot[tail], below);
      }
    },
    top(out) {
      let rows = 0;
      for (const order of orders) {
        for (let at = 0; at < K && at < order.length && count[order[at]] > 0; at++, rows++) {
          out[2 * rows] = uidOf[order[at]];
          out[2 * rows + 1] = count[order[at]];
        }
      }
      return rows;
    },
  };
}
