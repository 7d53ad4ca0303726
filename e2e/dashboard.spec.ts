// The grid: its tiles against recomputation, and what can be done to them.

import type { Page } from '@playwright/test';
import { FIRST_SCREEN, HOUR, type Request, failingShare, groups, spelled, top } from './support/access-log';
import { openClicks, pauseMidway } from './support/clicks';
import { REQUESTS, addTile, chips, cutRows, inMenu, openLog, tiles, titles } from './support/dashboard';
import { cutNumbers, sidewaysScrolls, smallTargets } from './support/layout';
import {
  button, choose, downloaded, editor, expect, expectAccessible, expectBoard, leaderboard, openTab, pick, rowsOf, setProgram, test, visit,
} from './support/podium';
import { seededRandom } from './support/seeded-random';
import { saved, shareLink, undo } from './support/workspaces';

const KEYS = ['route', 'host', 'route', 'status', 'agent', 'route'] as const;

interface Picked {
  tile: number;
  value: string;
  excludes: boolean;
}

function passes(picked: Picked[], tile: number): (request: Request) => boolean {
  const holds = (request: Request, chip: Picked) => String(request[KEYS[chip.tile]]) === chip.value;
  const kept = picked.filter((chip) => !chip.excludes && chip.tile !== tile);
  return (request) =>
    picked.every((chip) => !(chip.excludes && holds(request, chip))) &&
    kept.every((chip) => kept.some((other) => KEYS[other.tile] === KEYS[chip.tile] && holds(request, other)));
}

const timeline = (page: Page) => page.getByRole('slider', { name: 'Timeline' });
const count = (requests: Request[], key: (request: Request) => string) => new Map([...groups(requests, key)].map(([who, own]) => [who, own.length]));

/** The six of the first screen, then what is rising, what is new, what is different, the failing share and the events. */
async function expectEveryTile(page: Page, picked: Picked[]): Promise<void> {
  await expect(async () => {
    await expect(page.getByRole('tabpanel')).toHaveAttribute('aria-busy', 'false', { timeout: 500 });
    const now = Number(await timeline(page).getAttribute('aria-valuenow'));
    const length = Number(await page.getByRole('slider', { name: 'Window length' }).getAttribute('aria-valuenow'));
    const between = (tile: number, from: number, to: number) => REQUESTS.filter(({ time }) => time > from && time <= to).filter(passes(picked, tile));
    const [recent, before] = [between(-1, now - length, now), between(-1, now - 2 * length, now - length)];
    const [routes, earlier] = [recent, before].map((requests) => count(requests, ({ route }) => route));
    const known = count(between(-1, 0, now - length), ({ host }) => host);
    const gains = (['route', 'host', 'agent', 'status'] as const).flatMap((key) => {
      const [late, early] = [recent, before].map((requests) => count(requests, (request) => `${key} · ${request[key]}`));
      const commonest = [...late].sort(([a, first], [b, second]) => second - first || (a < b ? -1 : 1)).slice(0, 100);
      return commonest.map(([who, n]) => [who, n / recent.length - (early.get(who) ?? 0) / before.length] as const);
    });
    const boards = [
      ...FIRST_SCREEN.map((board, tile) => board(between(tile, now - length, now))),
      top([...new Set([...routes.keys(), ...earlier.keys()])].map((who) => [who, (routes.get(who) ?? 0) - (earlier.get(who) ?? 0)])),
      top([...count(recent, ({ host }) => host)].filter(([who]) => !known.has(who))),
      top(gains.filter(([, gain]) => gain > 0), true),
    ];
    for (const [index, rows] of boards.entries()) expect(await rowsOf(tiles(page).nth(index).locator('.leaders')), `tile ${index}`).toEqual(rows);
    expect(await tiles(page).nth(9).locator('output').getAttribute('title')).toBe(recent.length > 0 ? spelled(failingShare(recent), true) : '–');
    const hosts = await tiles(page).nth(10).locator('tbody td:first-child').allTextContents();
    expect(hosts.slice(0, 5)).toEqual(recent.slice(-5).reverse().map(({ host }) => host));
    await expect(tiles(page).nth(10)).toContainText(`${spelled(recent.length)} event`, { timeout: 500 });
  }).toPass();
}

test('every tile equals recomputation under filters, ranges and seeks', async ({ page }) => {
  test.slow();
  await page.setViewportSize({ width: 1440, height: 1900 });
  await openLog(page);
  await addTile(page, 'Try what is rising');
  await addTile(page, 'Try what is new');
  await pick(page, 'Column to rank', 'host');
  await addTile(page, 'Try what is different');
  await titles(page).nth(2).click();
  await addTile(page, 'A total');
  await addTile(page, 'The events');
  let picked: Picked[] = [];
  await expectEveryTile(page, picked);

  const random = seededRandom(11);
  const box = (await timeline(page).boundingBox())!;
  const along = () => box.x + box.width * (0.2 + 0.7 * random());
  for (let step = 0; step < 15; step++) {
    if (step % 5 === 4) {
      await button(page, 'Clear all').click();
      picked = [];
    } else if (step % 5 === 1) {
      await page.mouse.click(along(), box.y + 2);
    } else if (step % 10 === 2) {
      const from = box.x + box.width * 0.1;
      await page.mouse.move(from, box.y + 2);
      await page.mouse.down();
      await page.mouse.move(from + box.width * 0.15, box.y + 2, { steps: 3 });
      await page.mouse.up();
      await expect(chips(page).last()).toContainText('up to 2025-03-04 06:');
    } else {
      const [tile, excludes] = [[0, 4, 3, 1][(step + Math.floor(step / 5)) % 4], random() < 0.4];
      const row = tiles(page).nth(tile).locator('tbody tr:not(.selected)').first();
      const value = (await row.getByRole('rowheader').getByRole('button').getAttribute('title'))!;
      await (excludes ? button(row, `Exclude ${value}`) : row.getByRole('rowheader')).click();
      await expect(chips(page).filter({ hasText: `${excludes ? '≠' : '='} ${value}` })).toBeVisible();
      picked.push({ tile, value, excludes });
    }
    await expectEveryTile(page, picked);
  }
});

test('a measure over time has the value of each moment, under a filter too', async ({ page }) => {
  await openLog(page);
  await addTile(page, 'A measure over time');
  await pick(page, 'Period', 'the last hour');
  await tiles(page).first().getByRole('rowheader', { name: '/cart' }).click();
  const chart = tiles(page).last().locator('.chart-area');
  for (const part of [0.3, 0.9]) {
    await expect(async () => {
      await chart.hover({ position: { x: (await chart.boundingBox())!.width * part, y: 10 } });
      await page.mouse.down();
      await page.mouse.up();
      const shown = await page.getByRole('tooltip').locator('b').textContent({ timeout: 500 });
      const now = Number(await timeline(page).getAttribute('aria-valuenow'));
      const expected = REQUESTS.filter(({ time, route }) => route === '/cart' && time > now - HOUR && time <= now).length;
      expect([Number(shown), expected > 0]).toEqual([expected, true]);
    }).toPass();
  }
});

test('a chip can be turned round, taken back and undone, and holds in the other tabs', async ({ page }) => {
  await openLog(page);
  const last = REQUESTS.filter(({ time }) => time > REQUESTS.at(-1)!.time - HOUR);
  const routes = (keep: (request: Request) => boolean) => FIRST_SCREEN[0](last.filter(keep));
  await tiles(page).nth(3).getByRole('rowheader', { name: '503' }).getByRole('button').press('Enter');
  await expectBoard(page, routes(({ status }) => status === 503));
  await button(page, 'status = 503').click();
  await expectBoard(page, routes(({ status }) => status !== 503));
  await undo(page);
  await openTab(page, 'Tables');
  await expect(chips(page)).toHaveText(['status = 503']);
  await expect(page.getByRole('tabpanel').getByRole('row')).toHaveCount(2);
  await openTab(page, 'Leaderboard');
  await button(page, 'Remove the filter status = 503').click();
  await expectBoard(page, routes(() => true));
});

test('the keyboard adds, moves, resizes, duplicates and removes tiles, and sets a range', async ({ page }) => {
  await openClicks(page);
  await expect(tiles(page)).toHaveCount(0);
  await button(page.getByRole('group', { name: 'Suggestions' }), 'pages').press('Enter');
  await expect(titles(page)).toHaveText([/users/, /pages/]);
  const { width } = (await tiles(page).last().boundingBox())!;
  await button(tiles(page).last(), 'Move or resize').press('ArrowLeft');
  await expect(titles(page)).toHaveText([/pages/, /users/]);
  await expect(button(tiles(page).first(), 'Move or resize')).toBeFocused();
  await page.keyboard.press('Shift+ArrowLeft');
  await expect(page.getByRole('status').filter({ hasText: 'Tile 1 of 2, 2 wide and 2 high' })).toBeAttached();
  expect((await tiles(page).first().boundingBox())!.width).toBeLessThan(width * 0.7);

  await inMenu(tiles(page).last(), 'Duplicate');
  await pick(page, 'Measure', 'maximum');
  await expect(titles(page)).toHaveText([/pages by count/, /users by count/, /users by highest ms/]);
  await inMenu(tiles(page).nth(1), 'Remove');
  await inMenu(tiles(page).first(), 'Remove');
  await expectBoard(page, ['1 dara 900', '2 birch 700', '3 ash 300', '4 cedar 30']);
  await expect(editor(page)).toContainText('max(ms)');
  await undo(page);
  await expect(titles(page)).toHaveText([/pages by count/, /users by highest ms/]);

  await timeline(page).press('Shift+PageDown');
  await expect(chips(page)).toHaveText([/up to 2025-03-01 09:09:00/]);
  await timeline(page).press('Shift+PageUp');
  await expect(chips(page)).toHaveCount(0);
});

test('a pointer moves a tile by its handle and resizes it by its corner', async ({ page }) => {
  await openLog(page);
  const [first, third] = await Promise.all([0, 2].map(async (index) => (await tiles(page).nth(index).boundingBox())!));
  await button(tiles(page).first(), 'Move or resize').dragTo(tiles(page).nth(2));
  await expect(titles(page).nth(2)).toContainText('routes by count');
  await tiles(page).first().locator('.corner').hover();
  await page.mouse.down();
  await page.mouse.move(third.x - 15, first.y + first.height - 5, { steps: 3 });
  await page.mouse.up();
  expect((await tiles(page).first().boundingBox())!.width).toBeGreaterThan(2 * first.width);
  await undo(page);
  await expect.poll(async () => (await tiles(page).first().boundingBox())!.width).toBeCloseTo(first.width, 0);
});

test('a tile opens to its full view, where a row says why and can be drilled into', async ({ page }) => {
  await openLog(page);
  await button(tiles(page).nth(3), 'Open this tile').click();
  await expect(page.getByRole('img', { name: 'Rank over time' })).toBeVisible();
  await leaderboard(page).getByRole('rowheader', { name: '503' }).click();
  await expect(page.getByRole('table', { name: 'Events in the window' })).toContainText('10.0.3.9');
  await button(page, 'Rank host').press('Escape');
  await expect(button(page, 'All tiles')).toBeVisible();
  await leaderboard(page).getByRole('rowheader', { name: '503' }).click();
  await button(page, 'Rank host').click();
  await expect(leaderboard(page).getByRole('rowheader')).toHaveText(['10.0.3.9']);
  await leaderboard(page).getByRole('rowheader').click();
  await button(page, 'Filter the other tiles').click();
  await expect(chips(page)).toHaveText(['host = 10.0.3.9']);
  await expect(titles(page).nth(3)).toContainText('hosts by count where status is 503');
  const { bytes } = await downloaded(page, () => inMenu(tiles(page).nth(4), 'Download as CSV'));
  expect(bytes.toString()).toMatch(/^\ufeffagent_name,n\r\ncurl,\d+\r\n$/);
});

test('every output of a written program can be a tile, and follows a filter', async ({ page }) => {
  await openClicks(page);
  await setProgram(page, `CREATE WINDOW pages AS SELECT page, sum(ms) AS spent FROM events KEEP 1 HOUR GROUP BY page;
CREATE WINDOW slowest AS SELECT max(ms) FROM events; CREATE STREAM slow AS SELECT user, ms FROM events WHERE ms > 250;
CREATE WINDOW users AS SELECT user, count(*) AS n FROM events GROUP BY user ORDER BY n DESC LIMIT 2;`);
  await expectBoard(page, ['1 birch 4', '2 ash 3']);
  for (const output of ['pages', 'slowest', 'slow']) await addTile(page, output);
  await expect(titles(page)).toHaveText(['Top 2 users by count, all time', 'Pages by total ms, last hour', 'Highest ms, all time', /^Rows of slow/]);
  await leaderboard(page).getByRole('rowheader', { name: 'ash' }).click();
  await expect.poll(() => rowsOf(tiles(page).nth(1))).toEqual(['1 /home 400', '2 /docs 200']);
  await expect(tiles(page).nth(2).locator('output')).toHaveText('300 ms');
  await expect(tiles(page).nth(3).getByRole('cell')).toHaveText(['ash', '300']);
  await setProgram(page, 'CREATE WINDOW pages AS SELECT page, count(*) AS n FROM events GROUP BY page;');
  await expect(tiles(page).nth(2)).toContainText('The program has no output called slowest.');
});

test('a tile’s SQL is shown, and can be moved into the program', async ({ page }) => {
  await openClicks(page);
  await addTile(page, 'Try pages');
  await expect(page.getByRole('group', { name: 'The tile’s SQL' })).toContainText('GROUP BY page');
  await button(page, 'Edit it in the program').click();
  await expect(editor(page)).toContainText('GROUP BY page');
  await expect.poll(() => rowsOf(tiles(page).last())).toEqual(['1 /home 5', '2 /docs 4', '3 /cart 1']);
  await expect(leaderboard(page).getByRole('rowheader').first()).toHaveText('birch');
});

test('the layout, the looks and the filters outlast a reload and go along in a link', async ({ page, browser }) => {
  await openClicks(page);
  await addTile(page, 'Try pages');
  await pick(page, 'Measure', 'sum');
  await inMenu(tiles(page).last(), 'Move earlier');
  await inMenu(tiles(page).first(), 'Wider');
  await inMenu(tiles(page).first(), 'Title and look');
  for (const [name, text] of [['Title', '<b>Cost</b>'], ['Source', 'Our logs']]) await page.getByRole('textbox', { name, exact: true }).fill(text);
  await pick(page, 'Numbers', 'euros: €39.7M');
  await pick(page, 'Colour by', 'user');
  await expectAccessible(page);
  await button(page, 'Done').click();
  await button(tiles(page).last(), 'Exclude dara').click();
  const expectItAll = async (within: Page) => {
    await expect(titles(within)).toHaveText(['<b>Cost</b>', /users by count/]);
    await expect(tiles(within).first()).toContainText(/pages by total ms.*Source: Our logs/);
    await expect(tiles(within).first().locator('.value')).toHaveText(['€1,000', '€480', '€20']);
    await expect(within.getByRole('list', { name: 'Colours' }).getByRole('listitem')).toHaveText(['birch', 'cedar']);
    await expect(tiles(within).first()).toHaveAttribute('style', /--width:4/);
    await expect(chips(within)).toHaveText(['user ≠ dara']);
  };
  await expectItAll(page);
  await saved(page);
  await page.reload();
  await expectItAll(page);
  const other = await browser.newPage({ viewport: page.viewportSize() });
  await other.goto(await shareLink(page));
  await expectItAll(other);
  await other.close();
});

test('Present fits a wall and a small frame with no row cut off', async ({ page }) => {
  await openLog(page);
  await button(page, 'Present').click();
  for (const [width, height, rows] of [[1920, 1080, 10], [1024, 576, 8], [640, 360, 3]]) {
    await page.setViewportSize({ width, height });
    await expect.poll(() => cutRows(page)).toEqual([]);
    expect(await leaderboard(page).getByRole('rowheader').count()).toBeGreaterThanOrEqual(rows);
    expect(await page.evaluate(() => document.documentElement.scrollHeight)).toBe(height);
  }
  await expect(tiles(page).first()).toContainText(/and \d more/);
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await choose(page, 'Examples', /Top 10 users/);
  await button(page, 'Present').click();
  await page.setViewportSize({ width: 400, height: 240 });
  await expect(page.getByRole('main')).toContainText(/and \d more/);
  await expect.poll(() => cutRows(page)).toEqual([]);
});

for (const [width, height, hasTouch] of [[390, 844, true], [1920, 1080, false]] as const) {
  test.describe(`at ${width} px`, () => {
    test.use({ viewport: { width, height }, hasTouch, isMobile: hasTouch });
    test('a tile of each kind is accessible, and nothing is cut', async ({ page }) => {
      await visit(page);
      await choose(page, 'Examples', /shop’s dashboard/);
      await expect(titles(page)).toHaveCount(6);
      await pauseMidway(page);
      await tiles(page).nth(1).getByRole('rowheader').first().click();
      await expect(chips(page)).toHaveCount(1);
      await button(page, 'More options').click();
      await expect(page.getByRole('tabpanel')).toHaveAttribute('aria-busy', 'false');
      await expectAccessible(page);
      expect([await cutNumbers(page), await sidewaysScrolls(page), hasTouch ? await smallTargets(page) : []]).toEqual([[], [], []]);
      const lefts = await tiles(page).evaluateAll((all) => new Set(all.map((tile) => tile.getBoundingClientRect().left)).size);
      expect(lefts).toBe(hasTouch ? 1 : 3);
    });
  });
}
