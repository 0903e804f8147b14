import type { Expression, ScalarCode, UserCode } from '../../catalyst/expressions/expression.ts';
import { collectedRows } from '../../catalyst/functions/aggregate/collecting.ts';
import { defineAggregate, defineScalar, type SqlFunction } from '../../catalyst/functions/definition.ts';
import { findFunction } from '../../catalyst/functions/registry.ts';
import { javascriptCall } from '../../catalyst/functions/scalar/javascript.ts';
import { arg, type Signature } from '../../catalyst/functions/signature.ts';
import { asyncCall, attempt, type Body, type Declared } from '../../catalyst/functions/user-calls.ts';
import { parseDataType } from '../../catalyst/parser/parse.ts';
import type { Generator, GeneratorCall, TableFunction } from '../../catalyst/table-functions/definition.ts';
import { tableFunctions } from '../../catalyst/table-functions/registry.ts';
import { lazy } from '../../core/collections.ts';
import { invalidArgument } from '../../core/errors.ts';
import { foldName, quoteName } from '../../core/names.ts';
import { arrayOf, type DataType, structOf } from '../../core/types.ts';
import { fromJsConverter } from '../../core/values/from-js.ts';
import { TimeZone } from '../../core/values/time-zone.ts';
import { toJsConverter } from '../../core/values/to-js.ts';
import type { Value } from '../../core/values/value.ts';
import { Column, columnTerm } from '../frames/column.ts';
import { positiveInteger } from '../options.ts';
import type { Session } from '../query.ts';
import { type SchemaLike, toSchema, typeOfZod } from '../types/zod-schema.ts';
import { loadFunction } from './exports.ts';
import type {
  Aggregator,
  AsyncDeclaration,
  ColumnFunction,
  Declaration,
  ResultOf,
  RowOf,
  ScalarDeclaration,
  TableDeclaration,
  TypeLike,
  ValuesOf,
} from './types.ts';

const DEFAULT_CONCURRENCY = 16;
const DOC = 'A JavaScript function.';

type Types = readonly TypeLike[];

const toType = (name: string, type: TypeLike): DataType =>
  typeof type === 'string' ? parseDataType(type) : typeOfZod(name, type);

function checkDeclaration(
  name: string,
  declaration: { args: unknown; returns: unknown } | undefined,
  ...bodies: unknown[]
): void {
  if (
    typeof name === 'string' &&
    Array.isArray(declaration?.args) &&
    declaration.returns &&
    bodies.every((body) => typeof body === 'function')
  )
    return;
  throw invalidArgument({
    detail:
      "A function is defined by its name, its types and its code, as in `udf.scalar('twice', { args: ['int'], returns: 'int' }, (n) => 2 * n)`",
  });
}

const signatureOf = ({ argTypes }: Declared): Signature => ({
  args: argTypes.map((type, i) => arg(`argument${i + 1}`, type)),
});

let lastKey = 0;

/** Makes the expressions that call one function. */
function caller(
  { name, type }: Declared,
  codeIn: (zone: TimeZone) => UserCode,
  volatile = false,
): (args: readonly Expression[], context: { timeZone: string }) => Expression {
  const key = `${name}#${++lastKey}`;
  return (args, { timeZone }) => javascriptCall(key, codeIn(TimeZone.of(timeZone)), args, { type, volatile });
}

/** `quern.udf`: each method gives a function a name in SQL, and returns it as a function of columns. */
export class UserFunctions<V> {
  constructor(private readonly session: Session) {}

  scalar<const Args extends Types, const Returns extends TypeLike, Nulls extends boolean = false>(
    name: string,
    declaration: ScalarDeclaration<Args, Returns, Nulls>,
    body: (...values: ValuesOf<Args, Nulls, V>) => ResultOf<Returns, V>,
  ): ColumnFunction<Args, Returns> {
    checkDeclaration(name, declaration, body);
    return this.defineScalar(name, declaration, { body: body as unknown as Body });
  }

  /** A scalar function that `module` exports, under `name` or by default. Each thread loads it, and runs it. */
  async load<const Args extends Types, const Returns extends TypeLike>(
    name: string,
    declaration: ScalarDeclaration<Args, Returns>,
    module: URL | string,
  ): Promise<ColumnFunction<Args, Returns>> {
    checkDeclaration(name, declaration);
    return this.defineScalar(name, declaration, await loadFunction(name, module));
  }

  async<const Args extends Types, const Returns extends TypeLike, Nulls extends boolean = false>(
    name: string,
    declaration: AsyncDeclaration<Args, Returns, Nulls>,
    body: (...values: ValuesOf<Args, Nulls, V>) => Promise<ResultOf<Returns, V>>,
  ): ColumnFunction<Args, Returns> {
    checkDeclaration(name, declaration, body);
    const declared = this.declare(name, declaration, toType(name, declaration.returns));
    const concurrency = positiveInteger('concurrency', declaration.concurrency ?? DEFAULT_CONCURRENCY);
    const limit = lazy(async () => (await import('p-limit')).default(concurrency));
    const limited: Body = async (...values) => (await limit())(body as unknown as Body, ...values);
    const rewrite = caller(declared, (zone) => ({
      name: declared.name,
      run: asyncCall(declared, limited, zone),
      concurrency,
    }));
    return this.register(defineScalar({ name: declared.name, signature: signatureOf(declared), doc: DOC, rewrite }));
  }

  /** The engine gathers each group's values, so the state may be any JavaScript value, and never has to be merged. */
  aggregate<const Args extends Types, const Returns extends TypeLike, State, Nulls extends boolean = false>(
    name: string,
    declaration: Omit<ScalarDeclaration<Args, Returns, Nulls>, 'volatile'>,
    aggregator: Aggregator<State, ValuesOf<Args, Nulls, V>, ResultOf<Returns, V>>,
  ): ColumnFunction<Args, Returns> {
    checkDeclaration(name, declaration, aggregator?.start, aggregator?.add, aggregator?.finish);
    const declared = this.declare(name, declaration, toType(name, declaration.returns));
    const toJs = declared.argTypes.map((type) => toJsConverter(type, declared.options));
    const call = caller(declared, (zone) => {
      const fromJs = fromJsConverter(declared.type, zone);
      const run = (rows: Value): Value => {
        let state = attempt(name, [], () => aggregator.start());
        for (const row of rows as Value[][]) {
          if (!declared.takesNulls && row.includes(null)) continue;
          const input = toJs.map((convert, i) => convert(row[i])) as unknown as ValuesOf<Args, Nulls, V>;
          state = attempt(name, input, () => aggregator.add(state, ...input));
        }
        return attempt(name, [state], () => fromJs(aggregator.finish(state)));
      };
      return { name: declared.name, run };
    });
    return this.register(
      defineAggregate({
        name: declared.name,
        signature: signatureOf(declared),
        doc: DOC,
        rewrite: (args, context) => call([collectedRows(args)], context),
      }),
    );
  }

  /** A function that gives rows, for FROM, LATERAL VIEW and `select`. */
  table<const Args extends Types, Schema extends SchemaLike, Nulls extends boolean = false>(
    name: string,
    declaration: TableDeclaration<Args, Schema, Nulls>,
    body: (...values: ValuesOf<Args, Nulls, V>) => Iterable<RowOf<Schema>>,
  ): ColumnFunction<Args, 'untyped'> {
    checkDeclaration(name, declaration, body);
    const fields = toSchema(declaration.returns).map((field) => ({ ...field, nullable: true }));
    const declared = this.declare(name, declaration, arrayOf(structOf(fields)));
    const rowsOf: Body = (...values) => [...((body as unknown as Body)(...values) as Iterable<object>)];
    const call = caller(declared, () => ({ name: declared.name, declared, body: rowsOf }));
    const inline = tableFunctions().get('inline') as Generator;
    return this.register({
      ...inline,
      name: declared.name,
      signature: signatureOf(declared),
      produce: (given: GeneratorCall) => inline.produce({ ...given, args: [call(given.args, given.context)] }),
    });
  }

  private defineScalar<Function>(
    name: string,
    declaration: ScalarDeclaration,
    code: Pick<ScalarCode, 'body' | 'exported'>,
  ): Function {
    const declared = this.declare(name, declaration, toType(name, declaration.returns));
    const rewrite = caller(declared, () => ({ name: declared.name, declared, ...code }), declaration.volatile);
    return this.register(defineScalar({ name: declared.name, signature: signatureOf(declared), doc: DOC, rewrite }));
  }

  private declare(given: string, { args, nulls = false }: Declaration, type: DataType): Declared {
    const name = foldName(given);
    if (findFunction(name) || tableFunctions().has(name))
      throw invalidArgument({ detail: `${quoteName(given)} is the name of a built-in function` });
    const argTypes = args.map((each) => toType(name, each));
    const { bigints, decimals, timestamps } = this.session.engine.settings;
    return { name, argTypes, type, takesNulls: nulls, options: { bigints, decimals, timestamps } };
  }

  private register<Function>(definition: SqlFunction | TableFunction): Function {
    this.session.catalog.putFunction(definition);
    const apply = (...operands: unknown[]): Column =>
      new Column({ kind: 'call', name: definition.name, args: operands.map(columnTerm), find: () => definition });
    return apply as Function;
  }
}
