import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Cluster, Connections, type ConnectOptions, readCluster, TopologyError } from '@cinnabar/topology';
import { type Command, CommanderError } from 'commander';
import { entryAddress } from './arguments.ts';
import { Terminal } from './terminal.ts';

const INTERRUPTED = 130;

/** One run of one command. */
export class Session {
  readonly terminal = new Terminal();
  connections = new Connections();
  /** Set by a command that ran to its end and found something wrong. */
  hasFailed = false;
  private readonly interruption = new AbortController();
  private readonly interrupt = (): void => {
    if (this.interruption.signal.aborted) process.exit(INTERRUPTED);
    this.interruption.abort();
  };

  constructor(readonly program: Command) {
    program.exitOverride().showHelpAfterError('Add --help to see the usage.');
    program.configureHelp({ subcommandTerm: (command) => command.name() });
    program.option('-y, --yes', 'answer yes to every question');
  }

  connectWith(options: ConnectOptions): void {
    this.connections = new Connections(options);
  }

  /** From this call on, the first Ctrl-C asks the operation to stop at a clean point, and only a second one exits. */
  begin() {
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.off(name, this.interrupt).on(name, this.interrupt);
    return { report: this.terminal.report, signal: this.interruption.signal };
  }

  readCluster(host: string, port?: string): Promise<Cluster> {
    return readCluster(this.connections, entryAddress(host, port));
  }

  async ask(question: string, flag: string): Promise<string> {
    const answer = await this.terminal.ask(question);
    if (answer === undefined) throw new TopologyError(`Nothing was changed: answer the question, or give ${flag}`);
    return answer.trim();
  }

  async confirm(question: string): Promise<void> {
    if (this.program.opts().yes || process.env.REDISCLI_CLUSTER_YES === '1') return;
    const answer = await this.ask(`${question} (type 'yes' to accept): `, '--yes');
    if (answer.toLowerCase() !== 'yes') throw new TopologyError('Nothing was changed');
  }

  /** Gives the exit code. */
  async run(words: readonly string[]): Promise<number> {
    let outputError: Error | undefined;
    // A change that has begun is carried through without its output. A reader that has gone, as with `| head`, is no fault.
    process.stdout.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'EPIPE') outputError = error;
    });
    const code = await this.runCommand(words);
    // A stream reports a failed write only after the code that wrote has run.
    await nextTurn();
    if (outputError === undefined) return code;
    this.terminal.fail(`Cannot write to standard output: ${outputError.message}`);
    return code || 1;
  }

  private async runCommand(words: readonly string[]): Promise<number> {
    try {
      await this.program.parseAsync(words, { from: 'user' });
      return this.hasFailed ? 1 : 0;
    } catch (error) {
      if (error instanceof CommanderError) return error.exitCode;
      const { aborted } = this.interruption.signal;
      if (!aborted && !(error instanceof TopologyError) && !(error instanceof Error && 'code' in error)) throw error;
      this.terminal.fail(aborted ? 'Interrupted' : (error as Error).message);
      return aborted ? INTERRUPTED : 1;
    } finally {
      this.connections.close();
      this.terminal.close();
    }
  }
}
