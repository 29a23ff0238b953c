/** The state of the compiler inside one Lua function. */
import type { Naming, SavedLocal } from '../site.ts';
import { isTruthy } from '../values.ts';
import type { Expression, FunctionNode, Variable } from './ast.ts';
import { atom, type Callee, computed, isBoxed, type Operand, type Unit } from './unit.ts';
import { type Label, Writer } from './writer.ts';

/** Compiles a nested function and gives its closure. `variable` is the local that names it, if it has one for good. */
type ClosureCompiler = (outer: Context, fn: FunctionNode, variable?: Variable) => Operand;

export class Context {
  readonly unit: Unit;
  readonly fn: FunctionNode;
  readonly out: Writer;
  readonly closure: ClosureCompiler;
  /** The names of what a frame saves ahead of the registers. */
  readonly saved: string[] = [];
  /** The variables in scope. Kept only in code compiled for stepping. */
  readonly locals: SavedLocal[] = [];
  /** The variable by which the function refers to itself. */
  self: Variable | undefined = undefined;
  /** Where `break` goes. */
  loopExit: Label = 0;
  /** Whether it calls anything that may call back, and so must watch the depth of the stack. */
  canRecurse = false;
  /** The line that the debugger was last told of. */
  steppedLine = 0;

  constructor(unit: Unit, fn: FunctionNode, closure: ClosureCompiler) {
    this.unit = unit;
    this.fn = fn;
    this.closure = closure;
    this.out = new Writer(unit.wantsResumers);
    this.out.line = Math.max(fn.line, 1);
  }

  /** Adds a site and gives its number. */
  site(line: number, left?: Naming, right?: Naming, isCall = false): number {
    const { chunk, sites, options } = this.unit;
    const locals = options.isStepped ? [...this.locals] : undefined;
    this.out.line = line;
    return sites.push({ chunk, id: sites.length, functionId: this.fn.id, line, isCall, left, right, locals }) - 1;
  }

  namingOf(expression: Expression): Naming | undefined {
    switch (expression.kind) {
      case 'variable':
        return { kind: expression.variable.owner === this.fn ? 'local' : 'upvalue', name: expression.variable.name };
      case 'global':
        return { kind: 'global', name: expression.name };
      case 'index': {
        const { key } = expression;
        return { kind: 'field', name: key.kind === 'constant' && typeof key.value === 'string' ? key.value : '?' };
      }
      case 'parentheses':
        return this.namingOf(expression.inner);
      case 'logical': {
        // Lua drops a constant that cannot decide the result.
        const { left, operator } = expression;
        const isDropped = left.kind === 'constant' && isTruthy(left.value) === (operator === 'and');
        return isDropped ? this.namingOf(expression.right) : undefined;
      }
      default:
        return undefined;
    }
  }

  /** The variable's value, or its box if it has one. */
  storageOf(variable: Variable): Operand {
    const binding = this.unit.bindings.get(variable)!;
    if (binding.isStatic || variable.owner === this.fn) return binding;
    return atom(variable === this.self ? `f${this.fn.id}` : `u${variable.id}`, binding.type, binding.callee);
  }

  /** Copies a value to a new register. */
  hold(operand: Operand): Operand {
    const register = this.out.push();
    if (register !== operand.code) this.out.emit(`${register}=${operand.code};`);
    return atom(register, operand.type, operand.callee);
  }

  toAtom(operand: Operand): Operand {
    return operand.isAtom ? operand : this.hold(operand);
  }

  /** Brings `variable` into scope. `initial` is a static operand, or a register that becomes the variable's own. */
  bind(variable: Variable, initial: Operand): void {
    if (isBoxed(variable)) this.out.emit(`${initial.code}={v:${initial.code}};`);
    this.unit.bindings.set(variable, variable.isAssigned ? atom(initial.code) : initial);
    if (this.unit.options.isStepped) {
      const slot = this.saved.length + Number(initial.code.slice(1));
      this.locals.push({ name: variable.name, slot, isBoxed: isBoxed(variable) });
    }
  }

  /** Runs `body`, and then frees the registers and variables that it took. */
  scoped(body: () => void): void {
    const { top } = this.out;
    const { length } = this.locals;
    body();
    this.out.top = top;
    this.locals.length = length;
  }

  /** The result of an operator that may call a metamethod. `type` is what it gives if it does not. */
  operation(code: string, site: number, type?: Operand['type']): Operand {
    if (!this.unit.hasMetamethods) return computed(code, type);
    this.await(code, site);
    return computed('x', type === 'boolean' ? type : undefined);
  }

  /** Puts the outcome of `code` in `x`, once it has one. */
  await(code: string, site: number): void {
    this.canRecurse = true;
    this.out.emit(`x=${code};`);
    this.out.suspendIf('x===null', site);
  }

  /** Tells the debugger that `line` is about to run, unless it has just been told. */
  step(line: number): void {
    if (!this.unit.options.isStepped || line === this.steppedLine) return;
    this.steppedLine = line;
    const site = this.site(line);
    this.out.suspendIf(`rt.step(S[${site}])`, site);
  }
}

export function unknownCallee(): Callee {
  return { canSuspend: true, cost: 0 };
}
