/** A stretch of SQL text. */
export interface Origin {
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

export interface ErrorOptions {
  readonly at?: Origin | undefined;
  readonly cause?: unknown;
}

/** What crosses a thread or a network in place of a `QuernError`. */
export interface SerializedError {
  readonly code: string;
  readonly reason: string;
  readonly params: object;
  readonly origin: Origin | undefined;
  readonly cause: Error | undefined;
}

const BRAND = Symbol.for('quern.error');

/** Every failure that Quern reports. `code` is stable, and is Spark's error class where one exists. */
export class QuernError extends Error {
  override readonly name = 'QuernError';
  readonly code: string;
  /** The message without the code and the position. */
  readonly reason: string;
  readonly params: object;
  readonly origin: Origin | undefined;
  /** Where in the SQL text the fault lies, counting from 1. */
  readonly position: { readonly line: number; readonly column: number } | undefined;

  constructor(code: string, reason: string, params: object, { at, cause }: ErrorOptions = {}) {
    const position = at && positionOf(at);
    const place = position ? ` (line ${position.line}, column ${position.column})` : '';
    super(`[${code}] ${reason}${place}`, cause === undefined ? undefined : { cause });
    this.code = code;
    this.reason = reason;
    this.params = params;
    this.origin = at;
    this.position = position;
  }

  /** A connector may bring a copy of the package, whose errors count too. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return typeof value === 'object' && value !== null && BRAND in value;
  }

  get [BRAND](): true {
    return true;
  }

  /** This error placed at `origin`, unless it already has a place. */
  at(origin: Origin | undefined): QuernError {
    if (this.origin || !origin) return this;
    return new QuernError(this.code, this.reason, this.params, { at: origin, cause: this.cause });
  }

  serialize(): SerializedError {
    const { code, reason, params, origin, cause } = this;
    return { code, reason, params, origin, cause: cause instanceof Error ? cause : undefined };
  }

  static deserialize({ code, reason, params, origin, cause }: SerializedError): QuernError {
    return new QuernError(code, reason, params, { at: origin, cause });
  }
}

function positionOf({ text, start }: Origin): { line: number; column: number } {
  const lines = text.slice(0, start).split('\n');
  return { line: lines.length, column: lines[lines.length - 1].length + 1 };
}

export type ErrorFactory<Params> = (params: Params, options?: ErrorOptions) => QuernError;

export function defineError<Params extends object = Record<string, never>>(
  code: string,
  describe: (params: Params) => string,
): ErrorFactory<Params> {
  return (params, options) => new QuernError(code, describe(params), params, options);
}

export const internalError = defineError(
  'INTERNAL_ERROR',
  (p: { detail: string }) => `${p.detail}. This is a fault in Quern; please report it.`,
);

export const unsupported = defineError(
  'UNSUPPORTED_FEATURE',
  (p: { feature: string }) => `${p.feature} is not supported.`,
);

export const invalidArgument = defineError('INVALID_ARGUMENT', (p: { detail: string }) => `${p.detail}.`);

export const queryCancelled = defineError('QUERY_CANCELLED', () => 'The query was cancelled.');

export const limitExceeded = defineError(
  'LIMIT_EXCEEDED',
  (p: { what: string; limit: number }) => `${p.what} is over the limit of ${p.limit.toLocaleString('en-US')}.`,
);

export function invariant(condition: unknown, detail: string): asserts condition {
  if (!condition) throw internalError({ detail });
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export function asQuernError(error: unknown): QuernError {
  return error instanceof QuernError ? error : internalError({ detail: messageOf(error) }, { cause: error });
}

/** Runs `action`, placing any error that it raises without a place at `origin`. */
export function atOrigin<T>(origin: Origin | undefined, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw error instanceof QuernError ? error.at(origin) : error;
  }
}
