import type { Page } from '@playwright/test';
import { serveSite } from '../scripts/site';
import { atMinute, FINAL_BOARD, openClicks } from './support/clicks';
import { ENGINE_FILE } from './support/engine-files';
import {
  button, clock, editor, expect, expectAccessible, expectBoard, leaderboard, openTab, pick, setProgram, test, visit,
} from './support/podium';

/** Brings each view on screen in turn, and checks it. */
async function forEachView(page: Page, check: () => Promise<void>): Promise<void> {
  await openClicks(page);
  await page.getByRole('spinbutton', { name: 'How many' }).fill('3');
  await button(page, 'Add a filter').click();
  await expect(leaderboard(page, 'Runners-up')).toBeVisible();
  await check();
  await button(leaderboard(page), 'ash').click();
  await expect(page.getByRole('table', { name: 'Events in the window' })).toBeVisible();
  await check();
  await page.keyboard.press('Escape');
  for (const [tab, content] of [['Totals', 'Sort'], ['Tables', 'birch']]) {
    await openTab(page, tab);
    await expect(page.getByRole('tabpanel')).toContainText(content);
    await check();
  }
  await openTab(page, 'Leaderboard');
  await pick(page, 'For each', 'page');
  await expect(leaderboard(page, 'Leaderboard for /home')).toBeVisible();
  await setProgram(page, 'SELECT nobody FROM events');
  await expect(page.getByText('Last good result')).toBeVisible();
  await button(page, 'Examples').click();
  await check();
  for (const name of ['Paste', 'Share', 'Present']) {
    await page.keyboard.press('Escape');
    await button(page, name).click();
    await check();
  }
}

test('axe-core finds nothing serious in any view, in either theme', async ({ page }) => {
  test.slow();
  await forEachView(page, () => expectAccessible(page));
});

for (const [width, height] of [[390, 844], [1920, 1080]]) {
  test(`every view fits a screen ${width} px wide`, async ({ page }) => {
    await page.setViewportSize({ width, height });
    await forEachView(page, async () => {
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    });
  });
}

test('the chosen theme outlasts a reload', async ({ page }) => {
  await visit(page);
  await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(245, 246, 248)');
  await button(page, 'Dark theme').click();
  await page.reload();
  await expect(button(page, 'Dark theme')).toHaveAttribute('aria-pressed', 'true');
  await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(15, 16, 20)');
});

test('the keyboard drives the replay, and lists its keys', async ({ page }) => {
  await openClicks(page);
  for (const [key, time] of [['ArrowLeft', '08'], ['[', '07'], [']', '09'], ['Home', '00'], ['End', '09']]) {
    await page.keyboard.press(key);
    await expect(clock(page)).toHaveText(`2025-03-01 09:${time}:00`);
  }
  await page.keyboard.press('Space');
  await expect(button(page, 'Pause')).toBeVisible();
  await page.keyboard.press('?');
  await expect(page.getByRole('dialog', { name: 'Keyboard shortcuts' })).toContainText('Play or pause');
  await page.keyboard.press('Escape');
  await editor(page).press('Space');
  await page.keyboard.press('p');
  await expect(button(page, 'Pause')).toBeVisible();
});

for (const [reducedMotion, slides] of [['no-preference', 2], ['reduce', 0]] as const) {
  test(`with motion at "${reducedMotion}", a swap slides ${slides} rows`, async ({ page }) => {
    await page.emulateMedia({ reducedMotion });
    await openClicks(page);
    await page.mouse.click(...(await atMinute(page, 6.5)));
    await expectBoard(page, ['1 ash 3', '2 birch 3', '3 cedar 1']);
    // With time stopped, every animation that starts is still there to count.
    await expect.poll(() => page.evaluate(() => document.getAnimations().length)).toBe(0);
    await (await page.context().newCDPSession(page)).send('Animation.setPlaybackRate', { playbackRate: 0 });
    await button(leaderboard(page), 'birch').focus();
    await page.keyboard.press('ArrowRight');
    await expectBoard(page, ['1 birch 4', '2 ash 3', '3 cedar 1']);
    const rows = leaderboard(page).getByRole('row');
    expect(await rows.evaluateAll((rows) => rows.flatMap((row) => row.getAnimations()).length)).toBe(slides);
    await expect(button(leaderboard(page), 'birch')).toBeFocused();
  });
}

test('the presenter view shows only the board, in a frame too', async ({ page }) => {
  await openClicks(page);
  await button(page, 'Share').click();
  await page.getByRole('checkbox', { name: 'presenter view' }).check();
  const field = page.getByRole('textbox', { name: 'Link' });
  await expect(field).toHaveValue(/\?present#w=./);
  const link = await field.inputValue();
  await button(page, 'Close').click();

  await button(page, 'Present').click();
  await expectBoard(page, FINAL_BOARD);
  await expect(page.getByRole('tab').or(editor(page)).or(button(page, 'Play'))).toHaveCount(0);
  await page.keyboard.press('Escape');
  await expect(editor(page)).toBeVisible();

  await page.setContent(`<iframe src="${link}" width="600" height="400"></iframe>`);
  const frame = page.frameLocator('iframe');
  await expect(frame.getByRole('rowheader')).toHaveText(['birch', 'ash', 'cedar', 'dara']);
  await expect(frame.getByRole('banner')).toBeHidden();
});

test('the site works under a sub-path, asks nothing of other origins, and fetches the editor last', async ({ page }) => {
  const site = await serveSite('/some/where/');
  const asked: string[] = [];
  page.context().on('request', (request) => asked.push(request.url()));
  await visit(page, site.address);
  await expect(editor(page)).toContainText('SELECT');
  site.close();
  expect(asked.filter((url) => !url.startsWith(site.address) && !url.startsWith('blob:'))).toEqual([]);
  const place = (name: string) => asked.findIndex((url) => url.includes(name));
  expect(place(ENGINE_FILE)).toBeGreaterThan(0);
  expect(place('editor')).toBeGreaterThan(place(ENGINE_FILE));
});
