/** Replies in each of redis-cli's formats. Bytes go straight to the output, as a reply may be too long for a string. */
import { quote } from '@cinnabar/bytes';
import type { ParsedReply, ScalarReply } from '@cinnabar/resp';
import { itemsOf, type Style, textOf } from './format.ts';
import { Escapes, type Output } from './output.ts';

type Aggregate = Extract<ParsedReply, { items: unknown }>;

const EMPTY = { array: 'array', set: 'set', push: 'push', map: 'hash', attribute: 'hash' };
const NUMBER_MARKS = { array: ') ', set: '~ ', push: ') ', map: '# ', attribute: '# ' };
const LABELS = { error: '(error) ', integer: '(integer) ', double: '(double) ', 'big-number': '(big number) ' };

const asWord = (text: string): string => quote(text).slice(1, -1);
const asJson = (text: string): string => JSON.stringify(text).slice(1, -1);

function withoutAttribute(reply: ParsedReply): ParsedReply {
  return reply.type === 'attribute' ? withoutAttribute(reply.items.at(-1)!) : reply;
}

function truthOf(reply: ScalarReply): string {
  return String(reply.text() === 't');
}

function takesSeveralLines(reply: ParsedReply): boolean {
  const items = itemsOf(reply);
  return items.length > (reply.type === 'map' ? 2 : 1) || (items.length > 0 && takesSeveralLines(items.at(-1)!));
}

function isString({ type }: ParsedReply): boolean {
  return type === 'bulk' || type === 'status' || type === 'verbatim';
}

export class Printer {
  private readonly output: Output;
  private readonly wordEscapes = new Escapes(asWord);
  private readonly jsonEscapes = new Escapes(asJson);
  /** A JSON string that holds the word as redis-cli would quote it. Redis's own is not JSON if the word has a quote. */
  private readonly quotedJsonEscapes = new Escapes((text) => asJson(asWord(text)));

  constructor(output: Output) {
    this.output = output;
  }

  reply(reply: ParsedReply, { format, itemDelimiter, replyDelimiter }: Style): void {
    if (format === 'raw') this.raw(reply, itemDelimiter);
    else if (format === 'standard') this.standard(reply, '\n');
    else if (format === 'csv') this.csv(reply);
    else this.json(reply, format === 'json' ? this.jsonEscapes : this.quotedJsonEscapes);
    this.output.write(format === 'raw' ? replyDelimiter : '\n');
  }

  push(push: ParsedReply, style: Style): void {
    const [kind, keys] = itemsOf(push);
    if (style.format !== 'standard' || textOf(kind) !== 'invalidate' || keys?.type !== 'array') this.reply(push, style);
    else this.output.line(`-> invalidate: ${keys.items.map((key) => `'${textOf(key)}'`).join(', ')}`);
  }

  raw(given: ParsedReply, delimiter: string): void {
    const { output } = this;
    const reply = withoutAttribute(given);
    if (reply.type === 'null') return;
    if (reply.type === 'boolean') return output.write(`(${truthOf(reply)})`);
    if (!('items' in reply)) {
      this.bare(reply);
      if (reply.type === 'error') output.write('\n');
      return;
    }
    const { type, items } = reply;
    for (let i = 0; i < items.length; i++) {
      if (i > 0) output.write(type === 'map' && i % 2 === 1 ? ' ' : delimiter);
      this.raw(items[i]!, delimiter);
    }
  }

  csv(given: ParsedReply): void {
    const reply = withoutAttribute(given);
    if (reply.type === 'null') return this.output.write('NULL');
    if (!('items' in reply)) return this.field(reply, 'ERROR,', this.wordEscapes);
    const { items } = reply;
    for (let i = 0; i < items.length; i++) {
      if (i > 0) this.output.write(',');
      this.csv(items[i]!);
    }
  }

  /** `newLine` is a line break and the indent. */
  private standard(given: ParsedReply, newLine: string): void {
    const { output } = this;
    const reply = withoutAttribute(given);
    if (reply.type === 'null') output.write('(nil)');
    else if ('items' in reply) this.numbered(reply, newLine);
    else if (reply.type === 'bulk') this.quoted(reply, this.wordEscapes);
    else if (reply.type === 'boolean') output.write(`(${truthOf(reply)})`);
    else {
      if (reply.type !== 'status' && reply.type !== 'verbatim') output.write(LABELS[reply.type]);
      this.bare(reply);
    }
  }

  private numbered({ type, items }: Aggregate, newLine: string): void {
    const { output } = this;
    if (items.length === 0) return output.write(`(empty ${EMPTY[type]})`);
    const step = type === 'map' ? 2 : 1;
    const width = String(items.length / step).length;
    const inner = newLine + ' '.repeat(width + 2);
    const mark = NUMBER_MARKS[type];
    for (let i = 0, row = 1; i < items.length; i += step, row++) {
      if (i > 0) output.write(newLine);
      output.writeCount(row, width);
      output.write(mark);
      this.standard(items[i]!, inner);
      if (step === 1) continue;
      output.write(takesSeveralLines(items[i + 1]!) ? ` => ${inner}` : ' => ');
      this.standard(items[i + 1]!, inner);
    }
  }

  private json(given: ParsedReply, escapes: Escapes): void {
    const { output } = this;
    const reply = withoutAttribute(given);
    if (reply.type === 'null') return output.write('null');
    if (!('items' in reply)) return this.field(reply, 'error:', escapes);
    const { items } = reply;
    const isMap = reply.type === 'map';
    output.write(isMap ? '{' : '[');
    for (let i = 0; i < items.length; i++) {
      const isName = isMap && i % 2 === 0;
      const needsQuotes = isName && !isString(withoutAttribute(items[i]!));
      if (i > 0) output.write(isMap && !isName ? ':' : ',');
      if (needsQuotes) output.write('"');
      this.json(items[i]!, escapes);
      if (needsQuotes) output.write('"');
    }
    output.write(isMap ? '}' : ']');
  }

  /** A value of CSV or JSON, which both leave numbers and truth values unquoted. */
  private field(reply: ScalarReply, errorMark: string, escapes: Escapes): void {
    if (reply.type === 'boolean') return this.output.write(truthOf(reply));
    if (reply.type === 'error') this.output.write(errorMark);
    if (reply.type === 'error' || isString(reply)) this.quoted(reply, escapes);
    else this.bare(reply);
  }

  private bare({ input, start, end }: ScalarReply): void {
    this.output.writeBytes(input, start, end);
  }

  private quoted({ input, start, end }: ScalarReply, escapes: Escapes): void {
    this.output.write('"');
    this.output.writeEscaped(input, start, end, escapes);
    this.output.write('"');
  }
}
