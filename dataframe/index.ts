export { QuernError } from '../core/errors.ts';
export { DataFrame } from './data-frame.ts';
export type { QuernOptions } from './options.ts';
export { Quern } from './quern.ts';
