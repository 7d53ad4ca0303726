// What the site's worker runs first.

import { joinLater } from './engine-parts';
import { start } from './engine-start';

declare function importScripts(address: string): void;
/** From scripts/bundle.ts. An engine that has not been split has no `rest`. */
declare const ENGINE: { first: string; rest?: string };

if (ENGINE.rest) joinLater(ENGINE.rest);
start(ENGINE.first, () => importScripts('./podium-worker.js'));
