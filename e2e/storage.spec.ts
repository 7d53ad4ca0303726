import type { Page } from '@playwright/test';
import { readFile } from 'node:fs/promises';
import { gunzipSync, gzipSync } from 'node:zlib';
import { CLICKS, openClicks } from './support/clicks';
import {
  button, choose, clock, downloaded, drop, editor, expect, expectAccessible, expectBoard, leaderboard, paste, pick,
  setProgram, test, visit,
} from './support/podium';
import { doSomeWork, expectTheWork, expectWorkspaces, noise, openFiles, openWorkspace, saved, shareLink } from './support/workspaces';

const fixture = async () => JSON.parse(await readFile('e2e/fixtures/workspace-1.json', 'utf8'));

/** Reads the record of format 1, after writing it and its file if they are given. No page of Podium's is open meanwhile. */
async function stored(page: Page, write?: { record: unknown; file: string }): Promise<unknown> {
  await page.route('**/blank', (route) => route.fulfill({ contentType: 'text/html', body: '<link rel=icon href=icon.svg>' }));
  await page.goto('blank');
  return page.evaluate(async (write) => {
    const done = <T>(request: IDBRequest<T>) => new Promise<T>((resolve) => (request.onsuccess = () => resolve(request.result)));
    const opening = indexedDB.open('podium');
    opening.onupgradeneeded = () => opening.result.createObjectStore('workspace');
    const store = (await done(opening)).transaction('workspace', 'readwrite').objectStore('workspace');
    if (write) {
      store.put(write.record, 'current');
      store.put(new Blob([write.file]), 7);
    }
    const [record] = await Promise.all([done(store.get('current')), new Promise((end) => (store.transaction.oncomplete = end))]);
    return record;
  }, write);
}

function linkTo(bytes: string | Buffer): string {
  return `./#w=${gzipSync(bytes).toString('base64url')}`;
}

function scores(rows: number): string {
  return `name,score\n${Array.from({ length: rows }, (_, row) => `${noise(row)},${row}`).join('\n')}`;
}

test('the workspace returns on reload, until it is cleared', async ({ page }) => {
  await doSomeWork(page);
  await page.reload();
  await expectTheWork(page);
  await pick(page, 'Column to rank', 'user');
  await expectBoard(page, ['1 birch 4', '2 ash 3', '3 cedar 2']);
  await choose(page, 'Workspace', 'Clear');
  await expect(editor(page)).toContainText('KEEP 2 HOURS');
  await saved(page);
  await page.reload();
  await expect(leaderboard(page).getByRole('rowheader')).toHaveCount(10);
});

test('a workspace of format 1 opens from the store and from a link', async ({ page }) => {
  const record = await fixture();
  await stored(page, { record, file: CLICKS });
  await visit(page);
  await expectTheWork(page);
  await saved(page);
  expect(await stored(page), 'it has moved into the list').toBeUndefined();
  await visit(page);
  await expectTheWork(page);
  await expectWorkspaces(page, [record.workspace.sources[0].label]);
  await visit(page, linkTo(`${JSON.stringify({ ...record, files: [{ id: 7, bytes: CLICKS.length }] })}\n${CLICKS}`));
  await expectTheWork(page);
});

test('a link of format 1 that names an example’s file opens on its tab, and is shared again whole', async ({ page }) => {
  const { workspace } = await fixture();
  const options = { ...workspace.sources[0].options, time: 'Guess', types: [], separator: null, decimal_mark: null, header_line: null };
  const header = JSON.stringify({
    version: 1,
    workspace: {
      program: 'CREATE OUTPUT WINDOW games AS SELECT count(*) AS n FROM matches;',
      question: null,
      sources: [{ id: 2, input: 'matches', label: 'league', origin: { Bundled: 'league-2015-16.csv' }, options }],
      view: { ...workspace.view, tab: 'Tables', place: { position: { events: 380, clock: 1463270400000 }, playing: false } },
    },
    files: [],
  });
  await page.goto(linkTo(`${header}\n`));
  await expect(page.getByRole('tabpanel', { name: 'Tables' }).getByRole('cell')).toHaveText('380');
  const [, packed] = (await shareLink(page)).split('#w=');
  const [sent, again] = [header, String(gunzipSync(Buffer.from(packed, 'base64url')))].map((text) => JSON.parse(text).workspace);
  expect(again).toMatchObject({ ...sent, sources: [{ ...sent.sources[0], id: expect.any(Number) }] });
});

test('a format from the future is left untouched', async ({ page }) => {
  const record = { ...(await fixture()), version: 99 };
  await stored(page, { record, file: CLICKS });
  await visit(page);
  await expect(page.getByRole('alert')).toContainText('newer Podium');
  await openClicks(page);
  await saved(page);
  expect(await stored(page)).toEqual(record);
});

test('a full store is reported, and keeps what it had', async ({ page, context, baseURL }) => {
  const browser = await context.newCDPSession(page);
  await browser.send('Storage.overrideQuotaForOrigin', { origin: new URL(baseURL ?? '').origin, quotaSize: 300_000 });
  await doSomeWork(page);
  await drop(page, { 'big.csv': scores(10_000) });
  await expect(page.getByRole('status').filter({ hasText: 'storage is full' })).toBeVisible();
  await expect(editor(page)).toContainText('FROM events;');
  const warned = page.waitForEvent('dialog').then((dialog) => dialog.accept());
  await Promise.all([page.reload(), warned]);
  await expect(page.getByRole('region', { name: 'Missing files' })).toContainText('big.csv');
  await expect(editor(page)).toContainText('FROM events;');
  await openWorkspace(page, 'pasted data');
  await expectTheWork(page);
});

test('the workspace goes to one file and back, whatever that is called', async ({ page }) => {
  await doSomeWork(page);
  const { file, bytes } = await downloaded(page, () => choose(page, 'Workspace', 'Save to a file'));
  expect(file.suggestedFilename()).toBe('pasted data.podium');
  await choose(page, 'Workspace', 'Clear');
  await expect(editor(page)).toContainText('KEEP 2 HOURS');
  const open = async (buffer: Buffer) => {
    const choosing = page.waitForEvent('filechooser');
    await choose(page, 'Workspace', 'Open a saved file');
    await (await choosing).setFiles({ name: 'attachment (1).gz', mimeType: 'application/gzip', buffer });
  };
  await open(bytes.subarray(0, -20));
  await expect(page.getByRole('alert')).toContainText('damaged or cut short');
  await open(bytes);
  await expectTheWork(page);
});

test('a link carries the work, and leaves the saved workspace alone', async ({ page }) => {
  await doSomeWork(page);
  const link = await shareLink(page);
  await button(page, 'Close').click();
  await paste(page, 'city\nOslo\nLima\nLima\n');
  await expectBoard(page, ['1 Lima 2', '2 Oslo 1']);
  await saved(page);

  await page.goto(link);
  await expectTheWork(page);
  await button(page, 'Step').click();
  await expectBoard(page, ['1 /home 5', '2 /docs 4', '3 /cart 1']);
  await button(page, 'Back to my workspace').click();
  await expectBoard(page, ['1 Lima 2', '2 Oslo 1']);
});

test('a link without its large file takes the small one, and gives the sender’s board once it is opened', async ({ page }) => {
  const rows = Array.from({ length: 1000 }, (_, row) => `03/04/2025 09:${String(row % 60).padStart(2, '0')};${'aab'[row % 3]};${noise(row)}`);
  const large = `when;user;token\n${rows.join('\n')}`;
  await visit(page);
  await drop(page, { 'large.csv': large });
  await expect(editor(page)).toContainText('user');
  await button(page, 'Inspect').click();
  await pick(page, 'Slash dates', 'day first');
  await page.getByRole('textbox', { name: 'Name in the program' }).fill('visits');
  await page.keyboard.press('Enter');
  await button(page, 'Close').click();
  await button(page, 'Add an input').click();
  await page.getByRole('textbox', { name: 'Name in the program' }).fill('teams');
  await page.keyboard.press('Tab');
  await drop(page, { 'teams.csv': 'user,team\na,north\nb,south' });
  await expect(page.getByRole('group', { name: 'teams.csv' })).toBeVisible();
  await setProgram(page, 'SELECT t.team, count(*) AS n FROM visits v KEEP 1 DAY JOIN teams t ON v.user = t.user GROUP BY t.team ORDER BY n DESC');
  await expectBoard(page, ['1 north 667', '2 south 333']);
  await button(page, 'Step back').click();
  const senders = ['1 north 667', '2 south 332'];
  await expectBoard(page, senders);
  const link = await shareLink(page);
  await expect(page.getByRole('dialog')).toContainText('too large to go along. Whoever opens the link needs large.csv.');

  await page.goto(link);
  const missing = page.getByRole('region', { name: 'Missing files' });
  await expect(missing.getByRole('listitem')).toHaveText([/^large\.csv/]);
  await expect(page.getByRole('group', { name: 'teams.csv' })).toContainText('2 rows');
  await expect(leaderboard(page)).toBeHidden();
  await expectAccessible(page);
  await openFiles(page, { name: 'large (1).csv', mimeType: 'text/csv', buffer: Buffer.from(large) });
  await expectBoard(page, senders);
  await expect(clock(page)).toHaveText('2025-04-03 09:59:00');
  await expect(missing).toBeHidden();
});

test('a link that inflates past the limit, or is cut short, is refused', async ({ page }) => {
  await visit(page, linkTo(Buffer.alloc(9 * 2 ** 20)));
  await expect(page.getByRole('alert')).toContainText('past the limit of 8 MiB');
  await page.goto(linkTo(CLICKS).slice(0, -15));
  await expect(page.getByRole('alert')).toContainText('damaged or cut short');
});

test('results export with formulas as text, and charts as SVG and PNG', async ({ page }) => {
  await visit(page);
  await paste(page, 'name,score\n=1+1,-5\n@ash,7\n');
  await expectBoard(page, ['1 @ash 7', '2 =1+1 -5']);
  const exported = async (menu: string, item: string) => (await downloaded(page, () => choose(page, menu, item))).bytes;
  expect(String(await exported('Export', 'leaders as CSV'))).toContain("name,total_score\r\n'@ash,7\r\n'=1+1,-5\r\n");
  expect(String(await exported('Export', 'leaders as raw CSV'))).toBe('name,total_score\n@ash,7\n=1+1,-5\n');
  expect(String(await exported('Export', 'leaders as JSON Lines'))).toBe(
    '{"name":"@ash","total_score":7}\n{"name":"=1+1","total_score":-5}\n',
  );
  await expect(page.getByRole('img', { name: 'Rank over time' })).toContainText('@ash');
  expect(String(await exported('Save chart', 'Save as SVG'))).toMatch(/^<svg[^]*<polyline[^]*@ash[^]*<\/svg>/);
  const png = await exported('Save chart', 'Save as PNG');
  expect(png.toString('latin1', 1, 4)).toBe('PNG');
  expect(png.readUInt32BE(16), 'its width').toBeGreaterThan(600);
});
