import type { SourceFormat } from '../../core/connector/source.ts';
import type { TableOpener } from '../../core/connector/table.ts';
import { sameName } from '../../core/names.ts';
import type { ReadRequest } from '../../sources/files/format.ts';
import type { Settings } from '../options.ts';
import { openerOf } from './open-source.ts';

async function open(name: string, format: SourceFormat, request: ReadRequest): Promise<TableOpener> {
  const [{ z }, { optionChecker }] = await Promise.all([import('zod'), import('../../sources/text/options.ts')]);
  const options = optionChecker(name, format.options ?? z.object({}))(request.options);
  return openerOf(format.read({ ...request, options }));
}

/** The table of a format in the `formats` option, if `name` is one. */
export function registeredTable({ formats }: Settings, name: string, request: ReadRequest): TableOpener | undefined {
  const entry = Object.entries(formats).find(([known]) => sameName(known, name));
  let opening: Promise<TableOpener> | undefined;
  return (
    entry &&
    (async (context) => {
      opening ??= open(...entry, request);
      return (await opening)(context);
    })
  );
}
