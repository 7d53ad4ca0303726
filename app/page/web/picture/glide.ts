// The frames between two moments. Only places and lengths glide: every word and number is that of the later moment.

import type { Box, Scene, Shape } from './scene';

/** Rows then stand in their order for a while, even in a race that changes it at every moment. */
const ROWS_ARRIVE_AT = 0.5;

function isBar(shape: Shape): shape is Box {
  return shape.kind === 'box' && shape.isBar;
}

/** `part` runs from 0 at `from` to 1 at `to`. */
export function glide(from: Scene, to: Scene, part: number): Scene {
  const travelled = Math.min(part / ROWS_ARRIVE_AT, 1);
  const eased = travelled * travelled * (3 - 2 * travelled);
  const bars = new Map(from.shapes.filter(isBar).map((bar) => [bar.row, bar]));
  const between = (start: number, end: number) => start + (end - start) * part;
  const rows = [...to.rows].map(([row, area]) => {
    const [before, own] = [from.rows.get(row), to.shapes.filter((shape) => shape.row === row)];
    if (!before) return { lag: -Infinity, shapes: own.map((shape) => ({ ...shape, opacity: shape.opacity * eased })) };
    const [lag, old] = [(before.y - area.y) * (1 - eased), bars.get(row)];
    // It hides a row that it is passing, whose digits would otherwise mix with its own.
    const ground: Box[] = lag ? [{ kind: 'box', isBar: false, fill: to.background, radius: 0, opacity: 1, ...area }] : [];
    const grown = own.map((shape) => (old && isBar(shape) ? { ...shape, x: between(old.x, shape.x), width: between(old.width, shape.width) } : shape));
    return { lag, shapes: [...ground, ...grown].map((shape) => ({ ...shape, y: shape.y + lag })) };
  });
  // Those that rise pass in front.
  const moving = rows.sort((one, other) => Math.sign(one.lag - other.lag) || 0).flatMap(({ shapes }) => shapes);
  return { ...to, shapes: [...to.shapes.filter((shape) => !shape.row), ...moving] };
}
