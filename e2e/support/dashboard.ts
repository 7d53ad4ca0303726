import type { Locator, Page } from '@playwright/test';
import { accessLog } from './access-log';
import { button, drop, expect, visit } from './podium';

const LOG = [...accessLog(9000)];
export const REQUESTS = LOG.map(([request]) => request);

export function tiles(page: Page): Locator {
  return page.locator('section.tile');
}

export function titles(page: Page): Locator {
  return tiles(page).getByRole('heading', { level: 2 });
}

export function chips(page: Page): Locator {
  return page.getByRole('list', { name: 'Filters' }).getByRole('listitem');
}

export async function openLog(page: Page): Promise<void> {
  await visit(page);
  await drop(page, { 'access.log': LOG.map(([, line]) => line).join('') });
  await expect(titles(page).nth(5)).toContainText('total bytes');
}

export async function addTile(page: Page, name: string): Promise<void> {
  await button(page, 'Add a tile').click();
  await page.getByRole('menuitem', { name, exact: true }).click();
}

export async function inMenu(tile: Locator, name: string): Promise<void> {
  await button(tile, 'Tile').click();
  await tile.getByRole('menuitem', { name, exact: true }).click();
}

/** Rows of which a part is outside their tile or the window. */
export function cutRows(page: Page): Promise<string[]> {
  return page.locator('.board tbody tr').evaluateAll((rows) =>
    rows.flatMap((row) => {
      const [own, frame] = [row, row.closest('.fitted') ?? document.body].map((box) => box.getBoundingClientRect());
      return own.bottom > Math.min(frame.bottom, innerHeight) + 1 || own.right > frame.right + 1 ? [row.textContent] : [];
    }),
  );
}
