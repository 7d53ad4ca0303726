import { execSync } from 'node:child_process';
import { type Browser, launch } from 'puppeteer-core';

/** The machine's own: the one that FIREFOX names, or else the one on PATH. Playwright needs a build of its own, so this uses Puppeteer. */
export function launchFirefox(): Promise<Browser> {
  const executablePath = process.env.FIREFOX ?? execSync('command -v firefox-esr', { encoding: 'utf8' }).trim();
  return launch({ browser: 'firefox', executablePath, defaultViewport: { width: 1440, height: 900 } });
}
