// A result that is not of the present program, data, source and clock is marked, and cannot be downloaded.

import type { Locator, Page } from '@playwright/test';
import { test } from './support/clickhouse';
import { ENGINE_FILE } from './support/engine-files';
import {
  button, choose, clock, downloaded, editor, expect, expectAccessible, expectBoard, leaderboard, marker, openTab,
  paste, pick, setProgram, visit,
} from './support/podium';
import { openFiles } from './support/workspaces';

const VISITS = `time,user,page
2025-03-01 09:00:00,ash,/home
2025-03-01 09:01:00,birch,/docs
2025-03-01 09:02:00,birch,/docs
`;
const BOARD = ['1 birch 2', '2 ash 1'];
const COUNT = 'SELECT user, count(*) AS n FROM events GROUP BY user';
const TWO_OUTPUTS = ['a', 'b'].map((name) => `CREATE OUTPUT WINDOW ${name} PRIMARY KEY DEDUCED AS ${COUNT};`).join('\n');

async function openVisits(page: Page): Promise<void> {
  await visit(page);
  await paste(page, VISITS);
  await pick(page, 'Column to rank', 'user');
  await expectBoard(page, BOARD);
}

function why(page: Page): Locator {
  return page.getByRole('region', { name: /^Why/ });
}

async function expectRefused(page: Page, reason: string, menu: string, item: string | RegExp): Promise<void> {
  const downloads: string[] = [];
  page.on('download', (file) => downloads.push(file.suggestedFilename()));
  await choose(page, menu, item);
  await expect(page.getByRole('alert').filter({ hasText: 'Nothing was downloaded' })).toContainText(reason);
  await button(page, 'Dismiss').click();
  expect(downloads).toEqual([]);
}

test('a program with errors marks every view, and nothing of it is downloaded', async ({ page }) => {
  await openVisits(page);
  await setProgram(page, TWO_OUTPUTS);
  await openTab(page, 'Compare');
  await button(page, 'Find the first difference').click();
  await expect(page.getByRole('tabpanel')).toContainText('They agree after every step');
  await expect(marker(page)).toBeHidden();

  await setProgram(page, `${TWO_OUTPUTS} oops`);
  await expect(page.getByRole('status', { name: 'Verdict' })).toContainText('No verdict');
  await expect(page.getByRole('tabpanel')).not.toContainText('agree');
  await expect(button(page, 'Find the first difference')).toBeDisabled();
  for (const [tab, content] of [['Totals', 'Sort'], ['Changes', 'so far'], ['Tables', 'birch'], ['Plan', 'Operators'], ['Leaderboard', 'birch']]) {
    await openTab(page, tab);
    await expect(page.getByRole('tabpanel')).toContainText(content);
    await expect(marker(page)).toContainText('Last good result');
    await expect(button(page, 'Copy SQL')).toBeHidden();
  }
  await expectRefused(page, 'does not run', 'Export', 'a as CSV');
  for (const kind of ['SVG', 'PNG']) await expectRefused(page, 'does not run', 'Save chart', `Save as ${kind}`);
  await button(leaderboard(page), 'ash').click();
  await expect(marker(why(page))).toBeVisible();
  await expectAccessible(page);
  await button(page, 'Present').click();
  await expect(marker(page)).toContainText('Last good result');
  await page.keyboard.press('Escape');

  await setProgram(page, TWO_OUTPUTS);
  await expect(marker(page)).toBeHidden();
  const { bytes } = await downloaded(page, () => choose(page, 'Export', 'a as CSV'));
  expect(bytes.toString()).toContain('birch,2');
});

test('Why follows its row to a new question, and closes if that has no such row', async ({ page }) => {
  await openVisits(page);
  await button(leaderboard(page), 'birch').click();
  await expect(why(page)).toContainText('2 events');
  await setProgram(page, 'SELECT user, count(*) AS n FROM events KEEP 1 ROW GROUP BY user ORDER BY n DESC');
  await expect(why(page)).toContainText(/1 event(?!s)/);
  await setProgram(page, 'SELECT page, count(*) AS n FROM events GROUP BY page ORDER BY n DESC');
  await expectBoard(page, ['1 /docs 2', '2 /home 1']);
  await expect(why(page)).toBeHidden();
});

test('a workspace with errors does not open on the last good program of another', async ({ page }) => {
  await openVisits(page);
  await setProgram(page, 'SELECT nobody FROM events');
  await expect(marker(page)).toBeVisible();
  const { bytes } = await downloaded(page, () => choose(page, 'Workspace', 'Save to a file'));
  await setProgram(page, COUNT);
  await expect(marker(page)).toBeHidden();
  await openFiles(page, { name: 'broken.podium', mimeType: '', buffer: bytes });
  await expect(page.getByRole('tabpanel')).toContainText('The program does not run yet');
  await expect(page.getByRole('slider', { name: 'Timeline' })).not.toHaveAttribute('aria-valuemax', '0');
  await expect(leaderboard(page)).toBeHidden();
});

test('a failed load leaves nothing of the old data in any tab, nor its clock running', async ({ page }) => {
  await visit(page);
  await expect(button(page, 'Pause')).toBeVisible();
  await openFiles(page, { name: 'old.csv', mimeType: '', buffer: Buffer.from('user\nZoë\n', 'latin1') });
  for (const tab of ['Totals', 'Compare', 'Changes', 'Tables', 'Plan', 'Leaderboard']) {
    await openTab(page, tab);
    await expect(page.getByRole('tabpanel')).toContainText('The data could not be read');
  }
  await button(page, 'Play').click();
  await choose(page, 'Export', 'Nothing to export yet');
  await expect(clock(page)).toBeEmpty();
  await expect(page.getByRole('slider', { name: 'Timeline' })).toHaveAttribute('aria-valuemax', '0');
  await expect(page.getByRole('contentinfo')).not.toContainText('in window');
});

test('beside a server’s board, the tab’s own results are marked, and so are rows that it is slow to replace', async ({ page, clickhouse }) => {
  await clickhouse.execute('CREATE TABLE events (time DateTime, user String, page String) ENGINE = Memory');
  await clickhouse.execute(`INSERT INTO events VALUES (${String(Date.UTC(2025, 2, 1, 9, 2) / 1000)}, 'zed', '/')`);
  await openVisits(page);
  await openTab(page, 'Plan');
  await button(page, 'Run on ClickHouse').click();
  await page.getByLabel('Address', { exact: true }).fill(clickhouse.address);
  await button(page, 'Connect').click();
  await openTab(page, 'Tables');
  await expect(marker(page)).toContainText('This tab’s data');
  await expectRefused(page, 'Only the board comes from ClickHouse', 'Export', / as CSV/);
  await openTab(page, 'Totals');
  await expect(page.getByRole('status', { name: 'Total of all' })).toHaveText('1');
  await expect(marker(page.getByRole('region', { name: 'Totals over time' }))).toBeVisible();
  await openTab(page, 'Leaderboard');
  await expectBoard(page, ['1 zed 1']);
  await expect(marker(page)).toHaveText([/Only the board comes from ClickHouse/]);
  await expectRefused(page, 'Only the board comes from ClickHouse', 'Save chart', 'Save as SVG');
  await expectAccessible(page);
  await button(leaderboard(page), 'zed').click();
  await expect(why(page)).toContainText('cannot explain its rows');

  let answer = (): void => undefined;
  const held = new Promise<void>((resolve) => (answer = resolve));
  await page.route(`${clickhouse.address}/**`, (route) => held.then(() => route.continue()));
  await button(page, 'Step back').click();
  await expect(marker(page)).toContainText('These rows are as of 2025-03-01 09:02:00', { timeout: 3000 });
  answer();
  await expectBoard(page, []);
  await expect(marker(page)).toBeHidden();

  await openTab(page, 'Tables');
  await button(page, 'Use this tab’s data').click();
  await expect(marker(page)).toBeHidden();
});

for (const file of ['podium-worker_loader.js', 'podium-worker.js', ENGINE_FILE]) {
  test(`a failed download of ${file} is reported, and can be tried again`, async ({ page, context, expectedErrors }) => {
    expectedErrors.push(/ERR_FAILED|Failed to fetch|importScripts|fetching the script/);
    await context.route(`**/${file}`, (route) => route.abort());
    await page.goto('./');
    await expect(page.getByRole('tabpanel')).toContainText('could not be downloaded');
    await context.unrouteAll();
    await button(page, 'Start the engine again').click();
    await expect(leaderboard(page).getByRole('rowheader').first()).toBeVisible();
    await expect(page.getByRole('alert')).toBeHidden();
  });
}

for (const file of ['podium-page.js', 'podium-page_bg.wasm']) {
  test(`a failed download of ${file} is reported`, async ({ page, expectedErrors }) => {
    expectedErrors.push(/ERR_FAILED|Failed to fetch/);
    await page.route(`**/${file}`, (route) => route.abort());
    await page.goto('./');
    await expect.poll(() => page.evaluate(() => getComputedStyle(document.body, '::after').content)).toContain('could not be loaded');
  });
}

/** Keeps the worker from answering, as one long step of work does. */
async function occupy(page: Page, millis: number): Promise<void> {
  await page.workers()[0].evaluate((length) => {
    const work = () => {
      for (const end = Date.now() + length; Date.now() < end;);
    };
    setTimeout(work);
  }, millis);
}

test('long work is marked and waited for, and is not taken for a death', async ({ page }) => {
  await openVisits(page);
  const [worker] = page.workers();
  await occupy(page, 25_000);
  await pick(page, 'Column to rank', 'page');
  await expect(marker(page)).toContainText('The engine is busy');
  await expectBoard(page, BOARD);
  // The worker gets to this before the page has sent it the new question's program.
  await choose(page, 'Export', / as CSV/);
  await expect(marker(page)).toBeHidden({ timeout: 40_000 });
  await expect(page.getByRole('alert')).toContainText('Nothing was downloaded');
  await expectBoard(page, ['1 /docs 2', '2 /home 1']);
  expect(page.workers()).toEqual([worker]);
});

test('a stuck engine can be started again, with what was typed meanwhile', async ({ page }) => {
  await openVisits(page);
  await occupy(page, 80_000);
  await setProgram(page, 'SELECT page, count(*) AS n FROM events GROUP BY page ORDER BY n DESC');
  await expect(marker(page)).toContainText('Out of date');
  await button(page, 'Start the engine again').click();
  await expectBoard(page, ['1 /docs 2', '2 /home 1']);
  await expect(editor(page)).toContainText('GROUP BY page');
});
