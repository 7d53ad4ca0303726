// The page in Chromium: what a first visit downloads, and how smooth it stays at a million events a second.

import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { type Page, chromium, expect } from '@playwright/test';
import { serveSite } from '../../scripts/site.ts';
import { chromiumOptions } from '../support/chromium.ts';
import { button, leaderboard, pick, rowsOf, setProgram, visit } from '../support/podium.ts';
import { generate, toCsv } from './events.ts';
import { watchFrames } from './frames.ts';
import { quantile } from './statistics.ts';
import { counting, rightAnswer } from './workloads.ts';

/** So that two hours a second, a speed that the page offers, is a million events a second. */
const MEAN_GAP_MS = 7;
const patiently = expect.configure({ timeout: 180_000 });

/** The editor is in the chunks that are loaded on demand. The examples' data is inside the worker, and so is counted. */
function reportDownload(files: Set<string>): void {
  const counted = [...files].filter((file) => !file.startsWith('editor'));
  const sizes = counted.map((file) => ({ file, kb: Math.round(gzipSync(readFileSync(join('dist', file)), { level: 9 }).length / 1000) }));
  const large = sizes.filter(({ kb }) => kb > 20).map(({ file, kb }) => `${file} ${kb} kB`);
  console.log(`| first visit, gzipped, without the editor | ${sizes.reduce((sum, { kb }) => sum + kb, 0)} kB (${large.join(', ')}) | 1,000 kB |`);
}

async function reportSmoothness(page: Page, folder: string): Promise<void> {
  const events = generate({ count: 10_000_000, meanGapMs: MEAN_GAP_MS });
  writeFileSync(join(folder, 'events.csv'), toCsv(events));
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), button(page, 'Open file').click()]);
  await chooser.setFiles(join(folder, 'events.csv'));
  await patiently(page.getByRole('region', { name: 'Data' })).toContainText('10,000,000 rows');
  await setProgram(page, 'SELECT uid, count(*) AS n FROM events KEEP 2 HOURS GROUP BY uid ORDER BY n DESC LIMIT 10;');
  const shown = async () => (await rowsOf(leaderboard(page))).flatMap((row) => row.replaceAll(',', '').split(' ').slice(1).map(Number));
  await patiently.poll(shown).toEqual(rightAnswer(counting(events), events.count));
  await pick(page, 'Speed', '2 hours/s');
  await button(page, 'Restart').click();
  await button(page, 'Play').click();
  await button(page, 'Pause').waitFor();
  const { gaps, tasks, speed } = await watchFrames(page);
  assert(gaps.length > 0, 'no frame was drawn');
  console.log(`| events replayed a second | ${(speed / MEAN_GAP_MS / 1000).toFixed(1)} million | 1 million |`);
  console.log(`| main-thread tasks over 50 ms | ${tasks.length} | 0 |`);
  console.log(`| the 95th percentile of ${gaps.length} frames | ${quantile(gaps, 0.95).toFixed(1)} ms | 20 ms |`);
}

process.chdir(join(import.meta.dirname, '../..'));
const [site, browser, folder] = [await serveSite('/'), await chromium.launch(chromiumOptions), mkdtempSync(join(tmpdir(), 'podium-page-'))];
try {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
  const files = new Set<string>();
  context.on('request', (request) => request.url().startsWith(site.address) && files.add(request.url().slice(site.address.length) || 'index.html'));
  const page = await context.newPage();
  await visit(page, site.address);
  await button(page, 'Pause').waitFor();
  console.log('| measure | result | target |\n| --- | ---: | ---: |');
  reportDownload(files);
  await reportSmoothness(page, folder);
} finally {
  await browser.close();
  site.close();
  rmSync(folder, { recursive: true });
}
