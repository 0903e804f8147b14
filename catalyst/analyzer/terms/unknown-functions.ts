import { defineError, type QuernError, unsupported } from '../../../core/errors.ts';
import { closestName, quoteName } from '../../../core/names.ts';
import { publicFunctionNames } from '../../functions/registry.ts';
import { isGenerator } from '../../table-functions/registry.ts';
import { unresolvedRoutine } from '../errors.ts';

/** The functions of Spark that Quern leaves out, by what they work with. */
const LEFT_OUT: readonly (readonly [topic: string, names: RegExp])[] = [
  ['XML', /^(xpath(_\w+)?|(from|to|schema_of)_xml)$/],
  [
    'VARIANT',
    /^((try_)?(parse_json|variant_get)|is_variant_null|schema_of_variant(_agg)?|to_variant_object|variant_explode(_outer)?)$/,
  ],
  ['collations', /^(collate|collations?)$/],
  ['sketches', /^((hll|theta|kll)_\w+|count_min_sketch|approx_top_k\w*)$/],
  ['geospatial types', /^st_(asbinary|geogfromwkb|geomfromwkb|srid|setsrid)$/],
  ['the TIME type', /^(time|current_time|make_time|(try_)?to_time|time_(diff|trunc))$/],
  ['session windows', /^session_window$/],
  ['Avro or Protobuf values', /^((from|to)_(avro|protobuf)|schema_of_avro)$/],
  ['the file of a row', /^input_file_(name|block_start|block_length)$/],
  ['user accounts', /^((current|session)_)?user$/],
  ['the list of keywords', /^sql_keywords$/],
  ['JVM reflection', /^((try_)?reflect|java_method)$/],
];

const nestedGenerator = defineError(
  'UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS',
  (p: { name: string }) =>
    `${quoteName(p.name)} gives rows, so it must be a whole item of a select list, or stand in FROM or a LATERAL VIEW.`,
);

export function rejectLeftOutFunction(name: string): void {
  const [topic] = LEFT_OUT.find(([, names]) => names.test(name)) ?? [];
  if (topic) throw unsupported({ feature: `The function ${quoteName(name)}, like all that works with ${topic},` });
}

/** Why an expression cannot call `name`, which is neither a scalar function nor an aggregate. */
export function unknownFunction(name: string): QuernError {
  rejectLeftOutFunction(name);
  if (isGenerator(name)) return nestedGenerator({ name });
  const words = publicFunctionNames().filter((known) => /^\w+$/.test(known));
  return unresolvedRoutine({ name, nearest: closestName(name, words) });
}
