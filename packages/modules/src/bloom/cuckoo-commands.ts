import { type Bytes, CommandError, OK, type Reply } from '../api/index.ts';
import { CuckooFilter, type CuckooSettings, LARGEST_BUCKET, MOST_ITERATIONS } from './cuckoo-filter.ts';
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

const DEFAULT_CAPACITY = 1024;
const DEFAULTS: Readonly<CuckooSettings> = { bucketSize: 2, maxIterations: 20, expansion: 1 };
const NO_ROOM = -1;

const BAD_CAPACITY = new CommandError(`ERR Capacity must be in the range [2 * BUCKETSIZE, ${LARGEST_CAPACITY}]`);
const FULL = new CommandError('ERR Filter is full');

export const cuckooType = defineFilterType('MBbloomCF', CuckooFilter.fromShape);

function create(call: FilterCall, key: Bytes, capacity = DEFAULT_CAPACITY, settings = DEFAULTS): CuckooFilter {
  if (capacity < 2 * settings.bucketSize) throw BAD_CAPACITY;
  const filter = CuckooFilter.create(capacity, settings);
  if (filter === undefined) throw TOO_LARGE;
  return call.create(cuckooType, key, filter);
}

function addOne(call: FilterCall, isUnique: boolean): Reply {
  const key = call.args.bytes();
  const hash = call.state.of(call.args.bytes());
  const filter = call.write(cuckooType, key) ?? create(call, key);
  if (isUnique && filter.has(hash)) return false;
  if (!filter.add(hash)) throw FULL;
  call.changed(key);
  return true;
}

function insert(call: FilterCall, isUnique: boolean): Reply {
  const { args } = call;
  const key = args.bytes();
  let capacity: number | undefined;
  let mayCreate = true;
  while (!reachesItems(args)) {
    if (args.accept('capacity')) capacity = args.integer(1, LARGEST_CAPACITY, BAD_CAPACITY);
    else if (args.accept('nocreate')) mayCreate = false;
    else args.end();
  }
  const filter = call.write(cuckooType, key) ?? (mayCreate ? create(call, key, capacity) : undefined);
  if (filter === undefined) throw NOT_FOUND;
  const { itemCount } = filter;
  const added = isUnique ? 1 : true;
  const replies = eachItem(call, (hash) => (isUnique && filter.has(hash) ? 0 : filter.add(hash) ? added : NO_ROOM));
  if (filter.itemCount > itemCount) call.changed(key);
  return replies;
}

const reading = { access: 'read', keys: { first: 1 }, category: 'cuckoo', isFast: true } as const;
const adding = { access: 'grow', keys: { first: 1 }, category: 'cuckoo', isDeterministic: true } as const;
const oneItem = { syntax: 'key item', arity: 3, isFast: true } as const;
const manyItems = { syntax: 'key [CAPACITY capacity:integer] [NOCREATE] (ITEMS item...)', arity: -4 } as const;

export const cuckooCommands: Record<string, FilterCommand> = {
  ...sharedCommands('cf', 'cuckoo', cuckooType, CuckooFilter.fromShape),
  'cf.reserve': {
    ...adding,
    summary: 'Creates a cuckoo filter for so many items.',
    syntax:
      'key capacity:integer [BUCKETSIZE size:integer] [MAXITERATIONS count:integer] [EXPANSION expansion:integer]',
    arity: -3,
    run(call) {
      const { args } = call;
      const [key, capacity] = [args.bytes(), args.integer(1, LARGEST_CAPACITY, BAD_CAPACITY)];
      const settings = { ...DEFAULTS };
      while (args.remaining > 0) {
        if (args.accept('bucketsize')) settings.bucketSize = args.integer(1, LARGEST_BUCKET);
        else if (args.accept('maxiterations')) settings.maxIterations = args.integer(1, MOST_ITERATIONS);
        else if (args.accept('expansion')) settings.expansion = args.integer(0, LARGEST_EXPANSION);
        else args.end();
      }
      if (call.write(cuckooType, key) !== undefined) throw EXISTS;
      create(call, key, capacity, settings);
      call.changed(key);
      return OK;
    },
  },
  'cf.add': {
    ...adding,
    ...oneItem,
    summary: 'Adds an item to a cuckoo filter, even if it is there.',
    run: (call) => addOne(call, false),
  },
  'cf.addnx': {
    ...adding,
    ...oneItem,
    summary: 'Adds an item to a cuckoo filter, unless it seems to be there.',
    run: (call) => addOne(call, true),
  },
  'cf.insert': {
    ...adding,
    ...manyItems,
    summary: 'Adds items to a cuckoo filter.',
    run: (call) => insert(call, false),
  },
  'cf.insertnx': {
    ...adding,
    ...manyItems,
    summary: 'Adds the items that do not seem to be in a cuckoo filter.',
    run: (call) => insert(call, true),
  },
  'cf.del': {
    ...adding,
    ...oneItem,
    summary: 'Removes one copy of an item, which must have been added, from a cuckoo filter.',
    access: 'write',
    run(call) {
      const key = call.args.bytes();
      const filter = call.write(cuckooType, key);
      if (filter === undefined) throw NOT_FOUND;
      const wasThere = filter.delete(call.state.of(call.args.bytes()));
      if (wasThere) call.changed(key);
      return wasThere;
    },
  },
  'cf.count': {
    ...reading,
    ...oneItem,
    summary: 'Tells at most how many copies of an item a cuckoo filter holds.',
    run: (call) => call.read(cuckooType, call.args.bytes())?.count(call.state.of(call.args.bytes())) ?? 0,
  },
  'cf.info': {
    ...reading,
    summary: 'Describes a cuckoo filter.',
    syntax: 'key',
    arity: 2,
    run(call) {
      const filter = mustRead(call, cuckooType, call.args.bytes());
      return {
        Size: filter.memoryBytes,
        'Number of buckets': filter.firstBucketCount,
        'Number of filters': filter.layers.length,
        'Number of items inserted': filter.itemCount,
        'Number of items deleted': filter.deletedCount,
        'Bucket size': filter.settings.bucketSize,
        'Expansion rate': filter.settings.expansion,
        'Max iterations': filter.settings.maxIterations,
      };
    },
  },
};
