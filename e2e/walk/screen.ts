// Reads the whole page at one instant.

import type { Page } from '@playwright/test';
import type { Numbers, Query } from './recompute';

export interface Screen {
  /** Whether it admits that its results are still on their way. */
  isBusy: boolean;
  /** Whether it says that the program does not run. */
  admitsErrors: boolean;
  workspace: string;
  /** Of the first input, if that was pasted. */
  pastedRows?: number;
  program: string;
  /** What the Question panel shows, unless the program is written by hand. */
  question?: Query;
  zone: string;
  tab: string;
  clock: number;
  clockLabel: string;
  timeline: [start: number, end: number];
  numbers: Numbers;
}

export function read(page: Page): Promise<Screen> {
  return page.evaluate(() => {
    const all = (selector: string, within: ParentNode = document) => [...within.querySelectorAll(selector)];
    const text = (selector: string, within?: ParentNode) => all(selector, within).at(0)?.textContent.trim() ?? '';
    const field = (label: string, within?: ParentNode) => {
      const control = all(`:is(input, select)[aria-label="${label}"]`, within).at(0);
      return control instanceof HTMLSelectElement ? control.selectedOptions.item(0)?.text ?? '' : (control as HTMLInputElement | undefined)?.value ?? '';
    };
    const rows = (table: string, cells: string[]) => all(`${table} tbody tr`).map((row) => cells.map((cell) => text(cell, row)).join(' '));
    const slider = (name: string) => Number(document.querySelector('[aria-label=Timeline]')?.getAttribute(`aria-value${name}`));
    const panel = text('[role=tabpanel]');
    const figures = all('.steps .figure').map((figure) => figure.textContent);
    const isAsked = field('Measure') !== '' && !text('.sidebar').includes('Written by hand');
    return {
      isBusy: all('[role=tabpanel][aria-busy=false]').length === 0 || /Working it out|Starting the engine/.test(panel),
      admitsErrors: /Last good result|does not run|do not fit/.test(text('main')),
      workspace: text('.workspace-name'),
      pastedRows: text('.source-name').includes('pasted') ? parseInt(text('.source-counts p.muted')) : undefined,
      program: all('.cm-line, .editor > pre').map((line) => line.textContent).join('\n').trim(),
      question: !isAsked ? undefined : {
        top: Number(field('How many')),
        who: field('Column to rank'),
        measure: field('Measure'),
        period: field('Period'),
        filters: all('.filter').map((row) => ({ column: field('Column', row), test: field('Test', row), value: field('Value', row) })),
      },
      zone: field('Time zone'),
      tab: text('[role=tab][aria-selected=true]'),
      clock: slider('now'),
      clockLabel: text('[role=timer]'),
      timeline: [slider('min'), slider('max')],
      numbers: {
        rows: rows('.leaders', ['.rank', '.who', '.value']),
        runnersUp: rows('.runners-up', ['.rank', '.who', '.value', '.behind']).slice(0, 3),
        foot: text('.hero-foot span'),
        totals: figures.length === 0 || figures[0] === '0 rows' ? [] : [...figures, text('.share p')],
        counts: text('.clock-counts'),
      },
    };
  });
}
