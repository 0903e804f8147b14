/** Whether two pieces of syntax say the same, wherever they were written. */
export function sameSyntax(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return false;
  // A catalog is not syntax: two may look alike and hold different tables.
  const agreeOn = (key: string): boolean =>
    key === 'origin' || (key === 'catalog' ? Object.is : sameSyntax)(Reflect.get(a, key), Reflect.get(b, key));
  return [...new Set([...Object.keys(a), ...Object.keys(b)])].every(agreeOn);
}
