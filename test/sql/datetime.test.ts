/** Generated code and JavaScript share the work on dates and text, so each is checked against the other and against `Intl`. */
import fc from 'fast-check';
import { Quern } from 'quern';
import { parseSchema } from '../../catalyst/parser/parse.ts';
import { propertyRuns } from '../support/properties.ts';

const ZONES = ['UTC', '+05:45', 'America/Los_Angeles', 'Australia/Lord_Howe', 'America/Sao_Paulo'];
const HOUR = 3_600_000;

/** Times of three centuries, and every half hour around days on which these zones change their offsets. */
const MILLIS = [
  ...fc.sample(fc.noBias(fc.integer({ min: Date.UTC(1850, 0), max: Date.UTC(2150, 0) })), propertyRuns(300)),
  ...['2018-03-10', '2018-11-03', '2018-02-17', '2018-03-30', '2018-10-05'].flatMap((day) =>
    Array.from({ length: 150 }, (_, i) => Date.parse(day) + (i * HOUR) / 2),
  ),
];

const PATTERNS = [
  'yyyy-MM-dd HH:mm:ss.SSS',
  'd/M/y h:m:s a',
  "dd MMMM yyyy 'à' H",
  'yyMMMdd',
  'yyyyMMddHHmmss',
  "yyyy-MM-dd'T'HH:mm:ss.SSSSSSSSSXXX",
  'yyyy.DDD Z',
  'yyyy-LL-dd[ HH:mm[:ss]][xxxx]',
];
const WRITTEN_ONLY = ['G yyyyy Q QQ QQQ qqqq D DD F k kk K KK', 'X x XXXXX ZZZZZ ZZZZ O VV z'];

describe.each(ZONES)('in %s', (timeZone) => {
  const quern = new Quern({ timeZone });
  const rowsOf = (text: string) => quern.sql(text).collect({ rowMode: 'array' });

  beforeAll(() => {
    const rows = MILLIS.map((millis) => ({ millis }));
    quern.createDataFrame(rows, parseSchema('millis BIGINT')).createOrReplaceTempView('counts');
    return quern.execute('CACHE TABLE times AS SELECT millis, timestamp_millis(millis) AS t FROM counts');
  });
  afterAll(() => quern.close());

  if (timeZone.includes('/')) {
    test('the wall clock agrees with Intl', async () => {
      const format = new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'medium' });
      const rows = await rowsOf("SELECT millis, date_format(t, 'yyyy-MM-dd HH:mm:ss') FROM times");
      expect(rows).toEqual(rows.map(([millis]) => [millis, format.format(millis as number)]));
    });
  }

  // A pattern that is not constant is left to JavaScript.
  const bothWays = (pattern: string) => (name: string, value: string) =>
    `${name}(${value}, "${pattern}") <=> ${name}(${value}, if(millis = 1, '', "${pattern}"))`;

  test.each(WRITTEN_ONLY)('the pattern %s writes the same compiled or not', async (pattern) => {
    expect(await rowsOf(`SELECT t FROM times WHERE NOT ${bothWays(pattern)('date_format', 't')}`)).toEqual([]);
  });

  test.each(PATTERNS)('the pattern %s means the same compiled or not', async (pattern) => {
    const both = bothWays(pattern);
    const text = `date_format(t, "${pattern}")`;
    const agrees = [
      both('date_format', 't'),
      both('to_timestamp', text),
      both('try_to_timestamp', `substring(${text}, 2)`),
      both('try_to_timestamp', `left(${text}, int(abs(millis) % 23))`),
    ];
    expect(await rowsOf(`SELECT t FROM times WHERE NOT (${agrees.join(' AND ')})`)).toEqual([]);
  });

  test.each([
    ['t + INTERVAL 7 MONTHS', 't + make_interval(0, 7)'],
    ['t - INTERVAL 29 HOURS', 't - make_interval(0, 0, 0, 1, 5)'],
    ['t + INTERVAL 238 DAYS 5 HOURS', 't + make_interval(0, 0, 0, 238, 5)'],
    ['string(t)::TIMESTAMP', "timestamp(' ' || string(t))"],
    ['to_json(array(t))', "replace(to_json(array(t), map('pretty', 'true')), ' ')"],
    [
      "from_json(to_json(array(t)), 'ARRAY<TIMESTAMP>')[0]",
      "timestamp(' ' || get_json_object(to_json(array(t)), '$[0]'))",
    ],
    ['string(millis % 100000 / 100)', 'string(float(millis % 100000 / 100))'],
    ['(millis / 7)::DECIMAL(20,2)', "(' ' || string(millis / 7))::DECIMAL(20,2)"],
  ])('%s is %s', async (usual, general) => {
    expect(await rowsOf(`SELECT t FROM times WHERE NOT (${usual} <=> ${general})`)).toEqual([]);
  });
});
