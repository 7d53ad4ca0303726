// Watches a page that is playing.

import type { Page } from '@playwright/test';

const SECONDS = 6;

/** As text, because the compiler that runs this file adds helpers to functions that the page lacks. */
const WATCH_FRAMES = `new Promise((resolve) => {
  const [gaps, tasks] = [[], []];
  new PerformanceObserver((list) => tasks.push(...list.getEntries().map((task) => task.duration))).observe({ type: 'longtask' });
  const at = () => Number(document.querySelector('[aria-label=Timeline]').ariaValueNow);
  const [start, from] = [performance.now(), at()];
  let last;
  requestAnimationFrame(function frame(now) {
    if (last) gaps.push(now - last);
    last = now;
    const isPlaying = document.querySelector('[aria-label=Pause]');
    if (isPlaying && now - start < ${SECONDS * 1000}) requestAnimationFrame(frame);
    else resolve({ gaps, tasks, speed: (at() - from) / (now - start) });
  });
})`;

/** The gaps between frames and the main thread's long tasks in milliseconds, and how fast the replay's clock ran. */
export function watchFrames(page: Page): Promise<{ gaps: number[]; tasks: number[]; speed: number }> {
  return page.evaluate(WATCH_FRAMES);
}
