// The editor, Plan and Merge & join use the room that the window has.

import type { Locator, Page } from '@playwright/test';
import { button, choose, editor, expect, expectAccessible, openTab, setProgram, test, visit } from './support/podium';

const SIZES = [{ width: 1920, height: 1080 }, { width: 1440, height: 900 }, { width: 1024, height: 768 }, { width: 390, height: 844 }];

const edges = (part: Locator) => part.evaluate((box) => box.getBoundingClientRect().toJSON() as DOMRect);
const sidebarWidth = async (page: Page) => (await edges(page.getByRole('complementary'))).width;
const hiddenWidth = (part: Locator) => part.evaluate((box) => box.scrollWidth - box.clientWidth);

async function openExample(page: Page, title: RegExp, text: string): Promise<void> {
  await choose(page, 'Examples', title);
  await expect(editor(page)).toContainText(text);
}

/** It ends at the panel's padding, with nothing to scroll to. */
async function expectAtBottom(page: Page, part: Locator): Promise<void> {
  await expect.poll(async () => Math.round((await edges(page.getByRole('tabpanel'))).bottom - (await edges(part)).bottom)).toBe(16);
}

test.beforeEach(async ({ page }) => {
  await visit(page);
  await button(page, 'Pause').click();
  await expect(editor(page)).toContainText('leaders');
});

test('the sidebar is as wide as an example’s longest line, and as usual for a short program', async ({ page }) => {
  const usual = await sidebarWidth(page);
  expect(usual).toBeCloseTo(1440 * 0.26, 0);
  for (const [title, text] of [[/league/, 'home_team'], [/corrected/, 'Sorter'], [/Cities/, 'cities']] as const) {
    await openExample(page, title, text);
    expect(await sidebarWidth(page), text).toBeGreaterThan(usual);
    expect(await hiddenWidth(page.locator('.cm-scroller')), text).toBe(0);
  }
  await openExample(page, /Top 10 users/, 'leaders');
  expect(await sidebarWidth(page)).toBe(usual);
});

test('a line past the sidebar’s share scrolls, the board keeps its room, and Wide gives more', async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  await openExample(page, /Cleaning up/, 'postings');
  expect((await edges(page.getByRole('main'))).width).toBe(840);
  expect(await hiddenWidth(page.locator('.cm-scroller'))).toBeGreaterThan(0);
  expect((await edges(page.locator('.cm-line').first())).height).toBeLessThan(24);
  expect((await edges(page.locator('.toast'))).top).toBeGreaterThanOrEqual((await edges(page.getByRole('main'))).bottom);
  await expectAccessible(page);
  await button(page, 'Wide').click();
  expect(await sidebarWidth(page)).toBe(640);
  await button(page, 'Wide').click();
  expect(await sidebarWidth(page)).toBe(440);
});

test('typing widens the sidebar in one step, and deleting leaves it', async ({ page }) => {
  await setProgram(page, '-- A comment that nearly fills a line');
  const widths = new Set([await sidebarWidth(page)]);
  for (const key of [...Array<string>(16).fill('x'), ...Array<string>(16).fill('Backspace')]) {
    await page.keyboard.press(key);
    widths.add(await sidebarWidth(page));
  }
  expect(widths.size).toBe(2);
  expect(await sidebarWidth(page)).toBe(Math.max(...widths));
});

test('typing a filter’s value does not move the sidebar with each key', async ({ page }) => {
  await button(page, 'Add a filter').click();
  await page.locator('.filter select').first().selectOption({ label: 'user' });
  const value = page.locator('.filter input');
  const widths = new Set([await sidebarWidth(page)]);
  for (let length = 20; length < 36; length += 1) {
    await value.fill('x'.repeat(length));
    await expect(editor(page)).toContainText(`'${'x'.repeat(length)}'`);
    widths.add(await sidebarWidth(page));
  }
  expect(widths.size).toBe(2);
});

test('Plan fills a large panel, and works in a small one', async ({ page }) => {
  await openExample(page, /league/, 'home_team');
  await button(page, 'Pause').click();
  await openTab(page, 'Plan');
  const firstBox = page.getByRole('list', { name: 'Operators' }).getByRole('listitem').first();
  await expect(firstBox).toContainText('matches');
  for (const size of SIZES) {
    await page.setViewportSize(size);
    if (size.width >= 1440) {
      for (const card of ['.operators', '.clickhouse']) await expectAtBottom(page, page.locator(card));
      expect((await edges(firstBox)).width).toBeGreaterThan(340);
    }
    for (const part of ['html', '.panel', '.diagram-scroll']) expect(await hiddenWidth(page.locator(part)), part).toBe(0);
    await expectAccessible(page);
  }
});

test('Merge & join fills a large panel with larger rows, and works in a small one', async ({ page }) => {
  await openExample(page, /Four categories/, 'wines');
  await expect(page.locator('.cursor-pane')).toHaveCount(5);
  const cell = page.getByRole('table', { name: 'wines' }).getByRole('cell').first();
  const typeSizes: number[] = [];
  for (const size of SIZES) {
    await page.setViewportSize(size);
    if (size.width >= 1440) await expectAtBottom(page, page.locator('.cursor-result'));
    for (const part of ['html', '.panel']) expect(await hiddenWidth(page.locator(part)), part).toBe(0);
    await expectAccessible(page);
    typeSizes.push(await cell.evaluate((cell) => parseFloat(getComputedStyle(cell).fontSize)));
    // Scrolling counts on this height.
    expect((await edges(cell)).height).toBe(24);
  }
  expect(typeSizes[0]).toBeGreaterThan(typeSizes[1]);
});
