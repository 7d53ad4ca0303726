// What a visit downloads, and when.

import { CLICKS, FINAL_BOARD } from './support/clicks';
import { ENGINE_FILE, IS_SPLIT } from './support/engine-files';
import { button, clock, expect, expectBoard, leaderboard, paste, rowsOf, test, visit } from './support/podium';

const REST = '**/engine-rest-*.wasm';

test('the engine downloads while the page does', async ({ page, context }) => {
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  await context.route('**/podium-page_bg.wasm', (route) => held.then(() => route.continue()));
  const engines: string[] = [];
  context.on('request', (request) => request.url().endsWith(ENGINE_FILE) && engines.push(request.url()));
  await page.goto('./', { waitUntil: 'commit' });
  await expect.poll(() => engines.length).toBe(1);
  release();
  await expect.poll(async () => (await rowsOf(leaderboard(page))).length).toBeGreaterThan(0);
  expect(page.workers()).toHaveLength(1);
});

test.describe('the rest of the engine', () => {
  test.skip(!IS_SPLIT, 'wasm-split is not installed');

  test('is not needed to play the first board, and comes when it is called', async ({ page, context, expectedErrors }) => {
    expectedErrors.push(/ERR_FAILED/);
    await context.route(REST, (route) => route.abort());
    const fetchedAhead = context.waitForEvent('requestfailed');
    await visit(page);
    await fetchedAhead;
    await expect(clock(page)).not.toHaveText((await clock(page).textContent()) ?? '');
    await expect(page.getByRole('alert')).toBeHidden();

    await context.unrouteAll();
    await paste(page, CLICKS);
    await expectBoard(page, FINAL_BOARD);
    await expect(page.getByRole('alert')).toBeHidden();
  });

  test('loses no work if it cannot be downloaded', async ({ page, context, expectedErrors }) => {
    expectedErrors.push(/ERR_FAILED|could not be downloaded|recursive use|already borrowed/);
    await context.route(REST, (route) => route.abort());
    await visit(page);
    await paste(page, CLICKS);
    await expect(page.getByRole('tabpanel')).toContainText('could not be downloaded');
    await context.unrouteAll();
    await button(page, 'Start the engine again').click();
    await expectBoard(page, FINAL_BOARD);
  });
});
