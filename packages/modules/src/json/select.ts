/** Finds what a path names in a document. */
import { CommandError, type Room } from '../api/index.ts';
import type { Condition, Operand, Segment, Selector } from './path.ts';
import { Pattern } from './pattern.ts';
import { equals, isContainer, isNumber, type Json, magnitudeOf } from './value.ts';

/** A short path can ask for exponential work, as `$..*..*..*` does. */
const MOST_STEPS = 10_000_000;
/** About how many tests of a character cost as much as a step. */
const TESTS_A_STEP = 16;
/** With its share of the lists and sets that a command then makes of them. */
const MATCH_BYTES = 128;
const TOO_COSTLY = new CommandError(`ERR the path takes more than ${MOST_STEPS} steps`);

/** A value, and where it is. The root has no parent. */
export class Match {
  value: Json;
  readonly parent: Match | undefined;
  readonly key: string | number;

  constructor(value: Json, parent: Match | undefined, key: string | number) {
    this.value = value;
    this.parent = parent;
    this.key = key;
  }

  /** How many containers it is in. */
  get depth(): number {
    return this.parent === undefined ? 0 : this.parent.depth + 1;
  }
}

function indexesOf({ start, end, step }: Extract<Selector, { kind: 'slice' }>, length: number): number[] {
  const [lowest, highest] = step > 0 ? [0, length] : [-1, length - 1];
  const clamp = (bound: number): number => Math.max(lowest, Math.min(highest, bound < 0 ? bound + length : bound));
  const first = clamp(start ?? (step > 0 ? 0 : Infinity));
  const stop = clamp(end ?? (step > 0 ? Infinity : -Infinity));
  const indexes: number[] = [];
  for (let i = first; step > 0 ? i < stop : step < 0 && i > stop; i += step) indexes.push(i);
  return indexes;
}

function isLess(a: Json | undefined, b: Json | undefined): boolean {
  if (isNumber(a) && isNumber(b)) return magnitudeOf(a) < magnitudeOf(b);
  return typeof a === 'string' && typeof b === 'string' && a < b;
}

class Selection {
  private readonly root: Match;
  private readonly room: Room;
  private steps = 0;

  constructor(root: Match, room: Room) {
    this.root = root;
    this.room = room;
  }

  follow(start: Match, segments: readonly Segment[]): Match[] {
    let matches = [start];
    for (const segment of segments) {
      const found: Match[] = [];
      for (const match of matches) this.apply(segment, match, found);
      matches = found;
    }
    return matches;
  }

  private spend(steps: number): void {
    this.steps += steps;
    if (this.steps > MOST_STEPS) throw TOO_COSTLY;
  }

  /** Call it before making so many matches. */
  private afford(matchCount: number): void {
    this.spend(matchCount);
    this.room.reserve(matchCount * MATCH_BYTES);
  }

  private childrenOf(parent: Match): Match[] {
    const { value } = parent;
    const children: Match[] = [];
    if (!isContainer(value)) return children;
    this.afford(Array.isArray(value) ? value.length : value.size);
    for (const [key, child] of value.entries()) children.push(new Match(child, parent, key));
    return children;
  }

  private apply(segment: Segment, match: Match, found: Match[]): void {
    this.afford(segment.selectors.length);
    for (const selector of segment.selectors) this.pick(selector, match, found);
    if (segment.descends)
      for (const child of this.childrenOf(match)) if (isContainer(child.value)) this.apply(segment, child, found);
  }

  private pick(selector: Selector, match: Match, found: Match[]): void {
    const { value } = match;
    if (selector.kind === 'name') {
      const member = value instanceof Map ? value.get(selector.name) : undefined;
      if (member !== undefined) found.push(new Match(member, match, selector.name));
    } else if (selector.kind === 'all' || selector.kind === 'filter') {
      for (const child of this.childrenOf(match))
        if (selector.kind === 'all' || this.holds(selector.condition, child)) found.push(child);
    } else if (Array.isArray(value)) {
      const indexes =
        selector.kind === 'slice'
          ? indexesOf(selector, value.length)
          : [selector.index + (selector.index < 0 ? value.length : 0)];
      this.afford(indexes.length);
      for (const index of indexes)
        if (index >= 0 && index < value.length) found.push(new Match(value[index]!, match, index));
    }
  }

  private holds(condition: Condition, current: Match): boolean {
    this.spend(1);
    switch (condition.kind) {
      case 'or':
        return condition.parts.some((part) => this.holds(part, current));
      case 'and':
        return condition.parts.every((part) => this.holds(part, current));
      case 'not':
        return !this.holds(condition.condition, current);
      case 'exists': {
        const { operand } = condition;
        return operand.from === 'literal' ? operand.value === true : this.matchesOf(operand, current).length > 0;
      }
      case 'compare':
        return this.compare(condition, current);
    }
  }

  private matchesOf({ from, segments }: Exclude<Operand, { from: 'literal' }>, current: Match): Match[] {
    return this.follow(from === '$' ? this.root : current, segments);
  }

  /** Undefined unless it names just one. */
  private valueOfOperand(operand: Operand, current: Match): Json | undefined {
    if (operand.from === 'literal') return operand.value;
    const matches = this.matchesOf(operand, current);
    return matches.length === 1 ? matches[0]!.value : undefined;
  }

  private compare({ operator, left, right }: Extract<Condition, { kind: 'compare' }>, current: Match): boolean {
    const [a, b] = [this.valueOfOperand(left, current), this.valueOfOperand(right, current)];
    if (operator === '=~') {
      if (typeof a !== 'string' || typeof b !== 'string') return false;
      const pattern = (right.from === 'literal' && right.pattern) || new Pattern(b);
      this.spend((a.length * pattern.stateCount) / TESTS_A_STEP);
      return pattern.isFoundIn(a);
    }
    if (operator[0] === '<' && isLess(a, b)) return true;
    if (operator[0] === '>' && isLess(b, a)) return true;
    return operator.length === 2 && (a !== undefined && equals(a, b)) === (operator !== '!=');
  }
}

export function select(root: Json, segments: readonly Segment[], room: Room): Match[] {
  const start = new Match(root, undefined, '');
  return new Selection(start, room).follow(start, segments);
}

/** Without those that a path has named twice, so that a change is made once. */
export function distinct(matches: Match[]): Match[] {
  if (matches.length < 2) return matches;
  const keysByContainer = new Map<Json | undefined, Set<string | number>>();
  return matches.filter(({ parent, key }) => {
    const keys = keysByContainer.get(parent?.value) ?? new Set();
    keysByContainer.set(parent?.value, keys);
    return !keys.has(key) && keys.add(key);
  });
}

/** Without those inside others either, which replacing or deleting the others takes care of. */
export function outermost(matches: Match[]): Match[] {
  if (matches.length < 2) return matches;
  const values = new Set(matches.map(({ value }) => value));
  const isInside = ({ parent }: Match): boolean =>
    parent !== undefined && (values.has(parent.value) || isInside(parent));
  return distinct(matches).filter((match) => !isInside(match));
}
