// What all the `<podium-board>` elements of a document share: the page's WebAssembly, the engine's bytes and the styles.

import init from 'built:page';
import pageBytes from 'gzip:podium-page_bg.wasm';
import workerBytes from 'gzip:podium-worker_bg.wasm';
import engine from 'text:engine';
import styles from 'text:page.css';
import { usePackage } from '../assets';
import { inflate } from './parts';

declare const IS_IN_PACKAGE: boolean;

/** A bundler moves this script, and takes along only what it imports by a name that is spelled out. */
async function decoder(name: string): Promise<Blob> {
  if (IS_IN_PACKAGE) {
    const modules: Record<string, () => Promise<{ default: BlobPart }>> = {
      'decoders/archive.wasm': () => import('podium-decoders/archive.js'),
      'decoders/columnar.wasm': () => import('podium-decoders/columnar.js'),
      'decoders/workbook.wasm': () => import('podium-decoders/workbook.js'),
    };
    return new Blob([(await modules[name]()).default]);
  } else {
    return (await fetch(new URL(name, import.meta.url))).blob();
  }
}

let worker: Promise<Blob> | undefined;
let started: Promise<CSSStyleSheet> | undefined;

function load(name: string): Promise<Blob> {
  return name === 'podium-worker_bg.wasm' ? (worker ??= inflate(new Blob([workerBytes]))) : decoder(name);
}

async function startOnce(): Promise<CSSStyleSheet> {
  usePackage({ role: 'element', engine, load });
  await init({ module_or_path: await (await inflate(new Blob([pageBytes]))).arrayBuffer() });
  return new CSSStyleSheet().replace(styles);
}

/** Gives the styles. */
export function start(): Promise<CSSStyleSheet> {
  return (started ??= startOnce());
}
