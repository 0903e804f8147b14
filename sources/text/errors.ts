import { defineError, quoteName } from '../../core/connector/index.ts';

export interface Place {
  readonly path: string;
  readonly line: number;
  /** A column's name, or its number counting from 1. */
  readonly column: string | number;
}

const LONGEST_EXCERPT = 60;

export const describePlace = ({ path, line, column }: Place): string =>
  `In '${path}', line ${line}, column ${typeof column === 'string' ? quoteName(column) : column}`;

export const excerpt = (text: string): string =>
  JSON.stringify(text.length > LONGEST_EXCERPT ? `${text.slice(0, LONGEST_EXCERPT)}…` : text);

export const badEncoding = defineError(
  'MALFORMED_CHARACTER_CODING',
  (p: Place & { encoding: string }) =>
    `${describePlace(p)}: the bytes are not ${p.encoding} text. Set \`encoding\`, as to 'windows-1252' or 'utf-16le'.`,
);

export const ambiguousValue = defineError(
  'AMBIGUOUS_VALUE',
  (p: Place & { value: string; meanings: readonly string[]; remedy: string }) =>
    `${describePlace(p)}: ${excerpt(p.value)} may be ${p.meanings.join(' or ')}, and no other value settles it. ${p.remedy}.`,
);

export const misfitValue = defineError(
  'MALFORMED_RECORD_IN_PARSING',
  (p: Place & { value: string; type: string; remedy: string }) =>
    `${describePlace(p)}: ${excerpt(p.value)} is not a value of type ${p.type}. ${p.remedy}.`,
);
