import {
  defineError,
  invalidArgument,
  messageOf,
  QuernError,
  quoteName,
  suggestion,
} from '../../core/connector/index.ts';
import type { Driver } from './driver.ts';

const databaseFailed = defineError(
  'DATABASE_FAILED',
  (p: { source: string; reason: string; driverCode: unknown }) => `${p.source} failed: ${p.reason}`,
);

export const noSuchTable = defineError(
  'TABLE_OR_VIEW_NOT_FOUND',
  (p: { database: string; name: string; nearest: string | undefined }) =>
    `${p.database} has no table named ${quoteName(p.name)}.${suggestion(p.nearest)}`,
);

/** The library's own error is left behind, since its properties may hold the connection's settings. */
export function failureOf({ password }: Pick<Driver, 'password'>, source: string, error: unknown): QuernError {
  if (error instanceof QuernError) return error;
  const message = messageOf(error instanceof AggregateError ? error.errors[0] : error);
  const reason = password ? message.replaceAll(password, '***') : message;
  return databaseFailed({ source, reason, driverCode: (error as { code?: unknown } | undefined)?.code });
}

/** What of a connection URL may be shown, and what must not be. */
export function identify(product: string, url: string): Pick<Driver, 'label' | 'password'> {
  try {
    const { host, pathname, password, searchParams, hash } = new URL(url);
    // An unescaped `/`, `?` or `#` in a password pushes the rest of it into the parts that are shown.
    if (host !== '' || pathname.startsWith('/')) {
      const isWhole = !`${pathname}${[...searchParams.keys()]}${hash}`.includes('@');
      const secret = searchParams.get('password') ?? decodeURIComponent(password);
      if (isWhole) return { label: `${product}(${host}${pathname})`, password: secret };
    }
  } catch {
    // The parser's error quotes the URL.
  }
  throw invalidArgument({
    detail: `The URL must look like ${product}://user:password@host:port/database, with its special characters percent-encoded`,
  });
}
