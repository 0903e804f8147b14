import { z } from 'zod';
import { count, encoding, flag, mode, optionChecker } from '../text/options.ts';

const OPTIONS = z
  .object({
    encoding,
    mode,
    rejects: flag,
    /** Records may always span lines. */
    multiLine: flag,
    sampleRows: count,
    dateFormat: z.string(),
    timestampFormat: z.string(),
  })
  .partial();

export type JsonOptions = z.output<typeof OPTIONS>;

export const checkOptions = optionChecker('JSON', OPTIONS, { charset: 'encoding' });
