import { getSystemErrorMap } from 'node:util';

/** A setting was refused. The message is for the user, in Redis's wording where Redis has one. */
export class ConfigError extends Error {
  override readonly name: string = 'ConfigError';
}

/** A line of a configuration file, or an option on the command line, was refused. The message says where and why. */
export class ConfigLineError extends ConfigError {
  override readonly name = 'ConfigLineError';

  constructor(source: string, lineNumber: number, text: string, reason: string) {
    super(`Reading the configuration file, at line ${lineNumber} of ${source}\n>>> '${text}'\n${reason}`);
  }
}

export const WRONG_ARGUMENT_COUNT = 'wrong number of arguments';

/** Words a failed system call as C's `strerror` does: "No such file or directory". */
export function describeSystemError(error: unknown): string {
  const { errno, message } = error as NodeJS.ErrnoException;
  const text = getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
  return text.charAt(0).toUpperCase() + text.slice(1);
}
