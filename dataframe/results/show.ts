import { isNumeric, type Schema, typeName } from '../../core/types.ts';
import { escapeControls } from '../../core/values/exact-text.ts';
import { formatValue } from '../../core/values/text.ts';
import type { TimeZone } from '../../core/values/time-zone.ts';
import type { Value } from '../../core/values/value.ts';

const ELLIPSIS = '...';

const WIDE =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}\u3000-\u303f\uff01-\uff60]/gu;

/** The cells that text takes up in a terminal. */
export const widthOf = (text: string): number => [...text.replace(/\p{Mn}/gu, '').replace(WIDE, '  ')].length;

function shorten(text: string, limit: number): string {
  if (limit <= 0 || text.length <= limit) return text;
  const characters = [...text];
  if (characters.length <= limit) return text;
  const ending = limit > ELLIPSIS.length ? ELLIPSIS : '';
  return characters.slice(0, limit - ending.length).join('') + ending;
}

/** Rows in a grid. Cells longer than `truncate` characters are cut, unless it is 0; numbers never are. */
export function formatTable(schema: Schema, rows: readonly Value[][], zone: TimeZone, truncate: number): string {
  const columns = schema.map(({ name, type }, i) => {
    const texts = rows.map((row) => (row[i] === null ? 'NULL' : formatValue(row[i], type, zone)));
    const cells = [name, ...texts.map((text) => shorten(text, isNumeric(type) ? 0 : truncate))].map(escapeControls);
    const width = cells.reduce((widest, cell) => Math.max(widest, widthOf(cell)), 0);
    const pad = (cell: string): string => {
      const padding = ' '.repeat(width - widthOf(cell));
      return isNumeric(type) ? padding + cell : cell + padding;
    };
    return { width, cells: cells.map(pad) };
  });
  const rule = `+${columns.map(({ width }) => '-'.repeat(width + 2)).join('+')}+`;
  const line = (index: number): string => `| ${columns.map(({ cells }) => cells[index]).join(' | ')} |`;
  return [rule, line(0), rule, ...rows.map((_, i) => line(i + 1)), rule].join('\n');
}

export function formatSchema(schema: Schema): string {
  const lines = schema.map(({ name, type, nullable }) => ` |-- ${name}: ${typeName(type)} (nullable = ${nullable})`);
  return ['root', ...lines].map(escapeControls).join('\n');
}
