/** Compiles functions, and the making of their closures. */
import type { FunctionNode, Variable } from './ast.ts';
import { Context, unknownCallee } from './context.ts';
import { statements } from './statements.ts';
import { atom, type Callee, computed, fixed, NIL, type Operand, type Unit } from './unit.ts';

/** A function that does at most this much, and cannot recurse, leaves it to its callers to spend the fuel. */
const MOST_UNMETERED_COST = 300;

export function compileMain(unit: Unit, main: FunctionNode): void {
  const context = new Context(unit, main, closure);
  // The host calls it, so there is no caller to spend its fuel.
  context.canRecurse = true;
  unit.declarations.push(`function f${main.id}${compileBody(context, unknownCallee())}`);
}

function closure(outer: Context, fn: FunctionNode, variable?: Variable): Operand {
  const { unit } = outer;
  const name = `f${fn.id}`;
  const callee = unknownCallee();
  const captured = [...fn.upvalues].filter((each) => each !== variable && !unit.bindings.get(each)!.isStatic);
  const context = new Context(unit, fn, closure);

  // If it captures nothing and is only ever called, nobody can tell its closures apart, so one will do.
  if (variable !== undefined && variable.uses === variable.calls && captured.length === 0 && !unit.options.isStepped) {
    const shared = fixed(name, 'function', undefined, callee);
    unit.bindings.set(variable, shared);
    unit.declarations.push(`function ${name}${compileBody(context, callee)}`);
    return shared;
  }

  const upvalues = captured.map(({ id }) => `u${id}`);
  context.self = variable;
  context.saved.push(name, ...upvalues);
  if (variable !== undefined) unit.bindings.set(variable, atom(name, 'function', callee));
  unit.declarations.push(`function make${fn.id}(${upvalues}){return function ${name}${compileBody(context, callee)}}`);
  return computed(`make${fn.id}(${captured.map((each) => outer.storageOf(each).code)})`, 'function', callee);
}

/** Gives the function from its parameter list on, and fills in `callee`. */
function compileBody(context: Context, callee: Callee): string {
  const { unit, fn, out, saved } = context;
  const { parameters, argTable } = fn;
  const needsArgTable = argTable !== undefined && argTable.uses > 0;
  const hasVarargs = fn.usesVarargs || needsArgTable;
  if (hasVarargs) saved.push('V');
  const entry = context.site(out.line);
  for (const parameter of parameters) context.bind(parameter, atom(out.push()));
  if (needsArgTable) context.bind(argTable, context.hold(fn.usesVarargs ? NIL : computed('argTable(V)')));

  statements(context, fn.body);
  context.step(fn.endLine);
  out.emit('return NO_VALUES;');

  if (context.canRecurse || out.cost > MOST_UNMETERED_COST) {
    out.suspendFirstIf(`(d|(rt.fuel-=${out.cost}))<0&&rt.poll(S[${entry}],d)`, entry, parameters.length);
  }
  callee.canSuspend = out.canSuspend;
  callee.cost = out.cost;
  if (unit.wantsResumers && out.canSuspend) unit.resumers.push(`${fn.id}:${out.resumableForm(saved)}`);
  return out.directForm(parameters.length, hasVarargs, saved);
}
