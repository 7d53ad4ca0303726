// The parts of a page that is one HTML file. Each is gzip in base64, so no text of anyone's can end its element.

export const WORKSPACE = 'workspace.podium';

export function inflate(packed: Blob): Promise<Blob> {
  return new Response(packed.stream().pipeThrough(new DecompressionStream('gzip'))).blob();
}

export async function partElement(name: string, packed: Blob): Promise<string> {
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    [reader.onload, reader.onerror] = [resolve, () => reject(reader.error)];
    reader.readAsDataURL(new Blob([packed], { type: 'application/gzip' }));
  });
  return `<script type="text/plain" data-part="${name}">${reader.result as string}</script>\n`;
}

/** Still packed. */
export async function readPart(name: string): Promise<Blob> {
  const text = document.querySelector(`script[data-part="${name}"]`)?.textContent;
  if (!text?.startsWith('data:')) throw new Error('This file is damaged or cut short.');
  return (await fetch(text)).blob();
}
