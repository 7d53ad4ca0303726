// Data and program find each other, in whichever order they come.

import type { Page } from '@playwright/test';
import { CLICKS, FINAL_BOARD, openClicks } from './support/clicks';
import { dataPanel } from './support/feeds';
import {
  button, choose, clock, drop, editor, expect, expectAccessible, expectBoard, openTab, paste, pick, setProgram, test, visit,
} from './support/podium';

const DECLARED = `CREATE INPUT WINDOW EventsIn SCHEMA (SeqNo long, UID integer, Action string)
PRIMARY KEY (SeqNo) KEEP 2 HOURS AUTOGENERATE (SeqNo);
SELECT UID, count(Action) AS n FROM EventsIn GROUP BY UID ORDER BY n DESC LIMIT 2;`;
const ACTIONS = 'ts,UID,Action\n2024-05-01T10:00:00Z,7,view\n2024-05-01T10:00:01Z,8,view\n2024-05-01T10:00:02Z,8,buy';
const TEAMS = 'user,team\nash,north\nbirch,south\ncedar,north';

const notice = (page: Page) => page.getByRole('group', { name: 'Program and data' });
const inputs = (page: Page) => dataPanel(page).locator('.source-name code');

async function pressPaste(page: Page, text: string): Promise<void> {
  await page.getByRole('tabpanel').evaluate((panel, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', text);
    panel.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
  }, text);
}

test('a program that comes first names the data', async ({ page }) => {
  await visit(page);
  await setProgram(page, DECLARED);
  await expect(notice(page)).toContainText('reads EventsIn, but the data is called events and lacks UID and Action');
  await paste(page, ACTIONS);
  await expectBoard(page, ['1 8 2', '2 7 1']);
  await expect(notice(page)).toBeHidden();
  await expect(inputs(page)).toHaveText(['EventsIn']);
});

test('a program that comes second is offered the data, in every tab', async ({ page }) => {
  await visit(page);
  await paste(page, ACTIONS);
  await expectBoard(page, ['1 view 2', '2 buy 1']);
  await setProgram(page, DECLARED);
  await expect(page.getByRole('tabpanel')).toContainText('no data to rank');
  await expectAccessible(page);
  for (const tab of await page.getByRole('tab').all()) {
    await tab.click();
    await expect(button(notice(page), 'Use events as EventsIn')).toBeVisible();
  }
  await openTab(page, 'Leaderboard');
  await button(page, 'Use events as EventsIn').click();
  await expectBoard(page, ['1 8 2', '2 7 1']);
  await expect(notice(page)).toBeHidden();
});

test('a written program outlasts data that does not fit, and a reload, until a new question is asked', async ({ page }) => {
  await visit(page);
  await setProgram(page, DECLARED);
  await paste(page, CLICKS);
  await expect(notice(page)).toContainText('UID');
  await expect(page.getByRole('banner')).toContainText('Saved');
  await page.reload();
  await expect(notice(page)).toContainText('UID');
  await expect(editor(page)).toContainText('AUTOGENERATE');
  await button(page, 'Ask a new question about the data').click();
  await expectBoard(page, FINAL_BOARD);
  await button(page.locator('.toast'), 'Undo').click();
  await expect(editor(page)).toContainText('AUTOGENERATE');
  await expect(notice(page)).toContainText('UID');
});

test('an untouched example gives way, and new data starts a new question', async ({ page }) => {
  await visit(page);
  await choose(page, 'Examples', /league/);
  await paste(page, CLICKS);
  await expectBoard(page, FINAL_BOARD);
  await pick(page, 'Period', 'the last minute');
  await button(page, 'Add a filter').click();
  await paste(page, CLICKS.replaceAll('dara', 'elm'));
  await expectBoard(page, ['1 birch 4', '2 ash 3', '3 cedar 2', '4 elm 1']);
  await expect(page.locator('.filter')).toHaveCount(0);
});

test('a change in Inspect rewrites a generated program', async ({ page }) => {
  await openClicks(page);
  await pick(page, 'Column to rank', 'page');
  await button(page, 'Inspect').click();
  const field = (name: string) => page.getByRole('textbox', { name });
  await field('Name in the program').fill('visits');
  await page.keyboard.press('Tab');
  await expect(page.locator('.editor')).toContainText(/SELECT page.*FROM visits/);
  await pick(page, 'Separator', 'semicolon');
  await expect(page.locator('.editor')).not.toContainText('SELECT page');
  await pick(page, 'Separator', 'guess');
  await expect(page.locator('.editor')).toContainText('SELECT user');
  await field('Header on line').fill('0');
  await page.keyboard.press('Tab');
  await expect(page.locator('.editor')).toContainText('SELECT column');
  await expect(page.locator('.diagnostics .error')).toHaveCount(0);
});

test('unrelated files become inputs whose names can be typed, and the parts of a log become one', async ({ page }) => {
  await visit(page);
  const [header, ...rows] = CLICKS.trim().split('\n');
  const part = (from: number) => [header, ...rows.slice(from, from + 5)].join('\n');
  await drop(page, { '2025 Équipes.csv': TEAMS, 'clicks-1.csv': part(0), 'order.csv': 'id,paid\n1,2', 'clicks-2.csv': part(5) });
  await expectBoard(page, FINAL_BOARD);
  await expect(inputs(page)).toHaveText(['clicks', 'data_2025_Equipes', 'order_data']);
  await setProgram(page, 'SELECT team, count(*) AS n FROM clicks JOIN data_2025_Equipes USING (user) GROUP BY team ORDER BY n DESC LIMIT 2');
  await expectBoard(page, ['1 north 5', '2 south 4']);
});

test('a paste on Merge & join adds a table', async ({ page }) => {
  await openClicks(page);
  await openTab(page, 'Merge & join');
  await pressPaste(page, TEAMS);
  await expect(inputs(page)).toHaveText(['events', 'pasted_data']);
  await expect(page.getByRole('table', { name: 'pasted_data' })).toBeVisible();
  await openTab(page, 'Leaderboard');
  await pressPaste(page, 'fruit\nfig');
  await expectBoard(page, ['1 fig 1']);
});

test('a drag of the playhead after Restart seeks, and leaves the window alone', async ({ page }) => {
  await openClicks(page);
  const middle = async (part: string) => {
    const box = await page.locator(part).boundingBox();
    if (!box) throw new Error(`${part} is not on screen.`);
    return [box.x + box.width / 2, box.y + box.height / 2] as const;
  };
  const drag = async (part: string, pixels: number) => {
    const [x, y] = await middle(part);
    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(x + pixels, y, { steps: 5 });
    await page.mouse.up();
  };
  await button(page, 'Restart').click();
  await expect(clock(page)).toHaveText('2025-03-01 09:00:00');
  await drag('.timeline-head', 200);
  await expect(clock(page)).toHaveText(/09:0[4-9]/);
  // Nor does a drag of the window's edge past the playhead ask for a window.
  await drag('.timeline-edge', 400);
  await button(page, 'Last event').click();
  await expectBoard(page, FINAL_BOARD);
  await expect(editor(page)).toContainText('KEEP 15 MINUTES');
});

test('a program that is typed while data loads is not written over', async ({ page }) => {
  // Holds the worker's answers from the one that adopts the data, until the page hears `release`.
  await page.addInitScript(() => {
    Object.defineProperty(Worker.prototype, 'onmessage', {
      set(this: Worker, receive: (event: MessageEvent) => void) {
        let turn: Promise<unknown> = Promise.resolve();
        this.addEventListener('message', (event) => {
          if (JSON.stringify(event.data).includes('Adopted')) {
            document.body.dataset.held = '';
            turn = turn.then(() => new Promise((resolve) => addEventListener('release', resolve)));
          }
          turn = turn.then(() => receive(event));
        });
      },
    });
  });
  await visit(page);
  await paste(page, 'time,who\n2025-03-01 09:00,ash\n2025-03-01 09:01,ash\n2025-03-01 09:03,birch\n');
  await expect(page.locator('body')).toHaveAttribute('data-held');
  await setProgram(page, 'SELECT who, count(*) * 7 AS n FROM events GROUP BY who ORDER BY n DESC LIMIT 1');
  await page.evaluate(() => dispatchEvent(new Event('release')));
  await expectBoard(page, ['1 ash 14']);
  await expect(editor(page)).toContainText('count(*) * 7');
});
