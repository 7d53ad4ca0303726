// <podium-board>, in pages of another origin. The manual's examples run as they are written.

import type { Locator, Page } from '@playwright/test';
import { cp, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build, createServer, preview } from 'vite';
import AxeBuilder from '@axe-core/playwright';
import { mergeTests } from '@playwright/test';
import type {} from '../app/page/web/packed/element-types';
import { CLICKS, FINAL_BOARD } from './support/clicks';
import { openLog } from './support/dashboard';
import { test as withFeeds } from './support/feeds';
import { button, choose, downloaded, expect, expectBoard, leaderboard, rowsOf } from './support/podium';
import { type Site, test as withSite } from './support/site';

const test = mergeTests(withSite, withFeeds);
const MANUAL = await readFile('docs/embedding.md', 'utf8');
const examples = (language: string) => [...MANUAL.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'))].map(([, text]) => text);
const [WITH_PROGRAM, PUSHING, THEMED] = examples('html');
const SCRIPT = '<script type="module" src="podium-board.js"></script>';
const sql = (text: string) => `<script type="text/sql">${text}</script>`;
const BY_USER = sql('SELECT user, count(*) AS n FROM events GROUP BY user ORDER BY n DESC LIMIT 5');

async function show(page: Page, site: Site, body: string, files: Record<string, string | Buffer> = {}): Promise<Locator> {
  const served: typeof files = { '': `<!doctype html><html lang="en"><title>Host</title><link rel="icon" href="data:,">${body}`, 'events.csv': CLICKS, ...files };
  site.answer = async ({ url }, response) => {
    const name = url?.slice(1) ?? '';
    const file = served[name] ?? (await readFile(join('dist', name)).catch(() => undefined));
    response.writeHead(file ? 200 : 404, { 'content-type': name.endsWith('.js') ? 'text/javascript' : name ? 'text/plain' : 'text/html' }).end(file);
  };
  await page.addInitScript(() => {
    const heard: unknown[] = [];
    Object.assign(window, { heard });
    for (const type of ['change', 'error']) {
      addEventListener(type, (event) => event instanceof CustomEvent && heard.push(event.detail.message ?? event.detail), { capture: true });
    }
  });
  await page.goto(site.address());
  return page.locator('podium-board');
}

const lastHeard = (page: Page) => page.evaluate(() => (window as unknown as { heard: unknown[] }).heard.at(-1));

test('the first example rests at the last event, scrubs, plays, and leaves the page alone', async ({ page, site }) => {
  const board = await show(page, site, WITH_PROGRAM);
  await expectBoard(board, FINAL_BOARD);
  expect((await new AxeBuilder({ page }).include('podium-board').analyze()).violations).toEqual([]);

  const third = Date.parse('2025-03-01T09:02:00Z');
  await page.evaluate((time) => (document.querySelector('podium-board')!.time = time), third);
  await expect.poll(() => lastHeard(page)).toEqual({ time: third, rows: [{ rank: 1, name: 'ash', value: 3, group: null }] });
  await board.getByRole('slider').press('End');
  await expectBoard(board, FINAL_BOARD);
  await button(board, 'Play').click();
  await expectBoard(board, ['1 ash 1']);
  await page.evaluate(() => document.querySelector('podium-board')!.pause());
  await expect(button(board, 'Play')).toBeVisible();

  await board.locator('script').evaluate((script) => (script.textContent = script.textContent.replaceAll('user', 'page')));
  await expectBoard(board, ['1 /home 1']);
  expect(await page.evaluate(async () => [await indexedDB.databases(), localStorage.length, document.documentElement.dataset.theme])).toEqual([[], 0, undefined]);
  expect(site.requests.map(({ url }) => url)).toEqual(['/', '/podium-board.js', '/events.csv']);
  expect(page.workers()).toHaveLength(1);
});

test('the second example shows what is pushed, and tells of a selected row', async ({ page, site }) => {
  const board = await show(page, site, PUSHING);
  await expectBoard(board, ['1 fig 2', '2 lime 1']);
  await page.evaluate(() => [1, 2].forEach(() => document.querySelector('podium-board')!.push({ fruit: 'lime' })));
  await expectBoard(board, ['1 lime 3', '2 fig 2']);
  await button(board, 'fig').click();
  await expect(page.locator('body > output')).toHaveText('fig has 2');
  await expect(page.evaluate(() => document.querySelector('podium-board')!.push(['fig']))).rejects.toThrow('push takes objects');
});

test('the third example has its colours, and plays again and again', async ({ page, site }) => {
  const board = await show(page, site, THEMED);
  for (let round = 0; round < 2; round++) {
    await expect.poll(async () => (await rowsOf(leaderboard(board))).length, { intervals: [20] }).toBe(1);
    await expectBoard(board, FINAL_BOARD);
  }
  await expect(board.locator('.bar').first()).toHaveCSS('background-color', 'rgb(242, 177, 52)');
  await expect(board.locator('.embedded')).toHaveCSS('background-color', 'rgb(16, 42, 46)');
});

test('a workspace and feeds share a page, and a board that is removed ends its worker and its feed', async ({ page, site, server }) => {
  await openLog(page);
  const routes = await rowsOf(leaderboard(page));
  const { bytes } = await downloaded(page, () => choose(page, 'Workspace', 'Save to a file'));
  const feeds = (['ws', 'http'] as const).map((scheme) => `<podium-board feed="${server.address(scheme)}">${BY_USER}</podium-board>`);
  const boards = await show(page, site, `${SCRIPT}<podium-board src="log.podium" style="height: 800px"></podium-board>${feeds.join('')}`, { 'log.podium': bytes });
  await expectBoard(boards.first(), routes);
  await expect(boards.first().locator('section.tile')).toHaveCount(6);
  await expect.poll(() => server.clients).toBe(2);
  server.send({ user: '<b>ash</b>' });
  for (const index of [1, 2]) await expectBoard(boards.nth(index), ['1 <b>ash</b> 1']);

  await boards.last().evaluate((board) => document.body.prepend(board));
  await expectBoard(boards.first(), ['1 <b>ash</b> 1']);
  await boards.first().evaluate((board) => board.remove());
  await expect.poll(() => [page.workers().length, server.clients, server.requests.length]).toEqual([2, 1, 2]);
});

test('a missing file and a wrong program are shown and told, and another src mends it', async ({ page, site, expectedErrors }) => {
  expectedErrors.push(/404/);
  const board = await show(page, site, `${SCRIPT}<podium-board src="gone.csv">${BY_USER}</podium-board>`, { 'towns.csv': 'town\nOslo\n' });
  await expect(board.getByRole('alert')).toContainText('gone.csv was not opened');
  expect(await lastHeard(page)).toContain('404');
  await board.evaluate((element) => element.setAttribute('src', 'towns.csv'));
  await expect(board.getByRole('alert')).toContainText('user');
  await board.evaluate((element) => element.setAttribute('src', 'events.csv'));
  await expectBoard(board, FINAL_BOARD);
  await expect(board.getByRole('alert')).toBeHidden();
  await expect.poll(() => page.workers().length).toBe(1);
});

test('the bundler’s example runs from the package, in Vite’s server and in its build', async ({ page }) => {
  const root = await mkdtemp(join(tmpdir(), 'podium-vite-'));
  await cp('target/pkg', join(root, 'node_modules/podium-engine'), { recursive: true });
  await cp('engine/tests/files/sales.xlsx', join(root, 'public/sales.xlsx'));
  await writeFile(join(root, 'package.json'), '{}');
  await writeFile(join(root, 'index.html'), '<link rel="icon" href="data:,"><body><script type="module" src="./main.js"></script>');
  await writeFile(join(root, 'main.js'), examples('js')[0]);
  const [settings, where] = [{ root, logLevel: 'error' } as const, { host: '127.0.0.1', port: 0 }];
  await build(settings);
  for (const start of [async () => (await createServer({ ...settings, server: where })).listen(), () => preview({ ...settings, preview: where })]) {
    const server = await start();
    await page.goto(server.resolvedUrls?.local[0] ?? '');
    await expect(leaderboard(page).getByRole('rowheader', { name: 'ash' })).toBeVisible({ timeout: 40_000 });
    await page.goto('about:blank');
    await server.close();
  }
  await rm(root, { recursive: true });
});
