/** The parser's output. Names are already resolved, and each variable records how the whole chunk uses it. */
import type { LuaValue } from '../values.ts';

export interface Variable {
  readonly id: number;
  readonly name: string;
  readonly owner: FunctionNode;
  /** After its declaration. */
  isAssigned: boolean;
  isCaptured: boolean;
  uses: number;
  /** How many of its uses are as the function of a call. */
  calls: number;
}

export interface FunctionNode {
  readonly kind: 'function';
  readonly id: number;
  readonly parent: FunctionNode | undefined;
  /** 0 for the main chunk. */
  readonly line: number;
  endLine: number;
  readonly parameters: Variable[];
  isVararg: boolean;
  /** The table `arg`, which Lua 5.1 gives to a vararg function; it is nil if the function uses `...`. */
  argTable: Variable | undefined;
  usesVarargs: boolean;
  /** The variables of enclosing functions that it, or a function inside it, refers to. */
  readonly upvalues: Set<Variable>;
  body: Statement[];
}

export type ArithmeticOperator = '+' | '-' | '*' | '/' | '%' | '^';
export type ComparisonOperator = '==' | '~=' | '<' | '<=' | '>' | '>=';

interface Binary<Kind, Operator> {
  readonly kind: Kind;
  readonly operator: Operator;
  readonly left: Expression;
  readonly right: Expression;
  readonly line: number;
}

export type Arithmetic = Binary<'arithmetic', ArithmeticOperator>;
export type Comparison = Binary<'comparison', ComparisonOperator>;
export type Logical = Binary<'logical', 'and' | 'or'>;
export type Concat = Binary<'concat', '..'>;

export interface Call {
  readonly kind: 'call';
  /** With a `method`, the object. */
  readonly callee: Expression;
  readonly method: string | undefined;
  readonly args: Expression[];
  readonly line: number;
}

export interface Constructor {
  readonly kind: 'table';
  /** A list item has no key. */
  readonly fields: { readonly key: Expression | undefined; readonly value: Expression; readonly line: number }[];
}

export type Target =
  | { readonly kind: 'variable'; readonly variable: Variable }
  | { readonly kind: 'global'; readonly name: string; readonly line: number }
  | { readonly kind: 'index'; readonly object: Expression; readonly key: Expression; readonly line: number };

export type Expression =
  | { readonly kind: 'constant'; readonly value: LuaValue }
  | { readonly kind: 'varargs' }
  /** Cuts a list of values down to one. */
  | { readonly kind: 'parentheses'; readonly inner: Expression }
  | {
      readonly kind: 'unary';
      readonly operator: '-' | '#' | 'not';
      readonly operand: Expression;
      readonly line: number;
    }
  | Target
  | Arithmetic
  | Comparison
  | Logical
  | Concat
  | Call
  | Constructor
  | FunctionNode;

export interface NumericFor {
  readonly kind: 'numericFor';
  readonly variable: Variable;
  readonly start: Expression;
  readonly limit: Expression;
  readonly step: Expression;
  readonly body: Statement[];
  readonly line: number;
}

export interface GenericFor {
  readonly kind: 'genericFor';
  readonly variables: Variable[];
  readonly values: Expression[];
  readonly body: Statement[];
  readonly line: number;
}

export interface Clause {
  readonly condition: Expression;
  readonly body: Statement[];
  /** Of the condition. */
  readonly line: number;
}

export type Statement = { readonly line: number } & (
  | { readonly kind: 'local'; readonly variables: Variable[]; readonly values: Expression[] }
  | { readonly kind: 'localFunction'; readonly variable: Variable; readonly value: FunctionNode }
  | { readonly kind: 'assign'; readonly targets: Target[]; readonly values: Expression[]; readonly endLine: number }
  | { readonly kind: 'do'; readonly body: Statement[] }
  | { readonly kind: 'if'; readonly clauses: Clause[]; readonly otherwise: Statement[] }
  | ({ readonly kind: 'while' | 'repeat' } & Clause)
  | { readonly kind: 'return'; readonly values: Expression[] }
  | { readonly kind: 'break' }
  | Call
  | NumericFor
  | GenericFor
);

export interface Program {
  readonly main: FunctionNode;
  readonly globalNames: ReadonlySet<string>;
  readonly tokenCount: number;
}
