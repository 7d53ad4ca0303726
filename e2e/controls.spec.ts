import { openClicks } from './support/clicks';
import {
  button, clock, editor, expect, expectAccessible, expectBoard, leaderboard, openTab, paste, pick, test, visit,
} from './support/podium';

const SALES = `time,user,amount
2025-03-31T23:30:00Z,ash,950
2025-04-01T02:00:00Z,birch,1200
2025-04-01T15:00:00Z,cedar,-400
`;

test('a value that cannot be read is refused beside its field, also after a reload', async ({ page }) => {
  await visit(page);
  await paste(page, SALES);
  await expect(leaderboard(page)).toContainText('1,200');
  await pick(page, 'Measure', 'count');
  await expectBoard(page, ['1 ash 1', '2 birch 1', '3 cedar 1']);
  await button(page, 'Add a filter').click();
  const filter = page.getByRole('group', { name: 'Filter 1' });
  const value = filter.getByRole('textbox', { name: 'Value' });
  await pick(filter, 'Column', 'amount');
  await pick(filter, 'Test', '>');
  await value.pressSequentially('1,000');
  await expectBoard(page, ['1 birch 1']);
  await expect(filter.getByRole('alert')).toHaveCount(0);

  await value.fill('lots');
  await expect(filter.getByRole('alert')).toContainText('Not applied. amount holds numbers');
  await expect(value).toHaveAttribute('aria-invalid', 'true');
  await expectBoard(page, ['1 ash 1', '2 birch 1', '3 cedar 1']);
  await expect(editor(page)).not.toContainText('WHERE');
  await expect(page.getByText('amount > lots')).toHaveCount(0);
  await expectAccessible(page);
  await page.reload();
  await expect(filter.getByRole('alert')).toContainText('Not applied');
});

test('the zone reaches a filter at once, and leaves plain dates alone', async ({ page }) => {
  await visit(page);
  await paste(page, SALES);
  await expect(leaderboard(page)).toContainText('1,200');
  await pick(page, 'Measure', 'count');
  await expectBoard(page, ['1 ash 1', '2 birch 1', '3 cedar 1']);
  await button(page, 'Add a filter').click();
  await pick(page, 'Column', 'time');
  await page.getByRole('textbox', { name: 'Value' }).fill('1 Apr 2025');
  await expectBoard(page, ['1 birch 1', '2 cedar 1']);
  await pick(page, 'Time zone', 'America/New_York');
  await expectBoard(page, ['1 cedar 1']);

  await paste(page, 'day,team\n2025-03-31,red\n2025-04-01,blue\n');
  await expectBoard(page, ['1 blue 1', '2 red 1']);
  await pick(page, 'Period', 'this calendar month');
  await expectBoard(page, ['1 blue 1']);
  await expect(clock(page)).toContainText('2025-04-01');
});

test('Top and Percent show the number that the board uses, or say that they do not', async ({ page }) => {
  await openClicks(page);
  await pick(page, 'Measure', 'percentile');
  const refusal = page.getByRole('region', { name: 'Question' }).getByRole('alert');
  const fields = [['How many', '2', ['0', '', '2.5', '9999999']], ['Percent', '99.5', ['101', '']]] as const;
  for (const [name, good, bad] of fields) {
    const field = page.getByRole('spinbutton', { name });
    await field.clear();
    await field.pressSequentially(good);
    for (const typed of bad) {
      await field.fill(typed);
      await expect(refusal).toContainText(`still uses ${good}`);
      await field.blur();
      await expect(field).toHaveValue(good);
      await expect(refusal).toHaveCount(0);
    }
  }
  await expect(page.getByRole('heading', { name: 'Top 2 users by p99.5 of ms' })).toBeVisible();
});

test('Totals lets one choose among the boards', async ({ page }) => {
  await openClicks(page);
  await pick(page, 'For each', 'page');
  await openTab(page, 'Totals');
  const all = page.getByRole('status', { name: 'Total of all' });
  await expect(all).toHaveText('1');
  await pick(page, 'Board', '/home');
  await expect(all).toHaveText('5');
  await button(page, 'Step back').click();
  await expect(all).toHaveText('4');
  await expectAccessible(page);
});

test('a negative value is drawn on the other side of zero', async ({ page }) => {
  await visit(page);
  await paste(page, SALES);
  await expectBoard(page, ['1 birch 1,200', '2 ash 950', '3 cedar -400']);
  await expect(async () => {
    const bars = leaderboard(page).locator('.bar');
    const [gain, , loss] = await bars.evaluateAll((all) =>
      all.map((bar) => bar.getBoundingClientRect().toJSON() as DOMRect),
    );
    expect(loss.right).toBeCloseTo(gain.left, 0);
    expect(gain.width / loss.width).toBeCloseTo(3, 1);
  }).toPass();
});
