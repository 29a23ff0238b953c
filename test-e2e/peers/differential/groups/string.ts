import type { Hints } from '../hints.ts';
import { expiryArguments, takesDurationAfterKey, takesExpiryOptions } from '../time.ts';

export default {
  keyPrefix: 'string',
  populate: (key, _size, draw) => [['SET', key, draw.element()]],
  contents: { string: (key) => [['GET', key]] },
  arguments: expiryArguments,
  commands: {
    'set getex msetex increx': takesExpiryOptions,
    'setex psetex': takesDurationAfterKey,
    // Redis's message also lists the digest conditions, which we do not have.
    delex: { sameError: /^ERR Invalid condition/ },
    set: { weight: 4 },
  },
} satisfies Hints;
