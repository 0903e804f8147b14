import type { Progress } from '../dataframe/index.ts';

/** A quicker query would only make it flicker. */
const DELAY = 500;
const MAX_WIDTH = 40;
const ROOM_FOR_FIGURES = 20;

/** One statement's progress, on the last line of standard error if that is a terminal. */
export class ProgressBar {
  private readonly start = performance.now();
  private isDrawn = false;
  private isOver = !process.stderr.isTTY;

  readonly draw = ({ fraction }: Progress): void => {
    const elapsed = performance.now() - this.start;
    if (this.isOver || elapsed < DELAY) return;
    const width = Math.max(Math.min(MAX_WIDTH, process.stderr.columns - ROOM_FOR_FIGURES), 0);
    const bar = '#'.repeat(fraction * width).padEnd(width, '.');
    process.stderr.write(`\r[${bar}] ${Math.floor(100 * fraction)}% ${(elapsed / 1000).toFixed(1)} s`);
    process.stderr.clearLine(1);
    this.isDrawn = true;
  };

  /** Gives the line back for good, since rows or an error come next. */
  remove(): void {
    this.isOver = true;
    if (!this.isDrawn) return;
    this.isDrawn = false;
    process.stderr.cursorTo(0);
    process.stderr.clearLine(0);
  }
}
