import fc from 'fast-check';
import { propertyRuns } from '../../test/support/properties.ts';
import { Heap, PADDING } from './heap.ts';

const steps = fc.array(
  fc.oneof(fc.record({ size: fc.nat(3_000_000) }), fc.record({ size: fc.nat(200) }), fc.record({ release: fc.nat() })),
  { maxLength: 60, size: 'max' },
);

test('allocations never overlap, and all their room comes back', () => {
  const heap = new Heap();
  const first = heap.allocate(0);
  heap.release(first);
  const property = fc.property(steps, (sequence) => {
    const live: { start: number; end: number }[] = [];
    for (const step of sequence) {
      if ('release' in step) {
        for (const { start } of live.splice(step.release % (live.length + 1), 1)) heap.release(start);
        continue;
      }
      const start = heap.allocate(step.size);
      const end = start + step.size + PADDING;
      expect(live.filter((other) => other.start < end && start < other.end)).toEqual([]);
      expect(start % 64).toBe(0);
      expect(end).toBeLessThanOrEqual(heap.bytes.length);
      live.push({ start, end });
    }
    for (const { start } of live) heap.release(start);
    const whole = heap.allocate(200_000_000);
    heap.release(whole);
    expect(whole).toBe(first);
  });
  fc.assert(property, propertyRuns(50));
});

test('refuses what cannot fit, and goes on', () => {
  const heap = new Heap();
  expect(() => heap.allocate(2 ** 32)).toThrow(expect.objectContaining({ code: 'MEMORY_LIMIT_EXCEEDED' }));
  expect(heap.allocate(1)).toBeGreaterThan(0);
});
