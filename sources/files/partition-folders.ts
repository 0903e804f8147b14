/** Hive's layout, in which a folder named `year=2025` gives a column to the files under it. */
import { unescape as percentDecode } from 'node:querystring';
import {
  CalendarDate,
  type DataType,
  Double,
  type Field,
  foldName,
  formatDate,
  Int,
  Long,
  parseDate,
  type Schema,
  sameName,
  sqlTypeName,
  Text,
  TimeZone,
  type Value,
} from '../../core/connector/index.ts';
import { candidatesFor } from '../text/guess.ts';
import type { DataFile } from './data-file.ts';
import { conflictingFolders, misfitFolder } from './errors.ts';

const NULL_FOLDER = '__HIVE_DEFAULT_PARTITION__';

type Parse = (text: string) => Value | undefined;

function integerOf(text: string, bits: number): bigint | undefined {
  if (!/^(0|-?[1-9]\d{0,18})$/.test(text)) return undefined;
  return BigInt.asIntN(bits, BigInt(text)) === BigInt(text) ? BigInt(text) : undefined;
}

function doubleOf(text: string): number | undefined {
  const value = Number(text);
  return /^-?\d+\.\d+$/.test(text) && [`${value}`, `${value}.0`].includes(text) ? value : undefined;
}

function dateOf(text: string): number | undefined {
  const days = parseDate(text);
  return days !== undefined && formatDate(days) === text ? days : undefined;
}

/** Each takes only the one spelling that it would write, so no two folders become one value: `007` stays text. */
const LOSSLESS: readonly { type: DataType; parse: Parse }[] = [
  { type: Int, parse: (text) => (integerOf(text, 32) === undefined ? undefined : Number(text)) },
  { type: Long, parse: (text) => integerOf(text, 64) },
  { type: Double, parse: doubleOf },
  { type: CalendarDate, parse: dateOf },
];

function readingOf(
  texts: readonly string[],
  declared: DataType | undefined,
  timeZone: string,
): { type: DataType; parse: Parse } {
  const asText = { type: declared ?? Text, parse: (text: string): string => text };
  if (declared?.kind === 'string' || (!declared && texts.length === 0)) return asText;
  if (!declared) return LOSSLESS.find(({ parse }) => texts.every((text) => parse(text) !== undefined)) ?? asText;
  const [{ parse }] = candidatesFor(declared, {}, TimeZone.of(timeZone));
  return { type: declared, parse };
}

function pairsOf({ folders = [] }: DataFile): { name: string; text: string | null }[] {
  return folders.map((folder) => {
    const at = folder.indexOf('=');
    const text = folder.slice(at + 1);
    return { name: percentDecode(folder.slice(0, at)), text: text === NULL_FOLDER ? null : percentDecode(text) };
  });
}

export interface FolderColumns {
  readonly fields: Schema;
  /** By the path of the file, a value for each field. */
  readonly values: ReadonlyMap<string, readonly Value[]>;
}

export function folderColumns(
  files: readonly DataFile[],
  declared: Schema | undefined,
  timeZone: string,
): FolderColumns {
  const pairs = files.map(pairsOf);
  const names = pairs[0].map(({ name }) => name);
  const layouts = pairs.map((own) => own.map(({ name }) => foldName(name)).join('/'));
  const odd = layouts.findIndex((layout) => layout !== layouts[0]);
  if (odd >= 0 || new Set(names.map(foldName)).size < names.length) {
    throw conflictingFolders({ path: files[0].path, other: files[Math.max(odd, 0)].path });
  }
  const readings = names.map((name, i) => {
    const texts = pairs.flatMap((own) => own[i].text ?? []);
    return readingOf(texts, declared?.find((field) => sameName(field.name, name))?.type, timeZone);
  });
  const valuesOf = ({ path }: DataFile, file: number): Value[] =>
    pairs[file].map(({ name, text }, i) => {
      const value = text === null ? null : readings[i].parse(text);
      if (value === undefined) throw misfitFolder({ path, column: name, type: sqlTypeName(readings[i].type) });
      return value;
    });
  return {
    fields: names.map((name, i): Field => ({ name, type: readings[i].type, nullable: true })),
    values: new Map(files.map((file, i) => [file.path, valuesOf(file, i)])),
  };
}
