// Podium's package beside its peers. Every round takes each measurement once, so a slow spell hits all alike.

import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { barChart } from './chart.ts';
import { median } from './statistics.ts';
import type { WorkloadName } from './workloads.ts';

const ROUNDS = Number(process.env.ROUNDS ?? 3);
/** Each with its fastest variant at batch 1,000 and at batch 1. */
const PEERS = [
  ['Podium', 'podium'],
  ['hand-written heap, any keys', 'js-heap'],
  ['hand-written, dense keys only', 'js-threshold'],
  ['DuckDB-Wasm', 'duckdb', 'arrow', 'sql'],
  ['db-ivm', 'db-ivm'],
  ['Perspective', 'perspective', 'arrow', 'json'],
];
/** Each with the least share of the hand-written heap's headline rate that it should reach. */
const VARIATIONS: [WorkloadName, number][] = [
  ['uniform keys', 0.4],
  ['all keys unique and rising', 0.15],
  ['float sum', 0.4],
  ['lookup join', 0.4],
  ['5% late events', 0.4],
  ['N = 1,000', 0.4],
];

/** Each should take at most three times as long as the headline job. */
const NEIGHBOURS: WorkloadName[] = ['top 10 with row_number()', 'top 10 with each one’s share', 'keys above the average', 'IN 3,000 constants'];
const PARTITIONED = 'top 3 in each of 1,000 partitions';

const measurements = new Map<string, { args: string[]; samples: number[] }>();

/** Asks for a measurement, and gives a way to read its median once it has been taken. */
function ask(...args: string[]): () => number {
  const { samples } = measurements.get(args.join()) ?? { samples: [] };
  measurements.set(args.join(), { args, samples });
  return () => median(samples);
}

function stream(peer: string, workload: WorkloadName, batch: number): () => number {
  const [, , large = '', small = ''] = PEERS.find(([, module]) => module === peer) ?? [];
  return ask('stream', peer, batch > 1 ? large : small, workload, String(batch));
}

const headline = PEERS.map(([name, peer]) => ({ name, rates: [1000, 1].map((batch) => stream(peer, 'headline', batch)) }));
const [podium, heap, ivm] = [stream('podium', 'headline', 1000), stream('js-heap', 'headline', 1000), stream('db-ivm', 'headline', 1)];
const comparisons: [string, () => number, string, () => number, number][] = [
  ['headline job', podium, 'the heap', heap, 3],
  ['headline job', podium, 'DuckDB-Wasm', stream('duckdb', 'headline', 1000), 20],
  ['headline job, batch 1', stream('podium', 'headline', 1), 'db-ivm', ivm, 15],
  ['headline job, batch 1', stream('podium', 'headline', 1), 'the heap, batch 1', stream('js-heap', 'headline', 1), 0.33],
  ['string keys', stream('podium', 'string keys', 1000), 'the heap, same job', stream('js-heap', 'string keys', 1000), 1],
  [PARTITIONED, stream('podium', PARTITIONED, 1000), 'heaps, same job', stream('js-partitions', PARTITIONED, 1000), 1],
  ...NEIGHBOURS.map((name): (typeof comparisons)[0] => [name, stream('podium', name, 1000), 'the headline job', podium, 0.33]),
  ...VARIATIONS.map(([name, target]): (typeof comparisons)[0] => [name, stream('podium', name, 1000), 'the heap', heap, target]),
  ['ten times the window and keys', stream('podium', 'ten times larger', 1000), 'the heap, same job', stream('js-heap', 'ten times larger', 1000), 1],
  ['sorted Flex example, batch 1', stream('podium', 'sorted Flex', 1), 'db-ivm', ivm, 5],
  ['CSV with inferred types, in MB/s', ask('csv', 'podium'), 'DuckDB-Wasm', ask('csv', 'duckdb'), 1],
];
const bytesPerEvent = ask('memory');

for (let round = 1; round <= ROUNDS; round++) {
  for (const { args, samples } of measurements.values()) {
    samples.push(Number(execFileSync(process.execPath, [...process.execArgv, 'measure.ts', ...args], { cwd: import.meta.dirname })));
    console.error(`round ${round}: ${args.join(' ')}: ${Math.round(samples[round - 1])}`);
  }
}

const figure = (value: number) => value.toLocaleString('en', { maximumSignificantDigits: value < 10 ? 3 : 2 });
console.log('| engine | events/s, batch 1,000 | events/s, batch 1 |\n| --- | ---: | ---: |');
for (const { name, rates } of headline) console.log(`| ${name} | ${rates.map((rate) => figure(rate())).join(' | ')} |`);
console.log('\n| job | Podium | against | ratio | target | met |\n| --- | ---: | --- | ---: | ---: | --- |');
for (const [job, ours, peer, theirs, target] of comparisons) {
  const ratio = ours() / theirs();
  console.log(`| ${job} | ${figure(ours())} | ${peer} | ${figure(ratio)} | ${target} | ${ratio >= target ? 'yes' : '**no**'} |`);
}
console.log(`\nMemory: ${bytesPerEvent().toFixed(0)} bytes for each event in the window. The target is 48 or less.`);

const bars = headline.map(({ name, rates }): [string, number] => [name, rates[0]()]).sort((a, b) => b[1] - a[1]);
const chart = barChart('Events a second on the headline job, batch 1,000 (log scale)', bars);
writeFileSync(new URL('../../docs/performance.svg', import.meta.url), chart);
