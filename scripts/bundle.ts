// Bundles the page's TypeScript and styles into the built site, and then packs that site's code twice more: for a page
// that is one HTML file, and as `<podium-board>`. Trunk calls it once the WebAssembly is there.
//
//   tsx scripts/bundle.ts [FILE]    With a file, it writes only the element, as the npm package has it.

import { build, type BuildOptions, type Plugin } from 'esbuild';
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFile, readdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';

const site = resolve(process.env.TRUNK_STAGING_DIR ?? 'dist');
const web = (path: string) => resolve('app/page/web', path);
const WHOLE_ENGINE = 'podium-worker_bg.wasm';
const common: BuildOptions = {
  bundle: true,
  minify: true,
  logLevel: 'warning',
  // The glue that wasm-bindgen writes lists one module several times.
  logOverride: { 'duplicate-object-key': 'silent' },
  outdir: site,
  loader: { '.svg': 'dataurl' },
};

async function engineScript(): Promise<string> {
  const { outputFiles } = await build({ ...common, entryPoints: [web('packed/engine.ts')], format: 'iife', write: false });
  return `${await readFile(join(site, 'podium-worker.js'), 'utf8')}\n${outputFiles[0].text}`;
}

/** Provides the modules of web/packed/built.d.ts. Those that match `leftOut` are empty. */
function fromSite(leftOut?: RegExp): Plugin {
  return {
    name: 'site',
    setup({ onResolve, onLoad }) {
      onResolve({ filter: /^built:page$/ }, () => ({ path: join(site, 'podium-page.js') }));
      onResolve({ filter: /^\.\/host\.js$/ }, () => ({ path: web('host.ts') }));
      onResolve({ filter: /^(text|gzip):/ }, ({ path }) => ({ namespace: path.slice(0, 4), path: path.slice(5) }));
      if (leftOut) onLoad({ filter: leftOut }, () => ({ contents: '' }));
      // The glue is always given its WebAssembly. A bundler would look for the file that it names as a default.
      onLoad({ filter: /podium-page\.js$/ }, async ({ path }) => ({
        contents: (await readFile(path, 'utf8')).replace(/new URL\([^)]*import\.meta\.url\)/, 'undefined'),
      }));
      onLoad({ filter: /./, namespace: 'text' }, async ({ path }) => ({
        loader: 'text',
        contents: path === 'engine' ? await engineScript() : await readFile(join(site, path)),
      }));
      onLoad({ filter: /./, namespace: 'gzip' }, async ({ path }) => ({ loader: 'binary', contents: gzipSync(await readFile(join(site, path))) }));
    },
  };
}

function element(file: string, isInPackage: boolean): Promise<unknown> {
  return build({
    ...common,
    format: 'esm',
    target: 'es2022',
    entryPoints: [web('packed/element.ts')],
    outdir: undefined,
    outfile: file,
    define: { IS_IN_PACKAGE: String(isInPackage) },
    alias: { 'podium-decoders': '.' },
    external: ['./archive.js', './columnar.js', './workbook.js'],
    plugins: [fromSite(/web.(editor|picture.(index|video)|packed.html-file)\.ts$/)],
  });
}

/** The files that the site's worker loads. Packed pages take the engine whole. */
async function engineParts(): Promise<{ first: string; rest?: string }> {
  if (process.env.TRUNK_PROFILE === 'release') {
    if (spawnSync('wasm-split', ['--version']).error) console.warn('Without wasm-split, a first visit downloads the whole engine.');
    else execFileSync(process.execPath, [...process.execArgv, 'scripts/split-engine.ts', site], { stdio: 'inherit' });
  }
  const rest = (await readdir(site)).find((file) => file.startsWith('engine-rest-'));
  return { first: rest ? 'engine-first.wasm' : WHOLE_ENGINE, rest };
}

/** It lists the site's files, and changes whenever they do. The decoders are built afterwards. */
async function offlineWorker(isSplit: boolean): Promise<void> {
  const isBuiltHere = (file: string) => /\.(html|css|svg|js|wasm)$/.test(file) && !/^(offline|podium-board)\.js$/.test(file);
  const files = (await readdir(site, { recursive: true })).map((file) => file.replaceAll('\\', '/')).filter(isBuiltHere).sort();
  const isRare = (file: string) => /^(decoders\/|file-|video-)/.test(file) || (isSplit && file === WHOLE_ENGINE);
  const usual = files.filter((file) => !isRare(file));
  const rare = [...new Set([...files.filter(isRare), ...['archive', 'columnar', 'workbook'].map((name) => `decoders/${name}.wasm`)])];
  const hash = createHash('sha256');
  for (const file of usual) hash.update(await readFile(join(site, file)));
  const define = { SITE: JSON.stringify({ version: hash.digest('hex').slice(0, 16), usual, rare }) };
  await build({ ...common, format: 'iife', entryPoints: [web('offline.ts')], define });
}

const [packaged] = process.argv.slice(2);
if (packaged) {
  await element(packaged, true);
} else {
  await build({ ...common, format: 'esm', splitting: true, entryPoints: { host: web('host.ts'), boot: web('boot.ts'), site: web('site.ts'), page: web('../styles/index.css') } });
  const parts = await engineParts();
  await Promise.all([
    build({ ...common, format: 'iife', define: { ENGINE: JSON.stringify(parts) }, entryPoints: { 'podium-worker_loader': web('engine.ts'), 'file-start': web('packed/file-start.ts') } }),
    build({ ...common, format: 'iife', entryPoints: [web('packed/file-page.ts')], plugins: [fromSite()] }),
    element(join(site, 'podium-board.js'), false),
  ]);
  await offlineWorker(parts.rest !== undefined);
}
