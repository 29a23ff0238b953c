/** Random Lua programs that always end, and that record what they compute and which errors they meet. */
import type { Draw } from '../differential/draw.ts';

/** `show` prints a value with its tables in the order of `pairs`. It hides addresses, and the signs of NaN and zero. */
export const PRELUDE = `local out = {}
local function show(v, depth)
  local kind = type(v)
  if kind == 'number' then return v ~= v and 'nan' or v == 0 and '0' or string.format('%.13g', v) end
  if kind == 'string' then return '"' .. v .. '"' end
  if kind ~= 'table' then return kind == 'boolean' and tostring(v) or kind end
  if depth == 3 then return '{}' end
  local parts = {}
  for key, item in pairs(v) do parts[#parts + 1] = show(key, depth + 1) .. '=' .. show(item, depth + 1) end
  return '{' .. table.concat(parts, ',') .. '}#' .. #v
end
local function log(...)
  local parts = {}
  for i = 1, select('#', ...) do parts[i] = show((select(i, ...)), 0) end
  out[#out + 1] = table.concat(parts, ' ')
end
`;

const NUMBERS = ['1', '2', '3', '4', '5', '7', '10', '17', '0.5', '2.25', '100', '1e15', '0x10', '2147483648'];
const STRINGS = [
  "'a'",
  "'b'",
  "'key'",
  "''",
  "'10'",
  "' 0x1f '",
  "'1e2'",
  "'__proto__'",
  '"x\\0y"',
  ' [[l]] ',
  "'\\255'",
];
const FIELDS = ['x', 'y', 'n', 'name', 'constructor', 'id', 'value', 'next'];
const BINARY = ['+', '-', '*', '==', '~=', '<', '<=', '>', '>=', 'and', 'or', 'and', 'or', '..'];
const EVENTS = ['add', 'sub', 'mul', 'unm', 'concat', 'eq', 'lt', 'le', 'call', 'index', 'newindex'];
const FUNCTIONS = [
  'type',
  'tonumber',
  'select',
  'unpack',
  'next',
  'rawget',
  'rawequal',
  'assert',
  'math.floor',
  'math.max',
];

export class ProgramWriter {
  private values = ['a', 'b', 'c'];
  /** Never assigned, and visible only after their bodies, so nothing recurses. */
  private functions: string[] = [];
  private names = 0;
  private isVararg = false;
  private isInLoop = false;
  private readonly hasMetatables: boolean;

  constructor(private readonly draw: Draw) {
    this.hasMetatables = draw.chance(0.4);
  }

  program(): string {
    const handlers = EVENTS.map(
      (event) => `__${event} = function(p, q) log('${event}', type(p), type(q)) return 1 end`,
    );
    const object = this.hasMetatables
      ? `local mt = {${handlers}} a, c = setmetatable({}, mt), setmetatable({}, mt)`
      : '';
    const parts = this.several(3, 6, () => `log(pcall(function(...)\n${this.body(3, true)}\nend, 1, nil, 'z'))`);
    return `${PRELUDE}local a, b, c, t, u = 1, 2, 3, {}, {1, 2, 3}\n${object}\n${parts.join('\n')}\nlog(a, b, c, t, u) return out`;
  }

  private several<T>(least: number, most: number, make: () => T): T[] {
    return Array.from({ length: this.draw.between(least, most) }, make);
  }

  private oneOf(...makers: (() => string)[]): string {
    return this.draw.pick(makers)();
  }

  private declare(): string {
    const name = `v${this.names++}`;
    this.values = [...this.values, name];
    return name;
  }

  private scoped(write: () => string): string {
    const { values, functions, isVararg, isInLoop } = this;
    const code = write();
    Object.assign(this, { values, functions, isVararg, isInLoop });
    return code;
  }

  private block(depth: number, isLoop = this.isInLoop): string {
    return this.scoped(() => {
      this.isInLoop = isLoop;
      return this.several(1, 4, () => `${this.statement(depth)};`).join('\n');
    });
  }

  private body(depth: number, isVararg: boolean): string {
    return this.scoped(() => {
      this.isVararg = isVararg;
      this.isInLoop = false;
      return `${this.several(1, 5, () => `${this.statement(depth)};`).join('\n')}\nreturn ${this.list(2, 0)}`;
    });
  }

  private closure(depth: number): string {
    return this.scoped(() => {
      const isVararg = this.draw.chance(0.4);
      const parameters = [...this.several(0, 2, () => this.declare()), ...(isVararg ? ['...'] : [])];
      return `(${parameters})\n${this.body(depth, isVararg)}\nend`;
    });
  }

  private list(depth: number, least = 1): string {
    return this.several(least, 3, () => this.expression(depth)).join(', ');
  }

  /** Only numbers and strings are keys, since the order of others depends on their addresses. */
  private key(): string {
    const { draw } = this;
    return this.oneOf(
      () => `${draw.between(0, 9)}`,
      () => `${draw.between(1, 40)}`,
      () => draw.pick(NUMBERS),
      () => draw.pick(STRINGS),
    );
  }

  private place(): string {
    const table = this.draw.pick(['t', 'u', 't', 'u', 't', 'u', this.draw.pick(this.values)]);
    return this.oneOf(
      () => this.draw.pick(this.values),
      () => `${table}.${this.draw.pick(FIELDS)}`,
      () => `${table}[${this.key()}]`,
      () => `${table}[#${table} + ${this.draw.between(0, 2)}]`,
    );
  }

  private statement(depth: number): string {
    const { draw } = this;
    const simple = [
      () => `log(${this.list(2)})`,
      () => `${this.several(1, 3, () => this.place())} = ${this.list(2)}`,
      () => `${this.place()} = ${this.expression(1)}`,
      () => `table.insert(${draw.pick(['t', 'u'])}, ${draw.pick(['', '1, ', '3, '])}(${this.expression(1)}))`,
      () => `log(table.remove(${draw.pick(['t', 'u', 'u, 1'])}))`,
      () => {
        const values = this.list(2);
        return `local ${this.several(1, 3, () => this.declare())} = ${values}`;
      },
    ];
    if (depth === 0 || draw.chance(0.5)) return this.oneOf(...simple);
    const inner = depth - 1;
    const loop = (head: () => string) => () => this.scoped(() => `${head()} do\n${this.block(inner, true)}\nend`);
    return this.oneOf(
      () =>
        `if ${this.expression(2)} then\n${this.block(inner)}\nelseif ${this.expression(1)} then\nelse\n${this.block(inner)}\nend`,
      () => `if ${this.expression(1)} then ${this.isInLoop ? 'break' : `return ${this.list(1, 0)}`} end`,
      loop(() => `for ${this.declare()} = ${draw.pick(['1, 3', '3, 1, -1', "'1', 2, 0.5", '1, 0', '1, {}'])}`),
      loop(
        () =>
          `for ${this.declare()}, ${this.declare()} in ${draw.pick(['pairs{4, x = 1, y = 2}', 'ipairs{5, 6, nil, 7}', 'next, {8, z = 9}'])}`,
      ),
      () => `do local n = 0 repeat local m = n + 1 n = m\n${this.block(inner, true)}\nuntil m >= 2 end`,
      () => `do local n = 0 while n < 2 do n = n + 1\n${this.block(inner, true)}\nend end`,
      () => `log(pcall(function${this.closure(inner)}, ${this.list(1)}))`,
      () => `log(pcall(error, ${this.key()}, ${draw.between(0, 2)}))`,
      () => this.coroutine(inner),
      () => {
        const code = this.closure(inner);
        const name = `f${this.names++}`;
        this.functions = [...this.functions, name];
        return `local function ${name}${code}; log(${name}(${this.list(1, 0)}))`;
      },
    );
  }

  private coroutine(depth: number): string {
    const body = this.scoped(() => {
      this.isVararg = false;
      this.isInLoop = false;
      const before = this.statement(depth);
      return `${before};\nfor i = 1, 2 do log(${this.expression(1)}, coroutine.yield(${this.list(1, 0)})) end\n${this.statement(depth)}`;
    });
    return `do local co = coroutine.create(function()\n${body}\nend) for i = 1, 4 do log(coroutine.resume(co, i)) end end`;
  }

  private expression(depth: number): string {
    const { draw } = this;
    if (depth === 0 || draw.chance(0.3)) {
      return this.oneOf(
        () => draw.pick(NUMBERS),
        () => draw.pick(NUMBERS),
        () => draw.pick(this.values),
        () => draw.pick(this.values),
        () => draw.pick([...STRINGS, 'nil', 'true', 'false', '#t', '#u']),
        () => (this.isVararg ? '...' : '6'),
      );
    }
    const inner = () => this.expression(depth - 1);
    const field = () =>
      this.oneOf(
        inner,
        inner,
        () => `${draw.pick(FIELDS)} = ${inner()}`,
        () => `[${this.key()}] = ${inner()}`,
      );
    return this.oneOf(
      () => `${inner()} ${draw.pick(BINARY)} ${inner()}`,
      () => `(${inner()} ${draw.pick(BINARY)} ${inner()})`,
      () => `(${inner()}) ${draw.pick(['/ 4', '% 3', '% -2.5', '^ 2'])}`,
      () => `${draw.pick(['not ', 'not ', '1 - -', '#'])}${draw.pick(this.values)}`,
      () => `{${this.several(0, 6, field)}}`,
      () => `{${this.several(1, 5, () => `${draw.pick(FIELDS)} = ${inner()}`)}}`,
      () => this.place(),
      () => `${draw.pick(FUNCTIONS)}(${this.list(depth - 1, 0)})`,
      () =>
        `${draw.pick([...this.functions, ...this.functions, 'log', this.hasMetatables ? 'a' : 'log'])}(${this.list(depth - 1, 0)})`,
      () => `(${inner()}):${draw.pick(['len()', 'upper()', 'sub(2)', 'rep(2)', 'rep()'])}`,
    );
  }
}
