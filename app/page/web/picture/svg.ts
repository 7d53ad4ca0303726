// A scene as SVG. It is built as elements, so that whatever a name holds stays text.

import type { Scene, Shape } from './scene';

/** A file has this many pixels for each of the stage's. */
export const ZOOM = 1.5;

function element(name: string, attributes: Record<string, string | number | undefined>, text?: string): SVGElement {
  const made = document.createElementNS('http://www.w3.org/2000/svg', name);
  for (const [key, value] of Object.entries(attributes)) {
    if (value !== undefined) made.setAttribute(key, typeof value === 'number' ? String(Math.round(value * 100) / 100) : value);
  }
  // XML has no way to write these.
  if (text) made.textContent = text.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, ' ');
  return made;
}

const ruler = new OffscreenCanvas(1, 1).getContext('2d');

function draw(shape: Shape): SVGElement {
  const { x, y, width, height } = shape;
  const opacity = shape.opacity < 1 ? shape.opacity : undefined;
  if (shape.kind === 'box') {
    const { fill, radius, border } = shape;
    return element('rect', { x, y, width, height, opacity, fill, rx: radius || undefined, stroke: border?.colour, 'stroke-width': border?.width });
  }
  if (shape.kind === 'drawing') {
    const attributes = Object.fromEntries(['viewBox', 'preserveAspectRatio', 'overflow'].map((name) => [name, shape.svg.getAttribute(name) ?? undefined]));
    const svg = element('svg', { x, y, width, height, opacity, ...attributes });
    svg.append(...shape.svg.cloneNode(true).childNodes);
    return svg;
  }
  const { family, size, weight, spacing, numbers } = shape.font;
  if (ruler) ruler.font = `${weight} ${size}px ${family}`;
  const place = { x: shape.isFromRight ? x + width : x, y: y + (ruler?.measureText('').fontBoundingBoxAscent ?? size), 'text-anchor': shape.isFromRight ? 'end' : undefined };
  const style = `font:${weight} ${size.toFixed(2)}px ${family};letter-spacing:${spacing};font-variant-numeric:${numbers};white-space:pre`;
  return element('text', { ...place, opacity, fill: shape.colour, style }, shape.text.replace(/\s+/g, ' '));
}

export function toSvg({ width, height, background, title, shapes }: Scene): string {
  const svg = element('svg', { width: width * ZOOM, height: height * ZOOM, viewBox: `0 0 ${width} ${height}`, role: 'img' });
  svg.append(element('title', {}, title), element('rect', { width, height, fill: background }), ...shapes.map(draw));
  return new XMLSerializer().serializeToString(svg);
}
