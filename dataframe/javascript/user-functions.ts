import type { Expression, UserCode } from '../../catalyst/expressions/expression.ts';
import { collectedRows } from '../../catalyst/functions/aggregate/collecting.ts';
import { defineAggregate, defineScalar, type SqlFunction } from '../../catalyst/functions/definition.ts';
import { findFunction } from '../../catalyst/functions/registry.ts';
import { javascriptCall } from '../../catalyst/functions/scalar/javascript.ts';
import { arg, type Signature } from '../../catalyst/functions/signature.ts';
import { parseDataType } from '../../catalyst/parser/parse.ts';
import type { Generator, GeneratorCall } from '../../catalyst/table-functions/definition.ts';
import { tableFunctions } from '../../catalyst/table-functions/registry.ts';
import { lazy } from '../../core/collections.ts';
import { invalidArgument } from '../../core/errors.ts';
import { foldName, quoteName } from '../../core/names.ts';
import { arrayOf, type DataType, structOf } from '../../core/types.ts';
import { fromJsConverter } from '../../core/values/from-js.ts';
import { TimeZone } from '../../core/values/time-zone.ts';
import { toJsConverter } from '../../core/values/to-js.ts';
import type { Value } from '../../core/values/value.ts';
import { Column, columnTerm } from '../column.ts';
import { positiveInteger } from '../options.ts';
import type { Session } from '../query.ts';
import { type SchemaLike, toSchema, typeOfZod } from '../zod-schema.ts';
import { asyncCall, attempt, type Body, syncCall, type Wrapped } from './calls.ts';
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

const signatureOf = ({ argTypes }: Wrapped): Signature => ({
  args: argTypes.map((type, i) => arg(`argument${i + 1}`, type)),
});

let lastKey = 0;

/** Makes the expressions that call one function. */
function caller(
  { name, type }: Wrapped,
  runIn: (zone: TimeZone) => UserCode['run'],
  { volatile = false, concurrency }: { volatile?: boolean | undefined; concurrency?: number } = {},
): (args: readonly Expression[], context: { timeZone: string }) => Expression {
  const key = `${name}#${++lastKey}`;
  return (args, { timeZone }) =>
    javascriptCall(key, { name, run: runIn(TimeZone.of(timeZone)), concurrency }, args, { type, volatile });
}

/** `quern.udf`: each method gives a function a name in SQL, and returns it as a function of columns. */
export class UserFunctions<V> {
  constructor(private readonly session: Session) {}

  scalar<const Args extends Types, const Returns extends TypeLike, Nulls extends boolean = false>(
    name: string,
    declaration: ScalarDeclaration<Args, Returns, Nulls>,
    body: (...values: ValuesOf<Args, Nulls, V>) => ResultOf<Returns, V>,
  ): ColumnFunction<Args, Returns> {
    const wrapped = this.wrap(name, declaration, toType(name, declaration.returns));
    const rewrite = caller(wrapped, (zone) => syncCall(wrapped, body as unknown as Body, zone), declaration);
    return this.register(defineScalar({ name: wrapped.name, signature: signatureOf(wrapped), doc: DOC, rewrite }));
  }

  async<const Args extends Types, const Returns extends TypeLike, Nulls extends boolean = false>(
    name: string,
    declaration: AsyncDeclaration<Args, Returns, Nulls>,
    body: (...values: ValuesOf<Args, Nulls, V>) => Promise<ResultOf<Returns, V>>,
  ): ColumnFunction<Args, Returns> {
    const wrapped = this.wrap(name, declaration, toType(name, declaration.returns));
    const concurrency = positiveInteger('concurrency', declaration.concurrency ?? DEFAULT_CONCURRENCY);
    const limit = lazy(async () => (await import('p-limit')).default(concurrency));
    const limited: Body = async (...values) => (await limit())(body as unknown as Body, ...values);
    const rewrite = caller(wrapped, (zone) => asyncCall(wrapped, limited, zone), { concurrency });
    return this.register(defineScalar({ name: wrapped.name, signature: signatureOf(wrapped), doc: DOC, rewrite }));
  }

  /** The engine gathers each group's values, so the state may be any JavaScript value, and never has to be merged. */
  aggregate<const Args extends Types, const Returns extends TypeLike, State, Nulls extends boolean = false>(
    name: string,
    declaration: Omit<ScalarDeclaration<Args, Returns, Nulls>, 'volatile'>,
    aggregator: Aggregator<State, ValuesOf<Args, Nulls, V>, ResultOf<Returns, V>>,
  ): ColumnFunction<Args, Returns> {
    const wrapped = this.wrap(name, declaration, toType(name, declaration.returns));
    const toJs = wrapped.argTypes.map((type) => toJsConverter(type, wrapped.options));
    const call = caller(wrapped, (zone) => {
      const fromJs = fromJsConverter(wrapped.type, zone);
      return (rows) => {
        let state = attempt(name, [], () => aggregator.start());
        for (const row of rows as Value[][]) {
          if (!wrapped.takesNulls && row.includes(null)) continue;
          const input = toJs.map((convert, i) => convert(row[i])) as unknown as ValuesOf<Args, Nulls, V>;
          state = attempt(name, input, () => aggregator.add(state, ...input));
        }
        return attempt(name, [state], () => fromJs(aggregator.finish(state)));
      };
    });
    return this.register(
      defineAggregate({
        name: wrapped.name,
        signature: signatureOf(wrapped),
        doc: DOC,
        rewrite: (args, context) => call([collectedRows(args)], context),
      }),
    );
  }

  /** A function that gives rows, for FROM and LATERAL VIEW. */
  table<const Args extends Types, Schema extends SchemaLike, Nulls extends boolean = false>(
    name: string,
    declaration: TableDeclaration<Args, Schema, Nulls>,
    body: (...values: ValuesOf<Args, Nulls, V>) => Iterable<RowOf<Schema>>,
  ): void {
    const fields = toSchema(declaration.returns).map((field) => ({ ...field, nullable: true }));
    const wrapped = this.wrap(name, declaration, arrayOf(structOf(fields)));
    const rowsOf: Body = (...values) => [...((body as unknown as Body)(...values) as Iterable<object>)];
    const call = caller(wrapped, (zone) => syncCall(wrapped, rowsOf, zone));
    const inline = tableFunctions().get('inline') as Generator;
    this.session.catalog.putFunction({
      ...inline,
      name: wrapped.name,
      signature: signatureOf(wrapped),
      produce: (given: GeneratorCall) => inline.produce({ ...given, args: [call(given.args, given.context)] }),
    });
  }

  private wrap(given: string, { args, nulls = false }: Declaration, type: DataType): Wrapped {
    const name = foldName(given);
    if (findFunction(name) || tableFunctions().has(name))
      throw invalidArgument({ detail: `${quoteName(given)} is the name of a built-in function` });
    const argTypes = args.map((each) => toType(name, each));
    return { name, argTypes, type, takesNulls: nulls, options: this.session.engine.settings };
  }

  private register<Function>(definition: SqlFunction): Function {
    this.session.catalog.putFunction(definition);
    const apply = (...operands: unknown[]): Column =>
      new Column({ kind: 'call', name: definition.name, args: operands.map(columnTerm), find: () => definition });
    return apply as Function;
  }
}
