import { readFileSync } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { decodeUtf8 } from '@cinnabar/bytes';

/** Ends the program with status 1. The message goes to standard error as it is. */
export class Failure extends Error {}

/** The cause in the C library's words, which scripts look for. */
export function describeError(error: unknown): string {
  const { errno, code, message, reason } = error as NodeJS.ErrnoException & { reason?: string };
  if (code?.startsWith('ERR_SSL_') && reason !== undefined) return reason;
  if (code === 'ENOTFOUND') return 'Name or service not known';
  if (error instanceof AggregateError) return describeError(error.errors[0]);
  const text = getSystemErrorMap().get(errno ?? 0)?.[1];
  return text === undefined ? message.trim() : text[0]!.toUpperCase() + text.slice(1);
}

export function readNamedFile(path: string): Buffer {
  try {
    return readFileSync(decodeUtf8(path));
  } catch (error) {
    throw new Failure(`Can't open file '${path}': ${describeError(error)}`);
  }
}

/** The line for standard error. It is empty if the cause has been reported already. */
export function explain(error: unknown): string {
  return error instanceof Failure ? error.message : `Error: ${describeError(error)}`;
}
