import { type Hints, hasToken, times } from '../hints.ts';
import { sampleOf, scans, sorted, unordered } from '../normalise.ts';
import { expiryArguments, givesDeadline, givesTimeLeft, takesDurationAfterKey, takesExpiryOptions } from '../time.ts';

const COMMON_FIELDS = ['0', '1', '2', '3', '4', '5', 'm1', 'm2', 'm4', 'm5'];

export default {
  keyPrefix: 'hash',
  smallLimits: { 'hash-max-listpack-entries': 4, 'hash-max-listpack-value': 8 },
  largeSizes: [127, 510, 512, 513],
  hugeSizes: [3000],
  populate: (key, size, draw) => [['HSET', key, ...times(size, (i) => [draw.nthElement(i), draw.nthElement(i + 1)])]],
  contents: {
    hash: (key) => [
      ['HGETALL', key],
      ['HPEXPIRETIME', key, 'FIELDS', String(COMMON_FIELDS.length), ...COMMON_FIELDS],
    ],
  },
  arguments: expiryArguments,
  commands: {
    hset: { weight: 3 },
    'hkeys hvals': unordered,
    hgetall: { normalise: (reply) => sorted(reply, 2) },
    hscan: scans(2, (words) => (hasToken(words, 'NOVALUES') ? 1 : 2)),
    hrandfield: sampleOf((key) => ['HGETALL', key], { hasValues: true }),
    'hgetex hsetex': takesExpiryOptions,
    'hexpire hpexpire': takesDurationAfterKey,
    // We quote only the start of a long argument.
    'hexpire hpexpire hexpireat hpexpireat hgetex hsetex': { sameError: /^ERR unknown argument: .{128}/ },
    httl: givesTimeLeft(1),
    hpttl: givesTimeLeft(1000),
    hexpiretime: givesDeadline(1),
    hpexpiretime: givesDeadline(1000),
  },
} satisfies Hints;
