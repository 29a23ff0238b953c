// Two rewrites that keep the meaning of the code, and let V8 optimise it further.
import { parseSync, Visitor } from 'rolldown/utils';

/** V8 treats a `const` class as a constant in optimised code, and a `var` one as something to load and check. */
const constantClasses = {
  name: 'constant-classes',
  renderChunk: (code) => code.replace(/^var (?=[\w$]+ = class\b)/gm, 'const '),
};

/**
 * A field that is declared without a value starts as undefined, so V8 never learns its type and checks it on every
 * read. If the type excludes undefined, TypeScript has made sure that the constructor sets it: the declaration can go.
 */
const typedFields = {
  name: 'typed-fields',
  transform: {
    filter: { id: /\.ts$/, code: /\bclass\b/ },
    handler(code, id) {
      let result = code;
      const PropertyDefinition = ({ key, value, optional, definite, start, end }) => {
        if (value || optional || definite || key.type !== 'Identifier') return;
        if (/\bundefined\b/.test(code.slice(start, end))) return;
        result = result.slice(0, start) + ' '.repeat(end - start) + result.slice(end);
      };
      new Visitor({ PropertyDefinition }).visit(parseSync(id, code).program);
      return result;
    },
  },
};

export const v8Plugins = [constantClasses, typedFields];
