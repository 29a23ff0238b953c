import { expect, test } from 'vitest';
import { run } from '../packages/lua/test/run.ts';
import { Draw } from './peers/differential/draw.ts';
import { ProgramWriter } from './peers/lua/programs.ts';

const ROUNDS = Number(process.env.LUA_ROUNDS ?? 15);

test('random programs compute the same when they are paused at every chance, or stepped', { timeout: 300_000 }, () => {
  for (let seed = 1; seed <= ROUNDS; seed++) {
    const source = new ProgramWriter(new Draw(seed))
      .program()
      .replace(/return out$/, "return table.concat(out, '\\n')");
    const expected = run(source);
    expect(expected).not.toMatch(/^error/);
    expect(run(source, { pauses: true }), `Seed ${seed}`).toBe(expected);
    expect(run(source, { isStepped: true }), `Seed ${seed}`).toBe(expected);
  }
});
