import { z } from 'zod';
import { count, flag, optionChecker } from '../text/options.ts';

const OPTIONS = z
  .object({
    sheet: z.union([z.string(), z.int().min(1)], 'expected a name, or a number from 1'),
    header: flag,
    headerRows: z.coerce.number().int().min(1).max(10),
    footer: flag,
    skipLines: count,
    inferSchema: flag,
    decimalSeparator: z.enum(['.', ',']),
    dateFormat: z.string(),
    timestampFormat: z.string(),
  })
  .partial();

export type XlsxOptions = z.output<typeof OPTIONS>;

export const checkOptions = optionChecker('xlsx', OPTIONS);
