// The presenter view beyond the tiles: the other tabs, its switches and its address.

import type { Page } from '@playwright/test';
import { openClicks } from './support/clicks';
import { button, choose, clock, expect, expectAccessible, leaderboard, openTab, pick, test, visit } from './support/podium';
import { shareLink } from './support/workspaces';

/** The height of some text on screen, whatever enlarges it. */
function textHeight(page: Page, selector: string): Promise<number> {
  return page.locator(selector).first().evaluate((element) => parseFloat(getComputedStyle(element).fontSize) * element.currentCSSZoom);
}

test('every tab is presented in large type, and the address keeps the choices', async ({ page }) => {
  await page.setViewportSize({ width: 1920, height: 1080 });
  await visit(page);
  await choose(page, 'Examples', /a sorted top/);
  await button(page, 'Present').click();
  await expect(page).toHaveURL(/\?present&tab$/);
  for (const [key, text] of [['2', '.steps h3'], ['4', '.change-totals td'], ['6', '.data-table td'], ['7', '.what'], ['3', '.compare-side .who']]) {
    await page.keyboard.press(key);
    expect(await textHeight(page, text), text).toBeGreaterThan(22);
  }
  await expect(clock(page)).toBeHidden();
  await page.keyboard.press('c');
  await expect(page.getByRole('log', { name: 'Latest step' })).toBeVisible();
  await button(page, 'What to present').click();
  await expectAccessible(page);
  await page.getByRole('menuitemcheckbox', { name: 'Timeline' }).click();
  await expect(page).toHaveURL(/\?present&tab&timeline&captions$/);
  await expect(clock(page)).toBeVisible();
  await page.keyboard.press('Escape');
  await expect(page).toHaveURL(/\/$/);
});

test('a link presents the tiles unless it asks for its tab', async ({ page, context }) => {
  await openClicks(page);
  await openTab(page, 'Totals');
  const plain = await shareLink(page);
  await page.getByRole('checkbox', { name: 'presenter view' }).check();
  await page.getByRole('checkbox', { name: 'Timeline' }).check();
  const link = page.getByRole('textbox', { name: 'Link' });
  await expect(link).toHaveValue(/\?present&tab&timeline#w=./);
  await expectAccessible(page);

  const wall = await context.newPage();
  await wall.goto(plain.replace('#', '?present#'));
  await expect(leaderboard(wall)).toBeVisible();
  await expect(clock(wall)).toBeHidden();
  await wall.goto(await link.inputValue());
  await expect(wall.getByRole('status', { name: 'Total of all' })).toHaveText('10');
  await expect(clock(wall)).toBeVisible();
});

test('a replay loops in an iframe unasked, and elsewhere if the address says so', async ({ page, context }) => {
  await openClicks(page);
  await pick(page, 'Speed', '60×');
  const atRest = await shareLink(page);
  await button(page, 'Close').click();
  await pick(page, 'Speed', 'Real time');
  await button(page, 'Step back').click();
  await expect(clock(page)).toHaveText('2025-03-01 09:08:00');
  await button(page, 'Play').click();
  await expect(button(page, 'Pause')).toBeVisible();
  const playing = await shareLink(page);

  await page.setContent(`<iframe src="${playing.replace('#', '?present&timeline#')}" width="900" height="500"></iframe>`);
  const frame = page.frameLocator('iframe');
  await expect(frame.getByRole('button', { name: 'Pause' })).toBeVisible();
  await frame.getByRole('combobox', { name: 'Speed' }).selectOption({ label: '60×' });
  await expect(frame.getByRole('timer')).toHaveText(/09:0[0-7]:/);

  const wall = await context.newPage();
  await wall.goto(atRest.replace('#', '?present&timeline&loop#'));
  await expect(clock(wall)).toHaveText('2025-03-01 09:09:00');
  await expect(clock(wall)).toHaveText(/09:0[0-8]:/);
});
