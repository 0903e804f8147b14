import { TIME_ZONE_KEY } from '../../catalyst/parser/statements/settings.ts';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import type { SettingStatement } from '../../catalyst/syntax/statements.ts';
import { defineError, unsupported } from '../../core/errors.ts';
import { foldName, sameName } from '../../core/names.ts';
import { TimeZone } from '../../core/values/time-zone.ts';
import type { Engine } from '../engine/engine.ts';
import { resultOf } from './results.ts';

const invalidZone = defineError(
  'INVALID_CONF_VALUE.TIME_ZONE',
  (p: { zone: string }) => `There is no time zone '${p.zone}'.`,
);

/** Spark's settings that change answers, each with the one value that Quern has. */
const FIXED: ReadonlyMap<string, string> = new Map(
  Object.entries({
    'ansi.enabled': 'true',
    'ansi.doubleQuotedIdentifiers': 'false',
    'ansi.enforceReservedKeywords': 'false',
    caseSensitive: 'false',
    'crossJoin.enabled': 'true',
    'decimalOperations.allowPrecisionLoss': 'true',
    groupByAliases: 'true',
    groupByOrdinal: 'true',
    mapKeyDedupPolicy: 'EXCEPTION',
    orderByOrdinal: 'true',
    'parser.escapedStringLiterals': 'false',
    'sources.partitionOverwriteMode': 'STATIC',
    storeAssignmentPolicy: 'ANSI',
    timestampType: 'TIMESTAMP_LTZ',
  }).map(([key, value]) => [`spark.sql.${key}`, value]),
);

/** Spark's settings that change only how a query runs. */
const TUNING =
  /^spark\.sql\.(adaptive|autoBroadcastJoinThreshold|broadcastTimeout|cbo|codegen|exchange|execution|files\.(max|min|open)\w+|inMemoryColumnarStorage|join|optimizer|shuffle|statistics|subexpressionElimination)\b/;

/** The values that SET has given. Only the time zone has an effect, and one that should have another is refused. */
class SessionSettings {
  private readonly values = new Map<string, string>();
  private readonly initialZone: string;

  constructor(private readonly engine: Engine) {
    this.initialZone = engine.settings.timeZone;
  }

  run(statement: SettingStatement): Relation | undefined {
    const { key } = statement;
    if (statement.action === 'set') this.set(statement.key, statement.value);
    if (statement.action === 'reset') {
      if (key === undefined) this.values.clear();
      else this.values.delete(key);
    }
    this.engine.settings = { ...this.engine.settings, timeZone: this.get(TIME_ZONE_KEY) };
    if (statement.action === 'reset') return undefined;
    const keys = key === undefined ? [...this.values.keys()].sort() : [key];
    return resultOf(
      ['key', 'value'],
      keys.map((each) => [each, this.get(each)]),
    );
  }

  private get(key: string): string {
    return this.values.get(key) ?? (key === TIME_ZONE_KEY ? this.initialZone : FIXED.get(key)) ?? '<undefined>';
  }

  private set(key: string, value: string): void {
    if (key === TIME_ZONE_KEY) {
      if (!TimeZone.find(value)) throw invalidZone({ zone: value });
    } else if (foldName(key).startsWith('spark.sql.') && !TUNING.test(key)) {
      const fixed = FIXED.get(key);
      if (fixed === undefined || !sameName(fixed, value)) throw unsupported({ feature: `Setting ${key} to ${value}` });
    }
    this.values.set(key, value);
  }
}

const settingsByEngine = new WeakMap<Engine, SessionSettings>();

export function runSettingStatement(statement: SettingStatement, engine: Engine): Relation | undefined {
  const settings = settingsByEngine.get(engine) ?? new SessionSettings(engine);
  settingsByEngine.set(engine, settings);
  return settings.run(statement);
}
