/**
 * What the functions of one chunk share while it is compiled.
 *
 * No text of the script reaches the generated source: variables are numbered, and strings go in `constants`.
 */
import type { Chunk, Site } from '../site.ts';
import { LuaTable } from '../table.ts';
import type { LuaValue } from '../values.ts';
import type { Variable } from './ast.ts';
import { internalize } from './lexer.ts';

export interface CompileOptions {
  /** The globals that may change between runs, or undefined if any may. The rest are looked up while compiling. */
  readonly changingGlobals: ReadonlySet<string> | undefined;
  /** Whether the code may meet metamethods other than its own. */
  readonly isExposed: boolean;
  /** Whether it reports each line to the host, and keeps its variables where a debugger can read them. */
  readonly isStepped: boolean;
}

/** What is known of a function that a call is sure to reach. */
export interface Callee {
  canSuspend: boolean;
  /** If it cannot be suspended, the work that it does without spending fuel. */
  cost: number;
}

/** The JavaScript for a Lua value, and what is known of that value. */
export interface Operand {
  readonly code: string;
  /** An atom may be repeated, and used later. Other code must be used at once, and once. */
  readonly isAtom: boolean;
  readonly type: 'nil' | 'boolean' | 'number' | 'string' | 'table' | 'function' | undefined;
  /** Whether it stands for the same thing everywhere in the chunk. */
  readonly isStatic: boolean;
  /** Of a constant. */
  readonly value: LuaValue;
  readonly callee: Callee | undefined;
}

export function atom(code: string, type?: Operand['type'], callee?: Callee): Operand {
  return { code, isAtom: true, type, isStatic: false, value: undefined, callee };
}

export function computed(code: string, type?: Operand['type'], callee?: Callee): Operand {
  return { code, isAtom: false, type, isStatic: false, value: undefined, callee };
}

export function fixed(code: string, type: Operand['type'], value: LuaValue, callee?: Callee): Operand {
  return { code, isAtom: true, type, isStatic: true, value, callee };
}

export const NIL = fixed('undefined', 'nil', undefined);

/** A variable that closures share and assign lives in a box, `{v: value}`. Others are copied into closures. */
export function isBoxed(variable: Variable): boolean {
  return variable.isCaptured && variable.isAssigned;
}

export class Unit {
  readonly chunk: Chunk;
  readonly options: CompileOptions;
  /** If not, no operator can call Lua code, so none can be suspended. */
  readonly hasMetamethods: boolean;
  readonly wantsResumers: boolean;
  readonly constants: LuaValue[] = [];
  readonly sites: Site[] = [];
  /** Where each variable is, as the function that declares it sees it. */
  readonly bindings = new Map<Variable, Operand>();
  readonly declarations: string[] = [];
  readonly resumers: string[] = [];
  readonly #operands = new Map<LuaValue, Operand>();

  constructor(chunk: Chunk, options: CompileOptions, hasMetamethods: boolean, wantsResumers: boolean) {
    this.chunk = chunk;
    this.options = options;
    this.hasMetamethods = hasMetamethods;
    this.wantsResumers = wantsResumers;
  }

  constant(value: LuaValue): Operand {
    if (value === undefined) return NIL;
    if (typeof value === 'boolean') return fixed(`${value}`, 'boolean', value);
    if (typeof value === 'number') return fixed(value > 0 ? `${value}` : `(${numeral(value)})`, 'number', value);
    let operand = this.#operands.get(value);
    if (operand === undefined) {
      operand = this.#newConstant(value);
      this.#operands.set(value, operand);
    }
    return operand;
  }

  /** The value of a global, if it can never change. */
  fixedGlobal(name: string): LuaValue {
    const { changingGlobals } = this.options;
    return changingGlobals?.has(name) === false ? this.chunk.runtime.globals.get(name) : undefined;
  }

  #newConstant(value: Exclude<LuaValue, undefined | boolean | number>): Operand {
    const code = `k${this.constants.length}`;
    this.constants.push(typeof value === 'string' ? internalize(value) : value);
    if (typeof value === 'string') return fixed(code, 'string', value);
    if (typeof value !== 'function') return fixed(code, value instanceof LuaTable ? 'table' : undefined, value);
    return fixed(code, 'function', value, { canSuspend: this.chunk.runtime.natives.get(value) ?? true, cost: 5 });
  }
}

function numeral(value: number): string {
  return Object.is(value, -0) ? '-0' : `${value}`;
}
