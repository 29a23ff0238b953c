import { Slice } from '@cinnabar/bytes';
import { keyAt, keywords, ReplyError, SYNTAX_ERROR } from '@cinnabar/kernel';
import { dataCommandGroup, Type } from '@cinnabar/keyspace';
import { NULL } from '@cinnabar/structures';
import { BitOperations, type Operator } from './combiner.ts';

const command = dataCommandGroup('bitmap');

const OPERATORS = keywords<Operator>('and', 'or', 'xor', 'not', 'diff', 'diff1', 'andor', 'one');
/** Those that Valkey has too. */
const PORTABLE_OPERATORS: readonly Operator[] = ['and', 'or', 'xor', 'not'];
const NOT_TAKES_ONE = new ReplyError('ERR BITOP NOT must be called with a single source key.');
const FIRST_SOURCE = 3;

function checkSourceCount(operator: Operator, count: number): void {
  if (operator === 'not' && count > 1) throw NOT_TAKES_ONE;
  if (count === 1 && (operator === 'diff' || operator === 'diff1' || operator === 'andor')) {
    throw new ReplyError(`ERR BITOP ${operator.toUpperCase()} must be called with at least two source keys.`);
  }
}

export const bitop = command({
  name: 'bitop',
  summary: 'Combines strings bit by bit, stores the result, and returns its length.',
  syntax: '(AND | OR | XOR | NOT | DIFF | DIFF1 | ANDOR | ONE) destkey:key key...',
  arity: -4,
  flags: ['write', 'denyoom'],
  keys: [keyAt(2, 'OW update'), keyAt(FIRST_SOURCE, 'RO access', { last: -1 })],
  run(call) {
    const { kernel, db, args, reply } = call;
    const operator = args.lookUp(1, OPERATORS);
    if (operator === undefined) throw SYNTAX_ERROR;
    checkSourceCount(operator, args.count - FIRST_SOURCE);
    const sources: Slice[] = [];
    let length = 0;
    for (let i = FIRST_SOURCE; i < args.count; i++) {
      const source = new Slice();
      db.strings.find(args.at(i), source);
      sources.push(source);
      length = Math.max(length, source.length);
    }
    const key = args.at(2);
    const entry = db.write(key);
    if (length > 0) {
      const operations = kernel.get(BitOperations);
      db.notifyReplacing(key, entry, Type.String);
      db.strings.setComputed(key, entry, length, undefined, (target) => operations.combine(operator, sources, target));
      db.changed(key, 'set');
    } else if (entry !== NULL) db.delete(key, entry);
    if (call.isPropagating && !PORTABLE_OPERATORS.includes(operator)) {
      if (length > 0) call.propagate('SET', key, db.strings.bytesOf(db.peek(key)));
      else if (entry !== NULL) call.propagate('DEL', key);
    }
    reply.integer(length);
  },
});
