import { type Arguments, type Bytes, CommandError, OK, type Reply } from '../api/index.ts';
import { BloomFilter } from './bloom-filter.ts';
import type { ItemHash } from './item-hash.ts';
import {
  defineFilterType,
  EXISTS,
  eachItem,
  type FilterCall,
  type FilterCommand,
  LARGEST_CAPACITY,
  LARGEST_EXPANSION,
  mustRead,
  NOT_FOUND,
  reachesItems,
  sharedCommands,
  TOO_LARGE,
} from './layered.ts';

const BAD_ERROR_RATE = new CommandError('ERR error rate must be in the range (0.000000, 1.000000)');
const BAD_CAPACITY = new CommandError(`ERR capacity must be in the range [1, ${LARGEST_CAPACITY}]`);
const BAD_EXPANSION = new CommandError(`ERR expansion must be in the range [0, ${LARGEST_EXPANSION}]`);
const CANNOT_EXPAND = new CommandError('ERR nonscaling filters cannot expand');
const FULL = new CommandError('ERR non scaling filter is full');

const INFO_FIELDS = new Map([
  ['CAPACITY', 'Capacity'],
  ['SIZE', 'Size'],
  ['FILTERS', 'Number of filters'],
  ['ITEMS', 'Number of items inserted'],
  ['EXPANSION', 'Expansion rate'],
]);

export const bloomType = defineFilterType('MBbloom--', BloomFilter.fromShape);

class Settings {
  errorRate = 0.01;
  capacity = 100;
  private expansion: number | undefined;
  private isFixed = false;

  readErrorRate(args: Arguments): void {
    this.errorRate = args.number(BAD_ERROR_RATE);
    if (this.errorRate <= 0 || this.errorRate >= 1) throw BAD_ERROR_RATE;
  }

  readCapacity(args: Arguments): void {
    this.capacity = args.integer(1, LARGEST_CAPACITY, BAD_CAPACITY);
  }

  readScaling(args: Arguments): void {
    if (args.accept('nonscaling')) this.isFixed = true;
    else if (args.accept('expansion')) this.expansion = args.integer(0, LARGEST_EXPANSION, BAD_EXPANSION);
    else args.end();
    if (this.isFixed && this.expansion) throw CANNOT_EXPAND;
  }

  create(call: FilterCall, key: Bytes): BloomFilter {
    const filter = BloomFilter.create(this.errorRate, this.capacity, this.isFixed ? 0 : (this.expansion ?? 2));
    if (filter === undefined) throw TOO_LARGE;
    return call.create(bloomType, key, filter);
  }
}

function add(filter: BloomFilter, hash: ItemHash): boolean | CommandError {
  return filter.add(hash) ?? (filter.expansion === 0 ? FULL : TOO_LARGE);
}

function addAll(call: FilterCall, key: Bytes, filter: BloomFilter): Reply {
  const replies = eachItem(call, (hash) => add(filter, hash));
  if (replies.includes(true)) call.changed(key);
  return replies;
}

const reading = { access: 'read', keys: { first: 1 }, category: 'bloom', isFast: true } as const;
const adding = { access: 'grow', keys: { first: 1 }, category: 'bloom', isDeterministic: true } as const;

export const bloomCommands: Record<string, FilterCommand> = {
  ...sharedCommands('bf', 'bloom', bloomType, BloomFilter.fromShape),
  'bf.reserve': {
    ...adding,
    summary: 'Creates a Bloom filter for so many items, with at most this rate of false positives.',
    syntax: 'key error-rate:double capacity:integer [EXPANSION expansion:integer] [NONSCALING]',
    arity: -4,
    run(call) {
      const { args } = call;
      const key = args.bytes();
      const settings = new Settings();
      settings.readErrorRate(args);
      settings.readCapacity(args);
      while (args.remaining > 0) settings.readScaling(args);
      if (call.write(bloomType, key) !== undefined) throw EXISTS;
      settings.create(call, key);
      call.changed(key);
      return OK;
    },
  },
  'bf.add': {
    ...adding,
    summary: 'Adds an item to a Bloom filter, and tells whether it is new.',
    syntax: 'key item',
    arity: 3,
    isFast: true,
    run(call) {
      const key = call.args.bytes();
      const filter = call.write(bloomType, key) ?? new Settings().create(call, key);
      const isNew = add(filter, call.state.of(call.args.bytes()));
      if (typeof isNew !== 'boolean') throw isNew;
      if (isNew) call.changed(key);
      return isNew;
    },
  },
  'bf.madd': {
    ...adding,
    summary: 'Adds items to a Bloom filter, and tells whether each is new.',
    syntax: 'key item...',
    arity: -3,
    run(call) {
      const key = call.args.bytes();
      return addAll(call, key, call.write(bloomType, key) ?? new Settings().create(call, key));
    },
  },
  'bf.insert': {
    ...adding,
    summary: 'Adds items to a Bloom filter, which is created with these settings if need be.',
    syntax:
      'key [CAPACITY capacity:integer] [ERROR error:double] [EXPANSION expansion:integer] [NOCREATE] [NONSCALING] (ITEMS item...)',
    arity: -4,
    run(call) {
      const { args } = call;
      const key = args.bytes();
      const settings = new Settings();
      let mayCreate = true;
      while (!reachesItems(args)) {
        if (args.accept('capacity')) settings.readCapacity(args);
        else if (args.accept('error')) settings.readErrorRate(args);
        else if (args.accept('nocreate')) mayCreate = false;
        else settings.readScaling(args);
      }
      const filter = call.write(bloomType, key);
      if (filter === undefined && !mayCreate) throw NOT_FOUND;
      return addAll(call, key, filter ?? settings.create(call, key));
    },
  },
  'bf.card': {
    ...reading,
    summary: 'Counts the items that were new to a Bloom filter.',
    syntax: 'key',
    arity: 2,
    run: (call) => call.read(bloomType, call.args.bytes())?.count ?? 0,
  },
  'bf.info': {
    ...reading,
    summary: 'Describes a Bloom filter.',
    syntax: 'key [CAPACITY | SIZE | FILTERS | ITEMS | EXPANSION]',
    arity: -2,
    run(call) {
      const { args } = call;
      const { capacity, memoryBytes, layers, count, expansion } = mustRead(call, bloomType, args.bytes());
      const values = [capacity, memoryBytes, layers.length, count, expansion || null];
      const facts = new Map([...INFO_FIELDS.values()].map((name, i) => [name, values[i]!]));
      if (args.remaining === 0) return facts;
      const name = INFO_FIELDS.get(args.keyword());
      if (name === undefined) throw new CommandError('ERR Invalid information value');
      args.end();
      return call.protocol === 2 ? [facts.get(name)!] : { [name]: facts.get(name)! };
    },
  },
};
