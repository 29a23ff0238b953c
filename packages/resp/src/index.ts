export { parseInfo } from './info-text.ts';
export type { Aggregate, Protocol, Reply } from './reply.ts';
export {
  type ParsedReply,
  type PlainReply,
  ReplyParser,
  type ScalarReply,
  ServerError,
  toPlainReply,
} from './reply-parser.ts';
export { MOST_BATCHED_REQUESTS, RequestParser, RequestSource, Span } from './request-parser.ts';
export { type ReplyValue, Status, writeValue } from './write-value.ts';
export { RespWriter, type Word } from './writer.ts';
