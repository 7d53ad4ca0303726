import { closeSync, openSync, rmSync, writeSync } from 'node:fs';
import { groups, top } from './support/access-log';
import { onTimeline } from './support/clicks';
import { button, expect, expectBoard, setProgram, test, visit } from './support/podium';

const [ROWS, START, HOUR] = [270_000, Date.UTC(2025, 2, 4), 3_600_000];
/** Empty cells are quick to read, and take eight bytes each in memory. */
const EMPTY_COLUMNS = 500;
const NOTE = 'x'.repeat(3500);

// Each is a little out of time order, as a server's lines are.
const events = Array.from({ length: ROWS }, (_, row) => ({ time: START + (row + ((row * 7) % 5)) * 1000, host: `host${(row * row) % (5 + (row >> 14))}` }));

function boardAt(now: number): string[] {
  const recent = events.filter(({ time }) => time > now - HOUR && time <= now);
  return top([...groups(recent, ({ host }) => host)].map(([host, own]) => [host, own.length]));
}

test('a file of over a gibibyte is read where it is, and replayed from segments', async ({ page }, info) => {
  test.setTimeout(300_000);
  const path = info.outputPath('large.csv');
  const file = openSync(path, 'w');
  writeSync(file, `time,host,note${Array.from({ length: EMPTY_COLUMNS }, (_, column) => `,spare_${column}`).join('')}\n`);
  for (const { time, host } of events) writeSync(file, `${new Date(time).toISOString()},${host},${NOTE}${','.repeat(EMPTY_COLUMNS)}\n`);
  closeSync(file);

  await visit(page);
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), button(page, 'Open file').click()]);
  await chooser.setFiles(path);
  await expect(page.getByRole('region', { name: 'Data' })).toContainText('too large to copy');
  await expect(page.getByRole('region', { name: 'Data' })).toContainText('270,000 rows', { timeout: 240_000 });
  const setAside = () => page.evaluate('navigator.storage.getDirectory().then((it) => Array.fromAsync(it.keys())).then((names) => names.length)');
  await expect.poll(setAside).toBe(1);

  await setProgram(page, 'SELECT host, count(*) AS n FROM events KEEP 1 HOUR GROUP BY host ORDER BY n DESC LIMIT 10;');
  await expectBoard(page, boardAt(Math.max(...events.slice(-5).map(({ time }) => time))));
  const timeline = page.getByRole('slider', { name: 'Timeline' });
  for (const fraction of [0.1, 0.7]) {
    const before = await timeline.getAttribute('aria-valuenow');
    await page.mouse.click(...(await onTimeline(page, fraction)));
    await expect(timeline).not.toHaveAttribute('aria-valuenow', before ?? '');
    await expect(page.getByRole('tabpanel')).toHaveAttribute('aria-busy', 'false');
    await expectBoard(page, boardAt(Number(await timeline.getAttribute('aria-valuenow'))));
  }

  await expect(page.getByRole('banner')).toContainText('Saved');
  await page.reload();
  await expect(page.getByRole('region', { name: 'Missing files' })).toContainText('large.csv');
  await expect.poll(setAside).toBe(0);
  rmSync(path);
});
