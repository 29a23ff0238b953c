/** The processes that a sentinel watches on behalf of one master. */
import type { Link } from './link.ts';
import type { Address } from './names.ts';
import type { Report } from './report.ts';

export abstract class Instance {
  /** Since when this sentinel, by itself, takes it to be down. */
  downSinceMs: number | undefined;
  /** The connection on which it was last sent a hello, and when. */
  greeted: { readonly connection: number | undefined; readonly ms: number } | undefined;

  constructor(readonly link: Link) {}

  get address(): Address {
    return this.link.address;
  }

  get isDown(): boolean {
    return this.downSinceMs !== undefined;
  }

  get isResponsive(): boolean {
    return this.link.commands.isOpen && !this.isDown;
  }
}

/** A request, which counts only for as long as its connection lasts. */
export interface Question {
  readonly connection: number | undefined;
  readonly askedMs: number;
}

/** The master or a replica. */
export class Server extends Instance {
  /** The last that it gave, however old. */
  report: Report | undefined;
  reportedMs = 0;
  /** The last INFO that it was sent, and the last that it answered. Sending an order voids both. */
  asked: Question | undefined;
  answered: Question | undefined;
  /** That answer was the report, and not an error. */
  isReportValid = false;
  orderedMs = 0;
  roleSinceMs: number;
  /** Since when it has been seen running, with the same role and master. */
  steadySinceMs: number;
  /** When it was seen to have restarted, until it has loaded its data. */
  rebootedMs: number | undefined;
  wasSentScriptKill = false;

  constructor(link: Link, nowMs: number) {
    super(link);
    this.roleSinceMs = this.steadySinceMs = nowMs;
  }

  /** Its report, if no sentinel has reconfigured it since: see orders.ts. */
  get currentReport(): Report | undefined {
    const { answered, link } = this;
    return this.isReportValid && answered && answered.connection === link.commands.connection ? this.report : undefined;
  }
}

export interface Vote {
  /** Forgotten in a restart, which keeps only the epoch. */
  readonly leader: string | undefined;
  readonly epoch: number;
}

/** Another sentinel. */
export class Peer extends Instance {
  heardMs: number;
  /** The last question about the master's health, and the epoch in which it asked for a vote, or 0. */
  asked: (Question & { readonly epoch: number; isAnswered: boolean }) | undefined;
  /** When it last answered that the master is down, unless it has said otherwise since. */
  saidDownMs: number | undefined;
  vote: Vote = { leader: undefined, epoch: 0 };
  /** The last epoch in which it answered a request for its vote. */
  canvassedEpoch = 0;
  /** When it was last asked who the master is, and when it was asked if it then agreed with this sentinel. */
  polledMs = 0;
  agreedMs = 0;

  constructor(
    readonly id: string,
    link: Link,
    nowMs: number,
  ) {
    super(link);
    this.heardMs = nowMs;
  }
}
