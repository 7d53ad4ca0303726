// Makes docs/screenshot.png from dist/: a made-up access log, and what is different in its last hour.

import { chromium } from '@playwright/test';
import { accessLog } from '../e2e/support/access-log';
import { chromiumOptions } from '../e2e/support/chromium';
import { serveSite } from './site';

const site = await serveSite('/');
const browser = await chromium.launch(chromiumOptions);
const page = await browser.newPage({ viewport: { width: 1680, height: 1000 }, deviceScaleFactor: 1.25 });
const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
await page.goto(site.address);
await page.getByRole('rowheader').first().waitFor();
const [chooser] = await Promise.all([page.waitForEvent('filechooser'), press('Open file')]);
const buffer = Buffer.from([...accessLog(200_000)].map(([, line]) => line).join(''));
await chooser.setFiles({ name: 'access.log', mimeType: 'text/plain', buffer });
const tiles = page.locator('section.tile');
for (const index of [5, 4]) {
  await tiles.nth(index).getByRole('button', { name: 'Tile', exact: true }).click();
  await page.getByRole('menuitem', { name: 'Remove' }).click();
}
await press('what is different');
await tiles.nth(2).getByRole('heading').click();
for (const name of ['A total', 'Try count over time']) {
  await press('Add a tile');
  await page.getByRole('menuitem', { name, exact: true }).click();
}
await tiles.first().getByRole('heading').click();
await page.mouse.move(0, 0);
await page.getByText('Removed the tile.').waitFor({ state: 'hidden' });
await page.locator('.total .trend path[d*=L]').waitFor();
await page.waitForTimeout(1000);
await page.screenshot({ path: 'docs/screenshot.png' });
await browser.close();
site.close();
