import { COPIED_BYTES, VERSION, type Workspace } from './generated/stored';

/** What the store and an archive both hold. docs/workspaces.md describes it. */
export interface StoredRecord {
  version: number;
  /** In the shape of its own version, if that is older. The page migrates it. */
  workspace: Workspace;
}

/** A record, and the bytes of its files by source id. */
export interface Bundle extends StoredRecord {
  name?: string;
  files: Map<number, Blob>;
}

/** Such a file is read where it is. The store and a saved workspace keep only its place, as a link does. */
export function staysOnDisk(file: Blob): boolean {
  return file.size > COPIED_BYTES;
}

export function checkVersion(version: number): void {
  if (version > VERSION) throw new Error(`It comes from a newer Podium (format ${version}; this one reads ${VERSION}).`);
}

export function defaultName({ sources }: Workspace): string {
  if (sources.length > 2) return `${sources[0].label} and ${sources.length - 1} more`;
  return sources.map(({ label }) => label).join(', ') || 'Untitled';
}
