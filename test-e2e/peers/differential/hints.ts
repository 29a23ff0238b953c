/**
 * What declarations do not say: which arguments are worth sending, and which parts of a reply may rightly differ.
 * Each file in groups/ exports its `Hints` by default. It covers the command group that it is named for, if there is
 * one, and the commands that it names.
 */
import type { Reply } from '../../support/standalone.ts';
import type { Draw } from './draw.ts';

/** A command and its arguments. */
export type Words = string[];

/** The one ACL user that a scenario may make. */
export const USER = 'tested';

/** Generators of arguments, by their name in the declaration. */
export type ArgumentHints = Record<string, (draw: Draw) => string>;

export type Rule = {
  /** How often to send the command, where 1 is usual and 0 is never. */
  weight?: number;
  arguments?: ArgumentHints;
  /** True for a call that has no one right outcome, or would block or exhaust memory. It sees damaged calls too. */
  skip?(words: Words): boolean;
  /** Commands to send just before, whose replies `normalise` gets. */
  before?(words: Words): Words[];
  /** Commands to send just after, such as one that makes the two servers' data the same again. */
  after?(words: Words): Words[];
  /** Removes what may differ from a reply that is not an error. */
  normalise?(reply: Reply, words: Words, before: Reply[]): Reply;
  /** For a command that runs another: gives that one, whose rule then applies. */
  inner?(words: Words): Words | undefined;
  /** Errors that match this are worded differently on purpose, and count as the same. */
  sameError?: RegExp;
  /** Whether two unequal integers in the replies count as the same. */
  isClose?(a: number, b: number): boolean;
};

type Surroundings = {
  /** A random call of one of the group's own commands. */
  call(): Words;
  ruleFor(words: Words): Rule;
};

export type Hints = {
  /** The group's commands mostly get the keys `prefix:0` to `prefix:2`. Without it, they get any group's. */
  keyPrefix?: string;
  /** Settings under which a handful of elements change the encoding. */
  smallLimits?: Record<string, number>;
  /** Sizes around the encoding thresholds of the default settings. */
  largeSizes?: number[];
  /** Sizes that span many pages, blocks or levels of a tree. They are slow to compare, so they are drawn seldom. */
  hugeSizes?: number[];
  /** Commands that create a value of `size` elements. */
  populate?(key: string, size: number, draw: Draw): Words[];
  /** Commands that read all of a value, by what TYPE calls it. */
  contents?: Record<string, (key: string) => Words[]>;
  /** For a group that has no data of its own: adds its commands to a scenario of some other group. */
  surround?(scenario: Words[], draw: Draw, context: Surroundings): Words[];
  arguments?: ArgumentHints;
  /** By command names, separated by spaces. Naming a command of another group adds it to this one. */
  commands?: Record<string, Rule>;
};

/** The words that follow each occurrence of any of the upper-case `tokens`. */
export function wordsAfter(words: Words, ...tokens: string[]): string[] {
  return words.filter((_, i) => i > 1 && tokens.includes(words[i - 1]!.toUpperCase()));
}

export function hasToken(words: Words, ...tokens: string[]): boolean {
  return words.some((word) => tokens.includes(word.toUpperCase()));
}

export function oneOf(...choices: (string | number)[]): (draw: Draw) => string {
  return (draw) => String(draw.pick(choices));
}

/** The words that `make` gives for each number below `count`, in a row. */
export function times(count: number, make: (i: number) => string | string[]): Words {
  const words: Words = [];
  for (let i = 0; i < count; i++) {
    const made = make(i);
    if (typeof made === 'string') words.push(made);
    else words.push(...made);
  }
  return words;
}
