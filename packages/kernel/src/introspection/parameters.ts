import { ConfigError, INT32_MAX, type Parameter, parameter, WRONG_ARGUMENT_COUNT } from '@cinnabar/config';

export const latencyPercentiles = parameter.custom<readonly number[]>({
  name: 'latency-tracking-info-percentiles',
  default: [50, 99, 99.9],
  summary: 'The percentiles that INFO latencystats shows.',
  parse(words) {
    if (words.length === 0) throw new ConfigError(WRONG_ARGUMENT_COUNT);
    const percentiles = words.filter((word) => word !== '').map(Number);
    if (percentiles.some(Number.isNaN)) throw new ConfigError('Invalid latency-tracking-info-percentiles parameters');
    if (percentiles.some((percentile) => percentile < 0 || percentile > 100)) {
      throw new ConfigError('latency-tracking-info-percentiles parameters should sit between [0.0,100.0]');
    }
    return percentiles;
  },
  format: (percentiles) => percentiles.join(' '),
});

export const slowlogLogSlowerThan = parameter.integer({
  name: 'slowlog-log-slower-than',
  default: 10000,
  min: -1,
  summary: 'Microseconds from which a command enters the slow log; -1 is never. Under 1000, every call is timed.',
});

export const slowlogMaxLen = parameter.integer({
  name: 'slowlog-max-len',
  default: 128,
  summary: 'How many commands the slow log keeps.',
});

export const slowlogEntryMaxArgc = parameter.integer({
  name: 'slowlog-entry-max-argc',
  default: 32,
  min: 2,
  max: INT32_MAX,
  summary: "How many of a command's arguments the slow log keeps.",
});

export const slowlogEntryMaxStringLen = parameter.integer({
  name: 'slowlog-entry-max-string-len',
  default: 128,
  min: 1,
  summary: 'How many bytes of each argument the slow log keeps.',
});

export const latencyMonitorThreshold = parameter.integer({
  name: 'latency-monitor-threshold',
  default: 0,
  summary: 'Milliseconds from which LATENCY records an event; 0 is never.',
});

export const latencyTracking = parameter.boolean({
  name: 'latency-tracking',
  default: true,
  summary: 'Keeps a latency histogram for each command.',
});

export const introspectionParameters: readonly Parameter<unknown>[] = [
  slowlogLogSlowerThan,
  slowlogMaxLen,
  slowlogEntryMaxArgc,
  slowlogEntryMaxStringLen,
  latencyMonitorThreshold,
  latencyTracking,
  latencyPercentiles,
];
