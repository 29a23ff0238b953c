import type { Action, Level } from './actions.ts';
import type { Channel } from './channel.ts';
import type { Group } from './group.ts';
import type { Link } from './link.ts';
import { Names } from './names.ts';
import { DEFAULT_SETTINGS, DEFAULT_TIMING } from './settings.ts';

export const FAILURE_POINTS = ['crash-after-election', 'crash-after-promotion'] as const;
export type FailurePoint = (typeof FAILURE_POINTS)[number];

/** What all the rules of one sentinel share: its state, the time of the event in hand, and the actions so far. */
export class Context {
  readonly settings = { ...DEFAULT_SETTINGS };
  readonly timing = { ...DEFAULT_TIMING };
  /** By the master's name. */
  readonly groups = new Map<string, Group>();
  readonly names: Names = new Names(this);
  readonly channels = new Map<number, Channel>();
  /** One link to each other sentinel serves all the masters that both watch. */
  readonly peerLinks = new Map<string, Link>();
  readonly simulatedFailures = new Set<FailurePoint>();
  /** The port that this sentinel listens on, and its own password, which the others are taken to share. */
  own = { port: 0, password: '' };
  currentEpoch = 0;
  tiltedSinceMs: number | undefined;
  /** The driver's last save failed, so a restart might forget a vote. Until one succeeds, no vote is told or counted. */
  isSaveFailing = false;
  lastConnection = 0;
  /** The earliest time that a rule has been waiting for, since this was last reset. */
  nextDueMs = Infinity;
  private actions: Action[] = [];
  private isUnsaved = false;

  constructor(
    public id: string,
    public nowMs: number,
  ) {}

  /** Whether that time has come. If not, the rule that asks is run again exactly then, so nothing waits for a tick. */
  isDue(atMs: number): boolean {
    if (atMs <= this.nowMs) return true;
    if (atMs < this.nextDueMs) this.nextDueMs = Math.ceil(atMs);
    return false;
  }

  act(action: Action): void {
    this.actions.push(action);
  }

  log(level: Level, text: string): void {
    this.act({ kind: 'log', level, text });
  }

  persist(): void {
    this.isUnsaved = true;
  }

  failIfAsked(point: FailurePoint): void {
    if (this.simulatedFailures.has(point)) this.act({ kind: 'crash' });
  }

  takeActions(): Action[] {
    const { actions } = this;
    if (this.isUnsaved) actions.unshift({ kind: 'persist' });
    this.isUnsaved = false;
    this.actions = [];
    return actions;
  }
}
