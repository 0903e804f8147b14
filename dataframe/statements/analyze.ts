import { relationsReadBy } from '../../catalyst/analyzer/analyze.ts';
import { ColumnSurvey } from '../../catalyst/cost/column-survey.ts';
import type { SourceRelation } from '../../catalyst/syntax/relations.ts';
import type { Statement } from '../../catalyst/syntax/statements.ts';
import { nameTerm } from '../../catalyst/syntax/terms.ts';
import { readBlock } from '../../core/columns/block.ts';
import type { ActionOptions, Engine } from '../engine/engine.ts';
import type { Session } from '../query.ts';

async function survey({ open }: SourceRelation, engine: Engine, options: ActionOptions): Promise<void> {
  const table = await open({
    signal: options.signal ?? new AbortController().signal,
    timeZone: engine.settings.timeZone,
  });
  const query = await engine.plan({ kind: 'source', open: () => table }, options);
  const surveys = query.schema.map(({ type }) => new ColumnSurvey(type));
  let rowCount = 0;
  for await (const block of engine.run(query, 'survey', options)) {
    const batch = readBlock(block);
    rowCount += block.rowCount;
    for (const [i, sketch] of block.sketches?.entries() ?? []) surveys[i].add(batch.column(i), block.rowCount, sketch);
  }
  engine.analyses.record(open, table, { rowCount, columns: surveys.map(({ statistics }) => statistics) });
}

/** Statistics belong to sources, so analyzing a view reads each source that it reads, with all its columns. */
export async function analyzeTable(
  { name, scans, columns }: Extract<Statement, { kind: 'analyze' }>,
  { engine, catalog }: Session,
  options: ActionOptions,
): Promise<void> {
  const { relation } = catalog.get(name);
  if (columns.length > 0)
    await engine.schemaOf(
      { kind: 'select', input: relation, items: columns.map((column) => nameTerm(column)) },
      options,
    );
  if (!scans) return;
  for (const read of relationsReadBy(relation, catalog))
    if (read.kind === 'source') await survey(read, engine, options);
}
