// The public types of `<podium-board>`. The package ships this file as its declarations.

export interface PodiumRow {
  /** From 1. Ties share a rank if the program says so. */
  rank: number;
  name: string;
  /** `null` if the measure is NULL, or no number. */
  value: number | null;
  /** The partition, where there is a board for each. */
  group: string | null;
}

export interface PodiumBoardEvents {
  change: CustomEvent<{ rows: PodiumRow[]; time: number }>;
  select: CustomEvent<PodiumRow>;
  error: CustomEvent<Error>;
}

export interface PodiumBoardOwn {
  src: string;
  feed: string;
  controls: boolean;
  autoplay: boolean;
  loop: boolean;
  /** The seconds that a whole replay takes. */
  duration: number;
  readonly paused: boolean;
  /** Milliseconds since 1970 or, for data without times, a count of rows. `NaN` until there is a board. */
  get time(): number;
  set time(to: number | Date);
  push(rows: object | readonly object[]): void;
  play(): void;
  pause(): void;
}

export type PodiumBoardElement = PodiumBoardOwn & {
  addEventListener<Name extends keyof PodiumBoardEvents>(name: Name, listener: (event: PodiumBoardEvents[Name]) => void, options?: AddEventListenerOptions): void;
} & HTMLElement;

declare global {
  interface HTMLElementTagNameMap {
    'podium-board': PodiumBoardElement;
  }
}
