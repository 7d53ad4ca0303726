// What the site's worker runs first.

import { start } from './engine-start';

declare function importScripts(address: string): void;

start(() => importScripts('./podium-worker.js'));
