import { z } from 'zod';
import { closestName, foldName, invalidArgument, quoteName, suggestion } from '../../core/connector/index.ts';

// As in Spark, any option may be given as text.
export const flag = z.union([z.boolean(), z.stringbool()], 'expected true or false');
export const count = z.union(
  [z.literal(Number.POSITIVE_INFINITY), z.coerce.number().int().min(0)],
  'expected a whole number',
);
export const mode = z
  .string()
  .toUpperCase()
  .pipe(z.enum(['FAILFAST', 'DROPMALFORMED'], "expected 'FAILFAST' or 'DROPMALFORMED', as no value is ever made NULL"));

export const encoding = z.string().transform((label, context) => {
  try {
    const name = new TextDecoder(label).encoding;
    return name === 'utf-8' ? undefined : name;
  } catch {
    context.addIssue("expected an encoding such as 'windows-1252' or 'utf-16le'");
    return z.NEVER;
  }
});

/** Checks a format's options, whose names may be in any letter case. */
export function optionChecker<Options extends z.ZodObject>(
  format: string,
  options: Options,
  aliases: Readonly<Record<string, string>> = {},
): (given: Readonly<Record<string, unknown>>) => z.output<Options> {
  const names = Object.keys(options.shape);
  const byFoldedName = new Map([...names.map((name) => [foldName(name), name] as const), ...Object.entries(aliases)]);
  function knownName(given: string): string {
    const name = byFoldedName.get(foldName(given));
    if (name) return name;
    const hint = suggestion(closestName(given, names)).slice(0, -1);
    throw invalidArgument({ detail: `${format} has no option ${quoteName(given)}.${hint}` });
  }
  return (given) => {
    const result = options.safeParse(
      Object.fromEntries(Object.entries(given).map(([name, value]) => [knownName(name), value])),
    );
    if (result.success) return result.data;
    const [{ path, message }] = result.error.issues;
    throw invalidArgument({ detail: `The ${format} option ${quoteName(String(path[0]))} is not valid: ${message}` });
  };
}
