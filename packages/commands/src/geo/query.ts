/** The arguments of GEOSEARCH and of the GEORADIUS commands that it replaced. */
import { type Arguments, keywords, ReplyError, SYNTAX_ERROR } from '@cinnabar/kernel';
import type { SortedSet } from '@cinnabar/keyspace';
import { Area, type Position } from '@cinnabar/structures';
import { positionAt, positionOf, unitAt } from './shared.ts';

const OPTIONS = keywords(
  'withdist',
  'withhash',
  'withcoord',
  'any',
  'asc',
  'desc',
  'count',
  'store',
  'storedist',
  'frommember',
  'fromlonlat',
  'byradius',
  'bybox',
);

const UNKNOWN_MEMBER = new ReplyError('ERR could not decode requested zset member');
const BAD_RADIUS = new ReplyError('ERR need numeric radius');
const BAD_WIDTH = new ReplyError('ERR need numeric width');
const BAD_HEIGHT = new ReplyError('ERR need numeric height');
const NEGATIVE_RADIUS = new ReplyError('ERR radius cannot be negative');
const NEGATIVE_BOX = new ReplyError('ERR height or width cannot be negative');
const BAD_COUNT = new ReplyError('ERR COUNT must be > 0');
const ANY_WITHOUT_COUNT = new ReplyError('ERR the ANY argument requires COUNT argument');

/** How a command's arguments are laid out. */
export interface Form {
  /** What follows the key: a position or a member and then a radius, or only options. */
  readonly centre: 'position' | 'member' | 'option';
  /** GEOSEARCHSTORE always stores, and the GEORADIUS commands that write do if they are told to. */
  readonly stores: boolean;
}

export function sourceIndexOf({ centre, stores }: Form): number {
  return centre === 'option' && stores ? 2 : 1;
}

export function firstOptionOf(form: Form): number {
  if (form.centre === 'option') return sourceIndexOf(form) + 1;
  return form.centre === 'position' ? 6 : 5;
}

export class Query {
  withDistance = false;
  withHash = false;
  withPosition = false;
  /** 1 for the nearest first, -1 for the farthest, 0 for no order. */
  direction = 0;
  count = Number.POSITIVE_INFINITY;
  /** Stops at the first `count` matches, rather than choosing the best. */
  takesAny = false;
  destinationIndex: number | undefined;
  storesDistance = false;
  /** In metres. */
  unit = 1;
  private readonly args: Arguments;
  private readonly set: SortedSet | undefined;
  private centreKind: 'frommember' | 'fromlonlat' | undefined;
  private centre: Position | undefined;
  private halfWidth: number | undefined;
  /** Only a box has one. */
  private halfHeight: number | undefined;

  /** `set` is undefined for a missing key, in which no member is looked for. */
  constructor(args: Arguments, form: Form, set: SortedSet | undefined) {
    this.args = args;
    this.set = set;
    const firstOption = firstOptionOf(form);
    if (form.centre === 'position') this.centre = positionAt(args, 2);
    else if (form.centre === 'member') this.readMember(2);
    else if (form.stores) this.destinationIndex = 1;
    if (this.centre !== undefined) this.readRadius(firstOption - 2);
    for (let i = firstOption; i < args.count; i++) i += this.readOption(i, form);
    this.check(form);
    if (Number.isFinite(this.count) && !this.takesAny) this.direction ||= 1;
  }

  /** Only for a key that exists. */
  get area(): Area {
    return new Area(this.centre!, this.halfWidth!, this.halfHeight);
  }

  /** Returns how many words follow the option. */
  private readOption(index: number, { centre, stores }: Form): number {
    const { args } = this;
    const option = args.lookUp(index, OPTIONS);
    const wordsLeft = args.count - index - 1;
    if (option === 'withdist') this.withDistance = true;
    else if (option === 'withhash') this.withHash = true;
    else if (option === 'withcoord') this.withPosition = true;
    else if (option === 'any') this.takesAny = true;
    else if (option === 'asc' || option === 'desc') this.direction = option === 'asc' ? 1 : -1;
    else if (option === 'count' && wordsLeft >= 1) {
      this.count = args.integer(index + 1);
      if (this.count <= 0) throw BAD_COUNT;
      return 1;
    } else if (centre === 'option') {
      if (option !== 'storedist' || !stores) return this.readAreaOption(option, index + 1, wordsLeft);
      this.storesDistance = true;
    } else if ((option === 'store' || option === 'storedist') && stores && wordsLeft >= 1) {
      this.destinationIndex = index + 1;
      this.storesDistance = option === 'storedist';
      return 1;
    } else throw SYNTAX_ERROR;
    return 0;
  }

  /** Each may be repeated, but not mixed with its alternative. */
  private readAreaOption(option: string | undefined, first: number, wordsLeft: number): number {
    if (option === 'frommember' && wordsLeft >= 1 && this.centreKind !== 'fromlonlat') {
      this.centreKind = option;
      this.readMember(first);
      return 1;
    }
    if (option === 'fromlonlat' && wordsLeft >= 2 && this.centreKind !== 'frommember') {
      this.centreKind = option;
      this.centre = positionAt(this.args, first);
      return 2;
    }
    const isBox = this.halfHeight !== undefined;
    if (option === 'byradius' && wordsLeft >= 2 && !isBox) {
      this.readRadius(first);
      return 2;
    }
    if (option === 'bybox' && wordsLeft >= 3 && (isBox || this.halfWidth === undefined)) {
      this.readBox(first);
      return 3;
    }
    throw SYNTAX_ERROR;
  }

  private readMember(index: number): void {
    this.centre = positionOf(this.set, this.args.at(index));
    if (this.set !== undefined && this.centre === undefined) throw UNKNOWN_MEMBER;
  }

  private readRadius(index: number): void {
    const radius = this.args.double(index, BAD_RADIUS);
    if (radius < 0) throw NEGATIVE_RADIUS;
    this.unit = unitAt(this.args, index + 1);
    this.halfWidth = Math.abs(radius) * this.unit;
  }

  private readBox(index: number): void {
    const width = this.args.double(index, BAD_WIDTH);
    const height = this.args.double(index + 1, BAD_HEIGHT);
    if (width < 0 || height < 0) throw NEGATIVE_BOX;
    this.unit = unitAt(this.args, index + 2);
    this.halfWidth = (width * this.unit) / 2;
    this.halfHeight = (height * this.unit) / 2;
  }

  private check({ centre }: Form): void {
    const isSearch = centre === 'option';
    if (this.destinationIndex !== undefined && (this.withDistance || this.withHash || this.withPosition)) {
      const storing = isSearch ? 'GEOSEARCHSTORE' : 'STORE option in GEORADIUS';
      throw new ReplyError(`ERR ${storing} is not compatible with WITHDIST, WITHHASH and WITHCOORD options`);
    }
    if (isSearch && (this.centreKind === undefined || this.halfWidth === undefined)) {
      const choice = this.centreKind === undefined ? 'FROMMEMBER or FROMLONLAT' : 'BYRADIUS and BYBOX';
      throw new ReplyError(`ERR exactly one of ${choice} can be specified for ${this.args.excerpt(0)}`);
    }
    if (this.takesAny && !Number.isFinite(this.count)) throw ANY_WITHOUT_COUNT;
  }
}
