// Splits the worker's WebAssembly in two: the functions that a first visit calls, and the rest. web/engine-parts.ts
// joins them again.
//
//   tsx scripts/split-engine.ts SITE

import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { rehearse } from './rehearsal';

const FEATURES = ['bulk-memory', 'nontrapping-float-to-int', 'simd', 'reference-types', 'multivalue'].map((name) => `--enable-${name}`);

const [site] = process.argv.slice(2);
const work = mkdtempSync(join(tmpdir(), 'podium-split-'));
const [instrumented, profile, rest] = ['instrumented', 'profile', 'rest'].map((name) => join(work, name));
const split = (...options: string[]) => execFileSync('wasm-split', [join(site, 'podium-worker_bg.wasm'), ...FEATURES, ...options], { stdio: 'inherit' });

try {
  split('--instrument', '-o', instrumented);
  writeFileSync(profile, await rehearse(readFileSync(join(site, 'podium-worker.js'), 'utf8'), readFileSync(instrumented)));
  split('--profile', profile, '-o1', join(site, 'engine-first.wasm'), '-o2', rest);
  // The halves of two builds would fit each other and compute nonsense, so this one's name tells its build.
  const bytes = readFileSync(rest);
  const hash = createHash('sha256').update(readFileSync(join(site, 'engine-first.wasm'))).update(bytes).digest('hex');
  writeFileSync(join(site, `engine-rest-${hash.slice(0, 12)}.wasm`), bytes);
} finally {
  rmSync(work, { recursive: true });
}
// The rehearsed worker would tick on.
process.exit();
