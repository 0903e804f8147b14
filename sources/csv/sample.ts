import type { Arena } from '../../core/connector/index.ts';
import { type ColumnGuess, shareEvidence } from '../text/guess.ts';
import type { Reading } from '../text/reading.ts';
import type { CsvOptions } from './options.ts';
import { type Records, readRecords } from './records.ts';
import type { CsvFile } from './scan.ts';

const SAMPLE_ROWS = 1024;
const BATCH_SIZE = 1024;

function observe(guess: ColumnGuess, records: Records, field: number): void {
  const spans = records.column(field, { trims: true });
  const seen = new Set<string>();
  for (let row = 0; row < records.count && guess.isOpen; row++) {
    const text = spans.textAt(row);
    if (text !== null && seen.size < seen.add(text).size) guess.observe(text.trim(), () => records.placeOf(row, field));
  }
}

/** Chooses a reading for each column from the first rows, and from as many more as it takes to settle a doubt. */
export async function sampleReadings(
  files: readonly CsvFile[],
  guesses: readonly ColumnGuess[],
  { sampleRows = SAMPLE_ROWS, mode, rejects }: CsvOptions,
  { arena, signal }: { arena: Arena; signal: AbortSignal },
): Promise<Reading[]> {
  let rows = 0;
  const sampled = new Set<ColumnGuess>();
  const passOver = rejects || mode === 'DROPMALFORMED' ? () => undefined : undefined;
  const wantsMore = (guess: ColumnGuess): boolean =>
    guess.isOpen && (rows < Math.max(sampleRows, 1) || guess.isAmbiguous || !sampled.has(guess));
  for (const { range, layout, fields } of files) {
    const own = [...guesses.entries()].filter(([column]) => fields[column] >= 0);
    const isWanted = (): boolean => own.some(([, guess]) => wantsMore(guess));
    if (!isWanted()) continue;
    const fileArena = arena.child();
    for await (const records of readRecords(range, layout, BATCH_SIZE, fileArena, signal, passOver)) {
      signal.throwIfAborted();
      for (const [column, guess] of own) {
        if (wantsMore(guess)) observe(guess, records, fields[column]);
        sampled.add(guess);
      }
      rows += records.count;
      // Only files with semicolons commonly use a dot to group thousands, so elsewhere 1.234 is what it seems.
      if (layout.dialect.separator !== ';') for (const guess of guesses) guess.trustDot();
      if (!isWanted()) break;
    }
    fileArena.dispose();
  }
  shareEvidence(guesses);
  return guesses.map((guess) => guess.conclude());
}
