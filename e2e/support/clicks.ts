// A small log whose boards can be worked out by eye.

import type { Page } from '@playwright/test';
import { button, clock, expect, expectBoard, paste, visit } from './podium';

export const CLICKS = `time,user,page,ms,items
2025-03-01T09:00:00Z,ash,/home,100,1
2025-03-01T09:01:00Z,ash,/docs,200,2
2025-03-01T09:02:00Z,ash,/home,300,1
2025-03-01T09:03:00Z,birch,/home,50,3
2025-03-01T09:04:00Z,birch,/docs,700,1
2025-03-01T09:05:00Z,cedar,/docs,10,2
2025-03-01T09:06:00Z,birch,/docs,90,1
2025-03-01T09:07:00Z,birch,/cart,20,1
2025-03-01T09:08:00Z,cedar,/home,30,5
2025-03-01T09:09:00Z,dara,/home,900,1
`;

/** By count, at the last event. The window that Podium picks, 15 minutes, holds them all. */
export const FINAL_BOARD = ['1 birch 4', '2 ash 3', '3 cedar 2', '4 dara 1'];

export async function openClicks(page: Page): Promise<void> {
  await visit(page);
  await paste(page, CLICKS);
  await expectBoard(page, FINAL_BOARD);
}

/** The page coordinates of a fraction of the way along the timeline. */
export async function onTimeline(page: Page, fraction: number): Promise<[number, number]> {
  const box = await page.getByRole('slider', { name: 'Timeline' }).boundingBox();
  if (!box) throw new Error('The timeline is not on screen.');
  return [box.x + box.width * fraction, box.y + 3];
}

/** Pause alone stops an example at a different moment in each run. */
export async function pauseMidway(page: Page): Promise<void> {
  await button(page, 'Pause').click();
  await expect(button(page, 'Play')).toBeVisible();
  const paused = await clock(page).innerText();
  await page.mouse.click(...(await onTimeline(page, 0.6)));
  await expect(clock(page)).not.toHaveText(paused);
  await expect(page.getByRole('contentinfo')).toHaveAttribute('aria-busy', 'false');
}

/** The timeline of `CLICKS` runs for 24 minutes: 9 of events, and 15 for the window to drain. */
export function atMinute(page: Page, minute: number): Promise<[number, number]> {
  return onTimeline(page, minute / 24);
}
