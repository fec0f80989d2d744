/** An authenticated byte stream to a device. */
export interface Transport {
  readonly username: string;
  write(bytes: Buffer): void;
  /** Called once. `onEnd` may be called more than once. */
  listen(onData: (bytes: Buffer) => void, onEnd: (cause: string) => void): void;
  close(): void;
}

/** Runs a login when its turn comes. */
export type LoginGate = <Result>(login: () => Promise<Result>) => Promise<Result>;
