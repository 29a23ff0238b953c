/** Servers give their passwords to whoever may read the configuration. They must stop here. */
import { encodeUtf8 } from '@cinnabar/bytes';
import type { ConnectOptions } from '@cinnabar/topology';
import type { Bytes } from './procedure.ts';

export const HIDDEN = '(hidden)';

export function isSecretSetting(name: string): boolean {
  return /^(requirepass|masterauth|primaryauth|(sentinel|auth|tls-.*)-pass|passwords)$/i.test(name);
}

/** The hash of a weak password gives the password away. */
export function hideHashes(aclRule: Bytes): Bytes {
  return aclRule.replace(/#[\da-f]{64}/g, `#${HIDDEN}`);
}

/** For a command from the slow log, which older servers record with its passwords. */
export function hidePasswords(words: readonly Bytes[], { password, sentinel }: ConnectOptions): Bytes[] {
  const known = [password, sentinel?.password].flatMap((secret) => (secret ? encodeUtf8(secret) : []));
  const isAllSecret = /^(auth|hello|acl)$/i.test(words[0] ?? '');
  const isSecret = (word: Bytes, at: number) =>
    at > 0 && (isAllSecret || known.includes(word) || isSecretSetting(words[at - 1]!));
  return words.map((word, at) => (isSecret(word, at) ? HIDDEN : word));
}
