import { z } from 'zod';
import { closestName, foldName, invalidArgument, quoteName, suggestion } from '../../core/connector/index.ts';

const flag = z.union([z.boolean(), z.stringbool()], 'expected true or false');
const oneOf = <const Names extends readonly string[]>(names: Names): z.ZodType<Names[number]> =>
  z.string().toLowerCase().pipe(z.enum(names));

const OPTIONS = z
  .object({
    partitionOverwriteMode: oneOf(['static', 'dynamic']),
    compression: oneOf(['none', 'uncompressed', 'snappy', 'gzip', 'zstd', 'deflate']),
    header: flag,
    sep: z.enum([',', ';', '\t', '|']),
    allowFormulas: flag,
  })
  .partial();

export type WriteOptions = z.output<typeof OPTIONS>;

/** What a format takes besides `partitionOverwriteMode` and no compression. */
export interface Accepted {
  readonly options: readonly (keyof WriteOptions)[];
  readonly codecs: readonly WriteOptions['compression'][];
}

export function checkOptions(
  format: string,
  accepted: Accepted,
  given: Readonly<Record<string, unknown>>,
): WriteOptions {
  const names = ['partitionOverwriteMode', 'compression', ...accepted.options];
  const entries = Object.entries(given).map(([name, value]) => {
    const known = names.find((each) => foldName(each) === foldName(name).replace(/^delimiter$/, 'sep'));
    if (known) return [known, value];
    const hint = suggestion(closestName(name, names));
    throw invalidArgument({ detail: `Writing ${format} has no option ${quoteName(name)}.${hint}`.slice(0, -1) });
  });
  const invalid = (name: string, reason: string): Error =>
    invalidArgument({ detail: `The option ${quoteName(name)} is not valid for writing ${format}: ${reason}` });
  const { data, error } = OPTIONS.safeParse(Object.fromEntries(entries));
  if (error) throw invalid(String(error.issues[0].path[0]), error.issues[0].message);
  if (data.compression === 'uncompressed') return { ...data, compression: 'none' };
  const codecs = ['none', ...accepted.codecs];
  if (codecs.includes(data.compression ?? 'none')) return data;
  throw invalid('compression', `expected one of ${codecs.join(', ')}`);
}
