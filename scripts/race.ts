// Makes docs/race.gif from dist/: Podium's own video of the league example, converted by FFmpeg.

import { chromium } from '@playwright/test';
import { execFileSync } from 'node:child_process';
import { chromiumOptions } from '../e2e/support/chromium';
import { inMenu } from '../e2e/support/dashboard';
import { button, choose, downloaded, pick, visit } from '../e2e/support/podium';
import { serveSite } from './site';

const site = await serveSite('/');
const browser = await chromium.launch(chromiumOptions);
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
page.setDefaultTimeout(300_000);
await visit(page, site.address);
await choose(page, 'Examples', 'The English league race');
await inMenu(page.getByRole('main'), 'Title and look');
for (const [name, text] of [['Title', 'The English league race of 2015-16'], ['Subtitle', 'Points so far'], ['Source', 'OpenFootball']]) {
  await page.getByRole('textbox', { name, exact: true }).fill(text);
}
await page.getByRole('checkbox', { name: 'Runners-up' }).uncheck();
await button(page.getByRole('dialog'), 'Close').click();
await choose(page, 'Export', 'Picture or video');
await pick(page, 'Length of the video', '10 seconds');
const { file } = await downloaded(page, () => button(page, 'Make a video').click());
const filter = 'fps=15,scale=720:-1:flags=area,split[a][b];[a]palettegen=64[p];[b][p]paletteuse=dither=none';
execFileSync('ffmpeg', ['-v', 'error', '-y', '-i', await file.path(), '-vf', filter, 'docs/race.gif']);
await browser.close();
site.close();
