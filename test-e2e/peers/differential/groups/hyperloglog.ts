import { type Hints, oneOf, times } from '../hints.ts';

export default {
  keyPrefix: 'hll',
  smallLimits: { 'hll-sparse-max-bytes': 40 },
  largeSizes: [200, 1600, 2000],
  hugeSizes: [20_000],
  populate: (key, size, draw) => [['PFADD', key, ...times(size, () => String(draw.between(0, 1e6)))]],
  commands: {
    pfadd: { weight: 3 },
    pfdebug: { weight: 0.3, arguments: { subcommand: oneOf('ENCODING', 'ENCODING', 'DECODE', 'TODENSE') } },
    // It takes seconds, and no arguments.
    pfselftest: { weight: 0 },
  },
} satisfies Hints;
