/** Thirty steps over a hundred columns, which must stay within the compiler's limits and be quick to check. */
import { desc, max, Quern, sum, upper, year } from 'quern';
import { z } from 'zod';

const Wide = z.object({
  c0: z.int(),
  c1: z.string(),
  c2: z.number().nullable(),
  c3: z.iso.date(),
  c4: z.int(),
  c5: z.string(),
  c6: z.number().nullable(),
  c7: z.iso.date(),
  c8: z.int(),
  c9: z.string(),
  c10: z.number().nullable(),
  c11: z.iso.date(),
  c12: z.int(),
  c13: z.string(),
  c14: z.number().nullable(),
  c15: z.iso.date(),
  c16: z.int(),
  c17: z.string(),
  c18: z.number().nullable(),
  c19: z.iso.date(),
  c20: z.int(),
  c21: z.string(),
  c22: z.number().nullable(),
  c23: z.iso.date(),
  c24: z.int(),
  c25: z.string(),
  c26: z.number().nullable(),
  c27: z.iso.date(),
  c28: z.int(),
  c29: z.string(),
  c30: z.number().nullable(),
  c31: z.iso.date(),
  c32: z.int(),
  c33: z.string(),
  c34: z.number().nullable(),
  c35: z.iso.date(),
  c36: z.int(),
  c37: z.string(),
  c38: z.number().nullable(),
  c39: z.iso.date(),
  c40: z.int(),
  c41: z.string(),
  c42: z.number().nullable(),
  c43: z.iso.date(),
  c44: z.int(),
  c45: z.string(),
  c46: z.number().nullable(),
  c47: z.iso.date(),
  c48: z.int(),
  c49: z.string(),
  c50: z.number().nullable(),
  c51: z.iso.date(),
  c52: z.int(),
  c53: z.string(),
  c54: z.number().nullable(),
  c55: z.iso.date(),
  c56: z.int(),
  c57: z.string(),
  c58: z.number().nullable(),
  c59: z.iso.date(),
  c60: z.int(),
  c61: z.string(),
  c62: z.number().nullable(),
  c63: z.iso.date(),
  c64: z.int(),
  c65: z.string(),
  c66: z.number().nullable(),
  c67: z.iso.date(),
  c68: z.int(),
  c69: z.string(),
  c70: z.number().nullable(),
  c71: z.iso.date(),
  c72: z.int(),
  c73: z.string(),
  c74: z.number().nullable(),
  c75: z.iso.date(),
  c76: z.int(),
  c77: z.string(),
  c78: z.number().nullable(),
  c79: z.iso.date(),
  c80: z.int(),
  c81: z.string(),
  c82: z.number().nullable(),
  c83: z.iso.date(),
  c84: z.int(),
  c85: z.string(),
  c86: z.number().nullable(),
  c87: z.iso.date(),
  c88: z.int(),
  c89: z.string(),
  c90: z.number().nullable(),
  c91: z.iso.date(),
  c92: z.int(),
  c93: z.string(),
  c94: z.number().nullable(),
  c95: z.iso.date(),
  c96: z.int(),
  c97: z.string(),
  c98: z.number().nullable(),
  c99: z.iso.date(),
});

const quern = new Quern();
const small = quern.createDataFrame([{ key: 1, label: 'one' }]);

export const rows: {
  c0: number;
  label_2: string | null;
  total: number | bigint | null;
  most: number | bigint | null;
}[] = await quern.read
  .parquet('wide')
  .as(Wide)
  .filter((c) => c.c0.gt(1).and(c.c1.like('a%')))
  .withColumn('n0', (c) => c.c0.plus(c.c2))
  .withColumns((c) => ({ u0: upper(c.c1), y0: year(c.c3) }))
  .withColumnRenamed('c5', 'r0')
  .drop('c6')
  .join(small, (l, r) => l.c0.eq(r.key), 'left')
  .na.fill(0)
  .transform((f) => f.unionByName(f))
  .orderBy(desc('n0'), 'c4')
  .filter((c) => c.c12.gt(1).and(c.c13.like('a%')))
  .withColumn('n1', (c) => c.c12.plus(c.c14))
  .withColumns((c) => ({ u1: upper(c.c13), y1: year(c.c15) }))
  .withColumnRenamed('c17', 'r1')
  .drop('c18')
  .join(small, (l, r) => l.c12.eq(r.key), 'left')
  .dropDuplicates('c0')
  .transform((f) => f.unionByName(f))
  .orderBy(desc('n1'), 'c16')
  .filter((c) => c.c24.gt(1).and(c.c25.like('a%')))
  .withColumn('n2', (c) => c.c24.plus(c.c26))
  .withColumns((c) => ({ u2: upper(c.c25), y2: year(c.c27) }))
  .withColumnRenamed('c29', 'r2')
  .drop('c30')
  .join(small, (l, r) => l.c24.eq(r.key), 'left')
  .na.drop(['c2'])
  .transform((f) => f.unionByName(f))
  .orderBy(desc('n2'), 'c28')
  .unpivot(['c0', 'n2', 'label_2'], ['c4', 'c8', 'c98'], 'name', 'value')
  .groupBy('c0', 'label_2')
  .agg((c) => ({ total: sum(c.value), most: max(c.n2) }))
  .collect();
