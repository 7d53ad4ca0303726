import { writeFileSync } from 'node:fs';
import { accessLog } from './support/access-log';
import { button, expect, leaderboard, rowsOf, test, visit } from './support/podium';

test('a large log shows a board of its first lines, marked as partial, until all are read', async ({ page }, info) => {
  const file = info.outputPath('access.log');
  writeFileSync(file, Array.from(accessLog(600_000), ([, line]) => line).join(''));
  await visit(page);
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), button(page, 'Open file').click()]);
  await chooser.setFiles(file);

  const mark = page.getByRole('status', { name: 'Partial' });
  await expect(mark).toContainText(/Only the first [\d,]{5} rows/);
  expect((await rowsOf(leaderboard(page, 'Partial board')))[0]).toMatch(/^1 \/ /);
  await expect(page.locator('.partial .bar').first()).toBeVisible();

  await expect(page.locator('section.tile')).toHaveCount(6, { timeout: 60_000 });
  await expect(mark).toHaveCount(0);
  await expect(page.getByRole('region', { name: 'Data' })).toContainText('600,000 rows');
});
