import { z } from 'zod';
import { closestName, foldName, invalidArgument, quoteName, suggestion } from '../../core/connector/index.ts';

// As in Spark, any option may be given as text.
const flag = z.union([z.boolean(), z.stringbool()], 'expected true or false');
const count = z.union([z.literal(Number.POSITIVE_INFINITY), z.coerce.number().int().min(0)], 'expected a whole number');
const ONE_CHARACTER = /^[^\n\r\u0080-\uffff]$/;
const character = z
  .string()
  .transform((text) => (text === '\\t' ? '\t' : text))
  .pipe(z.string().regex(ONE_CHARACTER, 'expected one ASCII character other than a line break'));
const characterOrNone = z.union([z.literal(''), character], "expected one ASCII character, or '' for none");

const encoding = z.string().transform((label, context) => {
  try {
    const name = new TextDecoder(label).encoding;
    return name === 'utf-8' ? undefined : name;
  } catch {
    context.addIssue("expected an encoding such as 'windows-1252' or 'utf-16le'");
    return z.NEVER;
  }
});

const OPTIONS = z
  .object({
    header: flag,
    sep: characterOrNone,
    quote: characterOrNone,
    escape: characterOrNone,
    comment: characterOrNone,
    encoding,
    skipLines: count,
    skipEmptyRows: flag,
    /** Quoted line breaks are always read. */
    multiLine: flag,
    mode: z.string().regex(/^failfast$/i, "only 'FAILFAST' is supported, as no row is dropped or padded"),
    ignoreLeadingWhiteSpace: flag,
    ignoreTrailingWhiteSpace: flag,
    nullValue: z.string(),
    inferSchema: flag,
    sampleRows: count,
    decimalSeparator: z.enum(['.', ',']),
    dateFormat: z.string(),
    timestampFormat: z.string(),
  })
  .partial()
  .refine(({ sep, quote = '"' }) => !sep || sep !== quote, { path: ['sep'], error: 'it is also the quote' });

export type CsvOptions = z.output<typeof OPTIONS>;

const NAMES = Object.keys(OPTIONS.shape);
const BY_FOLDED_NAME = new Map([
  ...NAMES.map((name) => [foldName(name), name] as const),
  ['delimiter', 'sep'],
  ['charset', 'encoding'],
]);

function knownName(given: string): string {
  const name = BY_FOLDED_NAME.get(foldName(given));
  if (name) return name;
  const hint = suggestion(closestName(given, NAMES)).slice(0, -1);
  throw invalidArgument({ detail: `CSV has no option ${quoteName(given)}.${hint}` });
}

export function checkOptions(given: Readonly<Record<string, unknown>>): CsvOptions {
  const result = OPTIONS.safeParse(
    Object.fromEntries(Object.entries(given).map(([name, value]) => [knownName(name), value])),
  );
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues;
  throw invalidArgument({ detail: `The CSV option ${quoteName(String(path[0]))} is not valid: ${message}` });
}
