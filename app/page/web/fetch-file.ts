// A file from an address, which is then like one from the disk.

import { COPIED_BYTES } from './generated/stored';
import { badStatus, blocked, isWebPage, readAtMost, typeOf, unreachable } from './request';

type OnProgress = (bytes: number, total?: number) => void;

/** `name` is for a server that gives none. With `staysOnOrigin`, no redirect leads to another. What it throws is for the user. */
export async function fetchFile(address: string, name: string, onProgress: OnProgress, signal: AbortSignal, staysOnOrigin: boolean): Promise<FileList> {
  const refusal = blocked(address);
  if (refusal) throw new Error(refusal.reason);
  const response = await fetch(address, { signal, mode: staysOnOrigin ? 'same-origin' : 'cors' }).catch(async () => {
    throw new Error(staysOnOrigin ? 'The address gave no answer, or leads to another site.' : await whyNoAnswer(address, signal));
  });
  if (!response.ok) throw new Error(badStatus(response).reason + (response.status === 404 ? ' There is no file at this address.' : ''));
  if (typeOf(response) === 'text/event-stream') {
    void response.body?.cancel();
    throw new Error('This address is a stream that has no end. Open it with Live feed.');
  }
  // The length is that of what is sent, which may be compressed.
  const total = Number(response.headers.get('content-length'));
  const blob = await readAtMost(response, COPIED_BYTES, (bytes) => onProgress(bytes, bytes <= total ? total : undefined)).catch(() => {
    throw new Error('The connection broke before the whole file had come.');
  });
  if (!blob) throw new Error(`The file is larger than the limit of ${COPIED_BYTES / 2 ** 30} GiB. Download it, and open it from your disk.`);
  if (blob.size === 0) throw new Error('The server sent an empty file.');
  if (isWebPage(await blob.slice(0, 1000).text())) {
    throw new Error('This address is a web page. Use the address of the file itself, which a site may call Raw or Download.');
  }
  const given = /filename="?([^";]+)/i.exec(response.headers.get('content-disposition') ?? '')?.[1];
  const files = new DataTransfer();
  files.items.add(new File([blob], given ?? decoded(name)));
  return files.files;
}

/** A request whose answer the page may not read still tells whether there is one. */
async function whyNoAnswer(address: string, signal: AbortSignal): Promise<string> {
  const isThere = await fetch(address, { method: 'HEAD', mode: 'no-cors', signal }).then(() => true, () => false);
  const forbidden = `${new URL(address).host} does not let this page read the file (CORS). Download it, and open it with Open file.`;
  return isThere ? forbidden : unreachable(address).reason;
}

function decoded(name: string): string {
  return new URLSearchParams(`name=${name.replace(/[+&]/g, encodeURIComponent)}`).get('name') ?? name;
}
