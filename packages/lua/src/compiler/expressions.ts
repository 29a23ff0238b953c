/**
 * Compiles expressions. Whatever must be kept while something else is evaluated goes in a register, so that the
 * function can be suspended in the middle of an expression.
 */
import { ARITHMETIC } from '../operators.ts';
import { hashString, LuaTable } from '../table.ts';
import { isTruthy } from '../values.ts';
import type { Arithmetic, Call, Comparison, Concat, Constructor, Expression, Logical } from './ast.ts';
import type { Context } from './context.ts';
import { atom, computed, isBoxed, NIL, type Operand } from './unit.ts';
import type { Label } from './writer.ts';

const EVENTS = { '+': '__add', '-': '__sub', '*': '__mul', '/': '__div', '%': '__mod', '^': '__pow' } as const;
/** A constructor's list items are stored in batches of this many, as in Lua. */
const ITEMS_PER_BATCH = 50;
/** A record's values all wait in registers, of which Lua would need only two. */
const MOST_RECORD_REGISTERS = 64;

/** Values in order. `rest` is the `Results` of a last call or `...`, to be used at once. */
interface ValueList {
  readonly head: Operand[];
  readonly rest: string | undefined;
}

/** Compiles `expression` for one value. It leaves no register taken. */
export function value(context: Context, expression: Expression): Operand {
  const { top } = context.out;
  const result = compile(context, expression);
  context.out.top = top;
  return result;
}

/** A value that stays good while more is evaluated. */
function kept(context: Context, expression: Expression): Operand {
  return context.toAtom(value(context, expression));
}

/** Like `kept`, but a local variable is read only when the operator runs, as in Lua. */
export function operand(context: Context, expression: Expression): Operand {
  const isOwnBox =
    expression.kind === 'variable' && expression.variable.owner === context.fn && isBoxed(expression.variable);
  return isOwnBox ? atom(value(context, expression).code) : kept(context, expression);
}

function compile(context: Context, expression: Expression): Operand {
  switch (expression.kind) {
    case 'constant':
      return context.unit.constant(expression.value);
    case 'variable': {
      const storage = context.storageOf(expression.variable);
      return isBoxed(expression.variable) ? computed(`${storage.code}.v`) : storage;
    }
    case 'global': {
      const { unit } = context;
      const known = unit.fixedGlobal(expression.name);
      if (known !== undefined) return unit.constant(known);
      return index(context, atom('rt.globals'), unit.constant(expression.name), context.site(expression.line));
    }
    case 'index': {
      const object = operand(context, expression.object);
      const key = operand(context, expression.key);
      return index(context, object, key, context.site(expression.line, context.namingOf(expression.object)));
    }
    case 'call':
      return computed(`first(${call(context, expression)})`);
    case 'varargs':
      return computed('V[0]');
    case 'parentheses':
      return compile(context, expression.inner);
    case 'function':
      return context.closure(context, expression);
    case 'table':
      return table(context, expression);
    case 'unary':
      return unary(context, expression);
    case 'arithmetic':
      return arithmetic(context, expression);
    case 'comparison':
      return comparison(context, expression);
    case 'concat':
      return concat(context, expression, 'concat');
    case 'logical':
      return logical(context, expression);
  }
}

function index(context: Context, object: Operand, key: Operand, site: number): Operand {
  if (typeof key.value !== 'string') return context.operation(`getIndex(${object.code},${key.code},S[${site}])`, site);
  const known = object.value instanceof LuaTable && object.value.isFrozen ? object.value.get(key.value) : undefined;
  // The table of globals is frozen too, but the host changes it.
  if (known !== undefined && object.value !== context.unit.chunk.runtime.globals) return context.unit.constant(known);
  return context.operation(`getField(${object.code},${key.code},${hashString(key.value)},S[${site}])`, site);
}

/** JavaScript that is true if both are numbers; empty if they are known to be. */
function numberCheck(a: Operand, b: Operand): string {
  const left = a.type === 'number' ? '' : `typeof ${a.code}==='number'`;
  if (b.type === 'number' || b === a) return left;
  return `${left}${left && '&&'}typeof ${b.code}==='number'`;
}

function numeric(context: Context, event: string, fast: string, a: Operand, b: Operand, site: () => number): Operand {
  const check = numberCheck(a, b);
  if (check === '') return computed(`(${fast})`, 'number');
  const id = site();
  return context.operation(`(${check}?${fast}:arithmetic('${event}',${a.code},${b.code},S[${id}]))`, id, 'number');
}

function unary(context: Context, expression: Expression & { kind: 'unary' }): Operand {
  if (expression.operator === 'not') return computed(`!${truth(value(context, expression.operand))}`, 'boolean');
  const a = kept(context, expression.operand);
  const site = () => context.site(expression.line, context.namingOf(expression.operand));
  if (expression.operator === '#') return computed(`lengthOf(${a.code},S[${site()}])`, 'number');
  if (typeof a.value === 'number') return context.unit.constant(-a.value);
  return numeric(context, '__unm', `-${a.code}`, a, a, site);
}

function arithmetic(context: Context, { operator, left, right, line }: Arithmetic): Operand {
  const a = operand(context, left);
  const b = operand(context, right);
  const event = EVENTS[operator];
  if (typeof a.value === 'number' && typeof b.value === 'number') {
    return context.unit.constant(ARITHMETIC[event](a.value, b.value));
  }
  let fast = `${a.code}${operator}${b.code}`;
  if (operator === '%') fast = `modulo(${a.code},${b.code})`;
  if (operator === '^') fast = `power(${a.code},${b.code})`;
  return numeric(context, event, fast, a, b, () => context.site(line, context.namingOf(left), context.namingOf(right)));
}

function comparison(context: Context, { operator, left, right, line }: Comparison): Operand {
  const first = operand(context, left);
  const second = operand(context, right);
  if (operator === '==' || operator === '~=') {
    const isRaw = !context.unit.hasMetamethods || !mayBeTable(first) || !mayBeTable(second);
    if (isRaw) return computed(`(${first.code}${operator === '==' ? '===' : '!=='}${second.code})`, 'boolean');
    const site = context.site(line);
    context.await(`equals(${first.code},${second.code},S[${site}])`, site);
    return computed(operator === '==' ? 'x' : '!x', 'boolean');
  }
  const fast = `${first.code}${operator}${second.code}`;
  const check = numberCheck(first, second);
  if (check === '') return computed(`(${fast})`, 'boolean');
  const site = context.site(line);
  const operands = operator[0] === '<' ? `${first.code},${second.code}` : `${second.code},${first.code}`;
  const slow = `${operator.length === 1 ? 'lessThan' : 'lessOrEqual'}(rt,${operands},S[${site}])`;
  return context.operation(`(${check}?${fast}:${slow})`, site, 'boolean');
}

function mayBeTable({ type }: Operand): boolean {
  return type === undefined || type === 'table';
}

function concat(context: Context, { left, right, line }: Concat, helper: 'concat' | 'join'): Operand {
  const a = kept(context, left);
  const b = right.kind === 'concat' ? concat(context, right, 'join') : value(context, right);
  const site = context.site(line, context.namingOf(left), context.namingOf(right));
  return context.operation(`${helper}(${a.code},${context.toAtom(b).code},S[${site}])`, site, 'string');
}

function logical(context: Context, { operator, left, right }: Logical): Operand {
  const { out } = context;
  const a = context.hold(value(context, left));
  const end = out.open();
  out.jump(end, operator === 'or' ? truth(a) : `!${truth(a)}`);
  const b = value(context, right);
  out.emit(`${a.code}=${b.code};`);
  out.close(end);
  return computed(a.code, a.type === b.type ? a.type : undefined);
}

/** JavaScript for whether the value counts as true. */
function truth({ code, type, isAtom, isStatic, value: known }: Operand): string {
  if (type === 'boolean') return code;
  if (isStatic) return `${type === 'function' || isTruthy(known)}`;
  return isAtom ? `(${code}!==undefined&&${code}!==false)` : `((x=${code})!==undefined&&x!==false)`;
}

/** Jumps to `label` if the truth of `expression` is `wanted`. */
export function branch(context: Context, expression: Expression, wanted: boolean, label: Label): void {
  const { out } = context;
  if (expression.kind === 'parentheses') return branch(context, expression.inner, wanted, label);
  if (expression.kind === 'unary' && expression.operator === 'not') {
    return branch(context, expression.operand, !wanted, label);
  }
  if (expression.kind !== 'logical') return out.jump(label, `${wanted ? '' : '!'}${truth(value(context, expression))}`);
  const deciding = expression.operator === 'or';
  const skip = deciding === wanted ? undefined : out.open();
  branch(context, expression.left, deciding, skip ?? label);
  branch(context, expression.right, wanted, label);
  if (skip !== undefined) out.close(skip);
}

/** If `expression` can give several values, compiles it and gives the JavaScript for them. */
export function results(context: Context, expression: Expression): string | undefined {
  if (expression.kind === 'varargs') return 'V';
  if (expression.kind !== 'call') return undefined;
  const { top } = context.out;
  const code = call(context, expression);
  context.out.top = top;
  return code;
}

export function valueList(context: Context, expressions: readonly Expression[]): ValueList {
  const head: Operand[] = [];
  context.out.need(expressions.length);
  for (let i = 0; i < expressions.length; i++) {
    const rest = i === expressions.length - 1 ? results(context, expressions[i]!) : undefined;
    if (rest !== undefined) return { head, rest };
    head.push(kept(context, expressions[i]!));
  }
  return { head, rest: undefined };
}

function codeOf({ code }: Operand): string {
  return code;
}

/** JavaScript for a new array of the values. */
export function arrayOf({ head, rest }: ValueList): string {
  return `[${head.map(codeOf).concat(rest === undefined ? [] : `...listOf(${rest})`)}]`;
}

/** Evaluates all of `expressions` into exactly `count` values: new registers, except where `mayStayStatic`. */
export function adjusted(
  context: Context,
  expressions: readonly Expression[],
  count: number,
  mayStayStatic: (index: number) => boolean,
): Operand[] {
  const values: Operand[] = [];
  const add = (next: Operand) => values.push(next.isStatic && mayStayStatic(values.length) ? next : context.hold(next));
  for (let i = 0; i < expressions.length; i++) {
    const rest = i === expressions.length - 1 && i < count - 1 ? results(context, expressions[i]!) : undefined;
    if (rest !== undefined) return values.concat(spread(context, rest, count - i));
    const next = value(context, expressions[i]!);
    if (i < count) add(next);
    else context.out.emit(`${next.code};`);
  }
  while (values.length < count) add(NIL);
  return values;
}

/** Puts the first `count` of some `Results` in new registers. */
export function spread(context: Context, code: string, count: number): Operand[] {
  const registers = Array.from({ length: count }, () => context.out.push());
  const many = registers.map((register, i) => `${register}=x[${i}];`).join('');
  const one = registers.map((register, i) => `${register}=${i === 0 ? 'x' : 'undefined'};`).join('');
  context.out.emit(`if(isList(x=${code})){${many}}else{${one}}`);
  return registers.map((register) => atom(register));
}

/** Gives the JavaScript for the results. A tail call may give its outcome instead, null included. */
export function call(context: Context, node: Call, isTail = false): string {
  const { out } = context;
  const { top } = out;
  const { method, line } = node;
  let callee = kept(context, node.callee);
  let naming = context.namingOf(node.callee);
  const self = method === undefined ? [] : [callee];
  if (method !== undefined) {
    callee = context.toAtom(index(context, callee, context.unit.constant(method), context.site(line, naming)));
    naming = { kind: 'method', name: method };
  }
  const { head, rest } = valueList(context, node.args);
  const site = context.site(line, naming, undefined, true);
  const code = invocation(context, callee, [...self, ...head], rest, site);
  out.top = top;
  if (callee.callee?.canSuspend === false) {
    out.cost += callee.callee.cost;
    return code;
  }
  context.canRecurse = true;
  // As in Lua, a function stays on the stack while a native one that it called runs.
  if (isTail && callee.value === undefined) return code;
  context.await(code, site);
  return 'x';
}

/** Prepares a call and gives the JavaScript that makes it. */
export function invocation(
  context: Context,
  callee: Operand,
  args: Operand[],
  rest: string | undefined,
  site: number,
): string {
  const { out } = context;
  const { code } = callee;
  if (rest !== undefined && rest !== 'x') out.emit(`x=${rest};`);
  out.emit(callee.callee?.canSuspend === false ? `rt.site=S[${site}];` : `rt.site=S[${site}];rt.room=d;`);
  const fn =
    callee.type === 'function' ? code : `(typeof ${code}==='function'?${code}:callable(${code},rt.site,rt.site.left))`;
  const list = args.map(codeOf).join();
  if (rest === undefined) return `${fn}(${list})`;
  const start = `${fn}(${list}${list && ','}`;
  return `(isList(x)?${start}...spreadable(x,S[${site}])):${start}x))`;
}

/** Lua's compiler keeps four significant bits of the sizes that it gives a new table, rounding up. */
function plannedSize(count: number): number {
  const step = 2 ** Math.max(28 - Math.clz32(count), 0);
  return Math.ceil(count / step) * step;
}

/** Like `arrayOf`, for values that a table will keep. */
function itemsOf(values: ValueList): string {
  return values.rest === undefined ? arrayOf(values) : `counted(rt,${arrayOf(values)})`;
}

function table(context: Context, { fields }: Constructor): Operand {
  if (fields.length === 0) return computed('new LuaTable()', 'table');
  const items = fields.filter((field) => field.key === undefined).map((field) => field.value);
  const last = fields.at(-1)!;
  const isOpen = last.key === undefined && (last.value.kind === 'call' || last.value.kind === 'varargs');
  const itemRoom = plannedSize(items.length - (isOpen ? 1 : 0));
  if (items.length === fields.length && items.length <= ITEMS_PER_BATCH) {
    return computed(`LuaTable.list(${itemsOf(valueList(context, items))},${itemRoom})`, 'table');
  }
  return record(context, fields) ?? mixedTable(context, fields, itemRoom, plannedSize(fields.length - items.length));
}

/** `{a = 1, b = 2}`: a copy of a table that was laid out while compiling, unless a nil value changes the layout. */
function record(context: Context, fields: Constructor['fields']): Operand | undefined {
  const names = fields.map(({ key }) => (key?.kind === 'constant' && typeof key.value === 'string' ? key.value : 0));
  const { unit, out } = context;
  if (out.top + fields.length > MOST_RECORD_REGISTERS || names.includes(0)) return undefined;
  const keys = names.map((name) => unit.constant(name));
  const template = LuaTable.sized(0, plannedSize(keys.length));
  for (const key of keys) template.set(unit.constants[Number(key.code.slice(1))], true);

  const values = fields.map((field) => kept(context, field.value));
  const result = out.push();
  const fill = values.map(({ code }, i) => `${result}.replaceAt(${template.positionOf(names[i]!)},${code});`);
  const copy = `${result}=${unit.constant(template).code}.cloneNodes();${fill.join('')}`;
  const nilChecks = values
    .filter(({ type }) => type === undefined || type === 'nil')
    .map((v) => `${v.code}===undefined`);
  const build = `${result}=buildRecord(${plannedSize(keys.length)},[${keys.map(codeOf)}],[${values.map(codeOf)}]);`;
  out.emit(nilChecks.length === 0 ? copy : `if(${nilChecks.join('||')})${build}else{${copy}}`);
  return computed(result, 'table');
}

function mixedTable(context: Context, fields: Constructor['fields'], itemRoom: number, entryRoom: number): Operand {
  const { out } = context;
  const { code } = context.hold(computed(`LuaTable.sized(${itemRoom},${entryRoom})`));
  const { top } = out;
  let stored = 0;
  let head: Operand[] = [];
  const flush = (rest?: string) => {
    out.emit(`${code}.setItems(${stored},${itemsOf({ head, rest })});`);
    stored += head.length;
    head = [];
    out.top = top;
  };
  for (const field of fields) {
    if (head.length === ITEMS_PER_BATCH) flush();
    if (field.key === undefined) {
      const rest = field === fields.at(-1) ? results(context, field.value) : undefined;
      if (rest === undefined) head.push(kept(context, field.value));
      else flush(rest);
    } else {
      context.scoped(() => {
        const key = operand(context, field.key!);
        const entry = kept(context, field.value);
        out.emit(`setIndex(${code},${key.code},${entry.code},S[${context.site(field.line)}]);`);
      });
    }
  }
  if (head.length > 0) flush();
  return computed(code, 'table');
}
