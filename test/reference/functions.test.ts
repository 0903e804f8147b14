import { readFileSync } from 'node:fs';
import { functionReference } from './functions.ts';

test('docs/sql/functions.md is what `npm run docs:functions` writes', () => {
  expect(readFileSync('docs/sql/functions.md', 'utf8')).toBe(functionReference());
});
