/** The half of the parser that reads expressions. Each node's line is the one that Lua would name in an error. */
import type { MemoryGuard } from '../memory.ts';
import type { LuaValue } from '../values.ts';
import type { Call, Constructor, Expression, FunctionNode, Statement } from './ast.ts';
import { CompileError, Lexer } from './lexer.ts';
import { Scope } from './scope.ts';

export const MAX_NESTING = 200;
/** Operators, indexes and calls that apply one after another, as in `a + b + c`. Each is a level of the tree. */
const MAX_CHAIN = 1000;
const UNARY_PRIORITY = 8;

type BinaryKind = 'arithmetic' | 'comparison' | 'logical' | 'concat';

/** For each operator, how tightly it binds to its left and to its right. */
const BINARY = new Map<string, readonly [kind: BinaryKind, left: number, right: number]>([
  ['or', ['logical', 1, 1]],
  ['and', ['logical', 2, 2]],
  ...['==', '~=', '<', '<=', '>', '>='].map((operator) => [operator, ['comparison', 3, 3]] as const),
  ['..', ['concat', 5, 4]],
  ['+', ['arithmetic', 6, 6]],
  ['-', ['arithmetic', 6, 6]],
  ...['*', '/', '%'].map((operator) => [operator, ['arithmetic', 7, 7]] as const),
  ['^', ['arithmetic', 10, 9]],
]);

export function constant(value: LuaValue): Expression {
  return { kind: 'constant', value };
}

export abstract class ExpressionParser {
  protected readonly lexer: Lexer;
  protected readonly scope: Scope;
  protected nesting = 0;

  constructor(source: string, memory: MemoryGuard) {
    this.lexer = new Lexer(source, memory);
    this.scope = new Scope(this.lexer);
  }

  protected abstract functionStatements(): Statement[];

  protected take(token: string): boolean {
    if (this.lexer.token !== token) return false;
    this.lexer.next();
    return true;
  }

  protected expect(token: string): void {
    if (!this.take(token)) throw this.lexer.error(`'${token}' expected`);
  }

  protected expectClosing(token: string, opening: string, line: number): void {
    if (line === this.lexer.line) this.expect(token);
    else if (!this.take(token)) throw this.lexer.error(`'${token}' expected (to close '${opening}' at line ${line})`);
  }

  protected name(): string {
    const { text } = this.lexer;
    this.expect('<name>');
    return text;
  }

  protected descend(): void {
    if (++this.nesting > MAX_NESTING) throw this.#tooDeep();
  }

  protected expressionList(): Expression[] {
    const list = [this.expression()];
    while (this.take(',')) list.push(this.expression());
    return list;
  }

  /** Reads on while the operators bind more tightly than `priority`. */
  protected expression(priority = 0): Expression {
    const { lexer } = this;
    this.descend();
    let left = this.#operand();
    for (let length = 0; ; length++) {
      const operator = lexer.token;
      const binary = BINARY.get(operator);
      if (binary === undefined || binary[1] <= priority) break;
      if (length > MAX_CHAIN) throw this.#tooDeep();
      lexer.next();
      const right = this.expression(binary[2]);
      left = { kind: binary[0], operator, left, right, line: lexer.previousLine } as Expression;
    }
    this.nesting--;
    return left;
  }

  /** A name or a parenthesised expression, and the indexes and calls that follow it. */
  protected suffixedExpression(): Expression {
    const { lexer } = this;
    let result = this.#prefix();
    for (let length = 0; length <= MAX_CHAIN; length++) {
      switch (lexer.token) {
        case '.':
          result = this.field(result);
          break;
        case '[':
          result = { kind: 'index', object: result, key: this.#bracketedKey(), line: lexer.previousLine };
          break;
        case ':':
          lexer.next();
          result = this.#call(result, this.name());
          break;
        case '(':
        case '{':
        case '<string>':
          if (result.kind === 'variable') result.variable.calls++;
          result = this.#call(result, undefined);
          break;
        default:
          return result;
      }
    }
    throw this.#tooDeep();
  }

  /** Reads `.name` or `:name`. */
  protected field(object: Expression): Expression & { kind: 'index' } {
    this.lexer.next();
    return { kind: 'index', object, key: constant(this.name()), line: this.lexer.previousLine };
  }

  protected functionBody(line: number, isMethod: boolean): FunctionNode {
    const { lexer, scope } = this;
    const fn = scope.openFunction(line);
    this.expect('(');
    if (isMethod) fn.parameters.push(scope.activate(scope.declare('self')));
    if (lexer.token !== ')') {
      do {
        if (lexer.token === '<name>') fn.parameters.push(scope.activate(scope.declare(this.name())));
        else if (this.take('...')) fn.isVararg = true;
        else throw lexer.error("<name> or '...' expected");
      } while (!fn.isVararg && this.take(','));
    }
    if (fn.isVararg) fn.argTable = scope.activate(scope.declare('arg'));
    this.expect(')');
    fn.body = this.functionStatements();
    fn.endLine = lexer.line;
    this.expectClosing('end', 'function', line);
    scope.closeFunction();
    return fn;
  }

  #tooDeep(): CompileError {
    return new CompileError(this.lexer.line, 'chunk has too many syntax levels');
  }

  #operand(): Expression {
    const { lexer } = this;
    const { token } = lexer;
    switch (token) {
      case '<number>':
        return this.#literal(lexer.number);
      case '<string>':
        return this.#literal(lexer.text);
      case 'nil':
        return this.#literal(undefined);
      case 'true':
      case 'false':
        return this.#literal(token === 'true');
      case '-':
      case '#':
      case 'not': {
        lexer.next();
        const operand = this.expression(UNARY_PRIORITY);
        return { kind: 'unary', operator: token, operand, line: lexer.previousLine };
      }
      case '...':
        if (!this.scope.current.isVararg) throw lexer.error("cannot use '...' outside a vararg function");
        this.scope.current.usesVarargs = true;
        lexer.next();
        return { kind: 'varargs' };
      case '{':
        return this.#tableConstructor();
      case 'function':
        lexer.next();
        return this.functionBody(lexer.line, false);
      default:
        return this.suffixedExpression();
    }
  }

  #literal(value: LuaValue): Expression {
    this.lexer.next();
    return constant(value);
  }

  #prefix(): Expression {
    const { line, token } = this.lexer;
    if (token === '<name>') return this.scope.resolve(this.name(), line);
    if (!this.take('(')) throw this.lexer.error('unexpected symbol');
    const inner = this.expression();
    this.expectClosing(')', '(', line);
    return { kind: 'parentheses', inner };
  }

  #bracketedKey(): Expression {
    this.lexer.next();
    const key = this.expression();
    this.expect(']');
    return key;
  }

  #call(callee: Expression, method: string | undefined): Call {
    const { lexer } = this;
    const { line, token } = lexer;
    let args: Expression[];
    if (token === '<string>') args = [this.#literal(lexer.text)];
    else if (token === '{') args = [this.#tableConstructor()];
    else if (token !== '(') throw lexer.error('function arguments expected');
    else if (line !== lexer.previousLine) throw lexer.error('ambiguous syntax (function call x new statement)');
    else {
      lexer.next();
      args = lexer.token === ')' ? [] : this.expressionList();
      this.expectClosing(')', '(', line);
    }
    return { kind: 'call', callee, method, args, line };
  }

  #tableConstructor(): Constructor {
    const { lexer } = this;
    const { line } = lexer;
    const fields: Constructor['fields'] = [];
    lexer.next();
    while (lexer.token !== '}') {
      let key: Expression | undefined;
      if (lexer.token === '[') key = this.#bracketedKey();
      else if (lexer.token === '<name>' && lexer.isBeforeAssignment()) key = constant(this.name());
      if (key !== undefined) this.expect('=');
      fields.push({ key, value: this.expression(), line: lexer.previousLine });
      if (!this.take(',') && !this.take(';')) break;
    }
    this.expectClosing('}', '{', line);
    return { kind: 'table', fields };
  }
}
