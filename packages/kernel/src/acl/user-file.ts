/** Users as files declare them: `user name rule...`, in redis.conf or in an ACL file. All text is byte strings. */
import { readFileSync } from 'node:fs';
import { decodeUtf8 } from '@cinnabar/bytes';
import { ConfigError, describeSystemError, isBlankOrComment, splitLines } from '@cinnabar/config';
import { Profile, type RuleContext } from './profile.ts';
import { RuleError, UNKNOWN_NAME, UNWRITABLE } from './rule-error.ts';

/** A selector as we and Redis write one. Only this form tells its end from a pattern that ends in `)`. */
const WRITTEN_SELECTOR =
  /(?<= )\((?:[~%][^ ]* )*(?:&\*|resetchannels)(?: &[^ ]*)* [+-]@all(?: [+-][^ ]+)*\)(?= \(|[ \t]*$)/;
const WORD = new RegExp(`${WRITTEN_SELECTOR.source}|[^ \\t]+`, 'g');
/** A `#` that stands alone is no password hash, so it starts a comment, unless it is the user's name. */
const COMMENT = /(?<!^\s*user[ \t]*)[ \t](#|\/\/)([ \t].*)?$/is;

export function isValidUserName(name: string): boolean {
  return name !== '' && !UNWRITABLE.test(name);
}

/** The user that `words` declare. `place` starts the message of a `ConfigError`, which never quotes a password. */
export function readUser([name = '', ...rules]: readonly string[], place: string, context: RuleContext): Profile {
  if (!isValidUserName(name)) throw new ConfigError(`${place}: the user name is missing or has invalid characters.`);
  try {
    return new Profile(context).with(rules, context);
  } catch (error) {
    if (!(error instanceof RuleError)) throw error;
    const operation = error.message === UNKNOWN_NAME ? `Error in applying operation '${decodeUtf8(error.rule)}': ` : '';
    throw new ConfigError(`${place}: ${operation}${error.message}.`);
  }
}

/** Throws a `ConfigError` that names every bad line. */
export function readAclFile(path: string, context: RuleContext): Map<string, Profile> {
  const profiles = new Map<string, Profile>();
  const problems: string[] = [];
  splitLines(readText(path), path).forEach((line, index) => {
    if (isBlankOrComment(line)) return;
    const place = `${path}:${index + 1}`;
    // There is no quoting here.
    const [keyword = '', ...words] = line.replace(COMMENT, '').match(WORD) ?? [];
    const [name] = words;
    try {
      if (keyword.toLowerCase() !== 'user' || name === undefined) {
        throw new ConfigError(`${place} should start with user keyword followed by the username.`);
      }
      if (profiles.has(name)) throw new ConfigError(`${place}: Duplicate user '${decodeUtf8(name)}' found.`);
      profiles.set(name, readUser(words, place, context));
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      const hint = /[^\t -~]/.test(line) ? ' The line has characters that are not plain ASCII.' : '';
      problems.push(error.message + hint);
    }
  });
  if (problems.length > 0) throw new ConfigError(problems.join(' '));
  return profiles;
}

function readText(path: string): string {
  try {
    return readFileSync(path, 'latin1');
  } catch (error) {
    throw new ConfigError(`Error loading ACLs, opening file '${path}': ${describeSystemError(error)}`);
  }
}
