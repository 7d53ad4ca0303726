// A log that is larger than memory, in Chromium: how long it takes to load and to seek in, and the memory that it takes.
//
//   tsx history.ts [LINES]

import { closeSync, mkdtempSync, openSync, rmSync, statSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Page, chromium, expect } from '@playwright/test';
import { serveSite } from '../../scripts/site.ts';
import { FIRST_REQUEST, HOUR, accessLog, top } from '../support/access-log.ts';
import { chromiumOptions } from '../support/chromium.ts';
import { onTimeline } from '../support/clicks.ts';
import { button, leaderboard, rowsOf, visit } from '../support/podium.ts';
import { watchFrames } from './frames.ts';
import { median } from './statistics.ts';

const LINES = Number(process.argv[2] ?? 29_000_000);
const SEEKS = [0.5, 0.1, 0.9, 0.3, 0.7];
const patiently = expect.configure({ timeout: 1_800_000 });

/** Gives the requests for each route in each second. Neighbours change places, as a server's lines do, so the log needs sorting. */
function writeLog(path: string): Map<string, Uint32Array> {
  const [file, counts] = [openSync(path, 'w'), new Map<string, Uint32Array>()];
  let lines: string[] = [];
  for (const [{ route, time }, line] of accessLog(LINES)) {
    const own = counts.get(route) ?? new Uint32Array(86_400);
    own[(time - FIRST_REQUEST) / 1000]++;
    counts.set(route, own);
    lines.splice(lines.length - (lines.length % 2), 0, line);
    if (lines.length < 20_000) continue;
    writeSync(file, lines.join(''));
    lines = [];
  }
  writeSync(file, lines.join(''));
  closeSync(file);
  return counts;
}

async function expectRightBoard(page: Page, counts: Map<string, Uint32Array>): Promise<void> {
  await expect(async () => {
    const now = Number(await page.getByRole('slider', { name: 'Timeline' }).getAttribute('aria-valuenow'));
    const [first, end] = [now - HOUR, now].map((time) => Math.max(0, Math.floor((time - FIRST_REQUEST) / 1000) + 1));
    const right = top([...counts].map(([route, own]) => [route, own.subarray(first, end).reduce((sum, n) => sum + n, 0)]));
    expect(await rowsOf(leaderboard(page).first())).toEqual(right);
  }).toPass({ intervals: [50], timeout: 120_000 });
}

async function seconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

process.chdir(join(import.meta.dirname, '../..'));
const [site, folder] = [await serveSite('/'), mkdtempSync(join(tmpdir(), 'podium-history-'))];
// A private window would keep its files in memory.
const browser = await chromium.launchPersistentContext(join(folder, 'profile'), { ...chromiumOptions, viewport: { width: 1920, height: 1080 } });
try {
  const [log, page] = [join(folder, 'access.log'), await browser.newPage()];
  const counts = writeLog(log);
  await visit(page, site.address);
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), button(page, 'Open file').click()]);
  await chooser.setFiles(log);
  const load = await seconds(() => patiently(page.locator('section.tile').nth(5).locator('tbody tr').first()).toBeVisible());
  await expectRightBoard(page, counts);

  const [timeline, seeks] = [page.getByRole('slider', { name: 'Timeline' }), [] as number[]];
  for (const fraction of SEEKS) {
    const [before, point] = [await timeline.getAttribute('aria-valuenow'), await onTimeline(page, fraction)];
    const moved = () => patiently(timeline).not.toHaveAttribute('aria-valuenow', before ?? '');
    seeks.push(await seconds(() => page.mouse.click(...point).then(moved).then(() => expectRightBoard(page, counts))));
  }
  await button(page, 'Play').click();
  await button(page, 'Pause').waitFor();
  const { tasks, speed } = await watchFrames(page);
  // A pause may fall among the lines of one second, which the counts cannot tell apart.
  await button(page, 'Pause').click();
  await page.mouse.click(...(await onTimeline(page, SEEKS[0])));
  await expectRightBoard(page, counts);
  const memory: number = await page.workers()[0].evaluate('wasm_bindgen().then(({ memory }) => memory.buffer.byteLength)');
  const { usage = 0 } = await page.evaluate(() => navigator.storage.estimate());

  console.log(`${LINES.toLocaleString('en')} lines, ${(statSync(log).size / 1e9).toFixed(1)} GB\n`);
  console.log('| measure | result | limit |\n| --- | ---: | ---: |');
  console.log(`| loading, until six tiles show the last hour | ${load.toFixed(0)} s | |`);
  console.log(`| a seek, until the first tile is right: the median and the slowest of ${seeks.length} | ${median(seeks).toFixed(1)} s, ${Math.max(...seeks).toFixed(1)} s | |`);
  console.log(`| lines played a second, at the day's mean rate | ${Math.round((speed * LINES) / 86_400 / 1000)},000 | |`);
  console.log(`| main-thread tasks over 50 ms while playing | ${tasks.length} | |`);
  console.log(`| the most memory that the engine has had by then | ${Math.round(memory / 2 ** 20)} MiB | 2,560 MiB |`);
  console.log(`| the browser's storage | ${Math.round(usage / 2 ** 20)} MiB | |`);
} finally {
  await browser.close();
  site.close();
  rmSync(folder, { recursive: true });
}
