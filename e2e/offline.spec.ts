import { serveSite } from '../scripts/site';
import { expect, leaderboard, rowsOf, setProgram, test, visit } from './support/podium';

test.use({ serviceWorkers: 'allow' });

test('after one visit the site opens, and answers a new question, with its server gone', async ({ page }) => {
  const site = await serveSite('/podium/');
  try {
    await visit(page, site.address);
    await page.waitForFunction(() => navigator.serviceWorker.controller !== null);
  } finally {
    site.close();
  }
  await visit(page, `${site.address}?from=a-bookmark`);
  await setProgram(page, "SELECT who, n FROM (VALUES ('ash', 2), ('birch', 5)) trees (who, n) ORDER BY n DESC LIMIT 2;");
  await expect.poll(() => rowsOf(leaderboard(page))).toEqual(['1 birch 5', '2 ash 2']);
});
