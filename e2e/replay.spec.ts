import { readFile } from 'node:fs/promises';
import { atMinute, CLICKS, FINAL_BOARD, onTimeline, openClicks } from './support/clicks';
import {
  button, choose, clock, drop, editor, expect, expectBoard, leaderboard, openTab, paste, pick, rowsOf, test, visit,
} from './support/podium';

test('an example is already playing, and can be paused', async ({ page }) => {
  await visit(page);
  await expect(leaderboard(page).getByRole('rowheader')).toHaveCount(10);
  await expect(leaderboard(page, 'Runners-up').getByRole('rowheader')).toHaveCount(3);
  await expect(clock(page)).not.toHaveText(await clock(page).innerText());
  await button(page, 'Pause').click();
  await expect(button(page, 'Play')).toBeVisible();
  const paused = await clock(page).innerText();
  await button(page, 'Step').click();
  await button(page, 'Step back').click();
  await button(page, 'Play').click();
  await expect(clock(page)).not.toHaveText(paused);
});

test('pasted data opens at its end with a program written for it, and can be undone', async ({ page }) => {
  await openClicks(page);
  await expect(clock(page)).toHaveText('2025-03-01 09:09:00');
  await expect(editor(page)).toContainText('KEEP 15 MINUTES');
  await button(page, 'Undo').click();
  await expect(editor(page)).toContainText('KEEP 2 HOURS');
  await expect(leaderboard(page).getByRole('rowheader')).toHaveCount(10);
});

test('a paste anywhere on the page loads', async ({ page, context }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await visit(page);
  await page.evaluate((text) => navigator.clipboard.writeText(text), CLICKS);
  await page.keyboard.press('ControlOrMeta+v');
  await expectBoard(page, FINAL_BOARD);
});

test('a dropped file of JSON Lines loads around its bad row', async ({ page }) => {
  await visit(page);
  const line = (second: number, player: string) => JSON.stringify({ ts: 1_740_000_000 + second, player });
  await drop(page, { 'game.jsonl': [line(0, 'ivy'), '{"ts": oops', line(1, 'oak'), line(2, 'oak')].join('\n') });
  await expectBoard(page, ['1 oak 2', '2 ivy 1']);
  await expect(page.getByRole('region', { name: 'Data' })).toContainText('1 rejected');
});

test('stepping applies one event at a time, and marks who moved', async ({ page }) => {
  await openClicks(page);
  await button(page, 'Restart').click();
  await expectBoard(page, []);
  for (const rows of [['1 ash 1'], ['1 ash 2'], ['1 ash 3'], ['1 ash 3', '2 birch 1']]) {
    await button(page, 'Step').click();
    await expectBoard(page, rows);
  }
  const row = (name: string) => leaderboard(page).getByRole('row').filter({ hasText: name });
  await expect(row('birch').getByRole('img', { name: 'new' })).toBeVisible();
  await page.mouse.click(...(await atMinute(page, 6.5)));
  await expectBoard(page, ['1 ash 3', '2 birch 3', '3 cedar 1']);
  await button(page, 'Step').click();
  await expect(row('birch').getByRole('img', { name: 'up 1' })).toBeVisible();
  await expect(row('ash').getByRole('img', { name: 'down 1' })).toBeVisible();
  await button(page, 'Step back').click();
  await expectBoard(page, ['1 ash 3', '2 birch 3', '3 cedar 1']);
});

test('dragging the playhead seeks both ways, and playing on drains the window', async ({ page }) => {
  await openClicks(page);
  await page.mouse.move(...(await atMinute(page, 9)));
  await page.mouse.down();
  await page.mouse.move(...(await atMinute(page, 4.5)), { steps: 4 });
  await expectBoard(page, ['1 ash 3', '2 birch 2']);
  await page.mouse.move(...(await atMinute(page, 19.5)), { steps: 4 });
  await expectBoard(page, ['1 birch 2', '2 cedar 2', '3 dara 1']);
  await page.mouse.up();
  await pick(page, 'Speed', 'Fastest');
  await button(page, 'Play').click();
  await expectBoard(page, []);
  await expect(clock(page)).toHaveText('2025-03-01 09:24:00');
});

test('seeking to a time gives what playing to it gave', async ({ page }) => {
  await visit(page);
  await pick(page, 'Speed', 'Fastest');
  await expect(button(page, 'Play')).toBeVisible();
  const [time, played] = [await clock(page).innerText(), await rowsOf(leaderboard(page))];
  expect(played).toHaveLength(10);
  await page.mouse.click(...(await onTimeline(page, 0.3)));
  await expect.poll(() => rowsOf(leaderboard(page))).not.toEqual(played);
  await button(page, 'Last event').click();
  await expect(clock(page)).toHaveText(time);
  await expectBoard(page, played);
});

test('untimed data steps by row', async ({ page }) => {
  await visit(page);
  await paste(page, 'city\nOslo\nLima\nLima\n');
  await expectBoard(page, ['1 Lima 2', '2 Oslo 1']);
  await button(page, 'Step back').click();
  await expectBoard(page, ['1 Lima 1', '2 Oslo 1']);
  await expect(clock(page)).toHaveText('2 rows');
});

test('a burst lifts its user, and a rewind keeps it', async ({ page }) => {
  await visit(page);
  await button(page, 'Pause').click();
  await page.mouse.click(...(await onTimeline(page, 0.4)));
  await expect(page.getByRole('contentinfo')).toHaveAttribute('aria-busy', 'false');
  const runnerUp = leaderboard(page, 'Runners-up').getByRole('button').last();
  await runnerUp.click();
  const burst = page.getByRole('button', { name: /^Give \w+ a burst$/ });
  const user = await page.getByRole('button', { pressed: true }).innerText();
  await expect(burst).toContainText(user);
  await burst.click();
  const later = await onTimeline(page, 0.43);
  await page.mouse.click(...later);
  await expect(leaderboard(page).getByRole('rowheader').filter({ hasText: user })).toBeVisible();
  const lifted = await rowsOf(leaderboard(page));
  await button(page, 'Restart').click();
  await expectBoard(page, []);
  await page.mouse.click(...later);
  await expectBoard(page, lifted);
});

test('the league ends with Leicester on 81 points', async ({ page }) => {
  await visit(page);
  await choose(page, 'Examples', /league/i);
  await expect(page.getByRole('region', { name: 'Data' })).toContainText('OpenFootball');
  await button(page, 'Last event').click();
  await expect.poll(async () => (await rowsOf(leaderboard(page)))[0]).toMatch(/^1 Leicester.* 81$/);
});

test('the tour gives the boards that it promises', async ({ page }) => {
  const [, events] = (await readFile('docs/tour.md', 'utf8')).split(/```(?:text\n)?/);
  await visit(page);
  await paste(page, events);
  await expectBoard(page, ['1 10.0.0.9 3', '2 10.0.0.2 2', '3 10.0.0.4 1', '4 10.0.0.7 1']);
  await pick(page, 'Column to rank', 'path');
  await expectBoard(page, ['1 /login 4', '2 /search 2', '3 /cart 1']);
  await button(page, '/login').click();
  await button(page, 'Rank host').click();
  await expectBoard(page, ['1 10.0.0.9 3', '2 10.0.0.7 1']);
});

test('Totals shows the order of work', async ({ page }) => {
  await openClicks(page);
  await page.getByRole('spinbutton', { name: 'How many' }).fill('2');
  await expect(leaderboard(page, 'Runners-up').getByRole('row').first()).toContainText('1 behind');
  await openTab(page, 'Totals');
  await expect(page.getByRole('list', { name: 'Order of work' }).getByRole('listitem')).toHaveText([
    /4 rows/,
    /2 kept.*2 rows cut/,
    /70%/,
  ]);
  await expect(page.getByRole('status', { name: 'Total of the top' })).toHaveText('7');
  await expect(page.getByRole('status', { name: 'Total of all' })).toHaveText('10');
  await expect(page.getByRole('img', { name: 'Totals over time' })).toContainText('Top 2');
});

test('long boards and tables draw only the rows in view', async ({ page }) => {
  await visit(page);
  const scores = Array.from({ length: 3000 }, (_, index) => `p${index},${index}`);
  await drop(page, { 'scores.csv': `name,score\n${scores.join('\n')}` });
  await expect(leaderboard(page).getByRole('rowheader').first()).toHaveText('p2999');
  await page.getByRole('spinbutton', { name: 'How many' }).fill('3000');
  await expect(leaderboard(page)).toHaveAttribute('aria-rowcount', '3001');
  for (const [tab, name] of [['Leaderboard', 'Leaderboard'], ['Tables', 'Rows']]) {
    await openTab(page, tab);
    const table = leaderboard(page, name);
    await table.getByText('p2999').hover();
    await page.mouse.wheel(0, 1_000_000);
    await expect(table.getByText('p0', { exact: true })).toBeInViewport();
    expect(await table.getByRole('row').count()).toBeLessThan(100);
  }
});
