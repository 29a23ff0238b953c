/** The options that XADD and XTRIM share, and the trimming that they ask for. */
import { keywords, ReplyError, SYNTAX_ERROR } from '@cinnabar/kernel';
import type { StreamValue } from '@cinnabar/keyspace';
import type { StreamId } from '@cinnabar/structures';
import type { DataCall } from '../shared/call.ts';
import { idAt } from './ids.ts';
import { type Policy, Removal } from './removal.ts';

const TWO_STRATEGIES = new ReplyError('ERR syntax error, MAXLEN and MINID options at the same time are not compatible');
const NEGATIVE_MAXLEN = new ReplyError('ERR The MAXLEN argument must be >= 0.');
const NEGATIVE_LIMIT = new ReplyError('ERR The LIMIT argument must be >= 0.');
const LIMIT_ALONE = new ReplyError('ERR syntax error, LIMIT cannot be used without specifying a trimming strategy');
const NO_STRATEGY = new ReplyError('ERR syntax error, XTRIM must be called with a trimming strategy');
const EXACT_LIMIT = new ReplyError('ERR syntax error, LIMIT cannot be used without the special ~ option');

const OPTIONS = keywords('maxlen', 'minid', 'limit', 'nomkstream', 'keepref', 'delref', 'acked');

/** An approximate trim with no LIMIT stops after about so many blocks. */
const DEFAULT_LIMIT_BLOCKS = 100;
const GREATEST_DEFAULT_LIMIT = 1_000_000;
const LIMIT_FOR_UNBOUNDED_BLOCKS = 10_000;

export class Trimming {
  threshold: number | StreamId | undefined;
  isApproximate = false;
  policy: Policy | undefined;
  mayCreate = true;
  /** The first argument after the options. */
  end = 2;
  /** 0 is none. */
  private limit: number | undefined;
  private removal: Removal | undefined;
  private readonly call: DataCall;

  constructor(call: DataCall) {
    this.call = call;
  }

  /** Whether any server would trim the same entries if it were given these options. */
  get isPortable(): boolean {
    return !this.isApproximate && this.policy === undefined && this.limit === undefined;
  }

  /** Reads options until a word that is not one. */
  parse(isAdding: boolean): this {
    const { args } = this.call;
    for (; this.end < args.count; this.end++) {
      const option = args.lookUp(this.end, OPTIONS);
      if (option === undefined) break;
      if (option === 'nomkstream') {
        if (!isAdding) break;
        this.mayCreate = false;
      } else if (option === 'keepref' || option === 'delref' || option === 'acked') {
        if (this.policy !== undefined) break;
        this.policy = option;
      } else if (this.end + 1 === args.count) break;
      else if (option === 'limit') this.limit = this.nonNegativeAt(++this.end, NEGATIVE_LIMIT);
      else this.parseThreshold(option);
    }
    if (!isAdding && this.end < args.count) throw SYNTAX_ERROR;
    return this;
  }

  /** Checks the options against each other. */
  check(isAdding: boolean): this {
    if (this.threshold === undefined && this.limit) throw LIMIT_ALONE;
    if (this.threshold === undefined && !isAdding) throw NO_STRATEGY;
    // Redis replicates an approximate trim as an exact one, and leaves its LIMIT in.
    if (this.call.client.isReplaying) this.limit = 0;
    else if (this.limit !== undefined && !this.isApproximate) throw EXACT_LIMIT;
    return this;
  }

  /** Returns how many entries went. */
  apply({ entries, limits }: StreamValue): number {
    const { threshold, isApproximate, policy } = this;
    if (threshold === undefined) return 0;
    const trim = { threshold, isApproximate, limit: (this.limit ?? this.defaultLimit(limits.entries)) || Infinity };
    if (policy === undefined || policy === 'keepref') return entries.trim(trim);
    const removal = new Removal(this.call, entries.stream, policy);
    let hasKeptOne = false;
    this.removal = removal;
    return entries.trim(trim, (id) => {
      const isPermitted = removal.permits(id);
      hasKeptOne ||= !isPermitted;
      // What goes from behind an entry that stays cannot be stated as a trim.
      if (isPermitted && hasKeptOne) removal.noteDeleted(id);
      return isPermitted;
    });
  }

  /** States what `apply` did, when it removed something. */
  propagate({ stream }: StreamValue): void {
    this.removal?.propagate();
    this.call.propagate('XTRIM', this.call.args.at(1), 'MAXLEN', stream.length);
  }

  private defaultLimit(entriesABlock: number): number {
    if (!this.isApproximate) return 0;
    if (entriesABlock === Infinity) return LIMIT_FOR_UNBOUNDED_BLOCKS;
    return Math.min(DEFAULT_LIMIT_BLOCKS * entriesABlock, GREATEST_DEFAULT_LIMIT);
  }

  private parseThreshold(strategy: 'maxlen' | 'minid'): void {
    const { args } = this.call;
    if (this.threshold !== undefined) throw TWO_STRATEGIES;
    if (++this.end + 1 < args.count) {
      this.isApproximate = args.is(this.end, '~');
      if (this.isApproximate || args.is(this.end, '=')) this.end++;
    }
    this.threshold = strategy === 'minid' ? idAt(args, this.end) : this.nonNegativeAt(this.end, NEGATIVE_MAXLEN);
  }

  private nonNegativeAt(index: number, error: ReplyError): number {
    const value = this.call.args.integer(index);
    if (value < 0) throw error;
    return value;
  }
}
