/** A stage as it travels from a driver to a worker. Its functions go by the names of their modules, never as code. */
import { randomUUID } from 'node:crypto';
import { deserialize, serialize } from 'node:v8';
import { getOrCreate, Recent, rememberingFor } from '../../core/collections.ts';
import { moduleFunctionsIn } from '../executors/module-functions.ts';
import type { Stage } from '../scheduler/stage.ts';
import { moduleName } from './modules.ts';
import { parseMessage, stageSchema, type TaskBody } from './protocol.ts';

const STAGES_REMEMBERED = 256;

const unpacked = new Recent<string, Stage>(STAGES_REMEMBERED);

function renameModules(stage: Stage, rename: (module: string) => string): Stage {
  for (const code of moduleFunctionsIn(stage)) {
    Object.assign(code, { exported: { ...code.exported, url: rename(code.exported.url) } });
  }
  return stage;
}

/** The stage must hold no code. */
export const packStage = rememberingFor((stage: Stage): TaskBody['stage'] => ({
  id: randomUUID(),
  bytes: serialize(moduleFunctionsIn(stage).length > 0 ? renameModules(structuredClone(stage), moduleName) : stage),
}));

/** The same id gives the same object, for which threads have kept their compiled code. */
export const unpackStage = ({ id, bytes }: TaskBody['stage'], urlOf: (module: string) => string): Stage =>
  getOrCreate(unpacked, id, () => renameModules(parseMessage('stage', stageSchema, deserialize(bytes)), urlOf));
