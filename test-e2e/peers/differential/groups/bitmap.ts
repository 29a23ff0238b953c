import type { Draw } from '../draw.ts';
import { type Hints, oneOf, times } from '../hints.ts';

const bitOffset = (draw: Draw) => String(draw.between(0, 8 * draw.size + 20));
const fieldValue = (draw: Draw) => (draw.chance(0.5) ? draw.integer() : String(draw.between(-300, 300)));
const byte = (draw: Draw) => String.fromCharCode(draw.pick([0, 255, draw.between(0, 255)]));

export default {
  keyPrefix: 'bitmap',
  // Word-at-a-time loops have heads and tails to get wrong.
  largeSizes: [31, 32, 33, 64, 257],
  hugeSizes: [4099, 70_001],
  populate: (key, size, draw) => [['SET', key, times(size, () => byte(draw)).join('')]],
  arguments: {
    bit: oneOf(0, 1),
    encoding: (draw) => draw.pick(['i', 'u']) + draw.pick([1, 5, 8, 16, 31, 32, 33, 53, 54, 63, 64]),
  },
  commands: {
    'setbit getbit': { arguments: { offset: bitOffset, value: oneOf(0, 1) } },
    'bitfield bitfield_ro': {
      arguments: {
        offset: (draw) => (draw.chance(0.3) ? `#${draw.between(0, 4)}` : bitOffset(draw)),
        value: fieldValue,
        increment: fieldValue,
      },
    },
    bitop: { weight: 2 },
    bitfield: { weight: 3 },
  },
} satisfies Hints;
