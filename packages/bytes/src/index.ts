export { ByteMap } from './byte-map.ts';
export { formatDouble, parseDouble } from './doubles.ts';
export { Glob, matchesGlob } from './glob.ts';
export { hashBytes, hashOf } from './hash.ts';
export * from './integers.ts';
export { formatLongDoubleSum, LONG_DOUBLE_ZERO, type LongDouble, parseLongDouble } from './long-double.ts';
export { formatExponent, formatFixed, formatGeneral } from './printf.ts';
export { quote, splitArguments } from './quoting.ts';
export * from './slice.ts';
