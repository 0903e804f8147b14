/** Writes the reference of functions to the file that its argument names. */
import { writeFileSync } from 'node:fs';
import { functionReference } from './functions.ts';

writeFileSync(process.argv[2], functionReference());
