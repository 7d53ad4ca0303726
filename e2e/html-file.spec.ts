// The page as one HTML file, opened from disk.

import type { Page } from '@playwright/test';
import { writeFile } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { CLICKS, FINAL_BOARD } from './support/clicks';
import { chips, openLog, tiles } from './support/dashboard';
import { expectConnection, test } from './support/feeds';
import { launchFirefox } from './support/firefox';
import { button, choose, clock, downloaded, drop, editor, expect, expectAccessible, expectBoard, leaderboard, pick, rowsOf, visit } from './support/podium';

const TRICK = '</script><!--<script>alert(1)</script>';
const LEAN = 'Keep only the columns that the boards read';

async function save(page: Page, before = async () => {}): Promise<string> {
  await choose(page, 'Export', 'One HTML file');
  await before();
  return String((await downloaded(page, () => button(page, 'Save the file').click())).bytes);
}

async function onDisk(html: string): Promise<string> {
  const path = test.info().outputPath(`${html.length}.html`);
  await writeFile(path, html);
  return pathToFileURL(path).href;
}

/** Gives the list to which it adds whatever the page asks of a network. */
async function openOffline(page: Page, html: string): Promise<string[]> {
  const asked: string[] = [];
  await page.goto('about:blank');
  await page.context().setOffline(true);
  const address = await onDisk(html);
  page.on('request', (request) => /^(blob|data):/.test(request.url()) || request.url() === address || asked.push(request.url()));
  await page.goto(address);
  return asked;
}

function workspaceIn(html: string): string {
  return String(gunzipSync(Buffer.from(/data-part="workspace.podium">[^,]*,([^<]*)/.exec(html)?.[1] ?? '', 'base64')));
}

test('it opens offline at the sender’s moment, is the whole page, and can write another', async ({ page }) => {
  await visit(page);
  await drop(page, { [`${TRICK}.csv`]: CLICKS.replaceAll('cedar', TRICK) });
  await expect(leaderboard(page)).toContainText('dara');
  await button(page, 'Step back').click();
  const board = ['1 birch 4', '2 ash 3', `3 ${TRICK} 2`];
  await expectBoard(page, board);

  const asked = await openOffline(page, await save(page, () => expectAccessible(page)));
  await expectBoard(page, board);
  await expect(clock(page)).toHaveText('2025-03-01 09:08:00');
  await expect(page).toHaveTitle(`${TRICK}.csv · Podium`);
  await pick(page, 'Column to rank', 'page');
  await expect(editor(page)).toContainText('GROUP BY page');
  const pages = ['1 /docs 4', '2 /home 4', '3 /cart 1'];
  await expectBoard(page, pages);
  await choose(page, 'Export', 'Picture or video');
  expect(String((await downloaded(page, () => button(page, 'Save as SVG').click())).bytes)).toContain('/docs');
  expect(asked).toEqual([]);

  await openOffline(page, await save(page));
  await expectBoard(page, pages);
  await page.locator('.header input[type=file]').setInputFiles('engine/tests/files/sales.xlsx');
  await expect(page.getByRole('banner')).toContainText('sales.xlsx');
  await expect(page.getByRole('complementary')).toContainText(/\d+ rows/);
  expect(await page.evaluate(() => indexedDB.databases())).toEqual([]);
});

test('it opens in Firefox', async ({ page }) => {
  await visit(page);
  await drop(page, { 'clicks.csv': CLICKS });
  await expectBoard(page, FINAL_BOARD);
  const address = await onDisk(await save(page));
  await page.close();
  const firefox = await launchFirefox();
  try {
    const [tab, asked] = [await firefox.newPage(), [] as string[]];
    tab.on('request', (request) => request.url().startsWith('http') && asked.push(request.url()));
    await tab.goto(address);
    const cells = async () => (await tab.$$eval('.leaders tbody :is(.rank, .who, .value)', (all) => all.map((cell) => cell.textContent))).join(' ');
    await expect.poll(cells, { timeout: 40_000 }).toBe(FINAL_BOARD.join(' '));
    await tab.click('[aria-label="Step back"]');
    await expect.poll(cells).toBe(FINAL_BOARD.slice(0, 3).join(' '));
    expect(asked).toEqual([]);
  } finally {
    await firefox.close();
  }
});

test('with only the columns that are read, every tile is the same, and the others’ values are gone', async ({ page }) => {
  await openLog(page);
  for (const index of [4, 1]) {
    await button(tiles(page).nth(index), 'Tile').click();
    await page.getByRole('menuitem', { name: 'Remove' }).click();
  }
  await button(leaderboard(page), '/cart').click();
  await expect(chips(page)).toHaveCount(1);
  await expect(page.getByRole('tabpanel')).toHaveAttribute('aria-busy', 'false');
  const all = () => rowsOf(tiles(page));
  const before = await all();
  const html = await save(page, async () => {
    await page.getByLabel(LEAN).check();
    await expect(page.getByRole('list', { name: 'Contents' })).toContainText('host is left out');
  });
  expect(workspaceIn(html)).toContain('/cart');
  expect(workspaceIn(html)).not.toMatch(/10\.0\.0\.1|Mozilla/);
  await openOffline(page, html);
  await expect.poll(all).toEqual(before);
});

test('a file that could not be read is not listed, and so stays behind', async ({ page }) => {
  await visit(page);
  await drop(page, { 'clicks.csv': CLICKS, 'private.pdf': '%PDF-1.7\0\0\0sesame' });
  await expectBoard(page, FINAL_BOARD);
  await expect(page.getByRole('complementary')).toContainText('private.pdf');
  // The workspace is named after both files, and the dialog shows that name.
  const name = 'clicks.csv, private.pdf';
  const html = await save(page, () => expect(page.getByRole('list', { name: 'Contents' })).toContainText(`“${name}”`));
  expect(workspaceIn(html).replace(name, '')).not.toMatch(/sesame|private/);
});

test('a feed goes along as its events, without its address', async ({ page, server }) => {
  await visit(page);
  await button(page, 'Live feed').click();
  await page.getByRole('textbox', { name: 'Address' }).fill(server.address('ws', '/?key=sesame'));
  await button(page, 'Connect').click();
  await expectConnection(page, 'Connected');
  for (const user of ['ash', 'birch', 'ash']) server.send({ user });
  await expectBoard(page, ['1 ash 2', '2 birch 1']);
  const html = await save(page);
  expect(workspaceIn(html)).not.toMatch(/sesame|ws:/);
  await openOffline(page, html);
  await expectBoard(page, ['1 ash 2', '2 birch 1']);

  await openOffline(page, html.slice(0, -500_000));
  await expect(page.getByText('This file is damaged or cut short.')).toBeVisible();
});
