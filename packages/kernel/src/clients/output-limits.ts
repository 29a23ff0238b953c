import { ConfigError, formatMemory, parameter, parseInteger, parseMemory } from '@cinnabar/config';

export type ClientKind = 'normal' | 'replica' | 'pubsub' | 'master';

/** A client is dropped once its unsent output passes `hard`, or has been past `soft` for that long. 0 is no limit. */
interface OutputLimit {
  readonly hard: number;
  readonly soft: number;
  readonly softSeconds: number;
}

export type OutputLimits = Readonly<Record<Exclude<ClientKind, 'master'>, OutputLimit>>;

const MEBIBYTE = 2 ** 20;

export function parseClientKind(name: string): ClientKind | undefined {
  const kind = name.toLowerCase();
  return kind === 'slave' ? 'replica' : (['normal', 'replica', 'pubsub', 'master'] as const).find((k) => k === kind);
}

function parseLimits(words: string[], current: OutputLimits): OutputLimits {
  if (words.length % 4 !== 0) throw new ConfigError('Wrong number of arguments in buffer limit configuration.');
  const limits = { ...current };
  for (let i = 0; i < words.length; i += 4) {
    const kind = parseClientKind(words[i]!);
    if (kind === undefined || kind === 'master') {
      throw new ConfigError('Invalid client class specified in buffer limit configuration.');
    }
    const [hard, soft, seconds] = [parseMemory(words[i + 1]!), parseMemory(words[i + 2]!), parseInteger(words[i + 3]!)];
    if (hard === undefined || soft === undefined || seconds === undefined || seconds < 0n) {
      throw new ConfigError('Error in hard, soft or soft_seconds setting in buffer limit configuration.');
    }
    limits[kind] = { hard: Number(hard), soft: Number(soft), softSeconds: Number(seconds) };
  }
  return limits;
}

function limitWords(limits: OutputLimits, formatBytes: (bytes: bigint) => string): string[][] {
  return Object.entries(limits).map(([kind, { hard, soft, softSeconds }]) => [
    kind,
    formatBytes(BigInt(hard)),
    formatBytes(BigInt(soft)),
    String(softSeconds),
  ]);
}

export const clientOutputBufferLimit = parameter.custom<OutputLimits>({
  name: 'client-output-buffer-limit',
  summary: 'For each kind of client, the hard limit on unsent output, the soft one, and the seconds allowed over it.',
  default: {
    // Redis has no limit here, which lets one client that never reads exhaust memory. This fits the longest value.
    normal: { hard: 1024 * MEBIBYTE, soft: 0, softSeconds: 0 },
    replica: { hard: 256 * MEBIBYTE, soft: 64 * MEBIBYTE, softSeconds: 60 },
    pubsub: { hard: 32 * MEBIBYTE, soft: 8 * MEBIBYTE, softSeconds: 60 },
  },
  parse: parseLimits,
  format: (limits) => limitWords(limits, String).flat().join(' ').replace('replica', 'slave'),
  rewrite: (limits) => limitWords(limits, formatMemory),
});
