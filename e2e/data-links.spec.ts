// Links that name their data by its address.

import type { Page } from '@playwright/test';
import { gunzipSync } from 'node:zlib';
import { CLICKS, FINAL_BOARD } from './support/clicks';
import { button, expect, expectAccessible, expectBoard, visit } from './support/podium';
import { test } from './support/site';

/** Too varied to fit a link. */
const LARGE = `user,note\n${Array.from({ length: 9000 }, (_, row) => `${row % 3 ? 'ash' : 'birch'},${Math.sin(row)}\n`).join('')}`;

async function share(page: Page, address: string): Promise<void> {
  await visit(page);
  await button(page, 'URL').click();
  await page.getByRole('textbox', { name: 'Address' }).fill(address);
  await button(page.getByRole('dialog'), 'Open').click();
  await expect(page.getByRole('rowheader', { name: 'birch' })).toBeVisible();
  await button(page, 'Share').click();
  await expect(link(page)).toHaveValue(/#w=/);
}

const link = (page: Page) => page.getByRole('textbox', { name: 'Link' });
const contents = async (page: Page) => String(gunzipSync(Buffer.from((await link(page).inputValue()).split('#w=')[1], 'base64url')));

test('a link names a large file by its address, which is fetched after a click', async ({ page, site, context }) => {
  site.serve(LARGE);
  await share(page, site.address('/day.csv'));
  await expect(page.getByRole('dialog')).toContainText(`names day.csv by its address, ${site.address('/day.csv')}`);
  const rows = await page.getByRole('rowheader').allTextContents();
  const other = await context.newPage();
  await other.goto(await link(page).inputValue());
  const fetch = other.getByRole('button', { name: 'Fetch from 127.0.0.1' });
  await fetch.waitFor();
  await expectAccessible(other);
  expect(site.requests).toHaveLength(1);
  await fetch.click();
  await expect(other.getByRole('rowheader')).toHaveText(rows);
});

test('an address with a key goes along only when asked for, and never beside its file', async ({ page, site }) => {
  site.serve(LARGE);
  await share(page, site.address('/day.csv?key=sesame'));
  expect(await contents(page)).not.toContain('127.0.0.1');
  await page.getByLabel('Include keys').check();
  await expect(page.getByRole('dialog')).toContainText('by its address');
  expect(await contents(page)).toContain('sesame');

  site.serve(CLICKS);
  await share(page, site.address('/small.csv'));
  expect(await contents(page)).not.toContain('127.0.0.1');
});

test('data on the page’s own origin needs no click, and cannot lead to another', async ({ page, site, expectedErrors }) => {
  await page.route('**/files/clicks.csv', (route) => route.fulfill({ body: CLICKS }));
  await page.goto('./#data=files/clicks.csv');
  await expectBoard(page, FINAL_BOARD);

  expectedErrors.push(/same-origin|Failed to load|Unsafe attempt/);
  site.serve(CLICKS);
  await page.route('**/away.csv', (route) => route.fulfill({ status: 302, headers: { location: site.address('/there.csv') } }));
  await page.goto('./#data=away.csv');
  await expect(page.getByRole('alert')).toContainText('leads to another site');
  expect(site.requests).toEqual([]);

  await page.goto(`./#data=${encodeURIComponent(site.address('/there.csv'))}`);
  await page.getByRole('button', { name: `Fetch from ${new URL(site.address()).host}` }).click();
  await expectBoard(page, FINAL_BOARD);
});
