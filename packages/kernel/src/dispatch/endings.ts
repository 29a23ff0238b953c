/** The three ways in which a handler ends: done (it returns nothing), blocked, or suspended. */
import type { Reply } from '@cinnabar/resp';
import type { ReplyError } from '../errors.ts';
import type { Call } from './call.ts';

export type Ending = Blocked | Suspended | void;

/** A blocked client, as the thing that it waits for sees it. */
export interface Waiter {
  readonly call: Call;
  /** Runs the command again. If it blocks again, it keeps its place and its deadline. */
  retry(): void;
  /** Ends the wait with what `answer` replies or throws. */
  finish(answer: (call: Call) => void): void;
}

export interface Wait {
  /** 0 waits for ever. */
  readonly timeoutMs: number;
  /** Has something call `waiter` later, though not from inside this. Returns a function that withdraws it. */
  enlist(waiter: Waiter): () => void;
  /** Replies when the time is up, and at once where a command may not block, as in MULTI or a script. */
  timeOut(reply: Reply): void;
  /** What `retry` runs in place of the handler, if the arguments would mean something else the second time. */
  retry?(call: Call): Ending;
  /** CLIENT UNBLOCK may not end it. */
  readonly isUninterruptible?: boolean;
}

/** This client waits, having changed and replied nothing, while the server goes on. */
export class Blocked {
  readonly wait: Wait;

  constructor(wait: Wait) {
    this.wait = wait;
  }

  /** Waits for work that cannot fail, then replies. Where a command may not block, it replies without waiting. */
  static until(work: Promise<unknown>, answer: (reply: Reply) => void): Blocked {
    const enlist = (waiter: Waiter): (() => void) => {
      void work.then(() => waiter.finish(({ reply }) => answer(reply)));
      return () => {};
    };
    return new Blocked({ timeoutMs: 0, enlist, timeOut: answer, isUninterruptible: true });
  }
}

/**
 * The command is part-way through and still atomic: the event loop runs, but no other command and no background job
 * does. The handler must ask for its slices again when it resumes, since the request has moved.
 */
export class Suspended {
  /** Must not reject. */
  readonly ready: Promise<unknown>;
  readonly resume: () => Ending;
  /** If set, other clients get this instead of waiting, and their `allow_busy` commands run. */
  readonly busy: ReplyError | undefined;

  constructor(ready: Promise<unknown>, resume: () => Ending, busy?: ReplyError) {
    this.ready = ready;
    this.resume = resume;
    this.busy = busy;
  }

  /** Goes on with the result of `work`. If that rejects, the reason is thrown as if by the handler. */
  static on<Result>(work: Promise<Result>, resume: (result: Result) => Ending): Suspended {
    let next: () => Ending;
    const ready = work.then(
      (result) => (next = () => resume(result)),
      (reason: unknown) =>
        (next = () => {
          throw reason;
        }),
    );
    return new Suspended(ready, () => next());
  }

  /** Lets a command that runs others, such as EXEC, go on with `next` once this one has finished. */
  andThen(next: () => Ending): Suspended {
    const resume = (): Ending => {
      const ending = this.resume();
      return ending instanceof Suspended ? ending.andThen(next) : next();
    };
    return new Suspended(this.ready, resume, this.busy);
  }
}
