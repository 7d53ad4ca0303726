// The only script that stands as text in a page that is one HTML file. It unpacks the rest.

import { inflate, readPart, WORKSPACE } from './parts';

const notice = document.querySelector('[data-notice]');

async function start(): Promise<void> {
  // It is the last part.
  await readPart(WORKSPACE);
  const text = async (name: string) => (await inflate(await readPart(name))).text();
  const [style, script] = await Promise.all([text('page.css'), text('file-page.js')]);
  notice?.remove();
  document.head.append(
    Object.assign(document.createElement('style'), { textContent: style }),
    Object.assign(document.createElement('script'), { textContent: script }),
  );
}

start().catch(() => notice?.replaceChildren('This file is damaged or cut short. Ask for it again.'));
