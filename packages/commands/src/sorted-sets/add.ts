/** ZADD and ZINCRBY, and the part of them that GEOADD shares. */
import { NameTable } from '@cinnabar/bytes';
import { type Arguments, keyAt, ReplyError, SYNTAX_ERROR } from '@cinnabar/kernel';
import { NO_PLACE, sortedSetType } from '@cinnabar/keyspace';
import type { DataCall } from '../shared/call.ts';
import { command } from './shared.ts';

export const enum AddOption {
  OnlyNew = 1,
  OnlyExisting = 2,
  OnlyGreater = 4,
  OnlyLess = 8,
  CountsChanged = 16,
  Increments = 32,
}

const OPTIONS = new NameTable<AddOption>([
  ['nx', AddOption.OnlyNew],
  ['xx', AddOption.OnlyExisting],
  ['gt', AddOption.OnlyGreater],
  ['lt', AddOption.OnlyLess],
  ['ch', AddOption.CountsChanged],
  ['incr', AddOption.Increments],
]);

const NEW_AND_EXISTING = new ReplyError('ERR XX and NX options at the same time are not compatible');
const CONFLICTING_CONDITIONS = new ReplyError('ERR GT, LT, and/or NX options at the same time are not compatible');
const SEVERAL_INCREMENTS = new ReplyError('ERR INCR option supports a single increment-element pair');
const NOT_A_NUMBER = new ReplyError('ERR resulting score is not a number (NaN)');

/** How a command lays out its members: each is the last of so many words, and the others give its score. */
export interface Layout {
  readonly words: number;
  scoreAt(args: Arguments, index: number): number;
}

const SCORE_AND_MEMBER: Layout = { words: 2, scoreAt: (args, index) => args.double(index) };

/** The rest of a command whose members start at argument `first`. `options` are AddOptions. */
export function addMembers(call: DataCall, options: number, first: number, layout: Layout): void {
  const { db, args, reply } = call;
  const { words } = layout;
  const firstScore = layout.scoreAt(args, first);
  // A bad score anywhere must change nothing.
  for (let i = first + words; i < args.count; i += words) layout.scoreAt(args, i);

  const key = args.at(1);
  const increments = (options & AddOption.Increments) !== 0;
  const set =
    options & AddOption.OnlyExisting ? db.findForWrite(sortedSetType, key) : db.findOrCreate(sortedSetType, key);
  if (set === undefined) return increments ? reply.null() : reply.integer(0);
  set.prepareFor((args.count - first) / words);

  let added = 0;
  let changed = 0;
  let accepted = Number.NaN;
  for (let i = first; i < args.count; i += words) {
    const { members } = set;
    const member = args.at(i + words - 1);
    const place = members.find(member);
    let score = i === first ? firstScore : layout.scoreAt(args, i);
    if (place === NO_PLACE) {
      if (options & AddOption.OnlyExisting) continue;
      set.insert(member, score);
      added++;
    } else {
      if (options & AddOption.OnlyNew) continue;
      const current = members.scoreAt(place);
      if (increments) score += current;
      if (Number.isNaN(score)) throw NOT_A_NUMBER;
      if (options & AddOption.OnlyGreater && score <= current) continue;
      if (options & AddOption.OnlyLess && score >= current) continue;
      if (score !== current) {
        members.rescore(place, member, score);
        changed++;
      }
    }
    accepted = score;
  }

  if (added + changed > 0) db.changed(key, increments ? 'zincr' : 'zadd', added + changed);
  if (!increments) reply.integer(options & AddOption.CountsChanged ? added + changed : added);
  else if (Number.isNaN(accepted)) reply.null();
  else reply.double(accepted);
}

function checkOptions(options: number, pairs: number): void {
  if (options & AddOption.OnlyNew && options & AddOption.OnlyExisting) throw NEW_AND_EXISTING;
  const conditions = options & (AddOption.OnlyNew | AddOption.OnlyGreater | AddOption.OnlyLess);
  if ((conditions & (conditions - 1)) !== 0) throw CONFLICTING_CONDITIONS;
  if (options & AddOption.Increments && pairs > 1) throw SEVERAL_INCREMENTS;
}

/** The options after the key, and where the members start. */
export function addOptionsOf(args: Arguments, known: NameTable<AddOption>, { words }: Layout) {
  let options = 0;
  let first = 2;
  for (; first < args.count; first++) {
    const option = args.lookUp(first, known);
    if (option === undefined) break;
    options |= option;
  }
  if (first === args.count || (args.count - first) % words !== 0) throw SYNTAX_ERROR;
  return { options, first };
}

function add(call: DataCall, impliedOptions: number): void {
  const { options, first } = addOptionsOf(call.args, OPTIONS, SCORE_AND_MEMBER);
  if (options !== 0) checkOptions(options, (call.args.count - first) / 2);
  addMembers(call, options | impliedOptions, first, SCORE_AND_MEMBER);
}

const zadd = command({
  name: 'zadd',
  summary: 'Adds members to a sorted set, or changes their scores.',
  syntax: 'key [NX | XX] [GT | LT] [CH] [INCR] (score:double member)...',
  arity: -4,
  flags: ['write', 'denyoom', 'fast'],
  keys: [keyAt(1, 'RW update')],
  memberAt: 3,
  run: (call) => add(call, 0),
});

const zincrby = command({
  name: 'zincrby',
  summary: "Adds to a member's score, which starts at 0.",
  syntax: 'key increment:integer member',
  arity: 4,
  flags: ['write', 'denyoom', 'fast'],
  keys: [keyAt(1, 'RW access update')],
  memberAt: 3,
  run: (call) => add(call, AddOption.Increments),
});

export const addCommands = [zadd, zincrby];
