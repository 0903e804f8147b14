import type { FileFormat } from './files/format.ts';

export interface KnownFormat {
  /** In lower case, with the dot. */
  readonly extensions: readonly string[];
  /** A format's code is loaded only when a query uses it. */
  load(): Promise<{ readonly format: FileFormat }>;
}

/** The built-in file formats, by name. */
export const FORMATS: ReadonlyMap<string, KnownFormat> = new Map<string, KnownFormat>([
  ['arrow', { extensions: ['.arrow', '.arrows', '.feather', '.ipc'], load: () => import('./arrow/format.ts') }],
  ['avro', { extensions: ['.avro'], load: () => import('./avro/format.ts') }],
  ['csv', { extensions: ['.csv', '.tsv', '.psv', '.txt'], load: () => import('./csv/format.ts') }],
  ['json', { extensions: ['.json', '.jsonl', '.ndjson'], load: () => import('./json/format.ts') }],
  ['orc', { extensions: ['.orc'], load: () => import('./orc/format.ts') }],
  ['parquet', { extensions: ['.parquet'], load: () => import('./parquet/format.ts') }],
  ['xlsx', { extensions: ['.xlsx', '.xlsm'], load: () => import('./xlsx/format.ts') }],
]);
