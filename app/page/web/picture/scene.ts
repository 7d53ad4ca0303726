// What an element shows, as flat shapes. The browser has laid it out, so a picture has the page's own layout.

export interface Area {
  x: number;
  y: number;
  width: number;
  height: number;
}

interface Placed extends Area {
  opacity: number;
  /** The board row that it moves with. */
  row?: string;
}

export interface Box extends Placed {
  kind: 'box';
  isBar: boolean;
  fill: string;
  radius: number;
  border?: { colour: string; width: number };
}

export interface Words extends Placed {
  kind: 'words';
  text: string;
  colour: string;
  font: { family: string; size: number; weight: string; spacing: string; numbers: string };
  /** Another machine's fonts have other widths, so it says which end stays in place. */
  isFromRight: boolean;
}

export interface Drawing extends Placed {
  kind: 'drawing';
  svg: SVGSVGElement;
}

export type Shape = Box | Words | Drawing;

export interface Scene {
  width: number;
  height: number;
  background: string;
  title: string;
  shapes: Shape[];
  /** Where each board row is. */
  rows: Map<string, Area>;
}

interface Surroundings {
  clip: Area;
  /** That of the nearest positioned element. What is placed absolutely is cut by nothing in between. */
  outerClip: Area;
  opacity: number;
  row?: string;
}

const TRANSPARENT = 'rgba(0, 0, 0, 0)';
const STROKE = ['fill', 'stroke', 'stroke-width', 'stroke-linecap', 'stroke-linejoin', 'vector-effect'];
const letters = new Intl.Segmenter();

function overlap(one: Area, other: Area): Area {
  const [x, y] = [Math.max(one.x, other.x), Math.max(one.y, other.y)];
  const [right, bottom] = [Math.min(one.x + one.width, other.x + other.width), Math.min(one.y + one.height, other.y + other.height)];
  return { x, y, width: Math.max(right - x, 0), height: Math.max(bottom - y, 0) };
}

function holds(clip: Area, area: Area): boolean {
  const shared = overlap(clip, area);
  return shared.width >= area.width - 1 && shared.height >= area.height / 2;
}

/** With its styles written in, since a picture has no style sheet. A chart has its own already. */
function standalone(svg: SVGSVGElement): SVGSVGElement {
  const copy = svg.cloneNode(true) as SVGSVGElement;
  if (svg.closest('.chart-picture')) return copy;
  const copies = copy.querySelectorAll('path');
  svg.querySelectorAll('path').forEach((path, index) => {
    const style = getComputedStyle(path);
    for (const name of STROKE) copies[index].setAttribute(name, style.getPropertyValue(name));
  });
  copy.setAttribute('overflow', 'visible');
  return copy;
}

class Tracer {
  readonly scene: Scene;
  private readonly origin: DOMRect;
  /** By which the stage is scaled to fit the window. */
  private readonly scale: number;
  private readonly range = document.createRange();

  constructor(private readonly stage: HTMLElement) {
    this.origin = stage.getBoundingClientRect();
    this.scale = this.origin.width / stage.offsetWidth;
    const title = [...stage.querySelectorAll('h2')].map((heading) => heading.textContent).join('; ');
    const background = getComputedStyle(stage).backgroundColor;
    this.scene = { width: stage.offsetWidth, height: stage.offsetHeight, background, title, shapes: [], rows: new Map() };
  }

  areaOf({ x, y, width, height }: DOMRect): Area {
    const { origin, scale } = this;
    return { x: (x - origin.x) / scale, y: (y - origin.y) / scale, width: width / scale, height: height / scale };
  }

  /** Boxes and drawings. Words are gathered apart, to lie over them. */
  element(element: Element, around: Surroundings, words: Words[]): void {
    const style = getComputedStyle(element);
    if (style.display === 'none' || style.opacity === '0' || element.matches('.unseen, dialog')) return;
    const area = this.areaOf(element.getBoundingClientRect());
    const here = { ...around, opacity: around.opacity * Number(style.opacity) };
    if (style.position === 'absolute') here.clip = here.outerClip;
    if (element.matches('[data-key]')) {
      here.row = `${element.closest('[data-tile]')?.getAttribute('data-tile')} ${element.getAttribute('data-key')}`;
      this.scene.rows.set(here.row, area);
    }
    const [clip, placed] = [here.clip, { opacity: here.opacity, row: here.row }];
    if (element instanceof SVGSVGElement) {
      if (holds(clip, area)) this.scene.shapes.push({ kind: 'drawing', svg: standalone(element), ...area, ...placed });
      return;
    }
    this.box(element, style, overlap(clip, area), placed);
    if (style.overflow !== 'visible' && style.display !== 'inline') here.clip = overlap(clip, area);
    if (style.position !== 'static') here.outerClip = here.clip;
    for (const child of element.childNodes) {
      if (child instanceof Element) this.element(child, here, words);
      else if (child instanceof Text && child.data.trim()) words.push(...this.words(child, style, here));
    }
  }

  private box(element: Element, style: CSSStyleDeclaration, area: Area, placed: Pick<Placed, 'opacity' | 'row'>): void {
    const isBar = element.matches('.bar');
    if (area.height === 0 || (area.width === 0 && !isBar)) return;
    const plain = { kind: 'box', isBar, radius: 0, ...area, ...placed } as const;
    const [top, left, bottom] = [style.borderTopWidth, style.borderLeftWidth, style.borderBottomWidth].map(parseFloat);
    const fill = [TRANSPARENT, this.scene.background].includes(style.backgroundColor) ? 'none' : style.backgroundColor;
    const border = top && left ? { colour: style.borderTopColor, width: top } : undefined;
    const radius = Math.min(parseFloat(style.borderTopRightRadius) || 0, area.height / 2);
    if (fill !== 'none' || border) this.scene.shapes.push({ ...plain, fill, radius, border });
    if (border) return;
    if (top) this.scene.shapes.push({ ...plain, fill: style.borderTopColor, height: top });
    if (left) this.scene.shapes.push({ ...plain, fill: style.borderLeftColor, width: left });
    if (bottom) this.scene.shapes.push({ ...plain, fill: style.borderBottomColor, y: area.y + area.height - bottom, height: bottom });
  }

  private words(node: Text, style: CSSStyleDeclaration, { clip, opacity, row }: Surroundings): Words[] {
    const font = { family: style.fontFamily, size: parseFloat(style.fontSize), weight: style.fontWeight, spacing: style.letterSpacing, numbers: style.fontVariantNumeric };
    const isFromRight = ['right', 'end'].includes(style.textAlign);
    const lines = font.size > 0 ? this.lines(node, clip) : [];
    return lines.map((line) => ({ kind: 'words', colour: style.color, font, isFromRight, opacity, row, ...line }));
  }

  /** As the browser has wrapped and cut it. */
  private lines(node: Text, clip: Area): (Area & { text: string })[] {
    this.range.selectNodeContents(node);
    const whole = [...this.range.getClientRects()].map((rect) => this.areaOf(rect));
    if (whole.length === 1 && holds(clip, whole[0])) return [{ ...whole[0], text: node.data }];
    const lines: (Area & { text: string })[] = [];
    for (const { segment, index } of letters.segment(node.data)) {
      this.range.setStart(node, index);
      this.range.setEnd(node, index + segment.length);
      const rect = [...this.range.getClientRects()].findLast(({ width }) => width > 0);
      if (!rect) continue;
      const [area, line] = [this.areaOf(rect), lines.at(-1)];
      if (!holds(clip, area)) {
        if (line) line.text = `${[...letters.segment(line.text)].slice(0, -2).map((it) => it.segment).join('')}…`;
        break;
      }
      if (!line || area.y > line.y + line.height / 2) {
        lines.push({ ...area, text: segment });
      } else {
        const right = Math.max(line.x + line.width, area.x + area.width);
        line.x = Math.min(line.x, area.x);
        [line.width, line.text] = [right - line.x, line.text + segment];
      }
    }
    return lines;
  }

  trace(): Scene {
    const [words, { width, height }] = [[] as Words[], this.scene];
    const clip = { x: 0, y: 0, width, height };
    for (const child of this.stage.children) this.element(child, { clip, outerClip: clip, opacity: 1 }, words);
    this.scene.shapes.push(...words);
    return this.scene;
  }
}

export function trace(stage: HTMLElement): Scene {
  stage.getAnimations({ subtree: true }).forEach((animation) => animation.finish());
  return new Tracer(stage).trace();
}
