// Tries the main path of dist/ in the machine's own Firefox.

import { expect } from '@playwright/test';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Page } from 'puppeteer-core';
import { CLICKS, FINAL_BOARD } from '../e2e/support/clicks';
import { launchFirefox } from '../e2e/support/firefox';
import { serveSite } from './site';

const site = await serveSite('/');
const browser = await launchFirefox();
const errors: string[] = [];

async function open(address: string): Promise<Page> {
  const page = await browser.newPage();
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  page.on('pageerror', (error) => errors.push(String(error)));
  await page.goto(address);
  return page;
}

async function expectBoard(page: Page, expected: string[]): Promise<void> {
  const cells = () => page.$$eval('.leaders tbody :is(.rank, .who, .value)', (all) => all.map((cell) => cell.textContent));
  await expect.poll(async () => (await cells()).join(' '), { timeout: 30_000 }).toBe(expected.join(' '));
}

try {
  const page = await open(site.address);
  const press = (name: string) => page.locator(`::-p-aria([name="${name}"][role="button"])`).click();
  await page.waitForSelector('.cm-content ::-p-text(HOURS)');
  await press('Pause');
  await press('Paste');
  await page.locator('dialog textarea').fill(CLICKS);
  await press('Show the leaderboard');
  await expectBoard(page, FINAL_BOARD);
  await press('ash');
  await page.waitForSelector('::-p-text("birch, 1 ahead")');
  await mkdir('test-results', { recursive: true });
  await page.screenshot({ path: 'test-results/firefox.png' });

  await press('Step back');
  await page.select('[aria-label="Column to rank"]', 'page');
  const pages = ['1 /docs 4', '2 /home 4', '3 /cart 1'];
  await expectBoard(page, pages);
  await page.waitForSelector('.save-status::-p-text(Saved)');
  await page.reload();
  await expectBoard(page, pages);
  await press('Undo the last change');
  await expectBoard(page, FINAL_BOARD.slice(0, 3));
  await press('Redo the change');
  await expectBoard(page, pages);

  // A file is copied when it is opened, so the workspace outlasts it.
  const file = join(await mkdtemp(join(tmpdir(), 'podium-')), 'fruit.csv');
  await writeFile(file, 'fruit\nfig\nfig\nlime\n');
  await (await page.$('.header input[type=file]'))?.uploadFile(file);
  await expectBoard(page, ['1 fig 2', '2 lime 1']);
  await page.waitForSelector('.save-status::-p-text(Saved)');
  await rm(dirname(file), { recursive: true });
  await page.reload();
  await expectBoard(page, ['1 fig 2', '2 lime 1']);
  await press('Undo the last change');
  await expectBoard(page, pages);

  for (const tab of await page.$$('[role=tab]')) {
    await tab.click();
    await page.waitForSelector('[role=tabpanel] :is(.card, .empty)');
  }
  await page.click('[role=tab]');
  await press('Live feed');
  await page.waitForSelector('dialog[open]');
  await page.mouse.click(5, 500);
  await page.waitForSelector('dialog', { hidden: true });
  await page.waitForSelector('[title="Live feed"]:focus');

  await press('Share');
  const link = await page.waitForFunction(() => document.querySelector<HTMLInputElement>('dialog input')?.value);
  await expectBoard(await open(String(await link.jsonValue())), pages);
  expect(errors).toEqual([]);
  console.log(`The main path works in ${await browser.version()}.`);
} finally {
  await browser.close();
  site.close();
}
