// Pictures and video, which the page fetches on first use.

import { trace } from './scene';
import { toSvg } from './svg';

export function picture(stage: HTMLElement): string {
  return toSvg(trace(stage));
}
