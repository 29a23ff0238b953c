/** PFDEBUG and PFSELFTEST. */
import { randomBytes } from 'node:crypto';
import { Slice } from '@cinnabar/bytes';
import { keyAt, keywords, ReplyError } from '@cinnabar/kernel';
import { dataCommandGroup } from '@cinnabar/keyspace';
import {
  denseRankAt,
  describeRuns,
  HyperLogLogEditor,
  isDense,
  NULL,
  Outcome,
  type Pointer,
  REGISTER_COUNT,
  Registers,
} from '@cinnabar/structures';
import type { DataCall } from '../shared/call.ts';
import { CORRUPT, hyperLogLogOf, save, Workspace } from './workspace.ts';

const command = dataCommandGroup('hyperloglog');

const MISSING_KEY = new ReplyError('ERR The specified key does not exist');
const NOT_SPARSE = new ReplyError('ERR HLL encoding is not sparse');
const SUBCOMMANDS = keywords('getreg', 'decode', 'encoding', 'todense');

const PACKING_ROUNDS = 20;
const TESTED_ELEMENTS = 1_000_000;
/** Six standard errors. */
const TOLERATED_ERROR = (6 * 1.04) / 128;

/** Returns whether it was sparse. */
function makeDense({ kernel, db, args }: DataCall, entry: Pointer): boolean {
  const editor = kernel.get(Workspace).edit(db, entry);
  const outcome = editor.makeDense();
  if (outcome === Outcome.Corrupt) throw CORRUPT;
  if (outcome === Outcome.Unchanged) return false;
  save(db, args.at(2), entry, editor);
  kernel.effects.changeCount++;
  return true;
}

const pfdebug = command({
  name: 'pfdebug',
  summary: 'Looks inside a HyperLogLog, with GETREG, DECODE or ENCODING, or makes it dense with TODENSE.',
  syntax: 'subcommand key',
  arity: 3,
  flags: ['write', 'denyoom', 'admin'],
  keys: [keyAt(2, 'RW access')],
  run(call) {
    const { db, args, reply } = call;
    const entry = db.write(args.at(2));
    if (entry === NULL) throw MISSING_KEY;
    const bytes = hyperLogLogOf(db, entry);
    switch (args.lookUp(1, SUBCOMMANDS)) {
      case 'encoding':
        return reply.status(isDense(bytes) ? 'dense' : 'sparse');
      case 'decode':
        if (isDense(bytes)) throw NOT_SPARSE;
        return reply.bulkText(describeRuns(bytes));
      case 'todense':
        return reply.integer(Number(makeDense(call, entry)));
      case 'getreg': {
        makeDense(call, entry);
        const dense = hyperLogLogOf(db, db.peek(args.at(2)));
        reply.array(REGISTER_COUNT);
        for (let index = 0; index < REGISTER_COUNT; index++) reply.integer(denseRankAt(dense, index));
        return;
      }
      default:
        throw new ReplyError(`ERR Unknown PFDEBUG subcommand '${args.excerpt(1)}'`);
    }
  },
});

function check(holds: boolean, failure: string): void {
  if (!holds) throw new ReplyError(`ERR TESTFAILED ${failure}`);
}

function emptyDense(): HyperLogLogEditor {
  const editor = new HyperLogLogEditor();
  editor.open(undefined, 0);
  editor.makeDense();
  return editor;
}

function testPacking(): void {
  const { bytes } = emptyDense();
  const union = new Registers();
  for (let round = 0; round < PACKING_ROUNDS; round++) {
    const highest = new Uint8Array(REGISTER_COUNT);
    union.clear();
    for (let part = 0; part < 2; part++) {
      const written = new Registers();
      for (const [index, byte] of randomBytes(REGISTER_COUNT).entries()) {
        if (byte >> 2 > 0) written.raise(index, byte >> 2);
        highest[index] = Math.max(highest[index]!, byte >> 2);
      }
      written.packInto(bytes);
      union.merge(bytes);
    }
    union.packInto(bytes);
    check(
      highest.every((rank, index) => rank === denseRankAt(bytes, index)),
      'registers do not read back',
    );
  }
}

function testEstimates(mostSparseBytes: number): void {
  const registers = new Registers();
  const dense = emptyDense();
  const growing = new HyperLogLogEditor();
  growing.open(undefined, mostSparseBytes);
  const element = Slice.of(new Uint8Array(4));
  for (let added = 1, checkpoint = 1; added <= TESTED_ELEMENTS; added++) {
    element.view.setInt32(0, added);
    dense.add(element);
    growing.add(element);
    if (added < checkpoint) continue;
    const count = registers.countOf(dense.bytes);
    check(count === registers.countOf(growing.bytes), 'dense/sparse disagree');
    check(Math.abs(Number(count) - added) <= Math.ceil(added * TOLERATED_ERROR), `counted ${count} of ${added}`);
    checkpoint *= 10;
  }
}

const pfselftest = command({
  name: 'pfselftest',
  summary: 'Checks that HyperLogLog registers read back, and that estimates are within bounds.',
  arity: 1,
  flags: ['admin'],
  run({ kernel, reply }) {
    testPacking();
    testEstimates(kernel.get(Workspace).mostSparseBytes);
    reply.ok();
  },
});

export const debugCommands = [pfdebug, pfselftest];
