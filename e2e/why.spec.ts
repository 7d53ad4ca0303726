import { atMinute, FINAL_BOARD, openClicks, pauseMidway } from './support/clicks';
import { button, choose, clock, editor, expect, expectBoard, leaderboard, pick, test, visit } from './support/podium';

test('a selected row shows its gaps, its next expiry, its history and its events, and drills down', async ({ page }) => {
  await openClicks(page);
  await button(leaderboard(page), 'ash').click();
  const why = page.getByRole('region', { name: 'Why ash' });
  await expect(why.getByRole('definition')).toHaveText(['2', '3', 'birch, 1 ahead', 'cedar, 1 behind', /09:15:00/]);
  await expect(why.getByRole('table', { name: 'Events in the window' }).getByRole('cell', { name: 'ash' })).toHaveCount(3);
  for (const name of ['Value over time', 'Rank over time']) {
    await expect(why.getByRole('img', { name }).locator('polyline:not([stroke="#E9EAEE"])').first()).toBeAttached();
  }
  await button(why, 'Rank page').click();
  await expectBoard(page, ['1 /home 2', '2 /docs 1']);
  await expect(editor(page)).toContainText("= 'ash'");
  await button(page, 'Undo').click();
  await expectBoard(page, FINAL_BOARD);
});

test('previous and next change jump to where the order changes, and a sentence says why', async ({ page }) => {
  await openClicks(page);
  await page.mouse.click(...(await atMinute(page, 5.5)));
  await expectBoard(page, ['1 ash 3', '2 birch 2', '3 cedar 1']);
  await button(page, 'Next change').click();
  await expect(clock(page)).toHaveText('2025-03-01 09:07:00');
  await expect(page.getByRole('region', { name: 'What changed' }).getByRole('listitem').first()).toHaveText(
    /birch passed ash.*arrived/,
  );
  await button(page, 'Previous change').click();
  await expect(clock(page)).toHaveText('2025-03-01 09:05:00');
});

test('the rank chart reads out under the pointer, in the colours of the rows', async ({ page }) => {
  await openClicks(page);
  const chart = page.getByRole('region', { name: 'Rank over time' });
  await expect(chart).toContainText('birch');
  const colour = await leaderboard(page)
    .getByRole('row', { name: /birch/ })
    .evaluate((row) => row.style.getPropertyValue('--colour').trim().toUpperCase());
  await expect(chart.locator(`polyline[stroke="${colour}"]`).first()).toBeAttached();
  await expect(async () => {
    await chart.hover();
    await expect(chart.getByRole('tooltip')).toContainText(/birch#1.*ash#2|ash#2.*birch#1/, { timeout: 1000 });
  }).toPass();
});

test('dragging the edge of the window resizes it', async ({ page }) => {
  await openClicks(page);
  const edge = page.getByRole('slider', { name: 'Window length' });
  await edge.hover();
  await page.mouse.down();
  await page.mouse.move(...(await atMinute(page, 6)), { steps: 3 });
  await expect(edge).toHaveAttribute('aria-valuetext', '3 minutes');
  await page.mouse.up();
  await expectBoard(page, ['1 birch 1', '2 cedar 1', '3 dara 1']);
  await expect(editor(page)).toContainText('KEEP 3 MINUTES');
  await edge.press('ArrowLeft');
  await expect(editor(page)).toContainText('KEEP 6 MINUTES');
});

test('times are shown in the chosen zone', async ({ page }) => {
  await openClicks(page);
  await pick(page, 'Time zone', 'Asia/Tokyo');
  await expect(clock(page)).toHaveText('2025-03-01 18:09:00');
});

test('the example of a pattern lists the carts behind a country, and none of their payments', async ({ page }) => {
  await visit(page);
  await choose(page, 'Examples', /Carts with no payment/);
  await expect(leaderboard(page).getByRole('columnheader', { name: 'country' })).toBeVisible();
  await pauseMidway(page);
  const first = leaderboard(page).getByRole('row').nth(1);
  const country = (await first.getByRole('button').textContent()) ?? '';
  await first.getByRole('button').click();
  const events = page.getByRole('table', { name: 'Events in the window' });
  await expect(events.getByRole('row').nth(1)).toContainText(country.trim());
  await expect(events.getByRole('cell', { name: 'cart', exact: true }).first()).toBeVisible();
  await expect(events.getByRole('cell', { name: 'payment' })).toHaveCount(0);
});
