/** Resolves names while parsing, and enforces Lua's limits on variables. */
import type { FunctionNode, Target, Variable } from './ast.ts';
import { CompileError, type Lexer } from './lexer.ts';

const MAX_LOCALS = 200;
const MAX_UPVALUES = 60;

export class Scope {
  readonly globalNames = new Set<string>();
  /** The function being parsed. */
  current: FunctionNode;

  readonly #lexer: Lexer;
  /** The visible variables, oldest first. */
  readonly #active: Variable[] = [];
  /** The same, by name. */
  readonly #byName = new Map<string, Variable[]>();
  /** Where each open function's variables start in `#active`. */
  readonly #functionStarts = [0];
  #functionCount = 0;
  #variableCount = 0;

  constructor(lexer: Lexer) {
    this.#lexer = lexer;
    this.current = this.#newFunction(undefined, 0);
  }

  openFunction(line: number): FunctionNode {
    this.#functionStarts.push(this.#active.length);
    this.current = this.#newFunction(this.current, line);
    return this.current;
  }

  closeFunction(): void {
    this.release(this.#functionStarts.pop()!);
    this.current = this.current.parent!;
  }

  /** A point to `release` back to at the end of a block. */
  mark(): number {
    return this.#active.length;
  }

  release(mark: number): void {
    while (this.#active.length > mark) this.#byName.get(this.#active.pop()!.name)!.pop();
  }

  /** A variable that is not visible yet. `pending` others have been declared before it in the same way. */
  declare(name: string, pending = 0): Variable {
    const count = this.#active.length - this.#functionStarts.at(-1)! + pending;
    if (count >= MAX_LOCALS) throw this.limitError(this.current, MAX_LOCALS, 'local variables');
    const id = this.#variableCount++;
    return { id, name, owner: this.current, isAssigned: false, isCaptured: false, uses: 0, calls: 0 };
  }

  activate(variable: Variable): Variable {
    this.#active.push(variable);
    const namesakes = this.#byName.get(variable.name);
    if (namesakes === undefined) this.#byName.set(variable.name, [variable]);
    else namesakes.push(variable);
    return variable;
  }

  resolve(name: string, line: number): Target {
    const variable = this.#byName.get(name)?.at(-1);
    if (variable === undefined) {
      this.globalNames.add(name);
      return { kind: 'global', name, line };
    }
    variable.uses++;
    for (let fn = this.current; fn !== variable.owner; fn = fn.parent!) {
      variable.isCaptured = true;
      if (fn.upvalues.add(variable).size > MAX_UPVALUES) throw this.limitError(fn, MAX_UPVALUES, 'upvalues');
    }
    return { kind: 'variable', variable };
  }

  limitError(fn: FunctionNode, limit: number, what: string): CompileError {
    const subject = fn.line === 0 ? 'main function' : `function at line ${fn.line}`;
    return new CompileError(this.#lexer.line, `${subject} has more than ${limit} ${what}`);
  }

  #newFunction(parent: FunctionNode | undefined, line: number): FunctionNode {
    return {
      kind: 'function',
      id: this.#functionCount++,
      parent,
      line,
      endLine: line,
      parameters: [],
      isVararg: parent === undefined,
      argTable: undefined,
      usesVarargs: false,
      upvalues: new Set(),
      body: [],
    };
  }
}
