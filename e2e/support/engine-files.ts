import { spawnSync } from 'node:child_process';

/** Without wasm-split, the site's build leaves the engine whole. */
export const IS_SPLIT = !spawnSync('wasm-split', ['--version']).error;
export const ENGINE_FILE = IS_SPLIT ? 'engine-first.wasm' : 'podium-worker_bg.wasm';
