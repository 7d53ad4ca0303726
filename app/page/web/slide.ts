const SLIDE: KeyframeAnimationOptions = { duration: 380, easing: 'cubic-bezier(.3, 0, .2, 1)' };
/** When each row has moved this often in a second, on average, they would never arrive, so they jump instead. */
const MOST_MOVES_A_SECOND = 2.5;

/** Each measures a board, and gives what then animates it. */
const due = new Set<() => () => void>();

/** All boards are measured together, just before they are painted, so that the page is laid out once a frame. */
function beforePaint(measure: () => () => void): void {
  if (due.size === 0) {
    requestAnimationFrame(() => {
      const animations = [...due].map((measure) => measure());
      due.clear();
      animations.forEach((animate) => animate());
    });
  }
  due.add(measure);
}

/** Makes the `[data-key]` rows under `board` slide from their old places whenever their order changes. */
export function slideRows(board: HTMLElement): void {
  const rows = () => [...board.querySelectorAll<HTMLElement>('[data-key]')];
  const top = (row: HTMLElement) => row.offsetTop + (row.closest('table')?.offsetTop ?? 0);
  let tops = new Map<string | undefined, number>();
  const measure = () => (tops = new Map(rows().map((row) => [row.dataset.key, top(row)])));
  let recentMoves: number[] = [];
  let focused: HTMLElement | undefined;

  function slide(): () => void {
    const before = tops;
    measure();
    const moves = rows().flatMap((row) => {
      const distance = (before.get(row.dataset.key) ?? top(row)) - top(row);
      return distance ? [{ row, from: distance + new DOMMatrix(getComputedStyle(row).transform).f, running: row.getAnimations() }] : [];
    });
    const now = performance.now();
    recentMoves = recentMoves.filter((time) => now - time < 1000);
    const isChurning = recentMoves.length > MOST_MOVES_A_SECOND * tops.size;
    recentMoves.push(...moves.map(() => now));
    const jump = isChurning || matchMedia('(prefers-reduced-motion: reduce)').matches;
    return () => {
      for (const { row, from, running } of moves) {
        running.forEach((animation) => animation.cancel());
        if (!jump) row.animate({ transform: [`translateY(${from}px)`, 'none'] }, SLIDE);
      }
    };
  }

  board.addEventListener('focusin', (event) => (focused = event.target as HTMLElement));
  new ResizeObserver(measure).observe(board);
  new MutationObserver((changes) => {
    // Moving a row, or making it anew, takes the keyboard's focus from it.
    const movedFocus = changes.some((change) => [...change.removedNodes].some((node) => node.contains(focused ?? null)));
    if (movedFocus && document.activeElement === document.body) {
      const key = focused?.closest<HTMLElement>('[data-key]')?.dataset.key;
      const successor = rows().find((row) => row.dataset.key === key)?.querySelector<HTMLElement>('.who button');
      (focused?.isConnected ? focused : successor)?.focus({ preventScroll: true });
    }
    if (changes.some(({ target }) => !(target as Element).closest('tr'))) beforePaint(slide);
  }).observe(board, { childList: true, subtree: true });
}
