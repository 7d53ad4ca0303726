// The headline job, and the variations on it where a clever top-N breaks. Each has a brute-force answer.

import { readFileSync } from 'node:fs';
import { trimmedTop } from './flex-model.ts';
import { seededRandom } from '../support/seeded-random.ts';
import { type Events, generate, inWindow } from './events.ts';

export type Key = number | string;
type Columns = Record<string, Int32Array | Float64Array | string[]>;

export interface Workload {
  events: Events;
  program: string;
  /** It has the columns `n` and `who`, unless that is named here. */
  output: string;
  who?: string;
  columns: Columns;
  /** Inputs that are loaded first. */
  tables?: Record<string, Columns>;
  /** The right answer for the events with these indices: who, n, who, n and so on. */
  answer(present: number[]): Key[];
}

export const TOP = 10;
export const PARTITIONS = 1000;
export const PARTITION_TOP = 3;
const TEAMS = 5000;

function ranked(present: number[], who: (index: number) => Key, amount: (index: number) => number = () => 1) {
  const totals = new Map<Key, number>();
  for (const index of present) totals.set(who(index), (totals.get(who(index)) ?? 0) + amount(index));
  return [...totals].sort(([a, m], [b, n]) => n - m || (a < b ? -1 : 1));
}

function program(schema: string, query: string): string {
  return `CREATE INPUT STREAM events SCHEMA (${schema}); CREATE OUTPUT WINDOW leaders AS ${query};`;
}

export function counting(events: Events, limit = TOP, keys: Int32Array | string[] = events.uid): Workload {
  const query = `SELECT uid AS who, count(*) AS n FROM events KEEP 2 HOURS GROUP BY uid ORDER BY n DESC LIMIT ${limit}`;
  return {
    events,
    program: program(`uid ${Array.isArray(keys) ? 'string' : 'long'}`, query),
    output: 'leaders',
    columns: { uid: keys },
    answer: (present) => ranked(present, (index) => keys[index]).slice(0, limit).flat(),
  };
}

/** The headline job's events under another question. `answer` gets every user's count, the greatest first. */
function asking(query: string, answer: (counts: [Key, number][]) => Key[][]): Workload {
  const headline = counting(generate());
  return {
    ...headline,
    program: program('uid long', query),
    answer: (present) => answer(ranked(present, (index) => headline.events.uid[index])).flat(),
  };
}

const COUNTS = 'count(*) AS n FROM events KEEP 2 HOURS GROUP BY uid';
const sumOf = (counts: [Key, number][]) => counts.reduce((sum, [, n]) => sum + n, 0);

function userNames({ users, uid }: Events): string[] {
  const names = Array.from({ length: users }, (_, user) => `user-${user}`);
  return Array.from(uid, (user) => names[user]);
}

export const workloads = {
  headline: () => counting(generate()),
  /** About 50 events in the window: ties and vanishing users in every batch. */
  ties: () => counting(generate({ count: 2100, users: 120, skew: 0, meanGapMs: 144_000 })),
  'ten times larger': () => counting(generate({ count: 6_000_000, users: 1_000_000, meanGapMs: 3.5 })),
  'uniform keys': () => counting(generate({ skew: 0 })),
  'string keys'() {
    const events = generate();
    return counting(events, TOP, userNames(events));
  },
  'all keys unique and rising'() {
    const events = generate();
    return counting({ ...events, uid: events.uid.map((_, index) => index) });
  },
  'float sum'() {
    const [events, random] = [generate(), seededRandom(2)];
    const amount = Float64Array.from(events.ts, () => Math.ceil(random() * 10_000) / 100);
    // Every amount is a whole number of these units, so integer sums are exact, and Number() rounds once.
    const UNIT = 2 ** -60;
    const answer = (present: number[]) => {
      const totals = new Map<number, bigint>();
      for (const i of present) totals.set(events.uid[i], (totals.get(events.uid[i]) ?? 0n) + BigInt(amount[i] / UNIT));
      return ranked([...totals.keys()], (uid) => uid, (uid) => Number(totals.get(uid)) * UNIT).slice(0, TOP).flat();
    };
    const query = `SELECT uid AS who, sum(amount) AS n FROM events KEEP 2 HOURS GROUP BY uid ORDER BY n DESC LIMIT ${TOP}`;
    return { events, program: program('uid long, amount float', query), output: 'leaders', columns: { uid: events.uid, amount }, answer };
  },
  'top 3 in each of 1,000 partitions'() {
    const events = generate();
    const query = `SELECT region, uid AS who, count(*) AS n FROM events KEEP 2 HOURS GROUP BY region, uid
      QUALIFY row_number() OVER (PARTITION BY region ORDER BY n DESC) <= ${PARTITION_TOP} ORDER BY region, n DESC`;
    const answer = (present: number[]) => {
      const regions = Array.from({ length: PARTITIONS }, (): Key[][] => []);
      for (const row of ranked(present, (index) => events.uid[index])) regions[Number(row[0]) % PARTITIONS].push(row);
      return regions.flatMap((rows) => rows.slice(0, PARTITION_TOP).flat());
    };
    const columns = { region: events.uid.map((uid) => uid % PARTITIONS), uid: events.uid };
    return { events, program: program('region long, uid long', query), output: 'leaders', columns, answer };
  },
  'lookup join'() {
    const events = generate();
    const uid = Int32Array.from({ length: events.users }, (_, index) => index);
    return {
      events,
      program: `CREATE INPUT WINDOW members SCHEMA (uid long, team long) PRIMARY KEY (uid);
        ${program('uid long', `SELECT team AS who, count(*) AS n FROM events KEEP 2 HOURS
          JOIN members ON events.uid = members.uid GROUP BY team ORDER BY n DESC LIMIT ${TOP}`)}`,
      output: 'leaders',
      columns: { uid: events.uid },
      tables: { members: { uid, team: uid.map((member) => member % TEAMS) } },
      answer: (present) => ranked(present, (index) => events.uid[index] % TEAMS).slice(0, TOP).flat(),
    };
  },
  '5% late events'() {
    const [events, random] = [generate(), seededRandom(3)];
    const MOST_LATE_MS = 600_000;
    return counting({ ...events, ts: events.ts.map((time) => (random() < 0.05 ? time - Math.ceil(random() * MOST_LATE_MS) : time)) });
  },
  // Here and below, `n` is the value that the question adds, so that it is what is checked.
  'top 10 with row_number()': () =>
    asking(
      `SELECT uid AS who, row_number() OVER (ORDER BY count(*) DESC) AS n, count(*) AS events
       FROM events KEEP 2 HOURS GROUP BY uid ORDER BY events DESC LIMIT ${TOP}`,
      (counts) => counts.slice(0, TOP).map(([who], place) => [who, place + 1]),
    ),

  'top 10 with each one’s share': () =>
    asking(
      `SELECT uid AS who, count(*) / sum(count(*)) OVER () AS n, count(*) AS events
       FROM events KEEP 2 HOURS GROUP BY uid ORDER BY events DESC LIMIT ${TOP}`,
      (counts) => counts.slice(0, TOP).map(([who, n]) => [who, n / sumOf(counts)]),
    ),

  'keys above the average': () =>
    asking(
      `WITH counts AS (SELECT uid AS who, ${COUNTS}) SELECT * FROM counts WHERE n > (SELECT avg(n) FROM counts) ORDER BY n DESC`,
      (counts, average = sumOf(counts) / counts.length) => counts.filter(([, n]) => n > average),
    ),

  'IN 3,000 constants'() {
    const listed = new Set(Array.from({ length: 3000 }, (_, index) => index * 33));
    return asking(
      `SELECT uid AS who, ${COUNTS.replace('GROUP', `WHERE uid IN (${[...listed].join()}) GROUP`)} ORDER BY n DESC LIMIT ${TOP}`,
      (counts) => counts.filter(([who]) => listed.has(Number(who))).slice(0, TOP),
    );
  },

  'N = 1,000': () => counting(generate(), 1000),
  'sorted Flex'() {
    const events = generate();
    const user = userNames(events);
    const example = readFileSync(new URL('../../examples/flex-sorted.sql', import.meta.url), 'utf8');
    return {
      events,
      program: `CREATE INPUT STREAM events SCHEMA (user string); ${example}`,
      output: 'sorted',
      who: 'user',
      columns: { user },
      answer: (present) => trimmedTop(events.ts, user, present[present.length - 1] + 1, TOP).flat(),
    };
  },
} satisfies Record<string, () => Workload>;

export type WorkloadName = keyof typeof workloads;

export function rightAnswer(workload: Workload, end: number): Key[] {
  return workload.answer(inWindow(workload.events, end));
}
