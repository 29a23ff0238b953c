/** Keeps passwords out of whatever shows requests, such as MONITOR and the slow log. */
import { Slice } from '@cinnabar/bytes';
import type { Call } from '../dispatch/call.ts';

const REDACTED = Slice.fromText('(redacted)');

/** A `findSecrets` for a command whose words are all secret from `first` on. */
export function secretsFrom(first: number): (call: Call) => number[] {
  return ({ args }) => Array.from({ length: args.count - first }, (_, i) => first + i);
}

/** A `findSecrets` for options, in lower case, that are followed by so many secret words: `{ auth: 1, auth2: 2 }`. */
export function secretsAfter(counts: Readonly<Record<string, number>>): (call: Call) => number[] {
  return ({ args }) => {
    const secrets: number[] = [];
    for (const [option, count] of Object.entries(counts)) {
      for (let at = 1; at < args.count; at++) {
        if (args.is(at, option)) for (let i = 1; i <= count; i++) secrets.push(at + i);
      }
    }
    return secrets;
  };
}

/** The request's first `count` words as others may see them. They are good only until the command ends. */
export function publicWords(call: Call, count = call.args.count): Slice[] {
  const { args, command } = call;
  const words: Slice[] = [];
  for (let i = 0; i < count; i++) words.push(args.at(i));
  for (const secret of command.declaration.findSecrets?.(call) ?? []) if (secret < count) words[secret] = REDACTED;
  return words;
}
