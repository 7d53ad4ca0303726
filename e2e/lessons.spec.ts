// Lessons in the page. `app/worker/tests/lessons` checks what their notes say.

import type { Locator, Page } from '@playwright/test';
import { openClicks } from './support/clicks';
import {
  button, choose, clock, expect, expectAccessible, expectBoard, openTab, paste, pick, setProgram, test, visit,
} from './support/podium';
import { saved, shareLink, undo } from './support/workspaces';

function lesson(page: Page): Locator {
  return page.getByRole('region', { name: 'Lesson' });
}

async function openLesson(page: Page, title: string): Promise<void> {
  await visit(page);
  await button(page, 'Examples').click();
  await page.getByRole('group', { name: 'Lessons' }).getByRole('menuitem', { name: title }).click();
  await expect(lesson(page)).toContainText('Stop 1 of');
}

async function expectStop(page: Page, stop: number, time: string): Promise<void> {
  await expect(clock(page)).toHaveText(`2025-03-01 ${time}:00`);
  await expect(page.getByRole('tabpanel')).toHaveAttribute('aria-busy', 'false');
  await expect(lesson(page)).toContainText(`Stop ${stop} of`);
  await expect(button(page, 'Return to this stop')).toBeHidden();
}

test('a clicker walks the stops, and playing pauses at each, at any speed', async ({ page }) => {
  await openLesson(page, 'Expiry');
  await expectStop(page, 1, '09:03');
  await page.keyboard.press('PageDown');
  await expectStop(page, 2, '09:09');
  await expect(lesson(page)).toContainText('Who leads then?');
  await expect(lesson(page)).not.toContainText('coffee leads');
  await expect(page.getByRole('region', { name: 'Captions' })).toContainText('9 events');
  await expectAccessible(page);
  await button(page, 'Show the answer').click();
  await expectBoard(page, ['1 coffee 3', '2 tea 2', '3 cocoa 1']);
  await expect(lesson(page)).toContainText('coffee leads');
  await page.keyboard.press('PageUp');
  await expectStop(page, 2, '09:09');

  await pick(page, 'Speed', 'Fastest');
  for (const [stop, time] of [[3, '09:11'], [4, '09:13'], [5, '09:14']] as const) {
    await button(page, 'Play').click();
    await expectStop(page, stop, time);
  }
  await button(page, 'Restart').click();
  await button(page, 'Return to this stop').click();
  await expectStop(page, 5, '09:14');
  await saved(page);
  await page.reload();
  await expectStop(page, 5, '09:14');

  await setProgram(page, 'SELECT drink, count(*) AS n FROM orders GROUP BY drink ORDER BY n DESC LIMIT 1');
  await expect(lesson(page)).toContainText('may no longer hold');
  await undo(page);
  await expect(lesson(page)).not.toContainText('may no longer hold');
  await paste(page, 'who\nash');
  await expectBoard(page, ['1 ash 1']);
  await expect(lesson(page)).toBeHidden();
  await undo(page);
  await expectStop(page, 5, '09:14');
});

test('a stop in Merge & join has its cursor and its rows, and playing pauses there', async ({ page }) => {
  await openLesson(page, 'Merge against');
  const result = page.getByRole('table', { name: 'Result' }).getByRole('rowheader');
  await expect(result).toHaveCount(2);
  await pick(page, 'Pace', '200 rows/s');
  for (const [stop, rows] of [[2, 3], [3, 7]]) {
    await button(page.getByRole('tabpanel'), 'Play').click();
    await expect(lesson(page)).toContainText(`Stop ${stop} of`);
    await expect(page.getByText(`${rows} rows so far`)).toBeVisible();
  }
  await page.keyboard.press('PageDown');
  await expect(page.getByRole('heading', { name: 'merged' })).toBeVisible();
  await expect(result).toHaveCount(2);
});

test('a note that is being written outlasts Present and the studio', async ({ page }) => {
  await openClicks(page);
  await choose(page, 'Workspace', 'Add a note');
  const note = page.getByRole('textbox', { name: 'Note' });
  await note.pressSequentially('Half a thought');
  await button(page, 'Present').click();
  await button(page, 'Leave the presenter view').click();
  await expect(note).toHaveValue('Half a thought');
  await choose(page, 'Export', 'Picture or video');
  await button(page, 'Back').click();
  await expect(note).toHaveValue('Half a thought');
});

test('notes are written, reordered, removed and undone, and go along in a link as text', async ({ page, context }) => {
  const markup = '<img src=x onerror="throw 1"></script>';
  await openClicks(page);
  await button(page, 'Step back').click();
  await expect(clock(page)).toHaveText('2025-03-01 09:08:00');
  await choose(page, 'Workspace', 'Add a note');
  await page.getByRole('textbox', { name: 'Note' }).fill(markup);
  await page.getByRole('checkbox', { name: 'Ask for a prediction' }).check();
  await page.getByRole('textbox', { name: 'Question' }).fill('Who is next?');
  await page.getByRole('textbox', { name: 'Answer' }).fill('It is dara.');
  await button(page, 'Step').click();
  await openTab(page, 'Totals');
  await expect(page.getByRole('group', { name: 'Moment of the answer' })).toContainText('after 10 events');
  await expectAccessible(page);
  await button(page, 'Save the note').click();
  await expectStop(page, 1, '09:08');

  await button(page, 'Restart').click();
  await expect(clock(page)).toHaveText('2025-03-01 09:00:00');
  await choose(page, 'Edit the lesson', 'Add a note');
  await page.getByRole('textbox', { name: 'Note' }).fill('A start');
  await button(page, 'Save the note').click();
  await expect(lesson(page)).toContainText('Stop 1 of 3');
  await choose(page, 'Edit the lesson', 'Move it later');
  await choose(page, 'Edit the lesson', 'Edit this note');
  await page.getByRole('textbox', { name: 'Note' }).fill('An end');
  await button(page, 'Save the note').click();
  await expect(lesson(page)).toContainText(/Stop 3 of 3.*An end/);
  await choose(page, 'Edit the lesson', 'Remove it');
  await expect(lesson(page)).toContainText('of 2');
  await undo(page);
  await expect(lesson(page)).toContainText(/Stop 3 of 3.*An end/);
  await button(page, 'Start again').click();
  await expectStop(page, 1, '09:08');

  const viewer = await context.newPage();
  await viewer.goto((await shareLink(page)).replace('#', '?present#'));
  await expect(lesson(viewer)).toContainText(markup);
  await expect(button(viewer, 'Edit the lesson')).toBeHidden();
  await viewer.keyboard.press('PageDown');
  await expect(lesson(viewer)).toContainText('It is dara.');
  await expect(viewer.getByRole('status', { name: 'Total of all' })).toHaveText('10');
});
