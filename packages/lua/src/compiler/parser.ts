/** The half of the parser that reads statements. */
import type { MemoryGuard } from '../memory.ts';
import type { Clause, Expression, Program, Statement, Target, Variable } from './ast.ts';
import { constant, ExpressionParser, MAX_NESTING } from './expression-parser.ts';

const BLOCK_ENDS = new Set(['else', 'elseif', 'end', 'until', '<eof>']);
/** The hidden state of a `for` counts against the limit on local variables. */
const FOR_STATE = ['(for state 1)', '(for state 2)', '(for state 3)'];

/** Throws a `CompileError` if `source` is not Lua 5.1. */
export function parse(source: string, memory: MemoryGuard): Program {
  return new Parser(source, memory).program();
}

class Parser extends ExpressionParser {
  #isInLoop = false;

  program(): Program {
    const main = this.scope.current;
    main.body = this.#statements();
    main.endLine = this.lexer.previousLine;
    this.expect('<eof>');
    return { main, globalNames: this.scope.globalNames, tokenCount: this.lexer.tokenCount };
  }

  protected functionStatements(): Statement[] {
    return this.#statementsIn(false);
  }

  #statementsIn(isLoop: boolean): Statement[] {
    const wasInLoop = this.#isInLoop;
    this.#isInLoop = isLoop;
    const body = this.#statements();
    this.#isInLoop = wasInLoop;
    return body;
  }

  #statements(): Statement[] {
    const body: Statement[] = [];
    this.descend();
    while (!BLOCK_ENDS.has(this.lexer.token)) {
      const statement = this.#statement();
      body.push(statement);
      this.take(';');
      if (statement.kind === 'return' || statement.kind === 'break') break;
    }
    this.nesting--;
    return body;
  }

  #block(isLoop = this.#isInLoop): Statement[] {
    const mark = this.scope.mark();
    const body = this.#statementsIn(isLoop);
    this.scope.release(mark);
    return body;
  }

  /** Reads `do ... end`. */
  #loopBody(keyword: string, line: number): Statement[] {
    this.expect('do');
    const body = this.#block(true);
    this.expectClosing('end', keyword, line);
    return body;
  }

  #statement(): Statement {
    const { lexer } = this;
    const { line, token } = lexer;
    if (token === '<name>') return this.#callOrAssignment(line);
    if (token === 'if') return this.#if(line);
    if (this.take('local')) return this.take('function') ? this.#localFunction() : this.#local(line);
    if (this.take('return')) {
      const hasValues = !BLOCK_ENDS.has(lexer.token) && lexer.token !== ';';
      return { kind: 'return', values: hasValues ? this.expressionList() : [], line };
    }
    if (this.take('for')) return this.#for(line);
    if (this.take('while')) {
      return { kind: 'while', condition: this.expression(), body: this.#loopBody('while', line), line };
    }
    if (this.take('repeat')) return this.#repeat(line);
    if (this.take('function')) return this.#functionStatement(line);
    if (this.take('do')) {
      const body = this.#block();
      this.expectClosing('end', 'do', line);
      return { kind: 'do', body, line };
    }
    if (!this.take('break')) return this.#callOrAssignment(line);
    if (!this.#isInLoop) throw lexer.error('no loop to break');
    return { kind: 'break', line };
  }

  #if(line: number): Statement {
    const clauses: Clause[] = [];
    do {
      const clauseLine = this.lexer.line;
      this.lexer.next();
      const condition = this.expression();
      this.expect('then');
      clauses.push({ condition, body: this.#block(), line: clauseLine });
    } while (this.lexer.token === 'elseif');
    const otherwise = this.take('else') ? this.#block() : [];
    this.expectClosing('end', 'if', line);
    return { kind: 'if', clauses, otherwise, line };
  }

  #repeat(line: number): Statement {
    // The condition sees the body's variables.
    const mark = this.scope.mark();
    const body = this.#statementsIn(true);
    this.expectClosing('until', 'repeat', line);
    const condition = this.expression();
    this.scope.release(mark);
    return { kind: 'repeat', condition, body, line: this.lexer.previousLine };
  }

  #for(line: number): Statement {
    const { lexer, scope } = this;
    const mark = scope.mark();
    for (const name of FOR_STATE) scope.activate(scope.declare(name));
    const variable = scope.declare(this.name());
    let statement: Statement;
    if (this.take('=')) {
      const start = this.expression();
      this.expect(',');
      const limit = this.expression();
      const step = this.take(',') ? this.expression() : constant(1);
      scope.activate(variable);
      statement = { kind: 'numericFor', variable, start, limit, step, body: this.#loopBody('for', line), line };
    } else if (lexer.token === ',' || lexer.token === 'in') {
      const variables = this.#moreNames(variable);
      this.expect('in');
      const values = this.expressionList();
      for (const each of variables) scope.activate(each);
      statement = { kind: 'genericFor', variables, values, body: this.#loopBody('for', line), line };
    } else throw lexer.error("'=' or 'in' expected");
    scope.release(mark);
    return statement;
  }

  #moreNames(first: Variable): Variable[] {
    const variables = [first];
    while (this.take(',')) variables.push(this.scope.declare(this.name(), variables.length));
    return variables;
  }

  #local(line: number): Statement {
    const variables = this.#moreNames(this.scope.declare(this.name()));
    const values = this.take('=') ? this.expressionList() : [];
    for (const variable of variables) this.scope.activate(variable);
    return { kind: 'local', variables, values, line };
  }

  #localFunction(): Statement {
    const variable = this.scope.activate(this.scope.declare(this.name()));
    const value = this.functionBody(this.lexer.line, false);
    return { kind: 'localFunction', variable, value, line: value.endLine };
  }

  #functionStatement(line: number): Statement {
    let target = this.scope.resolve(this.name(), line);
    while (this.lexer.token === '.') target = this.field(target);
    const isMethod = this.lexer.token === ':';
    if (isMethod) target = this.field(target);
    const value = this.functionBody(line, isMethod);
    return { kind: 'assign', targets: [this.#target(target)], values: [value], line: value.endLine, endLine: line };
  }

  #callOrAssignment(line: number): Statement {
    const head = this.suffixedExpression();
    if (head.kind === 'call') return head;
    const targets = [this.#target(head)];
    while (this.take(',')) {
      const next = this.suffixedExpression();
      const limit = MAX_NESTING - this.nesting;
      if (targets.length > limit) throw this.scope.limitError(this.scope.current, limit, 'variables in assignment');
      targets.push(this.#target(next));
    }
    this.expect('=');
    return { kind: 'assign', targets, values: this.expressionList(), line, endLine: this.lexer.previousLine };
  }

  #target(expression: Expression): Target {
    if (expression.kind === 'variable') expression.variable.isAssigned = true;
    else if (expression.kind !== 'global' && expression.kind !== 'index') throw this.lexer.error('syntax error');
    return expression;
  }
}
