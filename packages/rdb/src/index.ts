export type { ValueCodec } from './codec.ts';
export { Codecs, rdbCompression } from './codecs.ts';
export { Digest } from './digest.ts';
export { COMMON_VERSION, RdbError, RdbType, typeOfByte } from './format.ts';
export { dumpValue, openPayload, sealPayload } from './payload.ts';
export { RdbReader } from './reader.ts';
export { ValueLoader } from './value-loader.ts';
export { RdbWriter } from './writer.ts';
