/** Compiles statements. */
import { FOR_ITERATOR } from '../site.ts';
import { hashString } from '../table.ts';
import type { Clause, Expression, GenericFor, NumericFor, Statement, Target, Variable } from './ast.ts';
import type { Context } from './context.ts';
import {
  adjusted,
  arrayOf,
  branch,
  call,
  invocation,
  operand,
  results,
  spread,
  value,
  valueList,
} from './expressions.ts';
import { atom, computed, isBoxed, NIL, type Operand } from './unit.ts';
import type { Label } from './writer.ts';

export function statements(context: Context, body: readonly Statement[]): void {
  for (const each of body) statement(context, each);
}

function block(context: Context, body: readonly Statement[]): void {
  context.scoped(() => statements(context, body));
}

function statement(context: Context, node: Statement): void {
  const { out } = context;
  if (node.kind !== 'do' && node.kind !== 'while' && node.kind !== 'repeat') context.step(node.line);
  if (node.kind === 'local') return declare(context, node.variables, node.values);
  if (node.kind === 'localFunction') return declareFunction(context, node);
  const { top } = out;
  switch (node.kind) {
    case 'call':
      out.emit(`${results(context, node)};`);
      break;
    case 'assign':
      assign(context, node.targets, node.values, node.endLine);
      break;
    case 'if':
      conditional(context, node.clauses, node.otherwise);
      break;
    case 'return':
      out.emit(`return ${returned(context, node.values)};`);
      break;
    case 'do':
      block(context, node.body);
      break;
    case 'break':
      out.jump(context.loopExit);
      break;
    case 'while':
      loop(context, node.line, (exit) => {
        context.step(node.line);
        branch(context, node.condition, false, exit);
        statements(context, node.body);
      });
      break;
    case 'repeat':
      loop(context, node.line, (exit) => {
        statements(context, node.body);
        context.step(node.line);
        branch(context, node.condition, true, exit);
      });
      break;
    case 'numericFor':
      numericFor(context, node);
      break;
    case 'genericFor':
      genericFor(context, node);
      break;
  }
  out.top = top;
}

/** Whether a variable can stand for its constant initial value, and so needs no register. */
function isFoldable(context: Context, variable: Variable): boolean {
  return !variable.isAssigned && !context.unit.options.isStepped;
}

function declare(context: Context, variables: Variable[], values: Expression[]): void {
  const [variable] = variables;
  const [initial] = values;
  if (variables.length === 1 && values.length === 1 && initial?.kind === 'function' && !variable!.isAssigned) {
    return declareFunction(context, { variable: variable!, value: initial });
  }
  const operands = adjusted(context, values, variables.length, (i) => isFoldable(context, variables[i]!));
  for (const [i, each] of variables.entries()) context.bind(each, operands[i]!);
}

function declareFunction(context: Context, node: Pick<Statement & { kind: 'localFunction' }, 'variable' | 'value'>) {
  const { variable } = node;
  if (variable.isAssigned) {
    context.bind(variable, context.hold(NIL));
    store(context, { kind: 'variable', variable }, [], context.closure(context, node.value), node.value.line);
  } else {
    const closure = context.closure(context, node.value, variable);
    context.bind(variable, closure.isStatic ? closure : context.hold(closure));
  }
}

function assign(context: Context, targets: Target[], values: Expression[], line: number): void {
  const isSingle = targets.length === 1 && values.length === 1;
  // With several targets, one store could change what another reads, so everything is copied first.
  const evaluate = (part: Expression): Operand => {
    if (isSingle) return operand(context, part);
    const result = value(context, part);
    return result.isStatic ? result : context.hold(result);
  };
  const places = targets.map((target) => {
    if (target.kind === 'index') return [evaluate(target.object), evaluate(target.key)];
    return target.kind === 'global' ? [atom('rt.globals'), context.unit.constant(target.name)] : [];
  });
  const sources = isSingle ? [value(context, values[0]!)] : adjusted(context, values, targets.length, () => true);
  for (let i = targets.length - 1; i >= 0; i--) store(context, targets[i]!, places[i]!, sources[i]!, line);
}

/** `place` is the table and key of a target that is not a local variable. */
function store(context: Context, target: Target, place: Operand[], source: Operand, line: number): void {
  if (target.kind === 'variable') {
    const { code } = context.storageOf(target.variable);
    return context.out.emit(`${code}${isBoxed(target.variable) ? '.v' : ''}=${source.code};`);
  }
  const [object, key] = place as [Operand, Operand];
  const { code } = context.toAtom(source);
  const site = context.site(line, target.kind === 'index' ? context.namingOf(target.object) : undefined);
  const action =
    typeof key.value === 'string'
      ? `setField(${object.code},${key.code},${hashString(key.value)},${code},S[${site}])`
      : `setIndex(${object.code},${key.code},${code},S[${site}])`;
  context.out.emit(`${context.operation(action, site).code};`);
}

function returned(context: Context, values: Expression[]): string {
  const [only] = values;
  if (only === undefined) return 'NO_VALUES';
  if (values.length > 1) return arrayOf(valueList(context, values));
  if (only.kind === 'call') return call(context, only, true);
  return results(context, only) ?? value(context, only).code;
}

function conditional(context: Context, clauses: Clause[], otherwise: Statement[]): void {
  const { out } = context;
  const end = out.open();
  for (const clause of clauses) {
    const next = clause === clauses.at(-1) && otherwise.length === 0 ? end : out.open();
    context.step(clause.line);
    branch(context, clause.condition, false, next);
    block(context, clause.body);
    if (next === end) break;
    out.jump(end);
    out.close(next);
  }
  block(context, otherwise);
  out.close(end);
}

/** Each turn spends fuel, which is how a long script comes to ask its host whether to pause. */
function loop(context: Context, line: number, turn: (exit: Label) => void): void {
  const { out, loopExit } = context;
  out.loop((exit) => {
    const { cost } = out;
    context.loopExit = exit;
    context.steppedLine = 0;
    context.scoped(() => turn(exit));
    const site = context.site(line);
    out.suspendIf(`(rt.fuel-=${out.cost - cost + 1})<0&&rt.poll(S[${site}],0)`, site);
  });
  context.loopExit = loopExit;
}

function forBody(context: Context, { body, line }: NumericFor | GenericFor): void {
  statements(context, body);
  context.step(line);
}

function numericFor(context: Context, node: NumericFor): void {
  const { out } = context;
  const given = adjusted(context, [node.start, node.limit, node.step].map(single), 3, (i) => i > 0);
  const [counter, limit, step] = given.map((bound, i) => {
    if (bound.type === 'number') return bound;
    const { code } = bound.isStatic ? context.hold(bound) : bound;
    out.emit(`${code}=forBound(${code},'${['initial value', 'limit', 'step'][i]}',S[${context.site(node.line)}]);`);
    return atom(code, 'number');
  }) as [Operand, Operand, Operand];

  const rising = `${counter.code}<=${limit.code}`;
  const falling = `${counter.code}>=${limit.code}`;
  let isInRange = `${step.code}>0?${rising}:${falling}`;
  if (typeof step.value === 'number') isInRange = step.value > 0 ? rising : falling;
  // Lua steps back before the first turn, which can round.
  out.emit(`${counter.code}-=${step.code};`);
  loop(context, node.line, (exit) => {
    out.emit(`${counter.code}+=${step.code};`);
    out.jump(exit, `!(${isInRange})`);
    context.bind(node.variable, node.variable.isAssigned ? context.hold(counter) : counter);
    forBody(context, node);
  });
}

function single(inner: Expression): Expression {
  return { kind: 'parentheses', inner };
}

function genericFor(context: Context, node: GenericFor): void {
  const { variables, line } = node;
  const advance = tableWalk(context, node) ?? iteratorCalls(context, node);
  loop(context, line, (exit) => {
    const values = advance(exit);
    for (const [i, variable] of variables.entries()) context.bind(variable, values[i] ?? context.hold(NIL));
    forBody(context, node);
  });
}

/** Compiles one turn's fetch: it jumps to `exit` at the end, and otherwise gives new registers. */
type Advance = (exit: Label) => Operand[];

function iteratorCalls(context: Context, { values, variables, line }: GenericFor): Advance {
  const [iterator, state, control] = adjusted(context, values, 3, () => false) as [Operand, Operand, Operand];
  return (exit) => {
    const site = context.site(line, FOR_ITERATOR, undefined, true);
    context.await(invocation(context, atom(iterator.code), [state, control], undefined, site), site);
    const fetched = spread(context, 'x', variables.length);
    context.out.jump(exit, `(${control.code}=${fetched[0]!.code})===undefined`);
    return fetched;
  };
}

/** `in pairs(t)` and `in ipairs(t)` walk the table with no calls. */
function tableWalk(context: Context, { values, variables }: GenericFor): Advance | undefined {
  const { out, unit } = context;
  const [source] = values;
  if (values.length > 1 || source?.kind !== 'call' || source.method !== undefined) return undefined;
  const { callee, args, line } = source;
  const name = callee.kind === 'global' ? callee.name : '';
  if ((name !== 'pairs' && name !== 'ipairs') || args.length !== 1) return undefined;

  const table = context.hold(value(context, args[0]!)).code;
  const site = context.site(line, context.namingOf(callee), undefined, true);
  const check = `rt.site=S[${site}];${value(context, callee).code}(${table})`;
  if (unit.fixedGlobal(name) === undefined) out.emit(`${check};`);
  else out.emit(`if(!(${table} instanceof LuaTable)){${check}}`);
  const position = context.hold(unit.constant(0));
  return (exit) => {
    const at = position.code;
    if (name === 'ipairs') {
      out.jump(exit, `(x=${table}.get(++${at}))===undefined`);
      return [context.hold(position), context.hold(computed('x'))];
    }
    out.jump(exit, `(${at}=${table}.advance(${at}))===0`);
    const readers = ['keyAt', 'valueAt'].slice(0, variables.length);
    return readers.map((reader) => context.hold(computed(`${table}.${reader}(${at})`)));
  };
}
