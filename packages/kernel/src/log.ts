/** Redis's log levels. */
export interface Log {
  debug(message: string): void;
  verbose(message: string): void;
  notice(message: string): void;
  warning(message: string): void;
}

const ignore = (): void => {};

export const silentLog: Log = { debug: ignore, verbose: ignore, notice: ignore, warning: ignore };
