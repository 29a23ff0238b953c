/** Seeded Lua against Redis's. For a longer search, set LUA_SEED and LUA_ROUNDS. */
import { expect, test } from 'vitest';
import { launchForFile } from '../support/index.ts';
import { Draw } from './differential/draw.ts';
import { LIBRARY_CALLS } from './lua/library-calls.ts';
import { PRELUDE, ProgramWriter } from './lua/programs.ts';

const FIRST_SEED = Number(process.env.LUA_SEED ?? 1);
const ROUNDS = Number(process.env.LUA_ROUNDS ?? 300);
const CALLS_A_ROUND = 10;

const ours = await (await launchForFile()).connect();
const theirs = await (await launchForFile({ implementation: 'redis' })).connect();

async function compare(write: (draw: Draw) => string) {
  for (let seed = FIRST_SEED; seed < FIRST_SEED + ROUNDS; seed++) {
    const source = write(new Draw(seed));
    const [got, wanted] = await Promise.all([ours, theirs].map((client) => client.wire('EVAL', source, 0)));
    const lines = (reply: string) => reply.split(/\r\n(?:\$\d+\r\n)?/);
    expect(lines(got), `Seed ${seed}:\n${source.slice(PRELUDE.length)}\n`).toEqual(lines(wanted));
  }
}

test('random programs compute what they do in Redis', { timeout: 300_000 }, () =>
  compare((draw) => new ProgramWriter(draw).program()),
);

test.for(Object.entries(LIBRARY_CALLS))('random calls agree with Redis: %s', { timeout: 300_000 }, ([, call]) =>
  compare((draw) => {
    const calls = Array.from({ length: CALLS_A_ROUND }, () => `log(pcall(${call(draw)}))`);
    return `${PRELUDE}${calls.join('\n')}\nreturn out`;
  }),
);
