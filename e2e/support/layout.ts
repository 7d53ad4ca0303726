// Checks that hold of whatever is on screen. Each runs in the page, and gives its findings as text.

import type { Page } from '@playwright/test';

/** Numbers of which a part is hidden, by an ellipsis or by the edge of a box that does not scroll. */
export function cutNumbers(page: Page): Promise<string[]> {
  return page.evaluate(() => {
    const scope = document.querySelector('dialog[open]') ?? document.body;
    const number = /(?<![\p{L}\d_.,/:-])-?\d[\d,.:]*(e-?\d+)?[kMGT%]?(?![\p{L}\d_/-])/gu;
    const isCut = (text: Element, rect: DOMRect) => {
      for (let box: Element | null = text; box; box = box.parentElement) {
        const { overflowX, textOverflow, display } = getComputedStyle(box);
        if (overflowX === 'auto' || overflowX === 'scroll') return false;
        if (overflowX === 'visible' || display === 'inline') continue;
        const edges = box.getBoundingClientRect();
        const hasEllipsis = textOverflow === 'ellipsis' && box.scrollWidth > box.clientWidth;
        const right = edges.right - (hasEllipsis ? 12 : 0);
        if (rect.left < edges.left - 1 || rect.right > right + 1 || rect.top > edges.bottom - 4) return true;
      }
      return rect.left < -1 || rect.right > innerWidth + 1;
    };
    const found: string[] = [];
    const walker = document.createTreeWalker(scope, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const { parentElement: parent, textContent: text } = walker.currentNode;
      if (!parent?.checkVisibility({ visibilityProperty: true }) || parent.closest('.unseen, .editor, .caption')) continue;
      for (const match of text?.matchAll(number) ?? []) {
        const range = new Range();
        range.setStart(walker.currentNode, match.index);
        range.setEnd(walker.currentNode, match.index + match[0].length);
        const rects = [...range.getClientRects()];
        // A name may run on to a second line, even one made of digits.
        const isBroken = new Set(rects.map((rect) => rect.top)).size > 1 && !parent.closest('th, pre');
        if (isBroken || rects.some((rect) => isCut(parent, rect))) found.push(`${match[0]} in ${parent.outerHTML.slice(0, 90)}`);
      }
    }
    const pen = new OffscreenCanvas(1, 1).getContext('2d');
    for (const field of scope.querySelectorAll<HTMLInputElement | HTMLSelectElement>('select, input[type=number]')) {
      const text = field instanceof HTMLSelectElement ? (field.selectedOptions.item(0)?.text ?? '') : field.value;
      const { fontSize, fontFamily, paddingLeft, paddingRight } = getComputedStyle(field);
      if (!pen || !field.checkVisibility()) continue;
      pen.font = `${fontSize} ${fontFamily}`;
      const upToLastDigit = /^.*\d/.exec(text)?.[0] ?? '';
      const room = field.clientWidth - parseFloat(paddingLeft) - parseFloat(paddingRight);
      if (pen.measureText(upToLastDigit).width > room + 1) found.push(`${text} in ${field.ariaLabel}`);
    }
    return found;
  });
}

/** What scrolls sideways. A table of data, a program or a diagram may, within its own frame, since it has two dimensions. */
export function sidewaysScrolls(page: Page): Promise<string[]> {
  return page.evaluate(() => {
    const scrolls = (box: Element) => box === document.documentElement || /auto|scroll/.test(getComputedStyle(box).overflowX);
    return [...document.querySelectorAll('*')]
      .filter((box) => box.scrollWidth > box.clientWidth + 1 && box.clientWidth > 0 && scrolls(box))
      .filter((box) => !box.matches('.table-scroll, .cm-scroller, .tile-sql, .inspect-preview, .diagram-scroll, .last-step, .cursor-joins, .cursor-joins div, textarea'))
      .map((box) => `${box.tagName}.${box.className}: ${box.scrollWidth} in ${box.clientWidth}`);
  });
}

/** Controls that are too small for a finger. A check box counts with its label. */
export function smallTargets(page: Page): Promise<string[]> {
  return page.evaluate(() => {
    const scope = document.querySelector('dialog[open]') ?? document.body;
    const controls = [...scope.querySelectorAll('button, select, input, textarea, summary, a[href], [role=slider]')];
    return controls.filter((control) => control.checkVisibility({ visibilityProperty: true })).flatMap((control) => {
      const target = control.matches('[type=checkbox], [type=radio]') ? (control.closest('label') ?? control) : control;
      const { width, height } = target.getBoundingClientRect();
      return Math.min(width, height) < 43.5 ? [`${width} by ${height}: ${control.outerHTML.slice(0, 90)}`] : [];
    });
  });
}
