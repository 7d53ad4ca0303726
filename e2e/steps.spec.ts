import type { Locator, Page } from '@playwright/test';
import { button, expect, expectAccessible, expectBoard, leaderboard, paste, pick, setProgram, test, visit } from './support/podium';

const events = [['00', 'tansy'], ['01', 'tansy'], ['02', '<b>ash</b>'], ['03', 'tulip'], ['04', 'tulip'], ['07', 'tansy'], ['01', 'tulip']];
const text = `time,user\n${events.map(([minute, user]) => `2025-03-01T06:${minute}:00Z,${user}`).join('\n')}`;

const caption = (page: Page) => page.getByRole('log', { name: 'Latest step' });
const cards = (page: Page) => page.getByRole('list', { name: 'Events, the next to leave first' }).getByRole('listitem');
const colour = (element: Locator) => element.evaluate((it) => getComputedStyle(it).getPropertyValue('--colour'));

async function open(page: Page): Promise<void> {
  await visit(page);
  await paste(page, text);
  await expect(page.getByText('7 rows')).toBeVisible();
  await setProgram(page, "SELECT user, count(*) AS n FROM events KEEP 5 MINUTES WHERE user LIKE 't%' GROUP BY user ORDER BY n DESC LIMIT 1");
  await expectBoard(page, ['1 tulip 2']);
}

test('a step opens the mechanism, which tells it, draws it and lights its path', async ({ page }) => {
  await open(page);
  await button(page, 'Restart').click();
  await expect(caption(page)).toBeHidden();
  await button(page, 'Step').click();
  await expect(caption(page)).toHaveText('tansy’s event of 06:00 arrived, making 1; tansy enters');
  const first = await cards(page).first().elementHandle();
  for (let step = 0; step < 6; step++) await button(page, 'Step').click();
  await expect(caption(page)).toHaveText('tansy’s event of 06:00 expired, 2 to 1');
  await expect(cards(page)).toHaveText([
    'tansy 06:00, has just left',
    'tansy 06:01, next to leave',
    'tulip 06:01, next to leave',
    '<b>ash</b> 06:02, filtered out',
    'tulip 06:03',
    'tulip 06:04',
  ]);
  await expect(page.getByRole('list', { name: 'Path of the change' }).locator('.lit')).toHaveText([/^Window.*1 out$/, /^Groups.*tansy 2 → 1$/]);
  expect(await colour(cards(page).last())).toBe(await colour(leaderboard(page).locator('tbody tr').first()));

  // The card that came first is the one that slides out of the frame.
  const { x: edge } = (await page.locator('.window-frame').boundingBox())!;
  await expect.poll(() => first!.evaluate((it) => (it.isConnected ? it.getBoundingClientRect().right : Infinity))).toBeLessThan(edge);
  expect((await cards(page).nth(1).boundingBox())!.x).toBeGreaterThan(edge);
  await expectAccessible(page);

  // The drawing gives way to the selected row, and the caption goes on without it.
  await button(leaderboard(page), 'tulip').click();
  await expect(cards(page)).toHaveCount(0);
  await button(page, 'Step back').click();
  await expect(caption(page)).toHaveText('tulip’s event of 06:04 arrived, 2 to 3; tulip enters, tansy leaves');
  await button(page, 'Step').click();
  await page.keyboard.press('Escape');

  await page.setViewportSize({ width: 390, height: 844 });
  await expect(caption(page)).toBeInViewport();
  await expect(cards(page)).toHaveCount(6);
  expect(await page.locator('.mechanism').evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
  await button(page, 'Mechanism').click();
  await button(page, 'Step').click();
  await expect(page.getByRole('timer', { name: 'Clock' })).toContainText('06:06');
  await expect(caption(page)).toBeHidden();
});

test('a file plays as it arrived or with events held back, and a reload finds the same step', async ({ page }) => {
  await open(page);
  await button(page, 'Mechanism').click();
  await pick(page, 'Order of events', 'as in the file');
  const dropped = 'tulip’s event of 06:01 arrived late, at 06:07, and was dropped';
  await expect(caption(page)).toHaveText(dropped);
  await expect(cards(page).last()).toHaveText('tulip 06:01, late and dropped, has just arrived');
  await expectAccessible(page);

  await pick(page, 'Order of events', 'some held back');
  await pick(page, 'Longest delay', 'up to 1 hour');
  await page.getByRole('slider', { name: 'Share held back' }).fill('25');
  const heldBack = dropped.replace('tulip', 'tansy');
  await expect(caption(page)).toHaveText(heldBack);
  await expect(cards(page).first()).toHaveText('tulip 06:03, out of order, next to leave');
  await expect(page.getByText('Saved', { exact: true })).toBeVisible();
  await page.reload();
  await button(page, 'Mechanism').click();
  await expect(caption(page)).toHaveText(heldBack);
  await expect(page.getByRole('slider', { name: 'Share held back' })).toHaveValue('25');
});
