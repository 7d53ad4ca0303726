// The top paths of an access log on the command line, beside native DuckDB and GoAccess. A wrong answer is a failure.
//
//   tsx access-log.ts [LINES]

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, statSync, writeFileSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DuckDBInstance } from '@duckdb/node-api';
import { accessLog } from '../support/access-log.ts';
import { median } from './statistics.ts';

const PODIUM = process.env.PODIUM ?? fileURLToPath(new URL('../../target/release/podium', import.meta.url));
const ROUNDS = Number(process.env.ROUNDS ?? 5);
const LINES = Number(process.argv[2] ?? 2_000_000);
/** The panels of GoAccess that the job does not need. */
const PANELS = `VISITORS REQUESTS_STATIC NOT_FOUND HOSTS OS BROWSERS VISIT_TIMES VIRTUAL_HOSTS REFERRERS REFERRING_SITES KEYPHRASES
  STATUS_CODES REMOTE_USER CACHE_STATUS GEO_LOCATION MIME_TYPE TLS_TYPE`.split(/\s+/);

type Top = [string, number][];

interface Runner {
  name: string;
  threads: number;
  run: () => Promise<Top> | Top;
  expected: Top;
}

function topOf(counts: Map<string, number>): Top {
  return [...counts].sort(([a, m], [b, n]) => n - m || (a < b ? -1 : 1)).slice(0, 10);
}

/** Gives the top paths, and those of the requests that were found, which is what GoAccess lists. */
function writeLog(path: string): [Top, Top] {
  const [file, all, found] = [openSync(path, 'w'), new Map<string, number>(), new Map<string, number>()];
  let piece = '';
  for (const [{ status }, line] of accessLog(LINES)) {
    const requested = line.split(' ')[6];
    for (const counts of status === 404 ? [all] : [all, found]) counts.set(requested, (counts.get(requested) ?? 0) + 1);
    piece += line;
    if (piece.length < 1 << 22) continue;
    writeSync(file, piece);
    piece = '';
  }
  writeSync(file, piece);
  closeSync(file);
  return [topOf(all), topOf(found)];
}

/** The command may use only so many cores. */
function output(cores: number, command: string[]): string {
  const { status, stdout, stderr } = spawnSync('taskset', ['--cpu-list', `0-${cores - 1}`, ...command], { encoding: 'utf8' });
  assert.equal(status, 0, stderr);
  return stdout;
}

function podium(program: string, log: string, threads: number): Top {
  const lines = output(threads, [PODIUM, 'run', program, '--input', `log=${log}`, '--format', 'jsonl']).trim().split('\n');
  return lines.map((line) => Object.values(JSON.parse(line) as object) as Top[0]);
}

/** It is told the layout, and reads the log as cells between spaces, which is far faster than a regular expression. */
async function duckDb(log: string, threads: number): Promise<() => Promise<Top>> {
  const connection = await (await DuckDBInstance.create(':memory:', { threads: String(threads) })).connect();
  const columns = 'host ident name day zone request status bytes referer agent'.split(' ').map((name) => `${name}: 'VARCHAR'`);
  const query = `SELECT split_part(request, ' ', 2) AS path, count(*)::INTEGER AS n
    FROM read_csv($1, delim = ' ', quote = '"', header = false, auto_detect = false, columns = {${columns.join()}})
    GROUP BY path ORDER BY n DESC, path LIMIT 10`;
  return async () => (await connection.runAndReadAll(query, [log])).getRows() as Top;
}

function goAccess(log: string, report: string): Top {
  const settings = ['--no-global-config', '--no-progress', '--log-format=COMBINED', '--http-protocol=no', '--http-method=no', '--max-items=10'];
  output(1, ['goaccess', log, ...settings, ...PANELS.map((panel) => `--ignore-panel=${panel}`), '--output', report]);
  const { requests } = JSON.parse(readFileSync(report, 'utf8')) as { requests: { data: { data: string; hits: { count: number } }[] } };
  return requests.data.map(({ data, hits }) => [data, hits.count]);
}

const folder = mkdtempSync(join(tmpdir(), 'podium-access-'));
try {
  const [log, program, report] = ['access.log', 'paths.sql', 'report.json'].map((name) => join(folder, name));
  const [expected, found] = writeLog(log);
  writeFileSync(program, 'SELECT path, count(*) AS n FROM log GROUP BY path ORDER BY n DESC LIMIT 10;');
  const runners: Runner[] = [
    { name: 'DuckDB', threads: 1, run: await duckDb(log, 1), expected },
    { name: 'DuckDB', threads: 2, run: await duckDb(log, 2), expected },
    ...[1, 2].map((threads) => ({ name: 'Podium', threads, run: () => podium(program, log, threads), expected })),
    { name: 'GoAccess', threads: 1, run: () => goAccess(log, report), expected: found },
  ];
  const seconds = runners.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, runner] of runners.entries()) {
      const start = performance.now();
      const top = await runner.run();
      seconds[index].push((performance.now() - start) / 1000);
      assert.deepEqual(top, runner.expected, runner.name);
    }
  }
  const [medians, megabytes] = [seconds.map(median), statSync(log).size / 1e6];
  console.log(`${LINES.toLocaleString('en')} lines, ${megabytes.toFixed(0)} MB. The target is 1 for Podium.\n`);
  console.log('| engine | threads | seconds | MB/s | against DuckDB on one thread |\n| --- | ---: | ---: | ---: | ---: |');
  for (const [index, { name, threads }] of runners.entries()) {
    const took = medians[index];
    console.log(`| ${name} | ${threads} | ${took.toFixed(2)} | ${(megabytes / took).toFixed(0)} | ${(medians[0] / took).toFixed(2)} |`);
  }
} finally {
  rmSync(folder, { recursive: true });
}
