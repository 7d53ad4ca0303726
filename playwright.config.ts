import { defineConfig } from '@playwright/test';
import { chromiumOptions } from './e2e/support/chromium';

const port = process.env.PODIUM_TEST_PORT ?? '4173';
const baseURL = `http://127.0.0.1:${port}/`;

export default defineConfig({
  testDir: 'e2e',
  testMatch: '*.spec.ts',
  testIgnore: 'bench/**',
  fullyParallel: true,
  forbidOnly: true,
  timeout: 90_000,
  expect: { timeout: 15_000, toPass: { timeout: 15_000 } },
  reporter: 'list',
  use: {
    // The site's service worker would hide requests from the tests that intercept them.
    serviceWorkers: 'block',
    baseURL,
    launchOptions: chromiumOptions,
    viewport: { width: 1440, height: 900 },
    locale: 'en-GB',
    timezoneId: 'UTC',
    screenshot: 'only-on-failure',
  },
  webServer: { command: 'npm run serve', env: { PORT: port }, url: baseURL },
});
