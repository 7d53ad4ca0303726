import type { Locator, Page } from '@playwright/test';
import { pauseMidway } from './support/clicks';
import { button, choose, expect, expectAccessible, openTab, paste, pick, rowsOf, setProgram, test, visit } from './support/podium';
import { readFileSync } from 'node:fs';

const TRIMMING = readFileSync(new URL('../examples/flex-sorted.sql', import.meta.url), 'utf8');

function status(page: Page, name: string): Locator {
  return page.getByRole('status', { name, exact: true });
}

function side(page: Page, name: string): Locator {
  return page.getByRole('table', { name: `${name}: rows` });
}

async function openExample(page: Page, title: RegExp, tab: string): Promise<void> {
  await visit(page);
  await choose(page, 'Examples', title);
  await expect(page.getByRole('tab', { name: tab })).toHaveAttribute('aria-selected', 'true');
}

/** One event a second for each name in turn, under a program of the test's. */
async function run(page: Page, users: string[], program: string): Promise<void> {
  await visit(page);
  const rows = users.map((user, second) => `2024-05-01T10:00:${String(second).padStart(2, '0')}Z,${user}`);
  await paste(page, ['time,user', ...rows].join('\n'));
  await expect(page.getByRole('rowheader', { name: users[0] }).first()).toBeVisible();
  await setProgram(page, program);
}

test('finds the first difference of the trimming example', async ({ page }) => {
  await openExample(page, /sorted top 10 that trims/, 'Compare');
  await expect(page.getByRole('combobox', { name: 'List to check' }).locator('option:checked')).toHaveText('sorted');
  await expect(page.getByRole('combobox', { name: 'Right answer' }).locator('option:checked')).toHaveText('exact');
  await button(page, 'Find the first difference').click();
  await expect(status(page, 'First difference')).toContainText(/first differ at .* on an expiry/);
  await expect(status(page, 'Verdict')).toContainText('The lists differ');
  await expect(side(page, 'Right answer').getByText('Missing')).toHaveCount(1);
  await expectAccessible(page);

  await button(page, 'Step back').click();
  await expect(status(page, 'Verdict')).toContainText('The lists agree');
});

test('finds no difference in the corrected example', async ({ page }) => {
  await openExample(page, /corrected top 10/, 'Compare');
  await button(page, 'Find the first difference').click();
  await expect(status(page, 'First difference')).toHaveText('They agree after every step.');
});

test('marks the copy that an expiry leaves behind, ranking the input itself if it must', async ({ page }) => {
  await run(page, ['ash', 'birch'], TRIMMING.slice(0, TRIMMING.indexOf('CREATE OUTPUT WINDOW exact')));
  await openTab(page, 'Compare');
  await expect(page.getByRole('spinbutton', { name: 'top' })).toHaveValue('10');
  await button(page, 'Find the first difference').click();
  await expect(status(page, 'First difference')).toContainText('12:00:00');
  await expect(status(page, 'Verdict')).toContainText('1 duplicate');
  expect(await rowsOf(side(page, 'List to check'))).toEqual(['1 birch 1', '2 birch 1']);
  expect(await rowsOf(side(page, 'Right answer'))).toEqual(['1 birch 1']);

  await button(page, 'Step').click();
  await expect(side(page, 'List to check').getByRole('row', { name: /birch/ }).first()).toContainText('has left the windowGhost');
});

test('does not call another pick among equal counts a mistake', async ({ page }) => {
  await run(page, 'k j i h g f e d c b a'.split(' '), TRIMMING);
  await openTab(page, 'Compare');
  await expect(status(page, 'Verdict')).toHaveText('The lists agree1 tie');
  await pick(page, 'List to check', 'counts');
  await pick(page, 'Right answer', 'exact');
  await expect(status(page, 'Verdict')).toHaveText('The lists differ1 ghost');
});

test('shows what the last step changed, and the cache while paused', async ({ page }) => {
  await run(page, ['ash', 'birch', 'cedar', 'cedar'], TRIMMING);
  await openTab(page, 'Changes');
  const rows = (region: string): Locator => page.getByRole('region', { name: region }).locator('tbody tr');
  await expect(rows('Last step in sorted')).toHaveText(['update1ash cedar1 2', 'update2birch ash1', 'update3cedar birch1']);
  await expect(rows('Last step in counts')).toHaveText(['updatecedar1 2']);
  const totals = page.getByRole('table', { name: 'Changes so far' }).getByRole('row', { name: /sorted/ });
  await expect(totals.locator('.number')).toHaveText(['3', '3', '0', '6']);
  await expect(rows('Cache best in Sorter')).toHaveText(['0cedar2', '1ash1', '2birch1']);
  await expectAccessible(page);
});

test('a sorted list is rewritten more than an unsorted one', async ({ page }) => {
  await openExample(page, /unsorted top 10/, 'Changes');
  await button(page, 'Play').click();
  await expect(page.getByText('Pause to look inside the event caches')).toBeVisible();
  await pauseMidway(page);
  await expect(page.getByRole('region', { name: 'Cache best in Picker' })).toBeVisible();
  const all = async (name: RegExp): Promise<number> => {
    const row = page.getByRole('table', { name: 'Changes so far' }).getByRole('row', { name });
    return Number((await row.locator('b').innerText()).replaceAll(',', ''));
  };
  await expect(async () => expect(await all(/^sorted/)).toBeGreaterThan(await all(/^unsorted/))).toPass();
});

test('counts the changes of a program that has no Flex', async ({ page }) => {
  await run(page, ['ash', 'ash', 'birch'], 'SELECT user, count(*) AS n FROM events GROUP BY user;');
  await openTab(page, 'Changes');
  await expect(page.getByRole('row', { name: /^result/ }).locator('.number')).toHaveText(['2', '1', '0', '3']);
});

test('a runaway script is stopped, and the page carries on', async ({ page }) => {
  await run(page, ['ash', 'birch'], TRIMMING.replace('long place := 0;', 'long place := 0; while (true) place := 0;'));
  await expect(page.getByText(/Flex `Sorter`, line \d+: .* steps/)).toBeVisible();
  await setProgram(page, TRIMMING);
  await openTab(page, 'Compare');
  await expect.poll(() => rowsOf(side(page, 'List to check'))).toEqual(['1 ash 1', '2 birch 1']);
});
