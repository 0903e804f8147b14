import { blocksTarget } from './blocks.ts';
import { FILE_TARGETS } from './files.ts';
import { functionsTarget } from './functions.ts';
import { manifestsTarget } from './manifests.ts';
import { sqlTarget } from './sql.ts';

export const TARGETS = {
  sql: sqlTarget,
  functions: functionsTarget,
  ...FILE_TARGETS,
  blocks: blocksTarget,
  manifests: manifestsTarget,
};

export type TargetName = keyof typeof TARGETS;
