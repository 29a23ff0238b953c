/** The two servers' clocks differ by a little, so every deadline is either past or far off, and no wait is long. */
import type { Draw } from './draw.ts';
import { type ArgumentHints, type Rule, wordsAfter } from './hints.ts';

/** Absolute deadlines start here, in 2100; relative ones end long before. */
const FAR_SECONDS = 4_102_444_800;
/** The most that may pass between the two servers' running of one command. */
const SLACK_SECONDS = 100;

/** Two are as good as never the same, as GT and LT would then be deciding by the clock. */
function duration(draw: Draw, unitsPerSecond: number): string {
  if (draw.chance(0.1)) return draw.pick(['0', '-1', '9223372036854775807', '-9223372036854775808']);
  return String(draw.between(1000, 1_000_000) * 1000 * unitsPerSecond);
}

function deadline(draw: Draw, unitsPerSecond: number): string {
  if (draw.chance(0.15)) return draw.pick(['0', '1', '-1', '9223372036854775807', '281474976710656']);
  return String(FAR_SECONDS * unitsPerSecond + draw.pick([0, 1, 499, 500, 1000]));
}

export const expiryArguments: ArgumentHints = {
  seconds: (draw) => duration(draw, 1),
  milliseconds: (draw) => duration(draw, 1000),
  'unix-time-seconds': (draw) => deadline(draw, 1),
  'unix-time-milliseconds': (draw) => deadline(draw, 1000),
};

/** A duration that could run out during a scenario. */
export function isBrief(word = ''): boolean {
  return Number(word) > 0 && Number(word) < 1000 * SLACK_SECONDS;
}

/** Stray numbers can repeat, and two equal durations differ by the clock alone. */
const isStrayDuration = (word = '') => isBrief(word) || /^[1-9]\d{0,15}(?<!000)$/.test(word);

export const takesExpiryOptions: Rule = { skip: (words) => wordsAfter(words, 'EX', 'PX').some(isStrayDuration) };
export const takesDurationAfterKey: Rule = { skip: (words) => isStrayDuration(words[2]) };

export function givesTimeLeft(unitsPerSecond: number): Rule {
  return { isClose: (a, b) => a > 0 && b > 0 && Math.abs(a - b) < Math.max(SLACK_SECONDS * unitsPerSecond, a * 1e-15) };
}

/** A deadline that was given as absolute must come back exactly. */
export function givesDeadline(unitsPerSecond: number): Rule {
  const wasAbsolute = (time: number) => Math.abs(time / unitsPerSecond - FAR_SECONDS) <= 1000;
  return { isClose: (a, b) => !wasAbsolute(a) && givesTimeLeft(unitsPerSecond).isClose!(a, b) };
}

/** Whether a blocking command might wait longer than `shortest`. A timeout that is plainly invalid does not. */
export function mayWait(timeout: string, shortest: string): boolean {
  return timeout !== shortest && timeout !== '-1' && /^([\s\d.+-]|inf|nan|$)/i.test(timeout);
}

/** For a command whose timeout, in seconds, is at `position` (from the end if negative). */
export function blocks(position: number): Rule {
  return {
    weight: 0.3,
    arguments: { timeout: () => '0.001' },
    skip: (words) => mayWait(words.at(position) ?? 'none', '0.001'),
  };
}
