import type { Locator, Page } from '@playwright/test';
import { readFile } from 'node:fs/promises';
import { gunzipSync } from 'node:zlib';
import { pauseMidway } from './support/clicks';
import { test } from './support/clickhouse';
import {
  button, choose, downloaded, drop, expect, expectAccessible, expectBoard, leaderboard, openTab, rowsOf, setProgram, visit,
} from './support/podium';

const program = `SELECT upper(who) AS "it's \`who\\", count(*) AS n FROM events KEEP 10 SECONDS GROUP BY 1 ORDER BY n DESC LIMIT 3;`;
const events: [number, string][] = [[0, 'ash'], [1, 'ash'], [2, "o'hara"], [11, 'a\\b'], [11, ''], [11, 'a\\b']];
const start = Date.UTC(2024, 4, 1, 10) / 1000;
const localBoard = ['1 A\\B 2', "2 O'HARA 1", '3 (empty) 1'];

async function loadHits(page: Page): Promise<void> {
  await visit(page);
  const lines = events.map(([second, who]) => `${new Date((start + second) * 1000).toISOString()},${who}\n`);
  await drop(page, { 'hits.csv': `ts,who\n${lines.join('')}` });
  await expect(page.getByRole('textbox', { name: 'Program' })).toContainText('SELECT who');
  await setProgram(page, program);
  await expectBoard(page, localBoard);
}

async function connect(page: Page, fields: Record<string, string>): Promise<void> {
  await openTab(page, 'Plan');
  await button(page, 'Run on ClickHouse').click();
  for (const [label, text] of Object.entries(fields)) await page.getByRole('dialog').getByLabel(label, { exact: true }).fill(text);
  await button(page, 'Connect').click();
}

function status(page: Page): Locator {
  return page.getByRole('tabpanel').getByRole('status');
}

const createHits = 'CREATE TABLE logs (TS DateTime, who Nullable(String)) ENGINE = Memory';
const insertHits = `INSERT INTO logs FORMAT JSONEachRow ${events.map(([second, who]) => JSON.stringify({ TS: start + second, who: who || null })).join('\n')}`;

test('shows the work of each operator and expression', async ({ page }) => {
  await loadHits(page);
  await openTab(page, 'Plan');
  await expect(page.getByRole('list', { name: 'Operators' }).getByRole('listitem')).toHaveText([
    /input events.*6 rows/, /keep 10 seconds.*4 rows/, /group by upper\(who\).*3 rows/, /result.*top 3.*3 rows/,
  ]);
  const counts = page.getByRole('table', { name: 'Expressions' }).getByRole('row', { name: 'upper(who)' }).getByRole('cell');
  // One value may leave the window in the batch that brings it, and is then never evaluated.
  await expect(counts.first()).toHaveText(/^[34]$/);
  await expect(page.getByRole('group', { name: 'ClickHouse SQL' })).toContainText('FROM `events`');
  await expectAccessible(page);

  await setProgram(page, 'SELECT who, count(*) AS n FROM events KEEP 3 ROWS GROUP BY who;');
  await expect(page.getByRole('tabpanel')).toContainText('cannot run on ClickHouse, because of KEEP 3 ROWS');
  await expect(button(page, 'Run on ClickHouse')).toBeHidden();
});

test('the clean-up example shows its functions inlined', async ({ page }) => {
  await visit(page);
  await choose(page, 'Examples', /Cleaning up/);
  await page.keyboard.press('End');
  const row = page.getByRole('table', { name: 'Expressions' }).getByRole('row', { name: 'upper(left(trim(area), 2))' });
  await expect(row.getByRole('cell').first()).toHaveText('7');
});

test('the copied SQL runs as it stands', async ({ page, context, clickhouse }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  for (const sql of [createHits.replace('TS', 'ts'), insertHits.replaceAll('"TS"', '"ts"'), 'RENAME TABLE logs TO events']) await clickhouse.execute(sql);
  await loadHits(page);
  await openTab(page, 'Plan');
  await button(page, 'Copy SQL').click();
  await expect(button(page, 'Copied')).toBeVisible();
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  expect(await clickhouse.execute(copied)).toBe("A\\\\B\t2\nO\\'HARA\t1\n\\N\t1\n");
});

test('a server fills the board as the timeline moves, until it dies', async ({ page, clickhouse, expectedErrors }) => {
  for (const sql of [createHits, insertHits]) await clickhouse.execute(sql);
  await loadHits(page);
  await connect(page, { Address: clickhouse.address, 'Table for events': 'default.logs' });
  await expect(status(page)).toContainText(`comes from ${clickhouse.address}`);
  await expectAccessible(page);
  await openTab(page, 'Leaderboard');
  await expect(button(page, 'From ClickHouse')).toBeVisible();
  await expectBoard(page, localBoard);

  // Rows that only the server has show whose board this is.
  await clickhouse.execute(`INSERT INTO logs VALUES (${String(start)}, 'zed'), (${String(start)}, 'zed')`);
  await button(page, 'Restart').click();
  await button(page, 'Step').click();
  await expect.poll(async () => (await rowsOf(leaderboard(page))).some((row) => row.endsWith('ZED 2'))).toBe(true);

  expectedErrors.push(/ERR_CONNECTION_REFUSED/);
  await clickhouse.stop();
  await button(page, 'Step').click();
  await button(page, "ClickHouse failed: this tab's data").click();
  await expect(status(page)).toContainText('The server may be down');
  await button(page, 'Disconnect').click();
  await expect(status(page)).toBeEmpty();
});

test('an empty table gives an empty board, and a missing one an error', async ({ page, clickhouse, expectedErrors }) => {
  expectedErrors.push(/status of (404|500)/);
  await loadHits(page);
  await connect(page, { Address: clickhouse.address, 'Table for events': 'logs' });
  await expect(status(page)).toContainText("doesn't exist");
  await clickhouse.execute(createHits);
  await button(page, 'Try again').click();
  await expect(status(page)).toContainText('comes from');
  await openTab(page, 'Leaderboard');
  await expectBoard(page, []);
});

test('a read-only account connects, unless its profile could cut the board short', async ({
  page, clickhouse, gateway, expectedErrors,
}) => {
  expectedErrors.push(/status of 500/);
  for (const sql of [createHits, insertHits]) await clickhouse.execute(sql);
  await loadHits(page);
  for (const [User, Password] of [['reader', 'öffne sesame'], ['tuner', '']]) {
    await connect(page, { Address: gateway.address, User, Password, 'Table for events': 'logs' });
    await expect(status(page)).toContainText('comes from');
    await connect(page, { User: 'cut_short', Password: '' });
    await expect(status(page)).toContainText('`read_overflow_mode` could make the answer partial');
  }
});

test('a password goes in a header, and is not saved, shared or shown', async ({
  page, clickhouse, gateway, expectedErrors,
}) => {
  expectedErrors.push(/status of 401/);
  for (const sql of [createHits, insertHits]) await clickhouse.execute(sql);
  await loadHits(page);
  const login = { User: 'guarded', Password: 'close-sesame' };
  await connect(page, { Address: gateway.address, ...login, 'Table for events': 'logs' });
  await expect(status(page)).toContainText('Wrong password');
  await connect(page, { Password: 'open&sesame' });
  await expect(status(page)).toContainText('comes from');
  expect(await page.content()).not.toContain('sesame');
  expect(gateway.urls.join('\n')).toMatch(/readonly=1/);
  expect(gateway.urls.join('\n')).not.toMatch(/sesame|password/);

  const { bytes } = await downloaded(page, () => choose(page, 'Workspace', 'Save to a file'));
  expect(gunzipSync(bytes).toString()).toContain('KEEP 10 SECONDS');
  expect(gunzipSync(bytes).toString()).not.toMatch(/sesame|guarded|127\.0\.0\.1/);
  await page.reload();
  await expect(button(page, 'Run on ClickHouse')).toBeVisible();
  await expect(status(page)).toBeEmpty();
  await button(page, 'Run on ClickHouse').click();
  await expect(page.getByLabel('Password')).toHaveValue('');
});

test('the sum-product example gives the same board on a server', async ({ page, clickhouse }) => {
  await clickhouse.execute('CREATE TABLE postings (posted DateTime, calday String, area String, material String, quantity UInt8, price Float64) ENGINE = Memory');
  const csv = (await readFile('examples/postings.csv', 'utf8')).replace(/^[\d-]+T[\d:]+Z/gm, (time) => String(Date.parse(time) / 1000));
  await clickhouse.execute(`INSERT INTO postings FORMAT CSVWithNames\n${csv}`);
  await visit(page);
  await choose(page, 'Examples', /sum-product/);
  await expect(leaderboard(page).getByRole('columnheader', { name: 'revenue' })).toBeVisible();
  await pauseMidway(page);
  await connect(page, { Address: clickhouse.address });
  await expect(status(page)).toContainText('comes from');
  await openTab(page, 'Leaderboard');
  await expect(leaderboard(page).getByRole('rowheader').nth(5)).toBeVisible();
  const remote = await rowsOf(leaderboard(page));
  await button(page, 'From ClickHouse').click();
  await button(page, 'Disconnect').click();
  await expect(status(page)).toBeEmpty();
  await openTab(page, 'Leaderboard');
  await expectBoard(page, remote);
});
