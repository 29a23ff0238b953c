/**
 * Reads the `syntax` of a declaration into the argument tree that COMMAND DOCS gives to clients.
 *
 *   key value [NX | XX] [EX seconds:integer | KEEPTTL] (field value)...
 *
 * An upper-case word is a token, as is a quoted one such as "*". A lower-case word is a value: a key if it is named
 * `key`, otherwise a string, unless a type follows a colon. A token directly before a value or a group, at the start
 * of a sequence, introduces it. `[ ]` is optional, `( )` groups, `|` separates choices, and `...` repeats what it
 * follows: `[GET pattern]...` repeats the token too, `[ID id...]` does not.
 */

type ValueType = 'key' | 'string' | 'integer' | 'double' | 'pattern' | 'unix-time';

export interface ArgumentNode {
  name: string;
  type: ValueType | 'pure-token' | 'oneof' | 'block';
  token?: string;
  isOptional?: boolean;
  isMultiple?: boolean;
  repeatsToken?: boolean;
  children?: ArgumentNode[];
}

const LEXEME = /\.\.\.|[[\]()|]|"[^"]*"|[\w:-]+/g;
const CLOSERS = new Set([']', ')', '|', undefined]);

export function parseSyntax(syntax: string): ArgumentNode[] {
  return parseSequence(syntax.match(LEXEME) ?? []);
}

function parseSequence(lexemes: string[]): ArgumentNode[] {
  const nodes: ArgumentNode[] = [];
  while (!CLOSERS.has(lexemes[0])) {
    const node = parseItem(lexemes);
    if (lexemes[0] === '...') {
      lexemes.shift();
      node.isMultiple = true;
      node.repeatsToken = node.token !== undefined;
    }
    nodes.push(node);
  }
  return nodes;
}

function parseItem(lexemes: string[]): ArgumentNode {
  const lexeme = lexemes.shift()!;
  if (lexeme === '[') return { ...parseChoices(lexemes), isOptional: true };
  if (lexeme === '(') return parseChoices(lexemes);
  if (!/^[a-z]/.test(lexeme)) {
    const token = lexeme.replaceAll('"', '');
    return { name: token.toLowerCase(), type: 'pure-token', token };
  }
  const [name, type] = lexeme.split(':') as [string, ValueType | undefined];
  return { name, type: type ?? (name === 'key' ? 'key' : 'string') };
}

function parseChoices(lexemes: string[]): ArgumentNode {
  const choices: ArgumentNode[] = [];
  do choices.push(join(parseSequence(lexemes)));
  while (lexemes.shift() === '|');
  return choices.length === 1 ? choices[0]! : compound('oneof', choices);
}

function join(nodes: ArgumentNode[]): ArgumentNode {
  const [first, ...rest] = nodes as [ArgumentNode, ...ArgumentNode[]];
  if (rest.length === 0) return first;
  const isIntroduced = first.type === 'pure-token' && !first.isOptional && !rest[0]!.token && !rest[0]!.isOptional;
  if (!isIntroduced) return compound('block', nodes);
  return { ...(rest.length === 1 ? rest[0]! : compound('block', rest)), token: first.token! };
}

function compound(type: 'oneof' | 'block', children: ArgumentNode[]): ArgumentNode {
  return { name: children.map((child) => child.name).join(type === 'oneof' ? '-or-' : '-'), type, children };
}

/** `syntax` as people write it in a manual. */
export function formatSyntax(syntax: string): string {
  return syntax.replace(/:[a-z-]+|"/g, '').replaceAll('...', ' ...');
}
