import type { Observable } from 'rxjs';
import { lazy } from '../../core/collections.ts';
import { requireLibrary } from '../../core/libraries.ts';

/** Loaded on first use, and with `require` so that an Observable can be returned at once. */
const rxjs = lazy((): typeof import('rxjs') => requireLibrary('rxjs'));

/** Each subscription has a run of its own, which unsubscribing aborts. */
export function observe<T>(run: (signal: AbortSignal) => AsyncIterable<T>, outer?: AbortSignal): Observable<T> {
  const { Observable, from } = rxjs();
  return new Observable((subscriber) => {
    const aborter = new AbortController();
    from(run(outer ? AbortSignal.any([outer, aborter.signal]) : aborter.signal)).subscribe(subscriber);
    return () => aborter.abort();
  });
}

/** Like `observe`, for the elements of the arrays. */
export const observeEach = <T>(run: (signal: AbortSignal) => AsyncIterable<T[]>, outer?: AbortSignal): Observable<T> =>
  observe(run, outer).pipe(rxjs().mergeAll());

/** Each subscriber is one of `listeners` until it unsubscribes. */
export const observeCalls = <T>(listeners: Set<(value: T) => void>): Observable<T> =>
  rxjs().fromEventPattern<T>(
    (listener) => listeners.add(listener),
    (listener) => listeners.delete(listener),
  );
