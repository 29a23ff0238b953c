/** Failovers and slot moves. One runs at a time, and goes on when the page is closed. */
import type { Operation, Progress } from '@cinnabar/topology';
import { Refusal } from '../refusal.ts';
import type { Timeline } from './timeline.ts';

export interface JobView {
  readonly title: string;
  readonly startTime: number;
  state: 'running' | 'done' | 'failed' | 'stopped';
  message: string;
  progress?: Extract<Progress, { type: 'progress' }>;
}

export class Jobs {
  latest: JobView | undefined;
  private stopper = new AbortController();
  private ended = Promise.resolve();

  constructor(private readonly timeline: Timeline) {}

  /** `work` gives the words for its outcome. */
  start(title: string, work: (operation: Operation) => Promise<string>): void {
    if (this.latest?.state === 'running') throw new Refusal(`Another operation is running: ${this.latest.title}.`);
    const job: JobView = { title, startTime: Date.now(), state: 'running', message: 'Starting' };
    this.latest = job;
    this.stopper = new AbortController();
    const { signal } = this.stopper;
    const report = (progress: Progress): void => {
      if (progress.type === 'progress') job.progress = progress;
      else job.message = progress.message;
    };
    const end = (state: JobView['state'], message: string): void => {
      Object.assign(job, { state, message });
      this.timeline.add(state === 'done' ? 'good' : 'bad', `${title}: ${message}`);
    };
    this.timeline.add('note', `${title} started from the dashboard`);
    this.ended = work({ report, signal }).then(
      (outcome) => end('done', outcome),
      (error: Error) => (error === signal.reason ? end('stopped', 'Stopped') : end('failed', error.message)),
    );
  }

  /** Resolves once the job has reached a point that leaves the deployment whole. */
  stop(): Promise<void> {
    this.stopper.abort();
    return this.ended;
  }
}
