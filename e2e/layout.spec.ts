// What must hold of every tab, menu and dialog, on screens of every size.

import type { Locator, Page } from '@playwright/test';
import { openClicks, pauseMidway } from './support/clicks';
import { cutNumbers, sidewaysScrolls, smallTargets } from './support/layout';
import { button, choose, clock, drop, expect, expectBoard, leaderboard, openTab, pick, setProgram, test, visit } from './support/podium';

const NAMES = ['Northern Consolidated Holdings', '4111111111111111', '192.168.100.200', 'birch', 'cedar'];
const LARGE = ['time,account,region,amount,units']
  .concat(Array.from({ length: 40 }, (_, row) => {
    const amount = ((row % 5) - 1.5) * 1_234_567_891.25 * (row + 1);
    return `2025-03-01T09:${10 + row}:00Z,${NAMES[row % 5]},${['north', 'south'][row % 2]},${amount.toFixed(2)},${(row + 1) * 987_654}`;
  }))
  .join('\n');
const WIDE_PROGRAM = `CREATE OUTPUT WINDOW largest AS SELECT account, sum(amount) AS total, sum(units) AS sold, max(amount) AS most
FROM events KEEP 1 HOUR GROUP BY account ORDER BY total DESC LIMIT 3;
CREATE OUTPUT WINDOW busiest AS SELECT account, sum(amount) AS total FROM events KEEP 10 MINUTES GROUP BY account ORDER BY total DESC LIMIT 3;`;

async function settle(page: Page): Promise<void> {
  await expect(page.getByRole('contentinfo', { includeHidden: true })).toHaveAttribute('aria-busy', 'false');
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
}

/** The buttons that open a dialog or a menu, of those that this screen shows. */
async function openers(page: Page): Promise<Locator[]> {
  const named = ['Examples', 'Paste', 'Live feed', 'Share', 'Export', 'Workspace', 'Add an input', 'Inspect', 'Save chart'];
  return [...named.map((name) => button(page, name).first()), ...(await page.getByRole('button', { name: /^Workspaces/ }).all())];
}

/** Brings each view on screen in turn, full of long numbers. */
async function tour(page: Page, check: (view: string) => Promise<void>): Promise<void> {
  const look = async (view: string, content: Locator) => {
    await expect(content.first(), view).toBeVisible();
    await settle(page);
    await check(view);
  };
  const inPanel = (text: string | RegExp) => page.getByRole('tabpanel').getByText(text);
  await visit(page);
  await pauseMidway(page);
  await look('example', leaderboard(page));
  await drop(page, { 'ledger of large amounts.csv': LARGE });
  await expect(leaderboard(page)).toContainText('cedar');
  await pick(page, 'Measure', 'sum');
  await pick(page, 'Column to measure', 'amount');
  await page.getByRole('spinbutton', { name: 'How many' }).fill('1000000');
  await button(page, 'Add a filter').click();
  await look('question', inPanel('Top 1,000,000'));
  await pick(page, 'For each', 'region');
  await look('for each', leaderboard(page, 'Leaderboard for north'));

  await setProgram(page, WIDE_PROGRAM);
  await pick(page, 'Output on the board', 'largest');
  await expect(page.getByRole('tabpanel')).toHaveAttribute('aria-busy', 'false');
  await look('further columns', leaderboard(page));
  await leaderboard(page).getByRole('button').nth(1).click();
  await look('why', page.getByRole('table', { name: 'Events in the window' }).getByRole('cell'));
  await page.keyboard.press('Escape');
  for (const tab of await page.getByRole('tab').allTextContents()) {
    await openTab(page, tab);
    await look(tab, inPanel(/\d{3}|largest|no cursor/).filter({ visible: true }));
  }
  await openTab(page, 'Leaderboard');
  for (const opener of await openers(page)) {
    await opener.click();
    await look(`opened by ${(await opener.getAttribute('title')) ?? (await opener.textContent())}`, page.locator('dialog, [role=menu]'));
    await page.keyboard.press('Escape');
  }
  for (const item of ['All workspaces', 'Keyboard shortcuts']) {
    await choose(page, 'Workspace', item);
    await look(item, page.getByRole('dialog'));
    await page.keyboard.press('Escape');
  }
  await button(page, 'Present').click();
  await look('presenter', button(page, 'Leave the presenter view'));
  await page.keyboard.press('Escape');
  await setProgram(page, 'SELECT account, count(*) AS n FROM a_name_that_no_input_has GROUP BY account');
  await look('misfit', page.getByRole('group', { name: 'Program and data' }));

  for (const [example, content] of [[/a sorted top/, 'Right answer'], [/an unsorted/, 'insert'], [/Cities/, 'read'], [/Four categories/, 'read']] as const) {
    await choose(page, 'Examples', example);
    await look(example.source, inPanel(new RegExp(content, 'i')).filter({ visible: true }));
  }
}

for (const [width, height, hasTouch] of [[320, 640, true], [320, 640, false], [1024, 768, true], [1366, 650, false]] as const) {
  test.describe(`at ${width} px, with ${hasTouch ? 'a finger' : 'a mouse'}`, () => {
    test.use({ viewport: { width, height }, hasTouch, actionTimeout: 20_000 });
    test('no number is cut, nothing scrolls sideways, and every control can be hit', async ({ page }) => {
      test.slow();
      const findings: string[] = [];
      await tour(page, async (view) => {
        const found = [...(await cutNumbers(page)), ...(await sidewaysScrolls(page)), ...(hasTouch ? await smallTargets(page) : [])];
        findings.push(...found.map((finding) => `${view}: ${finding}`));
      });
      expect(findings).toEqual([]);
    });
  });
}

test('the checks notice what they are for', async ({ page }) => {
  await page.setContent(`<p style="width:30px;overflow:hidden;text-overflow:ellipsis">1,991,204</p>
    <div style="overflow:auto"><p style="width:200vw">wide</p></div><button>small</button>`);
  for (const check of [cutNumbers, sidewaysScrolls, smallTargets]) expect(await check(page), check.name).toHaveLength(1);
});

test('a low screen shows Why’s gaps and events, and the program’s error', async ({ page }) => {
  await page.setViewportSize({ width: 1366, height: 650 });
  await visit(page);
  // The longest wait in words, and more events than are listed, make the card as tall as it gets.
  const moment = (second: number) => new Date(Date.UTC(2025, 2, 1, 9) + second * 1000 + (second === 3999 ? 646 : 0)).toISOString();
  const rows = Array.from({ length: 4000 }, (_, second) => `${moment(second)},${['ash', 'elm', 'ash', 'elm', 'ash', 'fir'][second % 6]},/p${second % 7},r${second % 5},${second % 90}`);
  await drop(page, { 'events.csv': ['time,user,page,region,ms', ...rows].join('\n') });
  await expect(clock(page)).toContainText('10:06:39');
  await setProgram(page, 'SELECT user, count(*) AS n\nFROM events KEEP 3597 SECONDS\nGROUP BY user\nORDER BY n DESC LIMIT 10');
  await expectBoard(page, ['1 ash 1,798', '2 elm 1,200', '3 fir 599']);
  await leaderboard(page).getByRole('button').nth(1).click();
  await expect(page.locator('.facts')).toContainText('in 354 milliseconds');
  const thirdEvent = page.getByRole('table', { name: 'Events in the window' }).getByRole('row').nth(3).getByRole('cell').first();
  for (const part of [page.getByText(/ahead$|, level$/).first(), page.locator('.facts dd').nth(3), thirdEvent]) {
    await expect(part).toBeInViewport({ ratio: 1 });
  }
  await setProgram(page, 'SELECT nobody FROM events');
  await expect(page.getByRole('list', { name: 'Problems' }).getByText('nobody')).toBeInViewport({ ratio: 1 });
});

test('a message covers neither the board, nor its footer, nor the tabs', async ({ page }) => {
  await openClicks(page);
  const messages = [() => drop(page, { 'more.csv': 'who\nash' }), () => page.evaluate(() => (location.hash = `#w=${innerWidth}`))];
  for (const [width, height] of [[320, 640], [1024, 768], [1366, 650]]) {
    await page.setViewportSize({ width, height });
    for (const [isFailure, cause] of messages.entries()) {
      await cause();
      const toast = page.locator(isFailure ? '.toast.failure' : '.toast:not(.failure)');
      await expect(toast).toBeInViewport({ ratio: 1 });
      await expect(page.locator('.hero-foot')).toContainText('The top');
      const covered = await toast.evaluate((toast) => {
        const own = toast.getBoundingClientRect();
        const overlaps = ({ left, right, top, bottom }: DOMRect) => left < own.right && own.left < right && top < own.bottom && own.top < bottom;
        return [...document.querySelectorAll('.hero, [role=tab], .transport')].filter((part) => overlaps(part.getBoundingClientRect())).length;
      });
      expect(covered, `at ${width} px`).toBe(0);
    }
  }
});

test('the focus returns from every dialog and menu, however it is closed', async ({ page }) => {
  await openClicks(page);
  for (const opener of await openers(page)) {
    await opener.press('Enter');
    // With nowhere to go yet, Tab would leave the page.
    await expect(page.locator('dialog, [role=menu]').locator('button, input, textarea').nth(1)).toBeVisible();
    await page.keyboard.press('Tab');
    await page.keyboard.press('Escape');
    await expect(opener).toBeFocused();
  }
  for (const item of ['All workspaces', 'Keyboard shortcuts']) {
    await choose(page, 'Workspace', item);
    await button(page.getByRole('dialog'), 'Close').click();
    await expect(button(page, 'Workspace')).toBeFocused();
  }
  await button(leaderboard(page), 'ash').click();
  await button(page, 'Close').click();
  await expect(button(leaderboard(page), 'ash')).toBeFocused();

  await button(page, 'Add an input').click();
  await page.getByRole('textbox', { name: 'Rows' }).fill('user,team\nash,north');
  await button(page, 'Add').click();
  await expect(button(page, 'Add an input')).toBeFocused();
  await button(page.getByRole('group', { name: 'pasted table' }), 'Inspect').click();
  await button(page, 'Remove').click();
  await expect(page.getByRole('tabpanel')).toBeFocused();
});
