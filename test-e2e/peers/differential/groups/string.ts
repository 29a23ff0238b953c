import { type Hints, hasToken, times } from '../hints.ts';
import { expiryArguments, takesDurationAfterKey, takesExpiryOptions } from '../time.ts';

export default {
  keyPrefix: 'string',
  // A string lives in its key's entry, in a cell or in pages of its own, by its length.
  largeSizes: [3, 3, 40, 100, 400],
  hugeSizes: [1000, 2000],
  populate: (key, size, draw) => [['SET', key, times(size > 20 ? size : 1, () => draw.element()).join('')]],
  contents: { string: (key) => [['GET', key]] },
  arguments: expiryArguments,
  commands: {
    'set getex msetex increx': takesExpiryOptions,
    'setex psetex': takesDurationAfterKey,
    // Redis's message also lists the digest conditions, which we do not have.
    delex: { sameError: /^ERR Invalid condition/ },
    set: {
      weight: 4,
      // Given both kinds of condition, the two servers check them in a different order.
      skip: (words) =>
        takesExpiryOptions.skip!(words) || (hasToken(words, 'IFEQ', 'IFNE') && hasToken(words, 'NX', 'XX')),
    },
  },
} satisfies Hints;
