export const FORMAT_NAMES = ['table', 'csv', 'json', 'jsonl'] as const;

export type FormatName = (typeof FORMAT_NAMES)[number];

export interface CommandOptions {
  readonly format: FormatName;
  readonly allowFormulas?: boolean;
  readonly threads?: number;
  readonly timeZone?: string;
  readonly memoryLimit?: string;
}

export interface SqlOptions extends CommandOptions {
  readonly file?: string;
  readonly explain?: boolean;
}
