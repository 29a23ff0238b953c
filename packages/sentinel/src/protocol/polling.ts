/** Asking servers for INFO, and learning from it. */
import type { Group } from './group.ts';
import type { Server } from './instances.ts';
import { parseReport, type Report } from './report.ts';

const BRISK_MS = 100;
const WATCHFUL_MS = 1000;
/** How long after connecting to a master its replicas may still be arriving, or finding out that it has lost data. */
const SETTLING_MS = 3000;

function periodMs(group: Group, server: Server): number {
  const { master, failover, context } = group;
  const { isOpen, dialledMs } = master.link.commands;
  const { report } = server;
  const progress = failover?.progress.get(server);
  const isMoving = progress === 'reconf_sent' || progress === 'reconf_inprog';
  // A partial sync takes milliseconds and a full one may take minutes.
  if (isMoving) return Math.min(Math.max((context.nowMs - server.orderedMs) / 2, 5), WATCHFUL_MS);
  const isSettling = isOpen && context.nowMs - dialledMs < SETTLING_MS;
  if (isSettling && (server === master || !report?.isLinkUp)) return BRISK_MS;
  // With acknowledged writes, every replica must be known before the master fails.
  if (server === master) return report?.replicasToAck || !report?.isMaster ? WATCHFUL_MS : Infinity;
  const isCalm = failover === undefined && !master.isDown && !isSettling && report?.isLinkUp;
  return isCalm ? Infinity : WATCHFUL_MS;
}

export function poll(group: Group, server: Server): void {
  const { context } = group;
  const { asked, link } = server;
  if (asked === undefined || asked.connection !== link.commands.connection) return ask(group, server);
  if (asked !== server.answered) return;
  const waitMs = Math.min(periodMs(group, server), context.timing['info-period']);
  if (context.isDue(asked.askedMs + waitMs)) ask(group, server);
}

/** The server's current report, if that was asked for no earlier than `sinceMs`. Otherwise one is on its way. */
export function reportSince(group: Group, server: Server, sinceMs: number): Report | undefined {
  const { asked, answered } = server;
  if (answered !== undefined && answered.askedMs >= sinceMs) return server.currentReport;
  if (asked === answered) ask(group, server);
  return undefined;
}

function ask(group: Group, server: Server): void {
  const { context } = group;
  const { link } = server;
  if (!link.hasRoom) return;
  const question = { connection: link.commands.connection, askedMs: context.nowMs };
  server.asked = question;
  link.send(['INFO'], (reply) => {
    if (server.asked !== question) return;
    const report = typeof reply === 'string' ? parseReport(reply, server.report) : undefined;
    // An error is an answer too, which leaves no current report and is not asked for again at once.
    server.answered = question;
    server.isReportValid = report !== undefined;
    if (report !== undefined) absorb(group, server, report);
  });
}

function absorb(group: Group, server: Server, report: Report): void {
  const { context } = group;
  const { report: earlier } = server;
  const isMaster = server === group.master;
  server.report = report;
  server.reportedMs = context.nowMs;
  if (earlier !== undefined && earlier.runId !== report.runId) {
    group.announce('notice', '+reboot', server);
    if (isMaster && server.link.lastAnswer !== 'PONG') server.rebootedMs = context.nowMs;
  }
  if (report.isMaster !== (earlier?.isMaster ?? isMaster)) {
    const detail = `new reported role is ${report.isMaster ? 'master' : 'slave'}`;
    group.announce('verbose', report.isMaster === isMaster ? '+role-change' : '-role-change', server, detail);
    server.roleSinceMs = context.nowMs;
  }
  const hasMoved = earlier?.master?.host !== report.master?.host || earlier?.master?.port !== report.master?.port;
  if (hasMoved || earlier?.runId !== report.runId) server.steadySinceMs = context.nowMs;
  group.raiseEpoch(report.latestEpoch);

  for (const address of isMaster ? report.replicas : []) {
    if (group.findServer(address) !== undefined || !context.names.admits(address)) continue;
    group.announce('notice', '+slave', group.addReplica(address));
    context.persist();
  }
}
