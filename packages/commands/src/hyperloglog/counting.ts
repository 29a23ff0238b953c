/** PFADD, PFCOUNT and PFMERGE. */
import { keyAt } from '@cinnabar/kernel';
import { dataCommandGroup } from '@cinnabar/keyspace';
import {
  cacheCount,
  cachedCountOf,
  isDense,
  markCountStale,
  NULL,
  Outcome,
  type Registers,
} from '@cinnabar/structures';
import type { DataCall } from '../shared/call.ts';
import { CORRUPT, hyperLogLogOf, save, Workspace } from './workspace.ts';

const command = dataCommandGroup('hyperloglog');

const pfadd = command({
  name: 'pfadd',
  summary: 'Adds elements to a HyperLogLog, which starts empty, and tells whether its estimate may have changed.',
  syntax: 'key [element...]',
  arity: -2,
  flags: ['write', 'denyoom', 'fast'],
  keys: [keyAt(1, 'RW insert')],
  run({ kernel, db, args, reply }) {
    const key = args.at(1);
    const entry = db.write(key);
    const editor = kernel.get(Workspace).edit(db, entry);
    let changes = entry === NULL ? 1 : 0;
    for (let i = 2; i < args.count; i++) {
      const outcome = editor.add(args.at(i));
      if (outcome === Outcome.Corrupt) throw CORRUPT;
      if (outcome === Outcome.Changed) changes++;
    }
    if (changes === 0) return reply.integer(0);
    markCountStale(editor.bytes);
    save(db, key, entry, editor);
    db.changed(key, 'pfadd', changes);
    reply.integer(1);
  },
});

/** Makes `union` that of all the keys, and returns whether any of them is dense. */
function uniteKeys({ db, args }: DataCall, union: Registers): boolean {
  let hasDense = false;
  union.clear();
  for (let i = 1; i < args.count; i++) {
    const entry = db.read(args.at(i));
    if (entry === NULL) continue;
    const bytes = hyperLogLogOf(db, entry);
    if (!union.merge(bytes)) throw CORRUPT;
    hasDense ||= isDense(bytes);
  }
  return hasDense;
}

/** The count is kept in the string, so working it out is a change that replicas must make too. */
function countAndCache(call: DataCall): void {
  const { kernel, db, args, reply } = call;
  const key = args.at(1);
  const bytes = hyperLogLogOf(db, db.write(key));
  const count = kernel.get(Workspace).registers.countOf(bytes);
  if (count === undefined) throw CORRUPT;
  cacheCount(bytes, count);
  kernel.effects.changeCount++;
  db.keyspace.keyModified.emit(db, key);
  call.propagateRequest();
  reply.integer(count);
}

const pfcount = command({
  name: 'pfcount',
  summary: 'Estimates how many distinct elements have been added to any of the HyperLogLogs.',
  syntax: 'key...',
  arity: -2,
  flags: ['readonly', 'may_replicate'],
  keys: [keyAt(1, 'RW access', { last: -1 })],
  run(call) {
    const { kernel, db, args, reply } = call;
    if (args.count > 2) {
      const { registers } = kernel.get(Workspace);
      uniteKeys(call, registers);
      return reply.integer(registers.count());
    }
    const entry = db.read(args.at(1));
    const cached = entry === NULL ? 0 : cachedCountOf(hyperLogLogOf(db, entry));
    if (cached === undefined) countAndCache(call);
    else reply.integer(cached);
  },
});

const pfmerge = command({
  name: 'pfmerge',
  summary: 'Adds the elements of other HyperLogLogs to one, which starts empty.',
  syntax: 'destkey:key [sourcekey:key...]',
  arity: -2,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RW access insert'), keyAt(2, 'RO access', { last: -1 })],
  run(call) {
    const { kernel, db, args, reply } = call;
    const workspace = kernel.get(Workspace);
    const hasDense = uniteKeys(call, workspace.registers);
    const key = args.at(1);
    const entry = db.write(key);
    const editor = workspace.edit(db, entry);
    if (hasDense) editor.makeDense();
    editor.assign(workspace.registers);
    markCountStale(editor.bytes);
    save(db, key, entry, editor);
    db.changed(key, 'pfadd');
    reply.ok();
  },
});

export const countingCommands = [pfadd, pfcount, pfmerge];
