/**
 * Collects the JavaScript for one Lua function, in two forms.
 *
 * The direct form is what normally runs: labelled blocks and loops over the variables r0, r1 and so on. They are
 * used as a stack, so at any point exactly those below `top` matter. To suspend, code breaks out to a ladder at the end
 * of the function, at the rung for that height, and saves each variable on the way down:
 *
 *   s0:{ s2:{ ... if(x===null){F=rt.save(S[7]);break s2} ... } F[1]=r1;F[0]=r0; } return null
 *
 * The resumable form is the same code as one `switch`, which can be entered at any site. It is made only for a chunk
 * that does get suspended.
 *
 * Other names in the output: `x` is scratch and holds the outcome of a call, `d` is the room left on the stack, `V` is
 * `...`, `S` the sites, `k1` a constant, `u1` an upvalue, `f1` a function and `make1` what makes closures of it.
 */
import { CompileError } from './lexer.ts';

const MAX_REGISTERS = 250;

/** Negative, unlike the number of a site. */
export type Label = number;

export class Writer {
  /** How many registers are in use. */
  top = 0;
  /** A rough count of the operations written so far. */
  cost = 0;
  canSuspend = false;
  /** The last line that a site was made for. */
  line = 0;

  #direct = '';
  #resumable: string | undefined;
  #registerCount = 0;
  #labelCount = 0;
  /** The heights from which the code suspends. */
  readonly #rungs = new Set([0]);

  constructor(wantsResumable: boolean) {
    this.#resumable = wantsResumable ? '' : undefined;
  }

  /** Takes the next register. */
  push(): string {
    this.need(1);
    this.#registerCount = Math.max(this.#registerCount, this.top + 1);
    return `r${this.top++}`;
  }

  /** Refuses code for which Lua would lack this many more registers. */
  need(count: number): void {
    if (this.top + count >= MAX_REGISTERS) throw new CompileError(this.line, 'function or expression too complex');
  }

  emit(code: string): void {
    this.cost++;
    this.#direct += code;
    if (this.#resumable !== undefined) this.#resumable += code;
  }

  /** Starts a block. Jumping to its label goes to its end. */
  open(): Label {
    const label = -++this.#labelCount;
    this.#direct += `b${-label}:{`;
    return label;
  }

  close(label: Label): void {
    this.#direct += '}';
    if (this.#resumable !== undefined) this.#resumable += `case ${label}:`;
  }

  /** Repeats what `body` writes until that jumps to `exit`. */
  loop(body: (exit: Label) => void): void {
    const start = -++this.#labelCount;
    const exit = -++this.#labelCount;
    this.#write(`b${-exit}:for(;;){`, `case ${start}:`);
    body(exit);
    this.#write('}', `at=${start};continue;case ${exit}:`);
  }

  jump(label: Label, condition?: string): void {
    const guard = condition === undefined ? '' : `if(${condition})`;
    this.cost++;
    this.#direct += `${guard}break b${-label};`;
    if (this.#resumable !== undefined) this.#resumable += `${guard}{at=${label};continue}`;
  }

  /** Suspends if `condition` holds. The function resumes just after, with the awaited results in `x`. */
  suspendIf(condition: string, siteId: number): void {
    const code = this.#suspension(condition, siteId, this.top);
    this.#write(code, `${code}case ${siteId}:`);
  }

  /** Like `suspendIf`, but ahead of all that has been written. */
  suspendFirstIf(condition: string, siteId: number, parameterCount: number): void {
    this.#direct = this.#suspension(condition, siteId, parameterCount) + this.#direct;
    if (this.#resumable !== undefined) this.#resumable = `case ${siteId}:${this.#resumable}`;
  }

  /** From the parameter list on. `context` names what else a frame must save: upvalues and `...`. */
  directForm(parameterCount: number, hasVarargs: boolean, context: string[]): string {
    const parameters = this.#registers(0, parameterCount).concat(hasVarargs ? ['...V'] : []);
    const locals = this.#registers(parameterCount, this.#registerCount).concat('x,F,d=rt.room-1');
    // Unlike `+`, `join` copies, so the many pieces are garbage before the next collection would have to move them.
    return [`(${parameters}){var ${locals};`, this.#withLadder(this.#direct, context), '}'].join('');
  }

  /** A `Resumer`. */
  resumableForm(context: string[]): string {
    const parameters = ['at', 'x', ...context, ...this.#registers(0, this.#registerCount)];
    const body = this.#withLadder(`for(;;)switch(at){default:${this.#resumable}}`, context);
    return `function(${parameters}){var F,d=rt.room-1;${body}}`;
  }

  #write(direct: string, resumable: string): void {
    this.#direct += direct;
    if (this.#resumable !== undefined) this.#resumable += resumable;
  }

  #suspension(condition: string, siteId: number, height: number): string {
    this.canSuspend = true;
    this.#rungs.add(height);
    return `if(${condition}){F=rt.save(S[${siteId}]);break s${height}}`;
  }

  #registers(from: number, to: number): string[] {
    const names = [];
    for (let i = from; i < to; i++) names.push(`r${i}`);
    return names;
  }

  #withLadder(body: string, context: string[]): string {
    if (!this.canSuspend) return body;
    let code = body;
    for (let height = Math.max(...this.#rungs); height >= 0; height--) {
      if (this.#rungs.has(height)) code = `s${height}:{${code}}`;
      if (height > 0) code += `F[${context.length + height - 1}]=r${height - 1};`;
    }
    return `${code}${context.map((name, slot) => `F[${slot}]=${name};`).join('')}return null`;
  }
}
