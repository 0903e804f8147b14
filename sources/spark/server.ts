import { randomUUID } from 'node:crypto';
import { defineError, getOrCreate, lazy, messageOf, QuernError } from '../../core/connector/index.ts';
import { type Address, parseAddress } from './address.ts';
import { type Channel, openChannel, reasonOf } from './channel.ts';
import { type FieldMessage, INTERRUPT_BY_OPERATION_ID, type Relation, type Responses } from './messages.ts';

const sparkFailed = defineError(
  'SPARK_FAILED',
  (p: { source: string; reason: string }) => `${p.source} failed: ${p.reason}`,
);

/** For the first call of an operation, which asks next to nothing of the server. */
const ANSWER_TIMEOUT = 30_000;

/** What decides the meaning of the SQL that Quern writes, whatever the server's own defaults are. */
const SETTINGS = {
  'spark.sql.ansi.enabled': 'true',
  'spark.sql.caseSensitive': 'false',
  'spark.sql.decimalOperations.allowPrecisionLoss': 'true',
  'spark.sql.files.ignoreCorruptFiles': 'false',
  'spark.sql.files.ignoreMissingFiles': 'false',
  'spark.sql.groupByOrdinal': 'true',
  'spark.sql.legacy.timeParserPolicy': 'CORRECTED',
  'spark.sql.mapKeyDedupPolicy': 'EXCEPTION',
  'spark.sql.parser.escapedStringLiterals': 'false',
  'spark.sql.timestampType': 'TIMESTAMP_LTZ',
  'spark.sql.variable.substitute': 'false',
};

/** Spark's class, and its message up to where it quotes the SQL. The writer raises one class through `raise_error`. */
const CLASSIFIED =
  /^(?:\[USER_RAISED_EXCEPTION\] (?=\[SCALAR_SUBQUERY_))?\[([A-Z_][A-Z_.\d]+)\] (.*?)(?:\s*SQLSTATE: \w{5}.*)?$/s;

/** A server, with one connection and a session for each time zone. */
export class SparkServer {
  readonly label: string;
  // Private to the language, so that logging shows no token.
  readonly #address: Address;
  readonly #channel = lazy((): Channel => openChannel(this.#address));
  readonly #sessions = new Map<string, SparkSession>();

  constructor(url: string) {
    this.#address = parseAddress(url);
    this.label = `spark(${this.#address.endpoint})`;
  }

  sessionIn(timeZone: string): SparkSession {
    return getOrCreate(this.#sessions, timeZone, () => new SparkSession(this, timeZone));
  }

  async *call<Method extends keyof Responses>(
    method: Method,
    request: object,
    signal?: AbortSignal,
  ): AsyncGenerator<Responses[Method]> {
    const { user = 'quern', agent } = this.#address;
    try {
      yield* this.#channel().call(method, { ...request, userContext: { userId: user }, clientType: agent }, signal);
    } catch (error) {
      signal?.throwIfAborted();
      throw this.failureOf(error);
    }
  }

  /** The library's own error is left behind, since it holds the headers of the call. */
  private failureOf(error: unknown): QuernError {
    if (error instanceof QuernError) return error;
    const { token } = this.#address;
    const message = reasonOf(error) || messageOf(error);
    const reason = token ? message.replaceAll(token, '***') : message;
    const [, code, explanation] = CLASSIFIED.exec(reason) ?? [];
    return code
      ? new QuernError(code, explanation, { source: this.label })
      : sparkFailed({ source: this.label, reason });
  }
}

async function lastOf<T>(responses: AsyncIterable<T>): Promise<T> {
  let last: T | undefined;
  for await (last of responses);
  return last as T;
}

export class SparkSession {
  private id = randomUUID();

  constructor(
    readonly server: SparkServer,
    private readonly timeZone: string,
  ) {}

  async fieldsOf(root: Relation, signal?: AbortSignal): Promise<readonly FieldMessage[]> {
    const request = { sessionId: await this.prepare(signal), schema: { plan: { root } } };
    const { schema } = await lastOf(this.server.call('AnalyzePlan', request, signal));
    return schema.type.struct?.fields ?? [];
  }

  /** Gives an Arrow stream for each batch of rows. If it is left before the end, Spark stops the work. */
  async *execute(root: Relation, signal?: AbortSignal): AsyncGenerator<Uint8Array> {
    const operation = { sessionId: await this.prepare(signal), operationId: randomUUID() };
    let isDone = false;
    try {
      for await (const { arrowBatch } of this.server.call('ExecutePlan', { ...operation, plan: { root } }, signal))
        if (arrowBatch) yield arrowBatch.data;
      isDone = true;
    } finally {
      const interrupt = { ...operation, interruptType: INTERRUPT_BY_OPERATION_ID };
      // The query's outcome is settled, and does not wait for this.
      if (!isDone)
        lastOf(this.server.call('Interrupt', interrupt, AbortSignal.timeout(ANSWER_TIMEOUT))).catch(() => {});
    }
  }

  /** The settings go before every operation, as a server that has restarted opens the session afresh without a word. */
  private async prepare(signal: AbortSignal | undefined): Promise<string> {
    const sessionId = this.id;
    const settings = { ...SETTINGS, 'spark.sql.session.timeZone': this.timeZone };
    const pairs = Object.entries(settings).map(([key, value]) => ({ key, value }));
    const deadline = AbortSignal.timeout(ANSWER_TIMEOUT);
    try {
      const request = { sessionId, operation: { set: { pairs } } };
      await lastOf(this.server.call('Config', request, AbortSignal.any(signal ? [signal, deadline] : [deadline])));
      return sessionId;
    } catch (error) {
      if (error === deadline.reason)
        throw sparkFailed({
          source: this.server.label,
          reason: `It gave no answer in ${ANSWER_TIMEOUT / 1000} seconds.`,
        });
      // Spark closes a session that has been idle for an hour.
      if (!(error instanceof QuernError && error.code === 'INVALID_HANDLE.SESSION_CLOSED')) throw error;
      if (this.id === sessionId) this.id = randomUUID();
      return this.prepare(signal);
    }
  }
}

const servers = new Map<string, SparkServer>();

/** One for each URL, which is how a cluster knows the tables of its own catalog. */
export const serverAt = (url: string): SparkServer => getOrCreate(servers, url, () => new SparkServer(url));
