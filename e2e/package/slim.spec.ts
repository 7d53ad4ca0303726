import { statSync } from 'node:fs';
import { expect, test } from '@playwright/test';
import type * as Package from '../../engine/npm/src/index';

const built = (file: string) => new URL(`../../target/pkg/${file}`, import.meta.url);

test('the slim script finds its WebAssembly beside it', async () => {
  const { default: init, Engine } = (await import(built('slim.js').href)) as typeof Package;
  await init();
  const engine = new Engine('SELECT who, count(*) AS n FROM e GROUP BY who ORDER BY n DESC');
  engine.push('e', { who: ['ash', 'birch', 'birch'] });
  expect(engine.columns('result')).toEqual({ who: ['birch', 'ash'], n: [2, 1] });
  expect(statSync(built('slim.js')).size).toBeLessThan(statSync(built('podium.wasm')).size / 20);
});
