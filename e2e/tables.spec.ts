// Workbooks, Parquet, Arrow, archives and wide tables. engine/tests/files/make.py says what wrote each file.

import type { Page } from '@playwright/test';
import { readFileSync } from 'node:fs';
import { button, expect, expectAccessible, expectBoard, paste, pick, setProgram, test, visit } from './support/podium';

const UNITS = 'SELECT shop, sum(units) AS units FROM events GROUP BY shop ORDER BY units DESC;';
const SOLD = ['1 ash 7', '2 birch 2', '3 Čedar 1'];

function file(name: string, as = name) {
  const buffer = readFileSync(new URL(`../engine/tests/files/${name}`, import.meta.url));
  return { name: as, mimeType: 'application/octet-stream', buffer };
}

async function open(page: Page, ...files: ReturnType<typeof file>[]): Promise<void> {
  await page.locator('input[type=file][hidden]').first().setInputFiles(files);
}

/** The names of the decoders that are fetched from now on. */
function fetched(page: Page): string[] {
  const names: string[] = [];
  page.context().on('request', (request) => names.push(...(/decoders\/(\w+)/.exec(request.url())?.slice(1) ?? [])));
  return names;
}

const FORMATS = {
  workbook: ['sales.xlsx', 'sales.ods', 'sales.xls'],
  columnar: ['sales.pandas.parquet', 'sales.polars.parquet', 'sales.lz4.arrow', 'sales.arrows'],
  archive: ['sales.zip', 'sales.csv.zst'],
};

for (const [decoder, names] of Object.entries(FORMATS)) {
  test(`the ${decoder} decoder is fetched once, by the first file that needs it`, async ({ page }) => {
    const decoders = fetched(page);
    await visit(page);
    await open(page, file('sales.csv'));
    await expect(page.getByRole('group', { name: 'sales.csv' })).toContainText('4 rows');
    expect(decoders).toEqual([]);
    for (const name of names) {
      await open(page, file(name));
      await expect(page.getByRole('group', { name })).toContainText('4 rows · time: ts');
      await setProgram(page, UNITS);
      await expectBoard(page, SOLD);
    }
    expect(decoders).toEqual([decoder]);
  });
}

test('a download that fails is named, and the next file tries again', async ({ page, context, expectedErrors }) => {
  expectedErrors.push(/ERR_FAILED/);
  await visit(page);
  await context.route('**/decoders/*', (route) => route.abort(), { times: 1 });
  await open(page, file('sales.xlsx'));
  await expect(page.getByRole('alert').filter({ hasText: 'reader of workbooks could not be downloaded' })).toBeVisible();
  await open(page, file('sales.xlsx', 'again.xlsx'));
  await expect(page.getByRole('group', { name: 'again.xlsx' })).toContainText('4 rows');
});

test('a damaged file is refused, and the worker lives on', async ({ page }) => {
  await visit(page);
  const [worker] = page.workers();
  for (const name of ['sales.xlsx', 'sales.polars.parquet', 'sales.zip']) {
    const whole = file(name);
    await open(page, { ...whole, buffer: whole.buffer.subarray(0, 300) });
    await expect(page.getByRole('group', { name }).getByRole('alert')).toContainText('damaged or cut short');
  }
  expect(page.workers()).toEqual([worker]);
});

test('workbooks with the same columns are one input, from the first use on', async ({ page }) => {
  await visit(page);
  await open(page, file('sales.xlsx', 'january.xlsx'), file('sales.xlsx', 'february.xlsx'));
  await expect(page.getByRole('group', { name: 'january.xlsx, february.xlsx' })).toContainText('8 rows');
  await expect(page.getByRole('tabpanel')).toHaveAttribute('aria-busy', 'false');
});

test('Inspect chooses the sheet, and a reload keeps it', async ({ page }) => {
  await visit(page);
  await open(page, file('report.xlsx'));
  await expect(page.getByRole('group', { name: 'report.xlsx' })).toContainText('Read the sheet `Sales`');
  await button(page, 'Inspect').click();
  await pick(page, 'Sheet', 'Towns');
  await expect(page.getByRole('table', { name: 'Preview' })).toContainText('Birchley');
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await expectBoard(page, ['1 Birchley 70', '2 Ashby 45']);
  await expect(async () => {
    await page.reload();
    await expect(page.getByRole('group', { name: 'report.xlsx' })).toContainText('Unpivoted', { timeout: 5000 });
  }).toPass();
  await expectBoard(page, ['1 Birchley 70', '2 Ashby 45']);
});

test.describe('west of Greenwich', () => {
  test.use({ timezoneId: 'America/Los_Angeles' });

  test('a wide table is unpivoted by itself, which Inspect turns off and on', async ({ page }) => {
    await visit(page);
    await paste(page, 'town,2021,2022,2023\nAshby,40,45,50\nBirchley,,70,90\nCedarby,99,99,');
    await expect(page.getByRole('group', { name: 'pasted data' })).toContainText('Unpivoted: the 3 columns from `2021`');
    await expectBoard(page, ['1 Birchley 90', '2 Ashby 50']);
    await expect(page.getByRole('timer', { name: 'Clock' })).toHaveText('2023');
    await button(page, 'Inspect').click();
    await pick(page, 'Unpivot periods', 'no');
    await expect(page.getByRole('dialog')).toContainText('4 columns · 3 rows read');
    await pick(page, 'Unpivot periods', 'yes');
    await expect(page.getByRole('dialog')).toContainText('3 columns · 7 rows read');
    await page.keyboard.press('Escape');
    await expectBoard(page, ['1 Birchley 90', '2 Ashby 50']);
  });

  test('a table by years opens on the figures of its last year', async ({ page }) => {
    await visit(page);
    await paste(page, 'town,year,people\nAshby,1950,40\nAshby,1960,45\nBirchley,1950,30\nBirchley,1960,70');
    await expectBoard(page, ['1 Birchley 70', '2 Ashby 45']);
  });
});

test('numbers that could be days or seconds are asked about', async ({ page }) => {
  await visit(page);
  await paste(page, 'time,who\n45413.5,ash\n45414.5,ash\n45415.5,birch');
  await button(page, 'A spreadsheet’s days').click();
  await expect(page.getByRole('group', { name: 'pasted data' })).toContainText('time: time');
});
