import { z } from 'zod';
import { count, encoding, flag, mode, optionChecker } from '../text/options.ts';

const ONE_CHARACTER = /^[^\n\r\u0080-\uffff]$/;
const character = z
  .string()
  .transform((text) => (text === '\\t' ? '\t' : text))
  .pipe(z.string().regex(ONE_CHARACTER, 'expected one ASCII character other than a line break'));
const characterOrNone = z.union([z.literal(''), character], "expected one ASCII character, or '' for none");

const OPTIONS = z
  .object({
    header: flag,
    headerRows: z.coerce.number().int().min(1).max(10),
    footer: flag,
    sep: characterOrNone,
    quote: characterOrNone,
    escape: characterOrNone,
    comment: characterOrNone,
    encoding,
    skipLines: count,
    skipEmptyRows: flag,
    /** Quoted line breaks are always read. This has a large file read through to find where to cut it. */
    multiLine: flag,
    mode,
    rejects: flag,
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

export const checkOptions = optionChecker('CSV', OPTIONS, { delimiter: 'sep', charset: 'encoding' });
