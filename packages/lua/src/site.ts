import type { Runtime } from './runtime.ts';
import type { Outcome, Results } from './values.ts';

/** How the source refers to a value, for messages such as "attempt to call field 'f'". */
export interface Naming {
  readonly kind: 'local' | 'upvalue' | 'global' | 'field' | 'method';
  readonly name: string;
}

/** Where a suspended function keeps a local variable. */
export interface SavedLocal {
  readonly name: string;
  readonly slot: number;
  readonly isBoxed: boolean;
}

/** Carries on a suspended function from the site numbered `at`, with the values that it saved. */
export type Resumer = (at: number, results: Results, ...saved: unknown[]) => Outcome;

/** A piece of source that was compiled as one. */
export interface Chunk {
  readonly runtime: Runtime;
  /** As given to the compiler, such as "@user_script". */
  readonly name: string;
  /** As it appears in messages. */
  readonly label: string;
  resumerOf(functionId: number): Resumer;
}

/** A place in compiled code that can fail, call or be suspended. */
export interface Site {
  readonly chunk: Chunk;
  readonly id: number;
  readonly functionId: number;
  readonly line: number;
  readonly isCall: boolean;
  /** The operands; of a call, `left` is the function. */
  readonly left: Naming | undefined;
  readonly right: Naming | undefined;
  /** Only in code compiled for stepping. */
  readonly locals: readonly SavedLocal[] | undefined;
}

/** The function that a generic `for` calls. Lua 5.1 cannot yield across that call. */
export const FOR_ITERATOR: Naming = { kind: 'local', name: '(for generator)' };
