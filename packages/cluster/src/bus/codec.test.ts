import { slotsIn } from '@cinnabar/bytes';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { subtractSlots } from '../protocol/slot-ranges.ts';
import { decode, encode, MalformedMessage } from './codec.ts';
import { Framer } from './framer.ts';

const RUNS = { seed: 1, numRuns: 100 };

const record = (model) => fc.record(model, { noNullPrototype: true });
const id = fc.stringMatching(/^[0-9a-f]{40}$/);
const port = fc.nat(65535);
const long = fc.integer({ min: 0, max: 2 ** 52 });
const seconds = fc.nat().map((n) => n * 1000);
const label = fc.stringMatching(/^[a-z.-]{0,20}$/);
const address = record({
  ip: fc.oneof(fc.constant(''), fc.ipV4(), fc.ipV6()),
  tcpPort: port,
  tlsPort: port,
  busPort: port,
});
const slots = fc.uniqueArray(fc.oneof(fc.nat(40), fc.nat(16384)), { maxLength: 12 }).map((edges) => {
  edges.sort((a, b) => a - b);
  return edges.flatMap((edge, i) => (i % 2 === 1 ? [[edges[i - 1], edge - 1]] : []));
});
const from = record({
  id,
  address,
  slots,
  flags: port,
  masterId: fc.option(id, { nil: undefined }),
  currentEpoch: long,
  configEpoch: long,
  offset: long,
  isClusterUp: fc.boolean(),
  isPaused: fc.boolean(),
});
const bytes = fc.uint8Array().map((array) => Buffer.from(array));
const of = (types, body = {}) => record({ type: fc.constantFrom(...types), from, ...body });
const message = fc.oneof(
  of(['ping', 'pong', 'meet'], {
    rumours: fc.array(record({ id, address, flags: port, pingSentMs: seconds, pongMs: seconds }), { maxLength: 3 }),
    hostname: label,
    name: label,
    shardId: id,
    forgotten: fc.array(record({ id, ttlMs: seconds }), { maxLength: 2 }),
  }),
  of(['fail'], { failedId: id }),
  of(['publish', 'publishshard'], { channel: bytes, payload: bytes }),
  of(['update'], { ownerId: id, configEpoch: long, slots }),
  of(['auth-req'], { isForced: fc.boolean() }),
  of(['auth-ack', 'mfstart']),
);

test('messages survive encoding, however the stream is cut', () => {
  const property = fc.property(
    fc.array(message, { maxLength: 2 }),
    fc.integer({ min: 5, max: 5000 }),
    fc.boolean(),
    (messages, size, isTls) => {
      const stream = Buffer.concat(messages.map((each) => encode(each, isTls)));
      const framer = new Framer();
      const decoded = [];
      for (let at = 0; at < stream.length; at += size) {
        framer.add(stream.subarray(at, at + size));
        for (let frame = framer.take(Infinity); frame; frame = framer.take(Infinity))
          decoded.push(decode(frame, isTls));
      }
      expect(decoded).toEqual(messages);
    },
  );
  fc.assert(property, RUNS);
});

test('a damaged message is decoded or refused, and never anything else', () => {
  const damage = fc.array(fc.tuple(fc.oneof(fc.nat(80), fc.integer({ min: 2200, max: 2700 })), fc.nat(255)), {
    minLength: 4,
  });
  const property = fc.property(message, damage, fc.nat(24), (original, changes, cut) => {
    const whole = encode(original, false);
    const damaged = whole.subarray(0, Math.max(2256, whole.length - cut));
    for (const [at, byte] of changes) damaged[at] = byte;
    try {
      decode(damaged, false);
    } catch (error) {
      expect(error).toBeInstanceOf(MalformedMessage);
    }
  });
  fc.assert(property, { ...RUNS, numRuns: 300 });
});

test('subtracting ranges agrees with subtracting slots', () => {
  const property = fc.property(slots, slots, (a, b) => {
    const taken = new Set(slotsIn(b));
    return (
      slotsIn(subtractSlots(a, b)).join() ===
      slotsIn(a)
        .filter((slot) => !taken.has(slot))
        .join()
    );
  });
  fc.assert(property, RUNS);
});
