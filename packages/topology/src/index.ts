/**
 * Manages deployments of any server that speaks Redis's protocols. It prints nothing: long operations take a `report`
 * callback and a `signal`, and fail with a TopologyError whose message is for the user.
 *
 *     const connections = new Connections({ password, timeoutMs: 500 });
 *     const deployment = await discover(connections, '127.0.0.1:7000');
 *     await failOver(connections, deployment, '127.0.0.1:7003', { report });
 *
 *     const cluster = await readCluster(connections, '127.0.0.1:7000');
 *     await moveSlots(connections, cluster, planRebalance(cluster), { report, signal });
 */

export { countSlots, type SlotRange } from '@cinnabar/bytes';
export { backUp } from './cluster/back-up.ts';
export { findProblems, findRisks, findStrayKeys, type Problem, requireSound } from './cluster/check.ts';
export { type Cluster, isMaster, type Member, mastersOf, readCluster, replicasOf } from './cluster/cluster.ts';
export { createCluster, isFormed, vetNodes } from './cluster/create.ts';
export { importKeys } from './cluster/import-keys.ts';
export { addNode, removeNode } from './cluster/membership.ts';
export type { MigrateOptions } from './cluster/migrate.ts';
export { moveSlots } from './cluster/move-slots.ts';
export { FEWEST_MASTERS, planCluster, type Shard, shareHost } from './cluster/plan-cluster.ts';
export { type Move, planRebalance, planReshard } from './cluster/plan-moves.ts';
export { applyRepairs, planRepairs, type Repair } from './cluster/repair.ts';
export { formatRanges, rangesOf } from './cluster/slots.ts';
export { readView } from './cluster/view.ts';
export { answers, type Deployment, type Health, type NodeStatus, type Role } from './deployment/deployment.ts';
export { discover } from './deployment/discover.ts';
export { failOver } from './deployment/fail-over.ts';
export { LocalDeployment, type LocalOptions, SERVICE } from './local/local-deployment.ts';
export { type Address, addressOf, parseAddress, splitAddress } from './nodes/address.ts';
export { Connections, type ConnectOptions, ignoreRefusal, NodeError } from './nodes/connections.ts';
export { downloadSnapshot } from './nodes/download-snapshot.ts';
export { countKeys, type Fields, parseRecords } from './nodes/replies.ts';
export { attempt, type Operation, type Progress, TopologyError, waitFor } from './operation.ts';
