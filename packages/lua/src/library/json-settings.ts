/** JSON is read and written by recursion, so no setting lets it nest deeper than this. */
export const MAX_JSON_DEPTH = 1000;

/** The metatable field that makes `cjson.encode` write a table as an array, even an empty one. */
export const ARRAY_MARK = '__is_cjson_array';

export class JsonSettings {
  /** Whether an array with too many holes is written as an object, where it would be an error. */
  convertsSparse = false;
  sparseRatio = 2;
  sparseSafeLength = 10;
  encodeDepth = MAX_JSON_DEPTH;
  decodeDepth = MAX_JSON_DEPTH;
  precision = 14;
  /** Only reported: there is no buffer to keep. */
  keepsBuffer = true;
  encodesInvalidNumbers: boolean | 'null' = false;
  decodesInvalidNumbers = true;
  marksArrays = false;
}
