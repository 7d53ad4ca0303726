import { FINAL_BOARD, openClicks } from './support/clicks';
import { button, choose, clock, editor, expect, expectBoard, paste, pick, setProgram, test, visit } from './support/podium';

test('every measure writes a program that gives its board', async ({ page }) => {
  await openClicks(page);
  await page.getByRole('spinbutton', { name: 'How many' }).fill('2');
  await pick(page, 'Measure', 'sum');
  await expectBoard(page, ['1 dara 900', '2 birch 860']);
  await expect(editor(page)).toContainText('sum(ms)');
  await pick(page, 'Measure', 'sum of a product');
  await expectBoard(page, ['1 birch 960', '2 dara 900']);
  await pick(page, 'Measure', 'average');
  await expectBoard(page, ['1 dara 900.00', '2 birch 215.00']);
  await pick(page, 'Measure', 'maximum');
  await pick(page, 'Column to measure', 'items');
  await expectBoard(page, ['1 cedar 5', '2 birch 3']);
  await pick(page, 'Measure', 'percentile');
  await page.getByRole('spinbutton', { name: 'Percent' }).fill('50');
  await page.keyboard.press('Enter');
  await expectBoard(page, ['1 cedar 3.50', '2 ash 1.00']);
  await pick(page, 'Measure', 'distinct count');
  await pick(page, 'Column to measure', 'page');
  await expectBoard(page, ['1 birch 3', '2 ash 2']);
});

test('periods, ties and filters', async ({ page }) => {
  await openClicks(page);
  await pick(page, 'Period', 'the last 5 minutes');
  await expectBoard(page, ['1 birch 2', '2 cedar 2', '3 dara 1']);
  await pick(page, 'Ties', '1, 1, 3 (shared)');
  await expectBoard(page, ['1 birch 2', '1 cedar 2', '3 dara 1']);
  await pick(page, 'Ties', '1, 1, 2 (dense)');
  await expectBoard(page, ['1 birch 2', '1 cedar 2', '2 dara 1']);
  await pick(page, 'Period', 'this calendar minute');
  await expectBoard(page, ['1 dara 1']);
  await pick(page, 'Period', 'all time');
  await expectBoard(page, FINAL_BOARD);

  await button(page, 'Add a filter').click();
  const filter = page.getByRole('group', { name: 'Filter 1' });
  await pick(filter, 'Column', 'page');
  await filter.getByRole('textbox', { name: 'Value' }).pressSequentially('/docs');
  await expectBoard(page, ['1 birch 2', '2 ash 1', '2 cedar 1']);
  await button(filter, 'Remove filter').click();
  await expectBoard(page, FINAL_BOARD);
});

test('a board for each value shows as small multiples', async ({ page }) => {
  await openClicks(page);
  await pick(page, 'For each', 'page');
  await expectBoard(page, ['1 birch 1'], 'Leaderboard for /cart');
  await expectBoard(page, ['1 birch 2', '2 ash 1', '3 cedar 1'], 'Leaderboard for /docs');
  await expectBoard(page, ['1 ash 2', '2 birch 1', '3 cedar 1', '4 dara 1'], 'Leaderboard for /home');
});

test('a typed program applies at the same point, and the question leaves it alone until asked', async ({ page }) => {
  await openClicks(page);
  await button(page, 'Step back').click();
  await expect(clock(page)).toHaveText('2025-03-01 09:08:00');
  await setProgram(page, 'SELECT page, count(*) AS n FROM events GROUP BY page ORDER BY n DESC LIMIT 2');
  await expectBoard(page, ['1 /docs 4', '2 /home 4']);

  await pick(page, 'Measure', 'maximum');
  await expect(page.getByRole('region', { name: 'Question' })).toContainText('Written by hand');
  await button(page, 'Step back').click();
  await expectBoard(page, ['1 /docs 4', '2 /home 3']);
  await button(page, 'Rewrite it').click();
  await expectBoard(page, ['1 birch 700', '2 ash 300', '3 cedar 10']);
});

test('a workspace with a program written by hand opens with the question folded away', async ({ page }) => {
  await visit(page);
  await choose(page, 'Examples', /league/i);
  await button(page, 'Ask without code').click();
  await button(page, 'Last event').click();
  await pick(page, 'Period', 'all time');
  await expect(editor(page)).toContainText('UNION ALL');
  await button(page, 'Rewrite it').click();
  await expect(page.getByRole('heading', { name: 'Top 10 teams by total' })).toBeVisible();
});

test('an error shows in place with its near miss, over the last good result', async ({ page }) => {
  await openClicks(page);
  await setProgram(page, 'SELECT "page", count(*) AS n\nFROM events /* é😀 */ GROUP BY pgae');
  const problems = page.getByRole('list', { name: 'Problems' });
  await expect(problems).toContainText('Error, line 2, column 31');
  await expect(problems).toContainText('did you mean `page`?');
  await expect(editor(page).locator('.cm-lintRange-error')).toHaveText('pgae');
  await expect(editor(page).locator('.code-keyword').first()).toHaveText('SELECT');
  await expectBoard(page, FINAL_BOARD);
  await expect(page.getByText('Last good result')).toBeVisible();
});

test('the editor completes inputs, columns and functions', async ({ page }) => {
  await openClicks(page);
  for (const [typed, whole] of [['even', 'events'], ['ite', 'items'], ['split_', 'split_part']]) {
    await setProgram(page, 'SELECT ');
    await page.keyboard.type(typed);
    await page.getByRole('listbox').getByRole('option', { name: whole }).first().click();
    await expect(editor(page)).toContainText(`SELECT ${whole}`);
  }
});

test('markup in names and values stays text', async ({ page }) => {
  await visit(page);
  const name = '<img src=x>&amp;';
  await paste(page, `time,<b>user</b>\n2025-03-01 09:00:00,${name}\n2025-03-01 09:01:00,${name}\n2025-03-01 09:02:00,ash`);
  await expectBoard(page, [`1 ${name} 2`, '2 ash 1']);
  await expect(page.getByRole('columnheader', { name: '<b>user</b>' })).toBeVisible();
  await expect(page.getByRole('img', { name: 'Rank over time' })).toContainText(name);
  await expect(page.getByRole('main').locator('img')).toHaveCount(0);
});
