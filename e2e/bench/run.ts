// Runs the benchmarks that are named, or all of them. Each prints its tables in Markdown.

import { execFileSync } from 'node:child_process';

const script = (file: string) => [process.execPath, ...process.execArgv, file];
const BENCHMARKS: Record<string, string[]> = {
  streams: script('streams.ts'),
  nexmark: script('nexmark.ts'),
  windows: script('windows.ts'),
  engine: ['cargo', 'bench', '--quiet', '--locked', '--no-default-features', '-p', 'podium-engine', '--bench', 'engine'],
  page: script('page.ts'),
  dashboard: script('dashboard.ts'),
  history: script('history.ts'),
  cursors: script('cursors.ts'),
  logs: script('logs.ts'),
  'access-log': script('access-log.ts'),
};

const asked = process.argv.slice(2);
if (asked.some((name) => !(name in BENCHMARKS))) {
  console.error(`The benchmarks are: ${Object.keys(BENCHMARKS).join(', ')}`);
  process.exit(2);
}
for (const name of asked.length > 0 ? asked : Object.keys(BENCHMARKS)) {
  const [command, ...args] = BENCHMARKS[name];
  console.log(`\n## ${name}\n`);
  execFileSync(command, args, { cwd: import.meta.dirname, stdio: 'inherit' });
}
