// A board as SVG, PNG, Markdown and video.

import type { Page } from '@playwright/test';
import { execFileSync } from 'node:child_process';
import { glide } from '../app/page/web/picture/glide';
import type { Scene, Shape } from '../app/page/web/picture/scene';
import { CLICKS, FINAL_BOARD, openClicks } from './support/clicks';
import { chips, inMenu, openLog, tiles, titles } from './support/dashboard';
import { button, choose, clock, downloaded, drop, expect, expectAccessible, expectBoard, leaderboard, pick, setProgram, test, visit } from './support/podium';

const TRICK = '</script><b>a|b*';

async function wordsOfPicture(page: Page): Promise<string[]> {
  const { bytes } = await downloaded(page, () => button(page, 'Save as SVG').click());
  return page.evaluate((svg) => {
    const picture = new DOMParser().parseFromString(svg, 'image/svg+xml');
    return [...picture.querySelectorAll('text, parsererror, script')].map((it) => (it.tagName === 'text' ? it.textContent : it.tagName));
  }, String(bytes));
}

test('a picture and a Markdown table have the title, the source and the rows, and names stay text', async ({ page }) => {
  await visit(page);
  await drop(page, { 'clicks.csv': CLICKS.replaceAll('cedar', TRICK).replaceAll('dara', 'd\u0007') });
  await expect(leaderboard(page)).toContainText(TRICK);
  await inMenu(page.getByRole('main'), 'Title and look');
  await page.getByRole('textbox', { name: 'Title', exact: true }).fill('Clicks & <more>');
  await page.getByRole('textbox', { name: 'Source' }).fill('The shop');
  await page.keyboard.press('Tab');
  await button(page.getByRole('dialog'), 'Close').click();

  const markdown = String((await downloaded(page, () => inMenu(page.getByRole('main'), 'Download as Markdown'))).bytes);
  expect(markdown).toContain('**Clicks \\& \\<more\\>**');
  expect(markdown).toContain('| Rank | user | n |\n| ---: | --- | ---: |\n| 1 | birch | 4 |\n| 2 | ash | 3 |\n| 3 | \\</script\\>\\<b\\>a\\|b\\* | 2 |\n');
  expect(markdown).toContain('Source: The shop');

  await choose(page, 'Export', 'Picture or video');
  const words = (await wordsOfPicture(page)).join(' ');
  expect(words).toMatch(/^Clicks & <more> .* 2025-03-01 09:09:00 .*Source: +The shop$/);
  expect(words).toContain(`1 birch 4 2 ash 3 3 ${TRICK} 2 4 d`);
  await expectAccessible(page);
  await pick(page, 'Shape', 'Tall, 1080 × 1920');
  const { bytes } = await downloaded(page, () => button(page, 'Save as PNG').click());
  expect([bytes.readUInt32BE(16), bytes.readUInt32BE(20)]).toEqual([1080, 1920]);

  await setProgram(page, 'SELECT nobody FROM');
  await expect(page.getByRole('status', { name: 'Not current' })).toBeVisible();
  await button(page, 'Save as PNG').click();
  await expect(page.getByText('The picture was not made. The present program does not run.')).toBeVisible();
});

test('a picture of gains and losses has the line at zero', async ({ page }) => {
  await openClicks(page);
  await setProgram(page, 'SELECT user, sum(ms) - 700 AS gain FROM events GROUP BY user ORDER BY gain DESC LIMIT 4');
  await expect(leaderboard(page)).toContainText('660');
  await choose(page, 'Export', 'Picture or video');
  const svg = String((await downloaded(page, () => button(page, 'Save as SVG').click())).bytes);
  const uprights = [...svg.matchAll(/<rect x="([\d.]+)"[^>]* width="1" /g)].map(([, x]) => x);
  expect([uprights.length, new Set(uprights).size]).toEqual([4, 1]);
});

test('a picture is of the dashboard with its filters, or of one tile', async ({ page }) => {
  await openLog(page);
  await button(leaderboard(page), '/cart').click();
  const [first, second] = (await leaderboard(page).locator('.value').allTextContents()).map(Number);
  const all = await titles(page).allTextContents();
  await choose(page, 'Export', 'Picture or video');
  const words = (await wordsOfPicture(page)).join(' ').replace(/ +/g, ' ');
  for (const expected of ['route = /cart', ...all]) expect(words).toContain(expected);
  const svg = String((await downloaded(page, () => button(page, 'Save as SVG').click())).bytes);
  const widths = [...svg.matchAll(/width="([\d.]+)" height="[\d.]+" opacity="0.(26|1)"/g)].map(([, width]) => Number(width));
  expect(widths[1] / widths[0], 'the bars of the first two routes').toBeCloseTo(second / first, 2);
  await button(page, 'Back').click();
  await inMenu(tiles(page).nth(3), 'Picture or video');
  const one = (await wordsOfPicture(page)).join(' ');
  expect(all.filter((title) => one.includes(title))).toEqual([all[3]]);
  expect(one).toContain('route = /cart');
  await pick(page, 'What to show', 'Tile 1');
  await expect(async () => expect((await wordsOfPicture(page)).join(' '), 'the tile of the picked row').not.toContain('route = /cart')).toPass();
});

test('a Markdown table names the filters that its rows have passed', async ({ page }) => {
  await openLog(page);
  await button(leaderboard(page), '/cart').click();
  await expect(chips(page)).toHaveCount(1);
  await expect(page.getByRole('tabpanel')).toHaveAttribute('aria-busy', 'false');
  const markdown = async (tile: number) => String((await downloaded(page, () => inMenu(tiles(page).nth(tile), 'Download as Markdown'))).bytes);
  expect(await markdown(1)).toContain(' · route = /cart\n');
  expect(await markdown(0)).not.toContain('route = /cart');
});

/** How many bars a frame has, counted just past where they start. */
function barsIn(path: string, frame: number): number {
  const column = execFileSync('ffmpeg', ['-v', 'error', '-i', path, '-vf', `select=eq(n\\,${frame}),crop=2:ih:iw*0.36:0`, '-frames:v', '1', '-pix_fmt', 'rgb24', '-f', 'rawvideo', '-']);
  const isColoured = (y: number) => Math.max(...column.subarray(y * 6, y * 6 + 3)) - Math.min(...column.subarray(y * 6, y * 6 + 3)) > 60;
  return Array.from({ length: column.length / 6 - 1 }, (_, y) => !isColoured(y) && isColoured(y + 1)).filter(Boolean).length;
}

for (const [format, refused] of [['mp4', 'none'], ['webm', 'avc']]) {
  test(`a video as ${format} has every frame, runs from the first event to the last, and leaves the clock where it was`, async ({ page }) => {
    await page.addInitScript((refused) => {
      const isSupported = VideoEncoder.isConfigSupported.bind(VideoEncoder);
      VideoEncoder.isConfigSupported = async (config) => (config.codec.startsWith(refused) ? { supported: false } : isSupported(config));
    }, refused);
    await openClicks(page);
    await button(page, 'Step back').click();
    await choose(page, 'Export', 'Picture or video');
    await pick(page, 'Shape', 'Square, 1080 × 1080');
    await pick(page, 'Length of the video', '5 seconds');
    const { file } = await downloaded(page, () => button(page, 'Make a video').click());
    expect(file.suggestedFilename()).toBe(`pasted data.${format}`);
    const path = await file.path();
    const entries = 'stream=width,height,nb_read_frames:format=duration';
    const probe = JSON.parse(String(execFileSync('ffprobe', ['-v', 'error', '-count_frames', '-show_entries', entries, '-of', 'json', path])));
    expect(probe.streams).toMatchObject([{ width: 1080, height: 1080, nb_read_frames: '150' }]);
    expect(Number(probe.format.duration)).toBeCloseTo(5, 1);
    expect([0, 53, 149].map((frame) => barsIn(path, frame))).toEqual([1, 2, 4]);
    await expect(clock(page)).toHaveText('2025-03-01 09:08:00');
  });
}

test('a video shows its progress, and Cancel gives no file', async ({ page }) => {
  await openClicks(page);
  let files = 0;
  page.on('download', () => files++);
  await choose(page, 'Export', 'Picture or video');
  await pick(page, 'Length of the video', '120 seconds');
  await button(page, 'Make a video').click();
  await expect.poll(() => page.getByRole('progressbar', { name: 'Video' }).evaluate((bar: HTMLProgressElement) => bar.value)).toBeGreaterThan(0);
  await button(page, 'Cancel').click();
  await expect(clock(page)).toHaveText('2025-03-01 09:09:00');
  await button(page, 'Back').click();
  await expectBoard(page, FINAL_BOARD);
  expect(files).toBe(0);
});

test('between two moments a bar glides, and its number does not', () => {
  const scene = (y: number, width: number, text: string): Scene => {
    const place = { x: 0, y, width, height: 10, opacity: 1, row: 'ash' };
    const shapes = [{ kind: 'box', isBar: true, ...place }, { kind: 'words', text, ...place }] as Shape[];
    return { width: 100, height: 100, background: '', title: '', shapes, rows: new Map([['ash', place]]) };
  };
  expect(glide(scene(40, 20, '2'), scene(0, 60, '6'), 0.25).shapes.slice(1)).toMatchObject([{ y: 20, width: 30 }, { y: 20, text: '6' }]);
});
