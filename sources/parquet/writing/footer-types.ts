/** The writing library has its own version of hyparquet, whose types are reached through its functions. */
import type { writePageHeader } from 'hyparquet-writer/src/datapage.js';
import type { writeMetadata } from 'hyparquet-writer/src/metadata.js';

type Metadata = Parameters<typeof writeMetadata>[1];

export type PageHeader = Parameters<typeof writePageHeader>[1];
export type SchemaElement = Metadata['schema'][number];
export type RowGroup = Metadata['row_groups'][number];
export type ColumnChunk = RowGroup['columns'][number];
export type Statistics = NonNullable<NonNullable<ColumnChunk['meta_data']>['statistics']>;
