import * as bits from './aggregate/bits.ts';
import * as collecting from './aggregate/collecting.ts';
import * as counting from './aggregate/counting.ts';
import * as grouping from './aggregate/grouping.ts';
import * as histogram from './aggregate/histogram.ts';
import * as hyperloglog from './aggregate/hyperloglog.ts';
import * as moments from './aggregate/moments.ts';
import * as ordered from './aggregate/ordered.ts';
import * as percentiles from './aggregate/percentiles.ts';
import * as picking from './aggregate/picking.ts';
import * as regression from './aggregate/regression.ts';
import * as sums from './aggregate/sums.ts';
import * as dateArithmetic from './datetime/arithmetic.ts';
import * as clock from './datetime/clock.ts';
import * as dates from './datetime/dates.ts';
import * as intervals from './datetime/intervals.ts';
import * as dateMaking from './datetime/making.ts';
import * as dateParts from './datetime/parts.ts';
import * as datePatterns from './datetime/patterns.ts';
import * as slidingWindows from './datetime/sliding-windows.ts';
import * as timeWindow from './datetime/time-window.ts';
import * as dateTruncation from './datetime/truncation.ts';
import * as csv from './formats/csv.ts';
import * as json from './formats/json.ts';
import * as access from './nested/access.ts';
import * as arrays from './nested/arrays.ts';
import * as constructors from './nested/constructors.ts';
import * as higherOrder from './nested/higher-order.ts';
import * as maps from './nested/maps.ts';
import * as ranges from './nested/ranges.ts';
import * as searching from './nested/searching.ts';
import * as sorting from './nested/sorting.ts';
import * as arithmetic from './scalar/arithmetic.ts';
import * as cast from './scalar/cast.ts';
import * as castFunctions from './scalar/cast-functions.ts';
import * as comparison from './scalar/comparison.ts';
import * as conditional from './scalar/conditional.ts';
import * as declared from './scalar/declared.ts';
import * as extremes from './scalar/extremes.ts';
import * as javascript from './scalar/javascript.ts';
import * as like from './scalar/like.ts';
import * as logic from './scalar/logic.ts';
import * as bitwise from './scalar/math/bitwise.ts';
import * as integers from './scalar/math/integers.ts';
import * as real from './scalar/math/real.ts';
import * as rounding from './scalar/math/rounding.ts';
import * as tryArithmetic from './scalar/math/try-arithmetic.ts';
import * as aes from './scalar/misc/aes.ts';
import * as hashes from './scalar/misc/hashes.ts';
import * as introspection from './scalar/misc/introspection.ts';
import * as random from './scalar/misc/random.ts';
import * as nulls from './scalar/nulls.ts';
import * as parameter from './scalar/parameter.ts';
import * as regex from './scalar/regex/functions.ts';
import * as session from './scalar/session.ts';
import * as sortKey from './scalar/sort-key.ts';
import * as sortMaps from './scalar/sort-maps.ts';
import * as stored from './scalar/stored.ts';
import * as strings from './scalar/strings.ts';
import * as building from './scalar/text/building.ts';
import * as cutting from './scalar/text/cutting.ts';
import * as encodings from './scalar/text/encodings.ts';
import * as formatting from './scalar/text/formatting.ts';
import * as urls from './scalar/text/urls.ts';
import * as words from './scalar/text/words.ts';
import * as offsets from './window/offsets.ts';
import * as ranking from './window/ranking.ts';

/** The modules whose exported definitions are the built-in functions. */
export const families = (): object[] => [
  counting,
  grouping,
  offsets,
  ranking,
  moments,
  bits,
  collecting,
  histogram,
  hyperloglog,
  ordered,
  percentiles,
  regression,
  picking,
  sums,
  access,
  constructors,
  higherOrder,
  arrays,
  maps,
  ranges,
  searching,
  sorting,
  csv,
  json,
  arithmetic,
  cast,
  castFunctions,
  comparison,
  conditional,
  dateArithmetic,
  dates,
  dateParts,
  dateMaking,
  datePatterns,
  dateTruncation,
  slidingWindows,
  clock,
  timeWindow,
  intervals,
  declared,
  extremes,
  like,
  logic,
  rounding,
  bitwise,
  integers,
  real,
  tryArithmetic,
  aes,
  hashes,
  introspection,
  random,
  nulls,
  regex,
  building,
  cutting,
  encodings,
  formatting,
  urls,
  words,
  sortKey,
  sortMaps,
  parameter,
  session,
  stored,
  javascript,
  strings,
];
