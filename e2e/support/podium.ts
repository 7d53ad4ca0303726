// What the browser tests share. Import `test` and `expect` from here, so that any console error fails the test.

import AxeBuilder from '@axe-core/playwright';
import { test as base, type Download, expect, type Locator, type Page } from '@playwright/test';
import { readFile } from 'node:fs/promises';

export { expect };

interface Fixtures {
  /** Console errors that a test causes on purpose, such as a refused connection. Push a pattern for each. */
  expectedErrors: RegExp[];
}

export const test = base.extend<Fixtures>({
  expectedErrors: [
    async ({ context }, use) => {
      const expected: RegExp[] = [];
      const errors: string[] = [];
      context.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
      context.on('weberror', (thrown) => errors.push(String(thrown.error())));
      await use(expected);
      expect(errors.filter((error) => !expected.some((pattern) => pattern.test(error))), 'console errors').toEqual([]);
    },
    { auto: true },
  ],
});

export function button(within: Page | Locator, name: string): Locator {
  return within.getByRole('button', { name, exact: true });
}

export function leaderboard(within: Page | Locator, name = 'Leaderboard'): Locator {
  return within.getByRole('table', { name, exact: true });
}

export function editor(within: Page | Locator): Locator {
  return within.getByRole('textbox', { name: 'Program' });
}

export function clock(within: Page | Locator): Locator {
  return within.getByRole('timer', { name: 'Clock' });
}

/** The mark on results that are not current. */
export function marker(within: Page | Locator): Locator {
  return within.getByRole('status', { name: 'Not current' });
}

/** Opens the page, and waits for its first board. */
export async function visit(page: Page, address = './'): Promise<void> {
  await page.goto(address);
  await expect(leaderboard(page).getByRole('rowheader').first()).toBeVisible();
}

export async function choose(within: Page | Locator, menu: string, item: string | RegExp): Promise<void> {
  await button(within, menu).click();
  await within.getByRole('menuitem', { name: item }).click();
}

export async function openTab(within: Page | Locator, name: string): Promise<void> {
  await within.getByRole('tab', { name }).click();
}

export async function pick(within: Page | Locator, list: string, label: string): Promise<void> {
  await within.getByRole('combobox', { name: list, exact: true }).selectOption({ label });
}

/** Replaces the data through the Paste dialog. */
export async function paste(within: Page | Locator, text: string): Promise<void> {
  await button(within, 'Paste').click();
  await within.getByRole('textbox', { name: 'Events' }).fill(text);
  await button(within, 'Show the leaderboard').click();
}

/** Drops files, given as name and text, on the page. */
export async function drop(page: Page, files: Record<string, string>): Promise<void> {
  const dataTransfer = await page.evaluateHandle((entries) => {
    const data = new DataTransfer();
    for (const [name, text] of entries) data.items.add(new File([text], name));
    return data;
  }, Object.entries(files));
  await page.getByRole('main').dispatchEvent('drop', { dataTransfer });
}

export async function setProgram(page: Page, text: string): Promise<void> {
  await editor(page).press('ControlOrMeta+a');
  await page.keyboard.insertText(text);
}

/** Each row of a board as `rank who value`, with the whole name and every digit. */
export function rowsOf(table: Locator): Promise<string[]> {
  return table.locator('tbody tr').evaluateAll((rows) =>
    rows.map((row) => {
      const cells = ['.rank', '.who button, .who:not(:has(button))', '.value'].map((cell) => row.querySelector(cell));
      return cells.map((cell) => cell?.getAttribute('title') ?? cell?.textContent).join(' ');
    }),
  );
}

export async function expectBoard(within: Page | Locator, rows: string[], name?: string): Promise<void> {
  // Unlike a poll, this also outlasts a reload.
  await expect(async () => expect(await rowsOf(leaderboard(within, name))).toEqual(rows)).toPass();
}

/** Runs `action`, and gives the file that it downloads. */
export async function downloaded(page: Page, action: () => Promise<void>): Promise<{ file: Download; bytes: Buffer }> {
  const [file] = await Promise.all([page.waitForEvent('download'), action()]);
  return { file, bytes: await readFile(await file.path()) };
}

/** Checks what is on screen with axe-core, in both themes. */
export async function expectAccessible(page: Page): Promise<void> {
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    await expect(page.locator('html')).toHaveAttribute('data-theme', colorScheme);
    const { violations } = await new AxeBuilder({ page }).options({ resultTypes: ['violations'] }).analyze();
    const findings = violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.html.slice(0, 160)).join(' | ')}`);
    expect(findings, `axe-core, ${colorScheme} theme`).toEqual([]);
  }
}
