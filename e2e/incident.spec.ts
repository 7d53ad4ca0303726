// The Question panel's further controls, and a board that is fit to show.

import { openClicks } from './support/clicks';
import { inMenu, titles } from './support/dashboard';
import { button, editor, expect, expectAccessible, expectBoard, leaderboard, paste, pick, setProgram, test, visit } from './support/podium';

test('the questions of an incident need no SQL, and each writes its own', async ({ page }) => {
  await openClicks(page);
  await pick(page, 'Measure', 'share of rows where');
  const condition = page.getByRole('group', { name: 'Condition' });
  await pick(condition, 'Column', 'ms');
  await pick(condition, 'Test', '≥');
  await condition.getByRole('textbox').fill('200');
  await page.getByRole('spinbutton', { name: 'Least count' }).fill('3');
  await expect(leaderboard(page).locator('.value')).toHaveText(['66.7%', '25.0%']);
  await expect(editor(page)).toContainText('count_if(ms >= 200) / count(*)');

  await pick(page, 'Measure', 'count');
  await pick(page, 'Period', 'the last 5 minutes');
  await button(page, 'More options').click();
  await pick(page, 'Compare', 'the rise against the window before');
  await expect(leaderboard(page).locator('.value')).toHaveText(['+2', '+1', '0', '-3']);
  await pick(page, 'Compare', 'first seen in this window');
  await expectBoard(page, ['1 cedar 2', '2 dara 1']);
  await pick(page, 'Compare', 'what is different, in any column');
  await expect(leaderboard(page).getByRole('rowheader').first()).toHaveText('user · cedar');
  await pick(page, 'Compare', 'with nothing');

  await pick(page, 'Key', 'paired with');
  await pick(page, 'Order', 'lowest first');
  await page.getByRole('spinbutton', { name: 'How many' }).fill('1');
  await button(page, 'Add a column').click();
  await page.getByRole('checkbox', { name: 'A row for all the others' }).check();
  await expectBoard(page, ['1 birch · /cart 1']);
  await expect(leaderboard(page).locator('td.other')).toHaveText(['20 ms']);
  await expect(page.locator('.rest')).toHaveText('All others4');
  await expectAccessible(page);

  await pick(page, 'Show as', 'a total');
  await expect(page.locator('.total output')).toHaveText('5');
  await pick(page, 'Show as', 'a leaderboard');
  await expectBoard(page, ['1 birch · /cart 1']);
});

test('the further controls are folded away for a tile that uses none', async ({ page }) => {
  await openClicks(page);
  await button(page, 'what is rising').click();
  await expect(page.getByRole('combobox', { name: 'Compare' })).toBeVisible();
  await titles(page).first().click();
  await expect(button(page, 'More options')).toBeVisible();
});

test('runners-up and the empty row can be hidden, and a trend shown', async ({ page }) => {
  await visit(page);
  await paste(page, 'time,who\n2025-03-01 09:00,ash\n2025-03-01 09:01,ash\n2025-03-01 09:02,\n2025-03-01 09:03,birch\n2025-03-01 09:04,elm\n');
  await setProgram(page, 'SELECT who, count(*) AS n FROM events GROUP BY who ORDER BY n DESC, who NULLS FIRST LIMIT 3');
  await expectBoard(page, ['1 ash 2', '2 (empty) 1', '3 birch 1']);
  await expect(page.getByRole('table', { name: 'Runners-up' })).toBeVisible();
  await inMenu(page.locator('.hero'), 'Title and look');
  for (const name of ['Runners-up', 'The row “(empty)”', 'A trend line in each row']) await page.getByRole('checkbox', { name }).click();
  await button(page, 'Done').click();
  await expectBoard(page, ['1 ash 2', '3 birch 1']);
  await expect(page.getByRole('table', { name: 'Runners-up' })).toBeHidden();
  await expect(leaderboard(page).locator('.trend path').first()).toHaveAttribute('d', /L1000 /);
});

test('long names keep what tells them apart', async ({ page }) => {
  const [stem, sentence] = ['com.example.shop.checkout.payment.gateway.internal.', 'The payment could not be taken from the card that was given because '];
  const names = [`${stem}RetryingClient`, `${stem}CircuitBreaker`, `${sentence}it had expired`, `${sentence}the bank declined`];
  await visit(page);
  await paste(page, `name,score\n${names.map((name, index) => `${name},${9 - index}`).join('\n')}`);
  await page.setViewportSize({ width: 1100, height: 800 });
  await button(page.getByRole('group', { name: 'Suggestions' }), 'the total').click();
  await expect(leaderboard(page).getByRole('rowheader')).toHaveText([/….*RetryingClient$/, /….*CircuitBreaker$/, /….*it had expired$/, /….*the bank declined$/]);
  await expect(leaderboard(page).getByRole('rowheader', { name: names[0] })).toBeVisible();
});
