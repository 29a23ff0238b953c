export const BAD_SYNTAX = 'Syntax error';
export const UNKNOWN_NAME = 'Unknown command or category name in ACL';

/** What a name or a pattern may not hold, since it could not be read back from a file. */
export const UNWRITABLE = /[ \t-\r\0]/;

/** A rule was refused. The message never quotes the rule, which may be a password. */
export class RuleError extends Error {
  /** Set by whoever split the rules. */
  rule = '';
}

export class UnclosedSelector extends RuleError {
  constructor(firstWord: string) {
    super('Unmatched parenthesis in selector definition');
    this.rule = firstWord;
  }
}
