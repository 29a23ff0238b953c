/** A whole server with no sockets and a clock that the test moves, for tests that look at what a socket cannot show. */

import { Duplex } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Keyspace } from '@cinnabar/keyspace';
import { Connection } from '@cinnabar/net';
import { RespWriter } from '@cinnabar/resp';
import { offsetOf } from '@cinnabar/structures';
import { onTestFinished } from 'vitest';
import { assemble, readConfig } from '../src/assemble.ts';
import { MovableClock } from '../src/embedded/movable-clock.ts';
import { serverFeatures } from '../src/features.ts';

const TURNS_TO_SETTLE = 6;
const POISON = 0xdb;
const START_MS = 1_800_000_000_000;

/** Lets the server finish its turn, and whatever that set off. */
export async function settle() {
  for (let turn = 0; turn < TURNS_TO_SETTLE; turn++) await nextTurn();
}

/** RESP with a space for each line break, which is easier to read in an expectation. */
const readable = (text) => text.replaceAll('\r\n', ' ').trim();

/** Overwrites memory as it is given back, so that a slice or a pointer that is kept too long shows in any test. */
function poisonWhatIsFreed({ pool }, { arena }) {
  const [free, give] = [arena.free.bind(arena), pool.give.bind(pool)];
  arena.free = (pointer) => {
    new Uint8Array(arena.viewOf(pointer).buffer, offsetOf(pointer), arena.sizeOf(pointer)).fill(POISON);
    free(pointer);
  };
  pool.give = (block) => {
    block.bytes.fill(POISON);
    give(block);
  };
}

function connect(kernel) {
  let received = '';
  const stream = new Duplex({
    read() {},
    write(chunk, _encoding, done) {
      received += chunk.toString('latin1');
      done();
    },
  });
  kernel.clients.accept(
    new Connection(stream, { remote: '127.0.0.1:1', local: '', remoteIp: '127.0.0.1' }, kernel.pool),
  );
  // After the server's own listener: a socket's read buffer is overwritten by the next read.
  stream.on('data', (chunk) => chunk.fill(POISON));
  const client = {
    stream,
    /** What has arrived since the last call. */
    async replies() {
      await settle();
      const text = readable(received);
      received = '';
      return text;
    },
    /** Sends commands as one pipeline. Each is a line of words, or an array of them. */
    send(...commands) {
      const frames = new RespWriter();
      for (const command of commands) frames.command(typeof command === 'string' ? command.split(' ') : command);
      stream.push(frames.bytes);
      return client.replies();
    },
  };
  return client;
}

export async function startInProcess({ settings = {}, features = [] } = {}) {
  const clock = new MovableClock(START_MS);
  const all = [...serverFeatures, ...features];
  const kernel = assemble(readConfig({ settings: { save: '', ...settings } }, all), { features: all, clock });
  poisonWhatIsFreed(kernel, kernel.get(Keyspace));
  await kernel.lifecycle.starting.emitInTurn();
  onTestFinished(() => kernel.lifecycle.stop());
  return {
    kernel,
    clock: {
      now: () => clock.now(),
      /** Unlike an embedded server's, it leaves expiry to the server's own timers. */
      advance(ms) {
        clock.jump(ms);
        return settle();
      },
    },
    keyspace: kernel.get(Keyspace),
    connect: () => connect(kernel),
    /** Returns a function that gives the effects since it was last called, as lines of words. */
    recordEffects() {
      let text = '';
      kernel.effects.subscribe({ consume: (bytes) => (text += bytes.toString('latin1')) });
      return () => {
        const frames = text.split(/^\*\d+\r\n/m).slice(1);
        text = '';
        return frames.map((frame) => readable(frame.replace(/^\$\d+\r\n/gm, '')));
      };
    },
  };
}
