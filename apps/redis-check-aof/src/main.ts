import { createInterface } from 'node:readline';
import { checkAof } from '@cinnabar/persistence';
import { assemble, readConfig, VERSION_LINE } from '@cinnabar/server';

const USAGE = `Usage: redis-check-aof [--fix | --truncate-to-timestamp SECONDS] <file.manifest | file.aof>

Checks an append-only file. --fix cuts it back to its last good command, and
--truncate-to-timestamp to a moment. What is cut is kept in a file beside it.`;

async function confirmFix(): Promise<boolean> {
  process.stdout.write('Continue? [y/N]: ');
  for await (const line of createInterface({ input: process.stdin })) return /^y/i.test(line);
  return false;
}

async function main(args: string[]): Promise<boolean> {
  const path = args.at(-1) ?? '-';
  if (path === '--version' || path === '-v') {
    console.log(VERSION_LINE.replace('Redis server', 'redis-check-aof'));
    return true;
  }
  const match = /^(?:(--fix)|--truncate-to-timestamp (\d+))?$/.exec(args.slice(0, -1).join(' '));
  if (match === null || path.startsWith('-')) {
    console.log(USAGE);
    return path === '--help' || path === '-h';
  }
  const [, fix, seconds] = match;
  return checkAof(assemble(readConfig({})), path, {
    print: console.log,
    confirmFix: fix === undefined ? undefined : confirmFix,
    toTimestamp: seconds === undefined ? undefined : Number(seconds),
  });
}

// The server that lends its types has timers of its own.
void main(process.argv.slice(2)).then((isGood) => process.stdout.write('', () => process.exit(isGood ? 0 : 1)));
