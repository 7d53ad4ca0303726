// Six tiles on a large access log, in Chromium: how soon a click updates them all, and how smoothly they play.
//
//   tsx dashboard.ts [LINES]

import assert from 'node:assert/strict';
import { closeSync, mkdtempSync, openSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Page, chromium, expect } from '@playwright/test';
import { serveSite } from '../../scripts/site.ts';
import { FIRST_SCREEN, HOUR, type Request, accessLog } from '../support/access-log.ts';
import { chromiumOptions } from '../support/chromium.ts';
import { button, visit } from '../support/podium.ts';
import { watchFrames } from './frames.ts';
import { median, quantile } from './statistics.ts';

const LINES = Number(process.argv[2] ?? 2_000_000);
/** The tile, column and name of each row that is clicked, and then clicked again to let go of it. */
const CLICKS = [[0, 'route', '/cart'], [3, 'status', '200'], [1, 'host', '10.0.0.1'], [4, 'agent', 'Chrome'], [0, 'route', '/']] as const;
const ROUNDS = 3;
const patiently = expect.configure({ timeout: 300_000 });

/** Gives the requests of its last hour. */
function writeLog(path: string): Request[] {
  const file = openSync(path, 'w');
  let [piece, last] = ['', [] as Request[]];
  for (const [request, line] of accessLog(LINES)) {
    piece += line;
    last.push(request);
    if (piece.length < 1 << 22) continue;
    writeSync(file, piece);
    [piece, last] = ['', last.filter(({ time }) => time > request.time - HOUR)];
  }
  writeSync(file, piece);
  closeSync(file);
  return last.filter(({ time }) => time > last[last.length - 1].time - HOUR);
}

/** Milliseconds from a click until a frame has the right rows in every tile, and until they have their trend lines. */
function click(page: Page, tile: number, name: string, boards: string[][]): Promise<[number, number]> {
  // As text, because the compiler that runs this file adds helpers to functions that the page lacks.
  return page.evaluate(`new Promise((resolve, reject) => {
    const tiles = [...document.querySelectorAll('section.tile')];
    const cells = (row) => ['.rank', '.who button', '.value'].map((it) => row.querySelector(it)).map((it) => it.title || it.textContent).join(' ');
    const shown = () => JSON.stringify(tiles.map((tile) => [...tile.querySelectorAll('tbody tr')].map(cells)));
    const start = performance.now();
    let rows;
    tiles[${tile}].querySelector('.who button[title="${name}"]').click();
    requestAnimationFrame(function frame() {
      const waited = performance.now() - start;
      rows ??= shown() === ${JSON.stringify(JSON.stringify(boards))} ? waited : undefined;
      if (rows && tiles[1].querySelector('.trend path').getAttribute('d')) resolve([rows, waited]);
      else if (waited > 60000) reject(new Error('the tiles show ' + shown()));
      else requestAnimationFrame(frame);
    });
  })`);
}

process.chdir(join(import.meta.dirname, '../..'));
const [site, browser, folder] = [await serveSite('/'), await chromium.launch(chromiumOptions), mkdtempSync(join(tmpdir(), 'podium-dashboard-'))];
try {
  const last = writeLog(join(folder, 'access.log'));
  const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
  await visit(page, site.address);
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), button(page, 'Open file').click()]);
  await chooser.setFiles(join(folder, 'access.log'));
  await patiently(page.locator('section.tile').nth(5).locator('.trend path').first()).toHaveAttribute('d', /L/);
  await patiently(page.getByRole('banner')).not.toContainText('Saving');

  const waits: [number, number][] = [];
  for (const [tile, key, name] of Array<typeof CLICKS>(ROUNDS).fill(CLICKS).flat()) {
    const kept = last.filter((request) => String(request[key]) === name);
    waits.push(await click(page, tile, name, FIRST_SCREEN.map((board, index) => board(index === tile ? last : kept))));
    waits.push(await click(page, tile, name, FIRST_SCREEN.map((board) => board(last))));
  }
  await button(page, 'Restart').click();
  await button(page, 'Play').click();
  await button(page, 'Pause').waitFor();
  const { gaps, tasks, speed } = await watchFrames(page);
  assert(gaps.length > 0, 'no frame was drawn');

  const [rows, trends] = [0, 1].map((part) => waits.map((wait) => wait[part]));
  console.log(`${LINES.toLocaleString('en')} lines, of which ${last.length.toLocaleString('en')} are in the window\n`);
  console.log('| measure | result | target |\n| --- | ---: | ---: |');
  console.log(`| a click, until all six tiles are right: the median of ${rows.length} | ${median(rows).toFixed(0)} ms | 200 ms |`);
  console.log(`| the slowest of those | ${Math.max(...rows).toFixed(0)} ms | 200 ms |`);
  console.log(`| until their trend lines are back: the median | ${median(trends).toFixed(0)} ms | |`);
  console.log(`| playing the day in ${(86_400 / speed).toFixed(0)} seconds: main-thread tasks over 50 ms | ${tasks.length} | 0 |`);
  console.log(`| the 95th percentile of ${gaps.length} frames | ${quantile(gaps, 0.95).toFixed(1)} ms | |`);
} finally {
  await browser.close();
  site.close();
  rmSync(folder, { recursive: true });
}
