/**
 * What a handler throws to fail its command, before it has changed or replied anything. It is not an Error, so it has
 * no stack to capture and a fixed one can be a constant. Any other exception is a bug, and stops the server.
 */
export class ReplyError {
  /** Starts with a code, such as ERR or WRONGTYPE. One byte a character. */
  readonly text: string;
  readonly code: string;

  constructor(text: string) {
    const space = text.indexOf(' ');
    this.text = text;
    this.code = space < 0 ? text : text.slice(0, space);
  }
}

export const SYNTAX_ERROR = new ReplyError('ERR syntax error');
export const NOT_AN_INTEGER = new ReplyError('ERR value is not an integer or out of range');
export const NOT_A_FLOAT = new ReplyError('ERR value is not a valid float');
export const NOT_POSITIVE = new ReplyError('ERR value is out of range, must be positive');

export function wrongArgumentCount(commandName: string): ReplyError {
  return new ReplyError(`ERR wrong number of arguments for '${commandName}' command`);
}
