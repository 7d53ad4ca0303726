// What scripts/bundle.ts provides from the built site.

declare module 'built:page' {
  export default function init(options: { module_or_path: ArrayBuffer }): Promise<unknown>;
  export function embed(parent: HTMLElement, tell: (news: string, details: never) => void): Embedded;

  /** See src/embed/mod.rs. */
  export interface Embedded {
    setAttributes(hasControls: boolean, loops: boolean, seconds?: number): void;
    openFile(name: string, file: Blob, program: string): void;
    openFeed(address: string, program: string): void;
    openWorkspace(bundle: unknown, program: string): void;
    setProgram(program: string): void;
    fail(reason: string): void;
    push(lines: string, received: number): void;
    play(): void;
    playFromStart(): void;
    pause(): void;
    seek(to: number): void;
    unmount(): void;
  }
}

declare module 'text:*' {
  const text: string;
  export default text;
}

declare module 'gzip:*' {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}
