import type { Key, Workload } from '../workloads.ts';

/** One engine running one workload. All but Podium run only the job that they were written for. */
export interface Peer {
  push(start: number, end: number): Promise<unknown> | void;
  /** Writes who, n, who, n and so on, and gives the number of rows. */
  top(out: Key[]): Promise<number> | number;
}

export interface PeerModule {
  create(workload: Workload, variant: string): Promise<Peer> | Peer;
  /** Gives a function that loads CSV with inferred types, and gives the number of rows and a way to free them. */
  csvLoader?(): Promise<(bytes: Uint8Array) => Promise<LoadedCsv> | LoadedCsv>;
}

export interface LoadedCsv {
  rows: number;
  drop(): unknown;
}
