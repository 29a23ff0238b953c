/** A sentinel's settings with their defaults, under the names that users know. Every time is in milliseconds. */

/** Those of SENTINEL CONFIG, in its order, and one that only the file may set. */
export const DEFAULT_SETTINGS = {
  'resolve-hostnames': false,
  'announce-hostnames': false,
  'announce-ip': '',
  'announce-port': 0,
  'sentinel-user': '',
  'sentinel-pass': '',
  'deny-scripts-reconfig': true,
};

/** Those of SENTINEL DEBUG, in its order. */
export const DEFAULT_TIMING = {
  'info-period': 10_000,
  'ping-period': 1000,
  'ask-period': 1000,
  'publish-period': 2000,
  'default-down-after': 30_000,
  'default-failover-timeout': 180_000,
  'tilt-trigger': 2000,
  'tilt-period': 30_000,
  'slave-reconf-timeout': 10_000,
  'min-link-reconnect-period': 15_000,
  'election-timeout': 10_000,
  'script-max-runtime': 60_000,
  'script-retry-delay': 30_000,
};

export type Timing = typeof DEFAULT_TIMING;

/** Those that each master has, which SENTINEL SET changes. */
export function defaultOptions(timing: Timing) {
  return {
    quorum: 1,
    'down-after-milliseconds': timing['default-down-after'],
    'failover-timeout': timing['default-failover-timeout'],
    'parallel-syncs': 1,
    'master-reboot-down-after-period': 0,
    'notification-script': '',
    'client-reconfig-script': '',
    'auth-user': '',
    'auth-pass': '',
  };
}

export type Options = ReturnType<typeof defaultOptions>;
