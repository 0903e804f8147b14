import type { SaveMode } from '../core/connector/sink.ts';

export const SAVE_MODES: readonly SaveMode[] = ['error', 'append', 'overwrite', 'ignore'];

export const FORMAT_NAMES = ['table', 'csv', 'json', 'jsonl'] as const;

export type FormatName = (typeof FORMAT_NAMES)[number];

export interface EngineOptions {
  readonly threads?: number;
  readonly timeZone?: string;
  readonly memoryLimit?: string;
  readonly warehouse?: string;
}

export interface CommandOptions extends EngineOptions {
  readonly format: FormatName;
  readonly allowFormulas?: boolean;
}

export interface SqlOptions extends CommandOptions {
  readonly file?: string;
  readonly stdin?: string;
  readonly explain?: boolean;
  readonly profile?: string;
  readonly output?: string;
  readonly mode?: SaveMode;
}

export interface AdviseOptions extends EngineOptions {
  readonly file?: string;
  readonly limit?: number;
}

export interface PlanDiagramOptions extends EngineOptions {
  readonly file?: string;
  readonly x: string;
  readonly y: string;
  readonly steps?: number;
  readonly measure?: boolean;
  readonly output: string;
}

export interface TypesOptions extends EngineOptions {
  readonly database?: string;
  readonly sql?: boolean;
  readonly name?: string;
  readonly narrow?: boolean;
  readonly output?: string;
}

export interface PoolCommandOptions {
  readonly redis: string;
  readonly tlsCa?: string;
  readonly tlsCert?: string;
  readonly tlsKey?: string;
}

export interface StatusOptions extends PoolCommandOptions {
  readonly json?: boolean;
}

export interface UiOptions extends PoolCommandOptions {
  readonly host: string;
  readonly port?: number;
}

export interface WorkerOptions extends PoolCommandOptions, Pick<EngineOptions, 'threads' | 'memoryLimit'> {
  readonly tempFolder?: string;
  readonly load?: readonly string[];
  readonly host?: string;
  readonly port?: number;
  readonly advertise?: string;
  readonly name?: string;
  readonly rack?: string;
  readonly grace: number;
}
