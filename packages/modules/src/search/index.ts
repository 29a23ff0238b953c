import { CommandError, type Data, defineModule, double, OK, type Reply } from '../api/index.ts';
import { aggregate } from './aggregate.ts';
import { Indexes } from './indexes.ts';
import { mustFindIndex, type SearchCall } from './request.ts';
import { type Field, Schema } from './schema.ts';
import { search } from './search.ts';

const FIELDS_SYNTAX =
  '(field [AS name] (TEXT | TAG | NUMERIC) [NOSTEM] [WEIGHT weight:double] [SEPARATOR separator] [CASESENSITIVE] [SORTABLE] [UNF] [NOINDEX])...';
const COMMON_SYNTAX = '[VERBATIM] [PARAMS count:integer (name value)...] [DIALECT dialect:integer]';

/** The request changes no key, so it would not be sent on unasked. */
function propagateRequest(call: SearchCall): Reply {
  const { args } = call;
  args.position = 0;
  call.propagate(Array.from({ length: args.remaining }, (): Data => args.bytes()));
  return OK;
}

function create(call: SearchCall): Reply {
  const schema = new Schema(call.args);
  if (call.database.index !== 0) throw new CommandError('Cannot create index on db != 0');
  if (call.state.byName.has(schema.name)) throw new CommandError('Index already exists');
  const follower = call.state.create(schema);
  if (!schema.skipsInitialScan) follower.startScan();
  return propagateRequest(call);
}

function alter(call: SearchCall): Reply {
  const { args } = call;
  const follower = mustFindIndex(call);
  const skipsScan = args.accept('skipinitialscan');
  if (!args.accept('schema') || !args.accept('add')) args.end();
  follower.index.schema.addFields(args);
  if (!skipsScan) follower.startScan();
  return propagateRequest(call);
}

function drop(call: SearchCall): Reply {
  const { schema, table } = mustFindIndex(call).index;
  const deletesDocuments = call.args.accept('dd');
  call.args.end();
  if (deletesDocuments && call.database.index !== 0) throw new CommandError('ERR DD works only in database 0');
  call.state.drop(schema.name);
  // A replica may not have indexed the same keys yet, so it is told which to delete.
  call.propagate(['FT.DROPINDEX', schema.name]);
  for (const name of deletesDocuments ? table.byKey.keys() : []) {
    const key = Buffer.from(name, 'latin1');
    if (call.delete(key)) call.propagate(['DEL', key]);
  }
  return OK;
}

function describeField({ identifier, name, type, weight, separator, flags }: Field, protocol: number): Reply {
  const facts = {
    identifier,
    attribute: name,
    type,
    ...(type === 'TEXT' && { WEIGHT: double(weight) }),
    ...(type === 'TAG' && { SEPARATOR: separator }),
  };
  return protocol === 3 ? { ...facts, flags } : [...Object.entries(facts).flat(), ...flags];
}

function describe(call: SearchCall): Reply {
  const { index, isScanning, progress } = mustFindIndex(call);
  const { schema, table } = index;
  return {
    index_name: schema.name,
    index_options: [],
    index_definition: {
      key_type: schema.isJson ? 'JSON' : 'HASH',
      prefixes: schema.prefixes,
      default_language: schema.language,
      default_score: double(schema.score),
    },
    attributes: schema.fields.map((field) => describeField(field, call.protocol)),
    num_docs: table.byKey.size,
    max_doc_id: table.documents.length,
    num_terms: index.termCount,
    total_index_memory_sz_mb: double(table.bytes / 2 ** 20),
    hash_indexing_failures: index.failureCount,
    indexing: Number(isScanning),
    percent_indexed: double(progress),
    stopwords_list: [...schema.stopWords],
  };
}

const reading = { access: 'read', category: 'search' } as const;
const defining = { access: 'grow', category: 'search' } as const;

export const searchModule = defineModule<Indexes>({
  name: 'search',
  version: 80200,
  startsOnFirstUse: true,
  start: (server) => new Indexes(server),
  catalogue: {
    name: 'ft_index0',
    list: ({ schemas }) => schemas.map((schema) => schema.toCommand()),
    check: (args) => void new Schema(args),
    restore: (indexes, commands) => indexes.replaceAll(commands.map((args) => new Schema(args))),
    isBuilding: ({ byName }) => [...byName.values()].some(({ isScanning }) => isScanning),
  },
  commands: {
    'ft.create': {
      ...defining,
      summary: 'Creates an index of the hashes, or the JSON documents, whose keys have these prefixes.',
      syntax: `index [ON (HASH | JSON)] [PREFIX count:integer prefix...] [LANGUAGE language] [SCORE score:double] [STOPWORDS count:integer [word...]] [SKIPINITIALSCAN] (SCHEMA ${FIELDS_SYNTAX})`,
      arity: -5,
      run: create,
    },
    'ft.alter': {
      ...defining,
      summary: 'Adds fields to an index.',
      syntax: `index [SKIPINITIALSCAN] SCHEMA (ADD ${FIELDS_SYNTAX})`,
      arity: -6,
      run: alter,
    },
    'ft.dropindex': {
      ...defining,
      summary: 'Deletes an index, and with DD its documents.',
      syntax: 'index [DD]',
      arity: -2,
      access: 'write',
      keys: 'any',
      run: drop,
    },
    'ft.info': { ...reading, summary: 'Describes an index.', syntax: 'index', arity: 2, run: describe },
    'ft._list': {
      ...reading,
      summary: 'Lists the indexes.',
      arity: 1,
      run: ({ state }) => new Set(state.byName.keys()),
    },
    'ft.search': {
      ...reading,
      summary: 'Counts the documents that match a query, and returns a page of them, the best first.',
      syntax: `index query [NOCONTENT] [NOSTOPWORDS] [WITHSCORES] [WITHSORTKEYS] [FILTER field min max]... [INKEYS count:integer name...] [INFIELDS count:integer field...] [RETURN count:integer (field [AS name])...] [SORTBY field [ASC | DESC]] [LIMIT offset:integer count:integer] ${COMMON_SYNTAX}`,
      arity: -3,
      keys: 'any',
      run: search,
    },
    'ft.aggregate': {
      ...reading,
      summary: 'Groups, reduces and sorts the documents that match a query.',
      syntax: `index query [ADDSCORES] [LOAD ("*" | count:integer (field [AS name])...)] [GROUPBY count:integer property... [REDUCE reducer count:integer [arg...] [AS name]]...]... [SORTBY count:integer (property [ASC | DESC])... [MAX count:integer]] [LIMIT offset:integer count:integer] ${COMMON_SYNTAX}`,
      arity: -3,
      keys: 'any',
      run: aggregate,
    },
  },
});
