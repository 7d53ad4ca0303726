// The page, as it runs from one HTML file.

import init from 'built:page';
import engine from 'text:engine';
import { asset, usePackage } from '../assets';
import { inflate, readPart } from './parts';

usePackage({ role: 'file', engine, load: async (name) => inflate(await readPart(name)) });

async function start(): Promise<void> {
  await init({ module_or_path: await (await asset('podium-page_bg.wasm')).arrayBuffer() });
}

start().catch(() => document.documentElement.classList.add('has-failed'));
