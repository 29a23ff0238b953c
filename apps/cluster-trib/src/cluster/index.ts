import type { Session } from '../session.ts';
import { addBackup, addCall, addImport, addSetTimeout } from './chores.ts';
import { addCheck, addInfo } from './inspect.ts';
import { addAddNode, addCreate, addDelNode } from './membership.ts';
import { addFix, addRebalance, addReshard } from './slots.ts';

export function addClusterCommands(session: Session): void {
  const commands = [addCreate, addCheck, addInfo, addFix, addReshard, addRebalance, addAddNode, addDelNode];
  for (const add of [...commands, addCall, addSetTimeout, addImport, addBackup]) add(session);
}
