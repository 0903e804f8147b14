/** The paths of `get_json_object`, which follow Hive's rules. */
import { asText, type Json, JsonObject, printJson } from './json-text.ts';

const EVERY = Symbol('[*]');

/** A key, an index, or every element. */
export type Step = string | number | typeof EVERY;

const STEP = /\[(\*)\]|\[(\d+)\]|\. *([^.[]+)|\['([^']+)'\]/gy;

/** `undefined` for a path that matches nothing: one that is malformed, or has `*` for a key. */
export function parsePath(path: string): Step[] | undefined {
  const matches = [...path.slice(1).matchAll(STEP)];
  if (`$${matches.map(([text]) => text).join('')}` !== path) return undefined;
  const steps = matches.map(([, every, index, key, quoted]) =>
    every ? EVERY : index ? Number(index) : (key ?? quoted),
  );
  return steps.includes('*') ? undefined : steps;
}

/** The steps as the kernel `findJsonValue` reads them, if each leads to one value. */
export function encodePath(steps: readonly Step[]): Uint8Array | undefined {
  const header = (kind: number, operand: number): Uint8Array =>
    new Uint8Array(Uint32Array.of(kind, Math.min(operand, 2 ** 32 - 1)).buffer);
  const parts: Uint8Array[] = [];
  for (const step of steps) {
    if (step === EVERY) return undefined;
    if (typeof step === 'number') parts.push(header(2, step));
    else parts.push(header(1, Buffer.byteLength(step)), Buffer.from(step));
  }
  return Buffer.concat([...parts, header(0, 0)]);
}

/** `raw` leaves a string bare, `quoted` writes it as JSON, and `flat` also spills arrays into the one around them. */
type Style = 'raw' | 'quoted' | 'flat';

function selectEvery(elements: Json[], rest: readonly Step[], style: Style): string[] {
  const flattens = rest[0] === EVERY;
  const found = elements
    .map((element) =>
      flattens ? select(element, rest.slice(1), 'flat') : select(element, rest, style === 'flat' ? style : 'quoted'),
    )
    .filter((texts) => texts.length > 0);
  if (found.length === 0) return [];
  return found.length === 1 && !flattens && style !== 'quoted' ? found[0] : [`[${found.flat().join(',')}]`];
}

function select(json: Json, steps: readonly Step[], style: Style): string[] {
  if (steps.length === 0) {
    if (style === 'flat' && Array.isArray(json)) return json.flatMap((element) => select(element, steps, style));
    return [style === 'raw' ? asText(json) : printJson(json)];
  }
  const [step, ...rest] = steps;
  if (typeof step === 'string') {
    for (const [key, value] of json instanceof JsonObject ? json.entries : []) {
      const found = key === step && value !== null ? select(value, rest, style) : [];
      if (found.length > 0) return found;
    }
    return [];
  }
  if (!Array.isArray(json)) return [];
  if (step === EVERY) return selectEvery(json, rest, style);
  return step < json.length ? select(json[step], rest, rest[0] === EVERY ? 'quoted' : style) : [];
}

export const textAtPath = (json: Json, steps: readonly Step[]): string | null => select(json, steps, 'raw')[0] ?? null;
